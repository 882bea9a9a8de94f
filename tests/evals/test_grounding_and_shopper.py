import json

from PIL import Image

from deixis.core.scene import SceneObject
from deixis.evals.grounding.evaluation import evaluate, read_cases
from deixis.graphs.resolve import Resolve
from deixis.tools.describers.base import Describer


class Imperfect(Describer):
    """Finds both dogs, one of the two cows, and the one cat twice."""

    def objects(self, picture, boxes):
        lefts = [("dog", 0), ("dog", 20), ("cow", 40), ("cat", 60), ("cat", 80)]
        return [SceneObject(id=0, description=k, kind=k, box=(x, 0, x + 20, 20)) for k, x in lefts]


def test_grounding_counts_right_boxes_and_needed_and_needless_questions(tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("RGB", (100, 100)).save(tmp_path / "images/a.png")
    sides = {"dog": [20, 20], "cow": [20, 15], "cat": [20], "bird": [10], "horse": [50, 20]}
    coco = {
        "images": [{"id": 2, "file_name": "a.png", "width": 100, "height": 100}],
        "categories": [{"id": at, "name": name} for at, name in enumerate(sides)],
        "annotations": [
            {"image_id": 2, "category_id": at, "bbox": [0, 0, side, side]}
            for at, each in enumerate(sides.values())
            for side in each
        ],
    }
    (tmp_path / "instances.json").write_text(json.dumps(coco))
    rows = [("left dog", "a.png"), ("right dog", "a.png"), ("left dog", "gone.png")]
    (tmp_path / "expressions.jsonl").write_text(
        "\n".join(
            json.dumps({"id": at, "image": image, "expression": text, "box": [0, 0, 20, 22]})
            for at, (text, image) in enumerate(rows)
        )
    )
    metrics = evaluate(Resolve(describer=Imperfect()), tmp_path, tmp_path / "out")
    assert (metrics["n"], metrics["failure_rate"], metrics["accuracy"]) == (6, 1 / 6, 1 / 3)
    assert (metrics["ask_recall"], metrics["needless_ask_rate"]) == (0.5, 1.0)
    assert "right dog" in (tmp_path / "out/report.html").read_text()


def test_no_photo_with_an_expression_is_tuned_on(data):
    cases = read_cases(data / "photos")
    with_expressions = {c.fields["photo"] for c in cases if c.fields["sort"] == "expression"}
    tuned_on = {case.fields["photo"] for case in read_cases(data / "photos", "dev")}
    assert len(with_expressions) == 5 and tuned_on and not tuned_on & with_expressions


def test_the_simulated_shopper_reaches_every_target(cli, data, tmp_path):
    options = ("--split", "dev", "--limit", 8, "--out", tmp_path, "--json")
    (metrics,) = cli("eval", "shopper", data / "simmc2", *options).lines
    assert (metrics["n"], metrics["reached"], metrics["reached_at_random"]) == (8, 1, 1)
    assert 1 <= metrics["questions"] < 3
