import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deixis.models.base import LETTERS
from deixis.models.hosted import letters


@pytest.mark.parametrize(
    "text",
    [
        "B",
        " b.\n",
        "(B)",
        "**B**",
        "Option B",
        "B. dog",
        "B) A dog, by its ears.",
        "Answer: B",
        "**Answer:** B",
        "A cat would be smaller, so the answer is B.",
        "A. cat: no.\nB. dog: yes.\nAnswer: B",
    ],
)
def test_a_clear_answer_is_read(text):
    assert letters.find_letter(text, 4)[1].upper() == "B"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "A dog",
        "I notice nothing",
        "The answer is A dog",
        "The answer is A or B",
        "A. cat: no.\nB. dog: yes.",
        "Answer: A\nNo, wait. Answer: B",
        "The answer is D.C.",
        "AB",
        "E",
        "Vitamin C. It helps.",
        "Not A.",
    ],
)
def test_a_doubtful_answer_is_not(text):
    assert letters.find_letter(text, 4) is None


def token(text, **alternatives):
    top = [{"token": key, "logprob": math.log(p)} for key, p in alternatives.items()]
    return {"token": text, "logprob": math.log(alternatives.get(text, 1)), "top_logprobs": top}


def test_probabilities_are_read_where_the_letter_is_given():
    tokens = [
        token("Answer", Answer=0.6, A=0.4),
        token(":"),
        token(" B", **{" B": 0.5, "B": 0.2, " C": 0.1, " a": 0.1, " Z": 0.05, " Both": 0.05}),
    ]
    text = "".join(each["token"] for each in tokens)
    assert letters.from_token_probabilities(text, tokens, 3) == pytest.approx([0, 0.7, 0.1])


def test_the_article_of_a_sentence_is_no_answer():
    assert (
        letters.from_token_probabilities("A dog", [token("A", A=0.9, B=0.1), token(" dog")], 2)
        is None
    )


@pytest.mark.parametrize(
    "text",
    [
        '{"A": 1}',
        '{"A": 1, "B": 2, "C": 3}',
        '{"A": 1, "B": 2, "A": 90}',
        '{"A": 0, "B": 0}',
        '{"A": -5, "B": 9}',
        '{"A": NaN, "B": 9}',
        '{"A": true, "B": 9}',
        '{"A": {"x": 1}, "B": 9}',
        '{"A": 1, "B": 2} or {"A": 2, "B": 1}',
        '{"A": 1, "B',
        "[1, 2]",
    ],
)
def test_incomplete_ratings_are_not_filled_in(text):
    assert letters.from_ratings(text, 2) is None


@given(st.lists(st.integers(1, 100), min_size=1, max_size=26), st.randoms())
def test_ratings_map_to_their_letters_in_any_order(ratings, random):
    pairs = list(zip(LETTERS, ratings, strict=False))
    random.shuffle(pairs)
    text = f"```json\n{json.dumps(dict(pairs))}\n```"
    assert letters.from_ratings(text, len(ratings)).tolist() == ratings


@given(st.text(st.sampled_from('ABC{}":,.)1 \nnswer'), max_size=30), st.integers(1, 26))
def test_any_reply_gives_weights_or_nothing(text, count):
    for weights in (letters.from_ratings(text, count), letters.from_votes([text], count)):
        assert weights is None or (weights.shape == (count,) and weights.sum() > 0)


def test_votes_need_a_readable_majority():
    assert letters.from_votes(["A", "A", "?", "?", "?"], 2) is None
