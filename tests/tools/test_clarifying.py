import pytest
from hypothesis import given
from hypothesis import strategies as st

from deixis.core.reference import Referent
from deixis.tools.clarifying import POSITION, Heard, ask, hear, labels

TIERS = [("colour", "pattern", POSITION)]


def rail(*looks):
    return [
        Referent(
            id=f"j{at}",
            description=f"{look} jacket",
            box=(10 * at, 0, 10 * at + 8, 20),
            attributes=dict(zip(("colour", "pattern"), look.split(), strict=False)),
        )
        for at, look in enumerate(looks)
    ]


@pytest.mark.parametrize(
    ("looks", "text"),
    [
        (["grey", "white"], "The grey one or the white one?"),
        (["grey plain", "grey striped"], "Which pattern: plain or striped?"),
        (
            ["grey", "grey", "white"],
            "The one on the left, the one in the middle or the one on the right?",
        ),
        (["grey"] * 4, "Which jacket, counting from the left: 1, 2, 3 or 4?"),
        (["grey"] * 9, "Is that jacket on the left, in the middle or on the right?"),
    ],
)
def test_the_question_names_what_splits_best(looks, text):
    assert ask(rail(*looks), TIERS, "jacket").text == text


def test_no_two_options_are_given_the_same_words():
    assert labels(rail("blue", "red", "blue")) == [
        "blue jacket (on the left)",
        "red jacket",
        "blue jacket (on the right)",
    ]
    cases = [Referent(id=at, description="case", attributes={"price": at}) for at in (40, 60)]
    assert labels(cases) == ["case (price 40)", "case (price 60)"]


def test_a_thing_within_another_is_on_neither_side():
    boxes = [(0, 0, 100, 100), (32, 30, 72, 70)]
    bowls = [Referent(id=at, description="bowl", box=box) for at, box in enumerate(boxes)]
    asked = ask(bowls, TIERS, "bowl")
    assert asked.text == "The bigger one or the smaller one?"
    assert hear("the smaller one", asked).ids == [1]


def test_things_that_nothing_tells_apart_are_numbered():
    twins = [Referent(id=at, description="mug") for at in (7, 9)]
    assert ask(twins, TIERS, "one").text == "Which one do you mean?\n1. mug\n2. mug"


@pytest.mark.parametrize(
    ("reply", "heard"),
    [
        ("no. 2", Heard("chosen", ["j1"])),
        ("1 and 3", Heard("chosen", ["j0", "j2"])),
        ("the last one", Heard("chosen", ["j2"])),
        ("All of them, please", Heard("chosen", ["j0", "j1", "j2"])),
        ("none of those", Heard("withdrawn")),
        ("Never mind", Heard("withdrawn")),
        ("White.", Heard("narrowed", ["j1"])),
        ("no, the other one", Heard("narrowed", ["j1", "j2"])),
        ("9", Heard("narrowed", ["j0", "j1", "j2"])),
        ("not the white one", None),
        ("add 2", None),
        ("that one", None),
    ],
)
def test_replies(reply, heard):
    assert hear(reply, ask(rail("grey", "white", "red"), TIERS, "one"), recent=["j0"]) == heard


@given(
    st.lists(st.sampled_from(["red plain", "red striped", "blue plain"]), min_size=2, max_size=30)
)
def test_every_answer_rules_something_out_and_every_option_has_one(looks):
    asked = ask(rail(*looks), TIERS, "one")
    assert sorted(id_ for ids in asked.answers.values() for id_ in ids) == sorted(asked.options)
    for value, ids in asked.answers.items():
        assert list(hear(value, asked).ids) == ids and len(ids) < len(looks)
