from hypothesis import given
from hypothesis import strategies as st

from deixis.core.reference import Exchange
from deixis.tools.ambiguity.detector import WordingAmbiguity

DETECTOR = WordingAmbiguity()
HISTORY = [Exchange(user="Any coats?", reply="A red one and a grey one.", mentioned=(1, 2))]


def test_a_bare_demonstrative_is_ambiguous_and_a_full_description_is_not():
    assert DETECTOR.probability("What size is that coat?", HISTORY) > 0.5
    assert DETECTOR.probability("Add the red coat on the left wall to my cart.", HISTORY) < 0.5


def test_history_can_be_switched_off():
    utterance = "How much is the red one?"
    alone = DETECTOR.probability(utterance)
    assert WordingAmbiguity(history=False).probability(utterance, HISTORY) == alone
    assert DETECTOR.probability(utterance, HISTORY) != alone


@given(st.text(max_size=60), st.text(max_size=60))
def test_any_text_gets_a_probability(utterance, reply):
    assert 0 <= DETECTOR.probability(utterance, [Exchange(reply=reply)]) <= 1
