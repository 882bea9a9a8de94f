import json
import random

import pytest
from PIL import Image

from deixis.evals.describer.compose import WINDOW, compose, cut
from deixis.evals.describer.data import read_gallery
from deixis.evals.describer.scenes import matches

SCENE = "cloth_store_1416238_woman_4_11"


@pytest.fixture
def swatches(tmp_path):
    """Crops whose label can be learned from their prefab alone: one prefab for each colour."""
    folder = tmp_path / "data" / "crops"
    folder.mkdir(parents=True)
    rows = []
    for colour in ("red", "green", "blue"):
        for image in range(4):
            file = f"{colour}{image}.png"
            Image.new("RGB", (30 + image, 60), colour).save(folder / file)
            looks = {"color": colour, "type": "dress", "assetType": "dress_hanging"}
            rows.append({"file": file, "image_name": f"v{image}", "prefab_path": colour, **looks})
    (folder / "index.json").write_text(json.dumps(rows))
    return folder.parent


def test_a_trained_head_is_never_measured_on_what_it_has_seen(cli, swatches, tmp_path):
    head, out = tmp_path / "head", tmp_path / "out"
    (trained,) = cli(
        "train", "describer", swatches, "--out", head, "--hold-out", "v3", "--json"
    ).lines
    assert (trained["crops"], trained["source_images"]) == (9, 3)
    (swatches / "crops" / "red0.png").write_text("not a picture")
    setting = ("--set", f"describer.head={head}")
    (metrics,) = cli("eval", "describer", swatches, "--out", out, *setting, "--json").lines
    assert (metrics["n"], metrics["accuracy"], metrics["failure_rate"]) == (12, 11 / 12, 1 / 12)
    assert metrics["by"]["prefab"]["accuracy"] == 0
    last = json.loads((out / "predictions.jsonl").read_text().splitlines()[-1])
    assert (last["id"], last["prediction"]) == ("blue3.png", "blue dress hanging")
    assert "red0.png" in (out / "report.html").read_text()


def test_mistakes_are_named(cli, swatches, tmp_path):
    out = ("--out", tmp_path / "out")
    (tmp_path / "empty").mkdir()
    assert (
        "no labelled objects" in cli("eval", "describer", tmp_path / "empty", *out, code=2).stderr
    )
    assert '"prefab"' in cli("eval", "describer", swatches, *out, "--split", "prefb", code=2).stderr
    assert "v33" in cli("train", "describer", swatches, *out, "--hold-out", "v33", code=2).stderr
    assert "detectron2" in cli("train", "describer", swatches, *out, "--steps", 5, code=2).stderr


def test_one_found_box_counts_for_one_true_box():
    truth = [(0, 0, 10, 10), (1, 0, 11, 10), (50, 50, 60, 60)]
    assert matches(truth, [(1, 0, 11, 10), (56, 50, 66, 60)]) == {1: 0}
    assert matches(truth, []) == {}


def test_holding_out_a_scene_holds_out_its_crops(data):
    gallery = read_gallery(data / "simmc2" / "image_sizes.json")
    kept = gallery.without([SCENE])
    assert (len(gallery.crops), len(kept.crops), kept.scenes) == (1165, 1164, {})


@pytest.mark.parametrize("seed", range(5))
def test_composed_boxes_lie_on_their_crops(swatches, seed):
    picture, boxes, crops = compose(read_gallery(swatches).crops, random.Random(seed))
    assert len(boxes) == len(crops) > 0
    for (x0, y0, x1, y1), crop in zip(boxes, crops, strict=True):
        assert 0 <= x0 < x1 <= WINDOW
        assert 0 <= y0 < y1 <= WINDOW
        pixel = picture.image.getpixel((x0 + (x1 - x0) // 4, (y0 + y1) // 2))
        assert ("red", "green", "blue")[pixel.index(max(pixel))] == crop.label.colour


def test_a_window_on_a_scene_keeps_boxes_on_their_objects(data):
    objects = read_gallery(data / "simmc2").scenes[SCENE]
    picture, boxes, crops = cut(objects, random.Random(1))
    pairs = [(picture.crop(box), crop.open()) for box, crop in zip(boxes, crops, strict=True)]
    whole = [(seen, true) for seen, true in pairs if seen.size == true.size]
    assert whole
    assert all(seen == true for seen, true in whole)
