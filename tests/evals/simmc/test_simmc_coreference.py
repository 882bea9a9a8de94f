import json
import random

import numpy as np
import pytest

from deixis.core.scene import Scene, SceneObject
from deixis.evals.describer.data import read_gallery
from deixis.evals.simmc.coreference import likeness, object_f1
from deixis.evals.simmc.coreference_report import PREDICTED, TRUE, draw
from deixis.evals.simmc.coreference_training import train_coreference
from deixis.evals.simmc.dialogues import Simmc
from deixis.models.embedders import Embedder
from deixis.tools.coreference.head import CoreferenceHead
from deixis.tools.coreference.terms import COLOUR, NAMES
from deixis.tools.simmc import VISUAL_FIELDS

DEVTEST = "simmc2_dials_dstc10_devtest.json"


class MeanColour(Embedder):
    def embed_texts(self, texts):
        raise NotImplementedError

    def embed_pictures(self, pictures):
        return np.array([np.asarray(each.image).mean((0, 1)) for each in pictures], np.float32)

    def identity(self):
        return {"use": "mean colour"}


def scramble_visual_fields(metadata):
    for entry in metadata.values():
        entry.update(dict.fromkeys(VISUAL_FIELDS & entry.keys(), "white sofa"))


@pytest.fixture(scope="module")
def challenge_head(made_up, tmp_path_factory):
    out = tmp_path_factory.mktemp("head")
    train_coreference(Simmc(made_up), out, MeanColour(), "challenge", epochs=8)
    return out


@pytest.mark.parametrize("predictor", ["ranker", "transformer", "blend"])
def test_each_model_learns_the_task(cli, made_up, challenge_head, tmp_path, predictor):
    sets = ["--set", f"coreference.head={challenge_head}"]
    sets += ["--set", f"coreference.predictor={predictor}"]
    (metrics,) = cli("eval", "coreference", made_up, "--out", tmp_path, "--json", *sets).lines
    assert (metrics["n"], metrics["method"], metrics["failure_rate"]) == (32, "challenge", 0)
    assert metrics["object_f1"] > 0.9
    assert metrics["slices"]["referents: in an earlier scene"]["object_f1"] > 0.7


def test_a_corrupt_picture_ends_no_training(copy, tmp_path, caplog):
    broken = next(copy.rglob("store_1.png"))
    broken.write_bytes(broken.read_bytes()[:200])
    train_coreference(Simmc(copy), tmp_path, MeanColour(), "challenge", epochs=1)
    assert CoreferenceHead.read(tmp_path).appearances.visual.any()
    assert [*read_gallery(copy).scenes] == ["store_2", "store_3"]
    assert caplog.text.count("store_1.png") == 1


def test_looks_are_learned_from_dialogues_and_crops(challenge_head):
    looks = CoreferenceHead.read(challenge_head).appearances
    colours = [NAMES[row[COLOUR].argmax()] for row in looks.terms]
    assert colours == ["red"] * 3 + ["blue"] * 3 + ["green"] * 3
    assert looks.visual.any(1).all()


def test_challenge_training_takes_nothing_from_visual_fields(
    copy, rewrite, challenge_head, tmp_path
):
    rewrite(copy / "fashion_prefab_metadata_all.json", scramble_visual_fields)
    train_coreference(Simmc(copy), tmp_path / "head", MeanColour(), "challenge", epochs=8)
    for file in challenge_head.iterdir():
        assert (tmp_path / "head" / file.name).read_bytes() == file.read_bytes(), file.name


def spoil_from(turn_index):
    """Change all that the rules forbid at one turn of every dialogue."""

    def spoil(content):
        for dialogue in content["dialogue_data"]:
            dialogue["mentioned_object_ids"] = [0]
            for turn in dialogue["dialogue"]:
                turn["transcript_annotated"] = {"act": "X", "act_attributes": {"objects": [1]}}
                turn["disambiguation_label"] = 1 - (turn.get("disambiguation_label") or 0)
                system = turn["system_transcript_annotated"]
                system["act"] = "X"
                system["act_attributes"] |= {"slot_values": {"color": "pink"}, "request_slots": []}
                if turn["turn_idx"] >= turn_index:
                    turn["system_transcript"] = "The pink sofa on the left."
                    system["act_attributes"]["objects"] = [2, 3]
                if turn["turn_idx"] > turn_index:
                    turn["transcript"] = "And the white lamp?"

    return spoil


@pytest.mark.parametrize("turn", [1, 3])
def test_changing_forbidden_fields_changes_no_prediction(
    cli, data, rewrite, predictions, tmp_path, turn
):
    source, folder = data / "simmc2", tmp_path / "data"
    folder.mkdir()
    (folder / "scenes").symlink_to(source / "scenes")
    content = json.loads((source / "simmc2_dials_dstc10_devtest_fit.json").read_text())
    dialogues = random.Random(turn).sample(content["dialogue_data"], 10)
    (folder / DEVTEST).write_text(json.dumps({"dialogue_data": dialogues}))
    for file in source.glob("*_prefab_metadata_all.json"):
        (folder / file.name).write_bytes(file.read_bytes())

    def run(method, name):
        cli("eval", "coreference", folder, "--method", method, "--out", tmp_path / name)
        records = predictions(tmp_path / name).items()
        return {
            k: (v["prediction"], v["probabilities"]) for k, v in records if k.endswith(f":{turn}")
        }

    before, with_catalogue = run("challenge", "a"), run("catalogue", "b")
    rewrite(folder / DEVTEST, spoil_from(turn))
    assert run("catalogue", "c") == with_catalogue
    for file in folder.glob("*_prefab_metadata_all.json"):
        rewrite(file, scramble_visual_fields)
    assert run("challenge", "d") == before
    assert any(objects for objects, _ in before.values())
    assert run("catalogue", "e") != with_catalogue


def test_without_prefab_no_prediction_depends_on_it(
    cli, made_up, copy, rewrite, predictions, tmp_path
):
    def forget(scene):
        for each in scene["scenes"][0]["objects"]:
            del each["prefab_path"]

    for file in copy.glob("public/*.json"):
        rewrite(file, forget)
    results = []
    for folder, out in ((made_up, tmp_path / "a"), (copy, tmp_path / "b")):
        cli("eval", "coreference", folder, "--method=challenge", "--without=prefab", "--out", out)
        results.append([each["probabilities"] for each in predictions(out).values()])
    assert results[0] == results[1]
    assert any(results[0])


def test_unlabelled_dialogues_give_a_submission(cli, copy, rewrite, predictions, tmp_path):
    def withhold(content):
        for dialogue in content["dialogue_data"]:
            for turn in dialogue["dialogue"]:
                del turn["transcript_annotated"]

    file = (copy / DEVTEST).rename(copy / "simmc2_dials_dstc10_teststd_public.json")
    rewrite(file, withhold)
    out = tmp_path / "out"
    (metrics,) = cli("eval", "coreference", file, "--out", out, "--json").lines
    assert (metrics["n"], metrics["object_f1"]) == (32, None)
    sent = json.loads((out / "dstc10-simmc-teststd-pred-subtask-3.json").read_text())
    objects = {
        f"{dialogue['dialogue_idx']}:{turn['turn_idx']}": turn["transcript_annotated"][
            "act_attributes"
        ]["objects"]
        for dialogue in sent["dialogue_data"]
        for turn in dialogue["dialogue"]
    }
    assert objects == {name: each["prediction"] for name, each in predictions(out).items()}
    assert "data:image/jpeg" in (out / "report.html").read_text()


def test_an_ablated_ranker_trains_from_the_command_line(cli, made_up, tmp_path):
    flags = ["--without", "prefab", "--without", "boxes", "--epochs", 0, "--json"]
    (summary,) = cli("train", "coreference", made_up, "--out", tmp_path, *flags).lines
    assert (summary["without"], summary["predictor"]) == (["boxes", "prefab"], "ranker")
    assert "CC BY-NC-SA" in (tmp_path / "MODEL_CARD.md").read_text()
    use = [
        "eval",
        "coreference",
        made_up,
        "--out",
        tmp_path / "o",
        "--set",
        f"coreference.head={tmp_path}",
    ]
    assert "trained for the method catalogue" in cli(*use, "--method=challenge", code=2).stderr
    assert "no transformer" in cli(*use, "--set", "coreference.predictor=blend", code=2).stderr


def test_a_missing_scene_is_named(cli, copy, tmp_path):
    (copy / "public" / "m_store_1_scene.json").unlink()
    result = cli("eval", "coreference", copy, "--out", tmp_path / "out", code=2)
    assert "m_store_1_scene.json" in result.stderr


def test_object_f1_pools_objects_over_turns():
    right, predicted, true = np.array([(1, 1, 2), (0, 1, 0), (2, 2, 2), (0, 0, 0)]).T
    assert object_f1(right, predicted, true) == 0.75


def test_likeness_is_the_cosine_of_the_words():
    assert [likeness("red coat", each) for each in ("red coat", "red hat", "lamp")] == [1, 0.5, 0]


def test_true_and_predicted_boxes_are_drawn_where_they_are():
    boxes = [(20, 20, 120, 120), (540, 20, 640, 120)]
    scene = Scene(objects=[SceneObject(id=at, description="", box=b) for at, b in enumerate(boxes)])
    picture = draw(scene, None, true={0}, predicted={1})
    assert (picture.getpixel((17, 70)), picture.getpixel((540, 70))) == (TRUE, PREDICTED)


@pytest.mark.parametrize(("method", "floor"), [("catalogue", 0.76), ("challenge", 0.74)])
def test_the_shipped_heads_keep_their_quality(cli, data, tmp_path, method, floor):
    flags = ["--method", method, "--limit", 300, "--json"]
    (metrics,) = cli("eval", "coreference", data / "simmc2", "--out", tmp_path, *flags).lines
    assert metrics["object_f1"] > floor
