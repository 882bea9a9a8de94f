"""The default graph and assistant on real photos, with the real models."""

import numpy as np
import pytest

import deixis
from deixis.core.boxes import iou
from deixis.core.picture import Picture
from deixis.models.embedders import SiglipEmbedder
from deixis.models.finders import OwlFinder

LEFT_GIRAFFE, RIGHT_GIRAFFE = (208, 176, 268, 325), (328, 155, 463, 345)
PITCHER, BATTER = (276, 143, 342, 295), (28, 145, 255, 425)
DRESS = (25, 180, 262, 425)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """One for all these tests, so that each photo is described once."""
    monkeypatch.setenv("DEIXIS_HOME", str(tmp_path_factory.getbasetemp() / "photos"))


@pytest.fixture
def photo(data):
    return lambda number: data / "photos" / "images" / f"{number:012d}.jpg"


def is_at(thing, box):
    return iou([thing.box], [box])[0, 0] > 0.5


@pytest.mark.parametrize(
    ("number", "phrase", "box"),
    [
        (261712, "the giraffe on the left", LEFT_GIRAFFE),
        (261712, "the giraffe on the right", RIGHT_GIRAFFE),
        (311002, "the red shirt", BATTER),
        (311002, "red shirt", BATTER),
        (403353, "the lamp", (322, 0, 560, 470)),
        (350679, "the dress she is wearing", DRESS),
    ],
)
def test_a_clear_phrase_is_answered_under_the_guarantee(photo, number, phrase, box):
    decision = deixis.load("resolve").invoke({"image": photo(number), "utterance": phrase})[
        "decision"
    ]
    assert decision.status == "answered" and is_at(decision.selected[0], box)
    assert not decision.calibrated


def test_the_pitcher_is_not_surely_the_batter(photo):
    given = {"image": photo(311002), "utterance": "the pitcher"}
    decision = deixis.load("resolve").invoke(given)["decision"]
    assert any(is_at(each, PITCHER) for each in decision.survivors)


@pytest.mark.parametrize("phrase", ["the purple giraffe", "the zebra", "the piano on the left"])
def test_what_is_not_there_is_not_found(photo, phrase):
    given = {"image": photo(261712), "utterance": phrase}
    assert deixis.load("resolve").invoke(given)["decision"].status == "none"


def test_a_question_offers_only_the_giraffes_and_its_answer_is_remembered(photo):
    chat = deixis.chat(image=photo(261712))
    question = chat.send("Where is the giraffe?")
    assert question.reply == "The one on the left or the one on the right?"
    assert is_at(chat.send("the left one").referents[0], LEFT_GIRAFFE)
    assert is_at(chat.send("What colour is the giraffe?").referents[0], LEFT_GIRAFFE)
    assert is_at(chat.send("Where is the other giraffe?").referents[0], RIGHT_GIRAFFE)


def test_what_a_second_look_finds_stays_in_the_conversation(photo):
    chat = deixis.chat(image=photo(350679))
    [dress] = chat.send("Where is the dress she is wearing?").referents
    resumed = deixis.chat(thread=chat.thread)
    assert is_at(dress, DRESS) and resumed.send("Where is it?").referents == [dress]


def test_the_things_of_an_earlier_photo_are_gone(photo):
    chat = deixis.chat(image=photo(475678))
    chat.send("Where are the suitcases?")
    for message, more in (("Where is the bag?", {"image": photo(22192)}), ("And the bags?", {})):
        reply = chat.send(message, **more)
        assert all(each.box for each in reply.referents + reply.candidates)


def test_a_click_picks_the_thing_under_it_and_a_box_may_hold_a_new_one(photo):
    chat = deixis.chat(image=photo(261712))
    assert is_at(chat.send("Where is this?", at=(235, 250)).referents[0], LEFT_GIRAFFE)
    assert is_at(chat.send("Where is the giraffe?", at=(370, 240)).referents[0], RIGHT_GIRAFFE)
    assert chat.send("Where is this?", at=(0, 330, 190, 470)).referents[0].box == (0, 330, 190, 470)


def test_a_click_on_a_person_can_mean_what_they_wear(photo):
    given = {"image": photo(350679), "utterance": "this dress", "at": (170, 330)}
    assert is_at(deixis.load("resolve").invoke(given)["decision"].selected[0], DRESS)


def test_pooling_over_the_whole_picture_is_the_models_own_embedding(photo):
    picture, embedder = Picture.open(photo(261712)), SiglipEmbedder(precision="float32")
    whole, part = embedder.embed_in_place(picture, [(0, 0, *picture.size), RIGHT_GIRAFFE])
    assert np.allclose(whole, embedder.embed_pictures([picture])[0], atol=1e-4)
    giraffe, tree = embedder.embed_texts(["a photo of a giraffe.", "a photo of a tree."])
    assert part @ (giraffe - tree) > whole @ (giraffe - tree)


def test_the_finder_equals_the_models_plain_pass(photo):
    import torch
    from transformers import AutoProcessor, OwlViTForObjectDetection

    from deixis.models.hub import pretrained

    finder, picture = OwlFinder(precision="float32"), Picture.open(photo(403353))
    model = pretrained(OwlViTForObjectDetection, finder.name, None)
    texts = [["a photo of a lamp", "a photo of a grand piano"]]
    given = pretrained(AutoProcessor, finder.name, None)(
        text=texts, images=picture.image, return_tensors="pt"
    )
    with torch.inference_mode():
        plain = model(**given).logits[0].sigmoid()
    assert np.allclose(
        finder.find(picture, ["lamp", "grand piano"]).probabilities, plain, atol=1e-3
    )


def test_training_gives_a_head_that_the_graph_takes(cli, data, tmp_path, monkeypatch):
    monkeypatch.setattr("deixis.evals.grounding.training.STEPS", 150)
    for split in ("train", "dev"):
        lines = (data / "expressions" / split / "expressions.jsonl").read_text().splitlines()
        (tmp_path / split).mkdir()
        (tmp_path / split / "images").symlink_to(data / "expressions" / split / "images")
        (tmp_path / split / "expressions.jsonl").write_text("\n".join(lines[:4]))
    (done,) = cli("train", "resolver", tmp_path, "--out", tmp_path / "head", "--json").lines
    assert (done["phrases"], done["n"]) == (4, 4)
    head = f"coreference.head={tmp_path / 'head'}"
    options = ("--set", head, "--out", tmp_path / "run", "--json")
    assert cli("eval", "grounding", tmp_path / "train", *options).lines[0]["accuracy"] >= 0.5
