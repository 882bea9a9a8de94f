import json

import pytest

from deixis.core.errors import UserError
from deixis.evals.simmc.dialogues import Simmc
from deixis.tools.simmc import picture_of, read_scene

DEVTEST = "simmc2_dials_dstc10_devtest.json"


def test_a_scene_has_boxes_as_corners_and_the_catalogue_as_attributes(made_up):
    file = made_up / "public" / "m_store_1_scene.json"
    objects = read_scene(file).objects
    first = objects[0]
    assert (first.id, first.description, first.attributes["price"]) == (10, "red coat", 10.0)
    assert (first.box[2] - first.box[0], first.box[3] - first.box[1]) == (50, 90)
    coats = sorted((each for each in objects if each.kind == "coat"), key=lambda each: each.box)
    assert [each.counter for each in coats] == [1, 2, 3]
    assert picture_of(file).name == "store_1.png"


def test_an_object_with_no_prefab_or_an_empty_box_is_kept(copy, rewrite):
    file = copy / "public" / "m_store_1_scene.json"
    rewrite(file, lambda s: s["scenes"][0]["objects"].append({"index": 99, "bbox": [5, 5, 0, 7]}))
    last = read_scene(file).objects[-1]
    assert (last.id, last.box, last.description) == (99, None, "item")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "Invalid JSON"),
        ("[]", "not a SIMMC scene"),
        ('{"scenes": [{"objects": [{}]}]}', "index"),
    ],
)
def test_a_broken_scene_file_is_named_with_the_cause(copy, content, cause):
    file = copy / "bad_scene.json"
    file.write_text(content)
    with pytest.raises(UserError, match=f"bad_scene.json.*{cause}"):
        read_scene(file)


def test_a_scene_with_no_metadata_near_it_says_what_to_add(copy):
    (copy / "fashion_prefab_metadata_all.json").unlink()
    with pytest.raises(UserError, match="fashion_prefab_metadata_all"):
        read_scene(copy / "public" / "m_store_1_scene.json")


def test_a_turn_holds_only_the_exchanges_and_scenes_before_it(made_up):
    data = Simmc(made_up)
    turns = [turn for turn in data.turns("test") if turn.dialogue == 72]
    assert [len(turn.history) for turn in turns] == [0, 1, 2, 3]
    assert [len(turn.scenes) for turn in turns] == [1, 1, 1, 2]
    assert [turn.ambiguous for turn in turns] == [None, True, None, False]
    assert turns[3].referents <= {each.id for each in data.reference(turns[3]).candidates}


def test_version_2_1_reads_as_2_0_does(made_up, copy):
    content = json.loads((copy / DEVTEST).read_text())
    for dialogue in content["dialogue_data"]:
        for turn in dialogue["dialogue"]:
            if "disambiguation_label" in turn:
                turn["transcript_annotated"] |= {
                    "disambiguation_label": turn.pop("disambiguation_label"),
                    "disambiguation_candidates": [1],
                    "disambiguation_candidates_raw": ["all", "coat"],
                }
    (copy / DEVTEST).unlink()
    (copy / "simmc2.1_dials_dstc11_devtest.json").write_text(json.dumps(content), "utf-8-sig")
    assert Simmc(copy).turns("test") == Simmc(made_up).turns("test")


def test_an_unknown_split_lists_those_there_are(made_up):
    with pytest.raises(UserError, match="dev, devtest, train"):
        Simmc(made_up).turns("val")


def test_training_never_reads_the_splits_that_are_reported_on(made_up, data):
    assert list(Simmc(made_up).training_turns()) == ["train", "dev"]
    assert list(Simmc(data / "simmc2").training_turns()) == ["dev", "devtest_fit"]


def test_the_real_files_have_their_published_counts(data):
    simmc = Simmc(data / "simmc2")
    turns = simmc.turns("test")
    assert (len(turns), sum(turn.wants_label for turn in turns)) == (2133, 483)
    assert sum(bool(turn.referents) for turn in turns) == 1177
    assert all(turn.referents is None for turn in simmc.turns("teststd"))
