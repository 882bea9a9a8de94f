import asyncio
from typing import ClassVar

import numpy as np
import pytest
from PIL import Image

import deixis
from deixis.core.choice import Scores
from deixis.core.errors import NoAnswer
from deixis.core.scene import SceneObject
from deixis.graphs.resolve import Resolve
from deixis.models.base import Model
from deixis.tools.describers.base import Describer
from deixis.tools.referring.marking import Marking
from deixis.tools.referring.scorer import SceneScorer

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
    return deixis.load("resolve", describer=Rail(), finder=None, coreference={"embedder": None})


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


@pytest.mark.parametrize(
    ("utterance", "at", "answer"),
    [
        ("this", (220, 50), "grey jacket"),
        ("the jacket", [10, 10], "red jacket"),
        ("how much is that?", (185, 95, 95, 5), "blue jeans"),
        ("the jeans", (220, 50), "blue jeans"),
        ("the other jacket", (220, 50), "red jacket"),
    ],
)
def test_a_click_or_a_box_is_a_reference(graph, utterance, at, answer):
    decision = graph.invoke({"image": PHOTO, "utterance": utterance, "at": at})["decision"]
    assert (decision.status, decision.answer) == ("answered", answer)


@pytest.mark.parametrize("at", [(301, 5), (1, 2, 3), "left", (float("nan"), 1), [[1, 2], [3]], 7])
def test_a_place_that_is_not_in_the_picture_gets_a_sentence(graph, at):
    with pytest.raises(deixis.UserError, match=r"outside the picture|two numbers"):
        graph.invoke({"image": PHOTO, "utterance": "this", "at": at})


class Looker(Model):
    """Takes the box that is drawn furthest right to be the one meant."""

    refuses: bool = False
    shown: ClassVar[list] = []
    abilities: ClassVar = frozenset()

    def generate(self, prompts, **settings):
        raise AssertionError

    def score_letters(self, prompts, count):
        if self.refuses:
            raise NoAnswer("refused", "No.")
        pictures = [np.asarray(each.pictures[0].image) for each in prompts]
        self.shown.extend(pictures)
        if len(pictures) == 1:
            return [Scores(np.eye(count)[-1])]
        return [
            Scores(np.eye(2)[int(not (e[:, 200:] == (255, 0, 0)).all(2).any())]) for e in pictures
        ]


class Three(Describer):
    def objects(self, picture, boxes):
        return [
            SceneObject(
                id=0, description=f"{hue} cup", kind="cup", colours=[hue], box=(x, 0, x + 80, 100)
            )
            for x, hue in ((0, "white"), (110, "green"), (220, "white"))
        ]


def rechecked(utterance, model, **settings):
    Looker.shown.clear()
    blind = {"embedder": None, "finder": None}
    graph = Resolve(
        describer=Three(),
        finder=None,
        coreference=SceneScorer(**blind),
        recheck=Marking(model=model, **settings),
    )
    return graph.compiled.invoke({"image": PHOTO, "utterance": utterance})["decision"]


@pytest.mark.parametrize("method", ["each", "numbered"])
def test_a_hosted_model_settles_a_doubt_with_the_eliminated_greyed_out(method):
    decision = rechecked("the white cup", Looker(), method=method)
    assert (decision.status, decision.selected[0].id) == ("answered", 2)
    assert [each.name for each in decision.trace] == [
        "score",
        "eliminate",
        "repredict",
        "eliminate",
    ]
    assert all(each[70, 150].max() < 200 and each[70, 40].min() == 255 for each in Looker.shown)


@pytest.mark.parametrize(
    ("utterance", "status"), [("the cup", "unsure"), ("the green cup", "answered")]
)
def test_the_model_is_not_asked_what_it_cannot_know_or_what_is_settled(utterance, status):
    assert rechecked(utterance, Looker()).status == status and not Looker.shown


def test_where_the_model_refuses_the_person_is_asked():
    decision = rechecked("the white cup", Looker(refuses=True))
    assert (decision.status, [each.id for each in decision.survivors]) == ("unsure", [0, 2])
