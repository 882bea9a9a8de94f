import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

import deixis
from deixis.core.choice import Scores
from deixis.core.errors import SetupError
from deixis.core.question import Question
from deixis.tools.elimination.conformal import Calibration, Conformal, conformal_threshold
from deixis.tools.scoring.letters import LetterScorer


@given(st.lists(st.floats(0, 1), min_size=1, max_size=80), st.floats(0.5, 0.99))
def test_any_case_left_out_is_covered_as_often_as_stated(truths, coverage):
    """Leave-one-out over exchangeable cases is the guarantee itself, with no sampling error."""
    covered = [
        truth >= conformal_threshold(truths[:at] + truths[at + 1 :], coverage)
        for at, truth in enumerate(truths)
    ]
    assert np.mean(covered) >= coverage - 1e-6


def test_the_threshold_is_no_lower_than_the_guarantee_needs():
    assert conformal_threshold(np.arange(1, 100) / 100, 0.95) == 0.05
    assert conformal_threshold([0.9] * 18, 0.95) == 0


@pytest.mark.parametrize(
    ("dog", "status", "survivors"), [(9, "answered", ["dog"]), (2, "unsure", ["cat", "dog"])]
)
def test_one_survivor_is_an_answer_and_several_are_unsure(tmp_path, dog, status, survivors):
    Calibration(data="d", truth_probabilities={"mcp on scripted": [0.2] * 40}).save(tmp_path)
    model = deixis.ScriptedModel(prefers={"dog": dog, "owl": 0.1})
    asked = {"question": "Which?", "options": ["cat", "dog", "owl"]}
    graph = deixis.load("conformal", model=model, eliminator={"fit": tmp_path})
    decision = graph.invoke(asked)["decision"]
    assert (decision.status, decision.answer, decision.calibrated) == (status, "dog", True)
    assert [candidate.text for candidate in decision.survivors] == survivors

    other = deixis.load("conformal", model=model, scorer="lm", eliminator={"fit": tmp_path})
    assert not other.invoke(asked)["decision"].calibrated


@pytest.mark.parametrize("variant", ["", "cyclic"])
def test_the_shipped_fit_is_for_the_default_model_alone(small_model, variant):
    question = Question.of("Which?", ["a", "b"])
    default = LetterScorer()
    small = LetterScorer(model=default.model.replaced(name=small_model.removeprefix("local:")))
    for scorer, fitted in ((default, True), (small, False)):
        scores = Scores(np.ones(2) / 2, source=scorer.source(question, variant))
        assert (scores.source in Conformal().thresholds) == fitted
        assert not Conformal().calibrated(scores)


def test_a_fit_from_a_newer_release_is_refused(tmp_path):
    save_file({}, tmp_path / "conformal.safetensors", {"head": '{"format": 99}'})
    with pytest.raises(SetupError, match="newer deixis"):
        deixis.load("conformal", eliminator={"fit": tmp_path})
