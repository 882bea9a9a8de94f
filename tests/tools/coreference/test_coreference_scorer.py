import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

import deixis
from deixis.core.errors import SetupError
from deixis.core.files import HEADS
from deixis.core.reference import Exchange, SceneReference
from deixis.core.scene import Scene, SceneObject
from deixis.evals.simmc import commands
from deixis.tools.coreference.scorer import CoreferenceScorer
from deixis.tools.coreference.situation import INPUTS

SCORER = CoreferenceScorer()


def scene(*descriptions, start=0):
    return Scene(
        objects=[
            SceneObject(id=start + at, description=text, box=(200 * at, 100, 200 * at + 150, 400))
            for at, text in enumerate(descriptions)
        ]
    )


SHOP = scene("red jacket", "grey jacket", "blue jeans", "red dress", "black hat", "grey jacket")
OFFER = [Exchange(user="Any jackets?", reply="The red one or the grey one?", mentioned=(0, 1))]


@pytest.fixture(scope="module")
def resolve():
    graph = deixis.load("resolve", coreference="coreference")
    return lambda utterance, scene=SHOP, **rest: graph.invoke(
        {"utterance": utterance, "scene": scene, **rest}
    )["decision"]


@pytest.mark.parametrize(
    ("utterance", "history", "meant"),
    [
        ("the red jacket", [], {0}),
        ("How much is the black hat?", [], {4}),
        ("How much is the grey jacket on the right?", [], {5}),
        ("Compare the red jacket and the red dress.", [], {0, 3}),
        ("How much is the red one?", OFFER, {0}),
        ("I'll take them both.", OFFER, {0, 1}),
        ("Do you have anything cheaper?", [], set()),
        ("How much is the green sofa?", [], set()),
    ],
)
def test_none_one_or_several_objects_are_meant(resolve, utterance, history, meant):
    assert {each.id for each in resolve(utterance, history=history).selected} == meant


@pytest.mark.parametrize("count", [2, 12])
def test_like_objects_all_survive_however_many(resolve, count):
    decision = resolve("How much is the black coat?", scene("red hat", *["black coat"] * count))
    assert decision.status == "unsure"
    assert len(decision.survivors) >= 0.75 * count
    assert decision.candidates[0].eliminated


def test_an_object_of_an_earlier_scene_can_be_meant(resolve):
    now = scene("green hat", "white shoes", start=10)
    decision = resolve(
        "Add the red jacket from before to my cart.", now, history=OFFER, earlier=[SHOP]
    )
    assert [each.id for each in decision.selected] == [0]


def test_goods_that_simmc_lacks_are_matched_by_their_own_words(resolve):
    decision = resolve(
        "How much is the blue teapot?", scene("blue mug", "blue teapot", "red teapot")
    )
    assert [each.id for each in decision.selected] == [1]


def probabilities(scorer, utterance="the grey one on the left", shop=SHOP, history=OFFER):
    return scorer.score(SceneReference.of(utterance, shop, history)).probabilities


def changed(**update):
    return Scene(objects=[SHOP.objects[0].model_copy(update=update), *SHOP.objects[1:]])


CHANGES = {
    "utterance": {"utterance": "the red dress"},
    "history": {"history": [OFFER[0].model_copy(update={"reply": "Both are in your cart."})]},
    "mentions": {"history": [OFFER[0].model_copy(update={"mentioned": (5,)})]},
    "descriptions": {"shop": changed(description="grey jacket")},
    "boxes": {"shop": changed(box=(900, 0, 990, 90))},
    "prefab": {"shop": changed(attributes={"prefab_path": "1498649_store/Prefabs/_itog039"})},
}


@pytest.mark.parametrize("name", CHANGES)
def test_an_input_matters_until_it_is_switched_off(name):
    assert (probabilities(SCORER) != probabilities(SCORER, **CHANGES[name])).any()
    blind = CoreferenceScorer(without=[name])
    assert (probabilities(blind) == probabilities(blind, **CHANGES[name])).all()


def test_visual_features_matter_until_they_are_switched_off():
    looks = SCORER.trained.appearances
    pictured = changed(features=(looks.centre + looks.components @ looks.visual[0]).tolist())
    assert (probabilities(SCORER) != probabilities(SCORER, shop=pictured)).any()
    blind = CoreferenceScorer(without=["visual"])
    assert (probabilities(blind) == probabilities(blind, shop=pictured)).all()


def test_counters_can_be_switched_off():
    assert (probabilities(SCORER) != probabilities(CoreferenceScorer(without=["counters"]))).any()


def test_the_command_line_offers_every_switch():
    assert tuple(commands.INPUTS) == INPUTS


def test_the_challenge_method_reads_no_description():
    scorer = CoreferenceScorer(method="challenge")
    other = changed(description="grey coat", attributes={"color": "grey", "pattern": "plaid"})
    assert (probabilities(scorer) == probabilities(scorer, shop=other)).all()


VOCABULARY = "the red grey jacket one and on left next to second last both , . 茶"
WORDS = st.lists(st.sampled_from(VOCABULARY.split()), max_size=12).map(" ".join)
BOXES = st.none() | st.tuples(*[st.floats(-10, 2000, allow_subnormal=False, width=32)] * 4)


@given(
    WORDS,
    st.lists(st.tuples(WORDS, BOXES), min_size=1, max_size=5),
    WORDS,
    st.lists(st.integers(0, 7)),
)
def test_any_scene_and_dialogue_gives_probabilities(utterance, objects, reply, mentioned):
    shop = Scene(
        objects=[SceneObject(id=at, description=d, box=box) for at, (d, box) in enumerate(objects)]
    )
    result = probabilities(SCORER, utterance, shop, [Exchange(reply=reply, mentioned=mentioned)])
    assert result.shape == (len(objects),)
    assert ((result >= 0) & (result <= 1)).all()


@given(st.permutations(SHOP.objects))
def test_the_order_of_the_objects_changes_nothing(objects):
    shuffled = probabilities(SCORER, shop=Scene(objects=objects))
    in_order = shuffled[np.argsort([each.id for each in objects])]
    assert in_order == pytest.approx(probabilities(SCORER), abs=0.01)


def test_a_newer_damaged_or_foreign_head_is_refused(tmp_path):
    folder = shutil.copytree(SCORER.folder, tmp_path / "head")
    file = folder / "coreference.safetensors"
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(SetupError, match="holds no coreference head"):
        probabilities(CoreferenceScorer(head=folder))
    save_file({}, file, {"head": json.dumps({"format": 99})})
    with pytest.raises(SetupError, match="newer deixis"):
        probabilities(CoreferenceScorer(head=folder))
    for other in (HEADS / "ambiguity", tmp_path):
        with pytest.raises(SetupError, match="holds no coreference head"):
            probabilities(CoreferenceScorer(head=other))
