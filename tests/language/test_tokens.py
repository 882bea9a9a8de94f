import pytest
from hypothesis import given
from hypothesis import strategies as st

from deixis.language.english import plural, singular
from deixis.language.tokens import Whole, plain_words, split, tokenise

TEXT = "@ana's well-known $1,299.50 at http://a.b/c"


@given(st.text("ab1 .,'-#@:/é\n"), st.sampled_from([*Whole, Whole.NOTHING, ~Whole.NOTHING]))
def test_tokens_cover_all_but_white_space(text, whole):
    tokens = tokenise(text, whole)
    assert "".join(text[token.start : token.end] for token in tokens) == "".join(text.split())
    assert [token.text for token in tokens] == split(text, whole)


def test_only_what_is_asked_for_stays_whole():
    assert " ".join(split(TEXT, ~Whole.NOTHING)) == "@ana ' s well-known $ 1,299.50 at http://a.b/c"
    assert plain_words("Don\u2019t buy 2 Cafés, 79.99") == ["don't", "buy", "2", "cafes", "79.99"]


@pytest.mark.parametrize(
    ("one", "several"),
    [
        ("dress", "dresses"),
        ("bookshelf", "bookshelves"),
        ("hoodie", "hoodies"),
        ("bus", "buses"),
        ("woman", "women"),
        ("glove", "gloves"),
    ],
)
def test_plurals_go_both_ways(one, several):
    assert (plural(one), plural(several), singular(one), singular(several)) == (
        several,
        several,
        one,
        one,
    )
