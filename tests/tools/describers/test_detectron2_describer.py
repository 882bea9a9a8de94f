"""The Detectron2 describer on the real library. `.ci/detectron2` builds the environment for it."""

import json
import pickle
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image, ImageDraw
from safetensors.numpy import save_file

import deixis
from deixis.core.boxes import iou
from deixis.core.errors import SetupError
from deixis.core.picture import Picture
from deixis.models.rcnn.configs import SMALL, read_config
from deixis.models.rcnn.model import Rcnn
from deixis.models.rcnn.training import starting_point
from deixis.tools.describers.detectron2 import Detectron2Describer

pytestmark = pytest.mark.skipif(not find_spec("detectron2"), reason="Detectron2 is not installed")

PREFABS = {
    "dress": {"color": "red", "type": "dress", "assetType": "dress_hanging"},
    "hat": {"color": "blue", "type": "hat", "assetType": "hat"},
}


def draw_scene(number):
    """A tall red oval and a wide blue one, in places that depend on `number`."""
    x, y = 10 + 37 * number % 90, 10 + 23 * number % 60
    boxes = {"dress": (x, y, x + 70, y + 160), "hat": (200, 180 - y, 300, 250 - y)}
    image = Image.new("RGB", (320, 320), "silver")
    for prefab, box in boxes.items():
        ImageDraw.Draw(image).ellipse(box, PREFABS[prefab]["color"])
    return image, boxes


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Scenes with gold boxes, in SIMMC's own layout."""
    folder = tmp_path_factory.mktemp("simmc")
    (folder / "fashion_prefab_metadata_all.json").write_text(json.dumps(PREFABS))
    for number in range(9):
        image, boxes = draw_scene(number)
        image.save(folder / f"view{number}.png")
        objects = [
            {"index": at, "prefab_path": prefab, "bbox": [x0, y0, y1 - y0, x1 - x0]}
            for at, (prefab, (x0, y0, x1, y1)) in enumerate(boxes.items())
        ]
        scene = {"scenes": [{"objects": objects}]}
        (folder / f"view{number}_scene.json").write_text(json.dumps(scene))
    return folder


@pytest.fixture(scope="module")
def trained(shop, tmp_path_factory):
    from click.testing import CliRunner

    from deixis.cli.main import main

    out = tmp_path_factory.mktemp("trained")
    # The bundled config, at the size of these pictures.
    config = out / "tiny.yaml"
    config.write_text(f"_BASE_: {SMALL}\nINPUT: {{MIN_SIZE_TEST: 250}}\n")
    arguments = ["train", "describer", shop, "--out", out, "--method", "detectron2", "--json"]
    arguments += ["--set", f"describer.config={config}", "--steps", 60, "--hold-out", "view8"]
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return out, json.loads(result.stdout)


def test_fine_tuned_weights_load_back_and_find_the_objects_of_a_new_scene(trained):
    folder, summary = trained
    assert summary["real_scenes"] == 8
    assert summary["last_loss"] < summary["first_loss"] / 2
    image, boxes = draw_scene(8)
    found = Detectron2Describer(weights=folder).describe(image).objects
    overlap = iou(list(boxes.values()), [each.box for each in found])
    assert overlap.max(1).min() > 0.5
    assert [found[at].description for at in overlap.argmax(1)] == ["red dress hanging", "blue hat"]


def test_eval_leaves_out_what_was_trained_on(cli, trained, shop, tmp_path):
    use = ("--method", "detectron2", "--set", f"describer.weights={trained[0]}")
    (metrics,) = cli("eval", "describer", shop, "--out", tmp_path, *use, "--json").lines
    assert (metrics["n"], metrics["scenes"]["n"]) == (2, 1)
    assert metrics["scenes"]["accuracy_in_given_boxes"]["hits"] == 2
    assert "data:image/jpeg" in (tmp_path / "report.html").read_text()


def test_a_folder_from_a_newer_version_is_refused(trained, tmp_path):
    shutil.copytree(trained[0], tmp_path / "newer")
    header = {"head": '{"format": 99}'}
    save_file({}, tmp_path / "newer" / "describer.safetensors", header)
    with pytest.raises(SetupError, match="newer deixis"):
        Detectron2Describer(weights=tmp_path / "newer").describe(draw_scene(0)[0])


def test_the_backbone_computes_what_timms_resnet_does():
    import timm
    import torch

    config = read_config(SMALL)
    ours = starting_point(config, 2, None, "cpu", "float32").model.backbone.bottom_up
    theirs = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    pixels = torch.randn(1, 3, 64, 64, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(
        ours(pixels)["res5"], theirs.forward_features(pixels), atol=1e-3, rtol=0
    )


@pytest.mark.parametrize(
    ("name", "width"),
    [
        ("COCO-InstanceSegmentation/mask_rcnn_R_50_C4_1x.yaml", 2048),
        ("COCO-Detection/retinanet_R_50_FPN_1x.yaml", 256),
        ("Misc/cascade_mask_rcnn_R_50_FPN_1x.yaml", 1024),
        ("COCO-PanopticSegmentation/panoptic_fpn_R_50_1x.yaml", 1024),
        ("COCO-InstanceSegmentation/mask_rcnn_R_50_FPN_1x.py", 1024),
    ],
)
def test_each_family_of_the_zoo_gives_features_for_a_box(name, width):
    rcnn = Rcnn(read_config(name), "cpu", "auto")
    if hasattr(rcnn.model, "proposal_generator"):
        rcnn.model.proposal_generator.post_nms_topk[False] = 4
    image, boxes = draw_scene(0)
    features = rcnn.features(rcnn.view(Picture(image), 96), list(boxes.values()))
    assert features.shape == (2, width)
    assert np.linalg.norm(features, axis=1) == pytest.approx(1, abs=1e-4)
    assert not np.array_equal(*features)


def test_zoo_weights_are_refused_as_a_pickle_and_work_once_converted(trained, tmp_path):
    from detectron2.checkpoint import DetectionCheckpointer
    from detectron2.modeling import build_model
    from safetensors.numpy import load_file
    from safetensors.torch import save_file

    config, (image, boxes) = trained[0] / "detectron2.yaml", draw_scene(8)
    weights = load_file(trained[0] / "model.safetensors")
    zoo_file = tmp_path / "model_final.pkl"
    zoo_file.write_bytes(pickle.dumps({"model": weights, "__author__": "Detectron2 Model Zoo"}))
    with pytest.raises(SetupError, match="is a pickle"):
        Detectron2Describer(config=config, weights=zoo_file).describe(image)

    model = build_model(read_config(config))
    DetectionCheckpointer(model).load(str(zoo_file))
    save_file(model.state_dict(), tmp_path / "zoo.safetensors")
    converted = {"weights": tmp_path / "zoo.safetensors", "classes": ["gown", "cap"]}
    scene = Detectron2Describer(config=config, **converted).describe(image, list(boxes.values()))
    assert [each.description for each in scene.objects] == ["red gown", "blue cap"]
    with pytest.raises(SetupError, match="do not fit"):
        other = "COCO-Detection/faster_rcnn_R_50_FPN_1x.yaml"
        Detectron2Describer(config=other, **converted).describe(image)


def test_its_objects_go_through_the_resolve_graph_with_no_guarantee(trained):
    image, boxes = draw_scene(8)
    describer = Detectron2Describer(weights=trained[0])
    scene = describer.describe(image, list(boxes.values()))
    graph = deixis.load("resolve", describer=describer, finder=None)
    given = {"image": image, "scene": scene, "utterance": f"the {scene.objects[1].kind}"}
    decision = graph.invoke(given)["decision"]
    assert (decision.selected[0].id, decision.calibrated) == (1, False)


def test_a_config_cannot_run_code_and_a_typo_gets_a_suggestion(tmp_path):
    marker = tmp_path / "made"
    (tmp_path / "bad.yaml").write_text(f"SEED: !!python/object/apply:os.mkdir ['{marker}']")
    with pytest.raises(SetupError, match="not a Detectron2 YAML config"):
        read_config(tmp_path / "bad.yaml")
    assert not marker.exists()
    with pytest.raises(SetupError, match="Did you mean"):
        read_config("COCO-Detection/faster_rcnn_R50_FPN_3x.yaml")
