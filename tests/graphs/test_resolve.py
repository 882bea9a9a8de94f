import asyncio

import pytest
from PIL import Image

import deixis
from deixis.core.scene import SceneObject
from deixis.tools.describers.base import Describer

PHOTO = Image.new("RGB", (300, 100), "white")


class Rail(Describer):
    def objects(self, picture, boxes):
        things = [("red", "jacket"), ("blue", "jeans"), ("grey", "jacket")]
        return [
            SceneObject(
                id=at,
                description=f"{colour} {kind}",
                kind=kind,
                colours=[colour],
                box=(100 * at, 0, 100 * at + 80, 100),
            )
            for at, (colour, kind) in enumerate(things)
        ]


@pytest.fixture
def graph():
    return deixis.load("resolve", describer=Rail(), coreference={"embedder": None})


@pytest.mark.parametrize(
    ("utterance", "status", "selected", "survivors"),
    [
        ("the red jacket", "answered", 1, [0]),
        ("How much is the jacket?", "unsure", 1, [0, 2]),
        ("the jackets", "answered", 2, [0, 2]),
        ("is there a jacket?", "answered", 2, [0, 2]),
        ("the grey jacket and the jeans", "answered", 2, [1, 2]),
        ("is there a hat?", "none", 0, []),
    ],
)
def test_a_phrase_means_none_one_or_several(graph, utterance, status, selected, survivors):
    decision = graph.invoke({"image": PHOTO, "utterance": utterance})["decision"]
    assert (decision.status, len(decision.selected)) == (status, selected)
    assert [each.id for each in decision.survivors] == survivors
    assert not decision.calibrated


def test_invoke_ainvoke_batch_and_stream_agree(graph):
    given = {"image": PHOTO, "utterance": "it", "history": [{"mentioned": [2]}]}
    decision = graph.invoke(given)["decision"]
    assert decision.answer == "grey jacket"
    assert asyncio.run(graph.ainvoke(given))["decision"] == decision
    assert [out["decision"] for out in graph.batch([given, given])] == [decision, decision]
    assert list(graph.stream(given))[-1]["decide"]["decision"] == decision


def test_an_eliminator_for_multiple_choice_does_not_stop_questions(tmp_path):
    (tmp_path / "my.yaml").write_text("eliminator: lowest")
    graph = deixis.load("resolve", config=tmp_path / "my.yaml", describer=Rail())
    assert graph.invoke({"image": PHOTO, "utterance": "the jacket"})["decision"].status == "unsure"


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"utterance": "the hat"}, 'Give an "image"'),
        ({"image": PHOTO}, "message is empty"),
        ({"image": PHOTO, "utterance": "it", "history": ["hello"]}, r"history\.0"),
    ],
)
def test_bad_input_gets_a_sentence(graph, given, complaint):
    with pytest.raises(deixis.UserError, match=complaint):
        graph.invoke(given)
