from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deixis.core.reference import Exchange, SceneReference
from deixis.core.scene import Scene, SceneObject
from deixis.tools.referring.scorer import WordScorer

ROOM = {
    "left chair": ("brown", "chair", (10, 300, 110, 480)),
    "middle chair": ("white", "chair", (200, 300, 290, 460)),
    "right chair": ("brown", "chair", (500, 290, 630, 480)),
    "far chair": ("brown", "chair", (400, 200, 415, 225)),
    "table": ("brown", "dining table", (300, 320, 480, 470)),
    "cup": ("red", "cup", (330, 295, 360, 325)),
    "high cup": ("blue", "cup", (40, 40, 70, 70)),
    "tv": ("black", "tv", (180, 60, 320, 160)),
    "woman": ("green", "person", (110, 150, 190, 470)),
    "man": ("red", "person", (540, 60, 620, 330)),
    "fruit": ("orange", "orange", (400, 305, 420, 325)),
}
OBJECTS = [
    SceneObject(id=id_, description=f"{colour} {kind}", kind=kind, colours=[colour], box=box)
    for id_, (colour, kind, box) in ROOM.items()
]
CHAIRS = "left chair, middle chair, right chair"


def meant(utterance, *mentioned, objects=OBJECTS):
    history = [Exchange(mentioned=tuple(each.split(", "))) for each in mentioned]
    reference = SceneReference.of(utterance, Scene(objects=objects, size=(640, 480)), history)
    scores = WordScorer(embedder=None).score(reference).probabilities
    assert ((scores >= 0) & (scores <= 1)).all()
    return {each.id for each, score in zip(objects, scores, strict=True) if score >= 0.5}


@pytest.mark.parametrize(
    ("utterance", "expected"),
    [
        ("the chair", CHAIRS),
        ("all the chairs", f"{CHAIRS}, far chair"),
        ("the television", "tv"),
        ("the desk or the telly", "tv"),
        ("the white seat", "middle chair"),
        ("What colour is the chiar on the left?", "left chair"),
        ("rightmost chair", "right chair"),
        ("the chair in the middle", "middle chair"),
        ("the chair at the back", "far chair"),
        ("the second chair", "middle chair"),
        ("the first chair from the right", "right chair"),
        ("the biggest chair", "right chair"),
        ("the smallest chair", "far chair"),
        ("the top cup", "high cup"),
        ("the mug on the table", "cup"),
        ("the cup to the left of the tv", "high cup"),
        ("the chair under the tv", "middle chair"),
        ("the brown chair next to the person in green", "left chair"),
        ("the chair between the person in green and the table", "middle chair"),
        ("the chair that isn't brown", "middle chair"),
        ("the guy in the red shirt", "man"),
        ("left most chair", "left chair"),
        ("person closest to us", "woman"),
        ("the back of the guy in red", "man"),
        ("the table the red cup is on", "table"),
        ("person, red", "man"),
        ("the orange", "fruit"),
        ("Is the cup on the table red?", "cup"),
        ("the red cup and the tv", "cup, tv"),
        ("the televison", "tv"),
        ("the top half of the orange", "fruit"),
        ("the leg of the table", "table"),
        ("the white chair that has a cushion", "middle chair"),
        ("the red cup stuck to the table", "cup"),
        ("the jacket on the left", ""),
        ("is there a red hat?", ""),
        ("the green chair", ""),
        ("the dog", ""),
        ("is there a shirt?", ""),
        ("the fifth chair", ""),
        ("the xylophone", ""),
    ],
)
def test_a_phrase_finds_its_objects(utterance, expected):
    assert meant(utterance) == set(filter(None, expected.split(", ")))


@pytest.mark.parametrize(
    ("mentioned", "utterance", "expected"),
    [
        (["tv"], "Is it on?", "tv"),
        (["cup, tv"], "where are they", "cup, tv"),
        (["cup", "tv"], "both", "cup, tv"),
        (["left chair", "tv"], "the chair", "left chair"),
        (["high cup"], "the red one", "cup"),
        (["high cup"], "the other one", "cup"),
        (["left chair, right chair", "left chair"], "the other one", "right chair"),
        (["tv, cup"], "the second one", "cup"),
        (["tv"], "the cup to its left", "high cup"),
    ],
)
def test_earlier_mentions_count(mentioned, utterance, expected):
    assert meant(utterance, *mentioned) == set(expected.split(", "))


def test_in_answer_to_a_question_the_smallest_lead_decides():
    objects = [
        SceneObject(id=x, description="bottle", kind="bottle", box=(x, 100, x + 60, 300))
        for x in (100, 130, 136, 500)
    ]
    reference = SceneReference.of("the one furthest to the right", Scene(objects=objects))
    reference = replace(reference, candidates=reference.candidates[:3])
    assert (WordScorer().score(reference).probabilities >= 0.5).tolist() == [False, False, True]


def test_a_doubtful_box_is_never_counted():
    faint = SceneObject(id="faint", description="cup", box=(400, 20, 600, 200), doubtful=True)
    assert meant("the cups", objects=[*OBJECTS, faint]) == {"cup", "high cup"}


WORDS = """the a red brown chair chairs cup one other not left of next to between and second biggest
it on in top 's , ? what is both 2 $5 under with"""


@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join), st.permutations(OBJECTS)
)
def test_the_order_of_the_objects_changes_nothing(utterance, shuffled):
    assert meant(utterance, "cup", objects=shuffled) == meant(utterance, "cup")
