import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.feature_extraction.text import TfidfVectorizer

from deixis.tools.coreference.matching import align
from deixis.tools.coreference.mentions import Relation, mentions_in
from deixis.tools.coreference.ngram_model import fit_ngram_model, grams
from deixis.tools.coreference.situation import Situation
from deixis.tools.coreference.terms import NAMES


def named(vector):
    return {NAMES[at] for at in np.flatnonzero(vector)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the gray and black T-shirt", ["grey black tshirt"]),
        ("the grey coat and black hat", ["grey coat", "black hat"]),
        ("Compare the red one with the blue one", ["red", "blue"]),
        ("the white top on the top shelf", ["white garmenttop top shelf"]),
        ("the brown coffee table", ["brown coffeetable"]),
        ("something like that coat but in pink", ["coat"]),
        ("The red coat. It is on the right.", ["red coat right"]),
        ("How much is it?", [""]),
    ],
)
def test_an_utterance_is_split_into_referring_phrases(text, expected):
    assert [named(each.terms) for each in mentions_in(text)] == [set(e.split()) for e in expected]


def test_a_landmark_is_kept_apart_from_what_is_meant():
    (phrase,) = mentions_in("the red one next to the blue jeans")
    assert (named(phrase.terms), named(phrase.landmark)) == ({"red"}, {"blue", "jeans"})
    assert phrase.relation == Relation.NEAR


@given(arrays(float, st.tuples(st.integers(1, 6), st.integers(1, 6)), elements=st.floats(-9, 9)))
def test_each_object_is_aligned_to_one_phrase_in_all(fit):
    assert align(fit).sum(0) == pytest.approx(1)


def test_wording_scores_as_scikit_learn_vectorises():
    texts = ["the red coat", "any red hats?", "the blue coat", "any coats?", "the red red hat"]
    situations = [Situation(text) for text in texts]
    wording, _ = fit_ngram_model(situations, np.array([[1], [0], [1], [0], [1]]))
    matrix = TfidfVectorizer(analyzer=grams, min_df=2, binary=True).fit_transform(situations)
    expected = matrix @ wording.weights + wording.bias
    assert np.array([wording.logits(each) for each in situations]) == pytest.approx(expected, 1e-4)
