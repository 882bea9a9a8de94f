import pytest
from hypothesis import given
from hypothesis import strategies as st

from deixis.core.scene import SceneObject
from deixis.language.closed_forms import size_among, whole_number
from deixis.language.object_index import ObjectIndex
from deixis.language.spelling import respelled
from deixis.language.vocabulary import Vocabulary
from deixis.language.wording import in_known_words


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("x3", 3),
        ("a couple", 2),
        ("two pairs", 2),
        ("half a dozen", 6),
        ("two dozen", 24),
        ("twenty five", 25),
        ("três", 3),
        ("fünf", 5),
        ("thre", 3),
        ("a few", None),
        ("1.5", None),
        ("-2", None),
        ("2 or 3", None),
    ],
)
def test_quantities(text, number):
    assert whole_number(text) == number


@pytest.mark.parametrize(
    ("sizes", "said", "meant"),
    [
        ("S M L", "meduim", "M"),
        ("S M L", "talla mediana", "M"),
        ("S M L XL", "extra large", "XL"),
        ("S M L", "XL", None),
        ("20cm 28cm", "28 cm", "28cm"),
        ("20cm 28cm", "28", "28cm"),
        ("1L 2.5L", "2,5 litres", "2.5L"),
        ("2m 2kg", "2", None),
        ("38 40", "forty", "40"),
        ("9 9.5", "9", "9"),
    ],
)
def test_sizes(sizes, said, meant):
    assert size_among(sizes.split(), said) == meant


@given(st.lists(st.text(min_size=1), min_size=1, max_size=4), st.text())
def test_a_size_is_always_one_of_the_items_own(sizes, said):
    assert size_among(sizes, said) in (*sizes, None)


def test_a_slip_is_mended_and_another_word_is_not():
    assert [respelled(word, {"coat"}) for word in ("caot", "cost", "boat")] == [
        "coat",
        "cost",
        "boat",
    ]


@pytest.mark.parametrize(
    ("phrase", "english"),
    [
        ("la chaqueta roja", "the red jacket"),
        ("die graue", "the grey one"),
        ("les deux", "both"),
        ("the red jakcet", "the red jacket"),
        ("the red one", "the red one"),
    ],
)
def test_a_phrase_is_put_in_the_scenes_words(phrase, english):
    vocabulary = Vocabulary(
        ObjectIndex.of([SceneObject(id=1, description="red jacket", kind="jacket")])
    )
    assert in_known_words(phrase, vocabulary, {"la chaqueta": "jacket"}.get) == english
