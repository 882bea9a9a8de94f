"""The default describer, on the real DETR and SigLIP."""

import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import deixis
from deixis.core.boxes import iou
from deixis.core.picture import Picture
from deixis.evals.describer.data import read_gallery
from deixis.evals.describer.scenes import measure_scene
from deixis.models.detectors import DetrDetector
from deixis.models.embedders import SiglipEmbedder
from deixis.tools.describers.naming import vocabulary
from deixis.tools.describers.siglip import SiglipDescriber
from tests.precision import WideProducts

ROOM = "photos/images/000000000139.jpg"


@pytest.fixture(scope="module")
def room(data):
    return SiglipDescriber().describe(data / ROOM).in_sight


@pytest.fixture(scope="module")
def shop(data):
    return read_gallery(data / "simmc2").scenes["cloth_store_1416238_woman_4_11"]


def test_a_room_has_its_things_each_once_and_no_clothes(room):
    kinds = [each.kind for each in room]
    assert [each.description for each in room if each.kind == "tv"] == ["black tv"]
    assert (kinds.count("person"), kinds.count("clock")) == (1, 1)
    assert kinds.count("chair") in (3, 4)
    assert not set(kinds) & set(vocabulary()["clothing"])
    boxes = [each.box for each in room]
    assert np.triu(iou(boxes, boxes), 1).max() < 0.55


def test_it_finds_what_coco_has_no_class_for(room):
    assert {"window", "radiator", "fireplace"} <= {each.kind for each in room}


def test_features_are_the_embedding_of_the_crop(room, data):
    crop = Picture.open(data / ROOM).crop(room[0].box)
    assert SiglipDescriber().embedder.embed_pictures([crop])[0] @ room[0].features > 0.999


def test_it_finds_most_of_the_clothes_in_a_shop(shop):
    record = measure_scene(SiglipDescriber(), shop)
    assert len(record["truth"]) == 36
    # Number formats differ between processors, which moves a box or two across the line.
    assert len(record["found"]) >= 20
    assert record["on_an_object"] >= 0.4 * len(record["prediction"])


def test_only_the_head_speaks_in_simmcs_words(shop):
    (jacket,) = (crop for crop in shop if crop.box == (1625, 450, 1881, 740))
    for settings, description in (({}, "brown jacket hanging"), ({"head": None}, "brown jacket")):
        (found,) = SiglipDescriber(**settings).describe(jacket.file, [jacket.box]).objects
        assert (found.description, found.box) == (description, jacket.box)


def test_describe_prints_given_boxes_and_draws_them(cli, data, tmp_path):
    arguments = ("--box", "5,167,154,261", "--draw", tmp_path / "boxes.png", "--json")
    ((found,),) = (line["objects"] for line in cli("describe", data / ROOM, *arguments).lines)
    assert (found["id"], found["description"], found["box"]) == (0, "black tv", [5, 167, 154, 261])
    assert "features" not in found
    assert Image.open(tmp_path / "boxes.png").getpixel((5, 250)) == (255, 0, 255)


def test_a_tiny_blank_picture_has_no_objects(cli, tmp_path):
    Image.new("RGB", (1, 3), "white").save(tmp_path / "dot.png")
    assert cli("describe", tmp_path / "dot.png").stdout == "No objects were found.\n"


def test_describe_refuses_mistakes_in_one_sentence(cli, tmp_path):
    photo = tmp_path / "photo.png"
    assert "no such picture" in cli("describe", photo, code=2).stderr
    Image.new("RGB", (9, 9)).save(photo)
    assert "overwrite" in cli("describe", photo, "--draw", photo, code=2).stderr
    assert "four numbers" in cli("describe", photo, "--box", "1,2,x", code=2).stderr
    detectron2 = ("--set", "describer.use=detectron2")
    assert "describer.weights" in cli("describe", photo, *detectron2, code=2).stderr


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_it_finds_each_item_of_the_drawn_shop_once(precision):
    parts = {
        "detector": DetrDetector(precision=precision),
        "embedder": SiglipEmbedder(precision=precision),
    }
    folder = Path(deixis.__file__).parent / "demo" / "shop"
    with (folder / "catalogue.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["box"]]
    with WideProducts():
        found = SiglipDescriber(**parts).describe(folder / "shop.png").objects
    overlap = iou([list(map(float, row["box"].split())) for row in rows], [o.box for o in found])
    assert len(found) == len(rows)
    assert overlap.max(1).min() > 0.5
    expected = [f"{row['colour']} {row['name'].split()[-1]}" for row in rows]
    assert [found[at].description for at in overlap.argmax(1)] == expected
