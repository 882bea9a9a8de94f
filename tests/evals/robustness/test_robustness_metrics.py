from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from deixis.evals.robustness import metrics
from deixis.evals.robustness.examples import LabelledText, read_examples, stratified


def examples(labels):
    return [LabelledText(str(at), "text", (), label, str(at)) for at, label in enumerate(labels)]


def answers(kind, predictions, **fields):
    return [
        {"id": str(at), "kind": kind, "status": "answered" if said else "refused"}
        | {"prediction": said, **fields}
        for at, said in enumerate(predictions)
        if said != "-"
    ]


def measure(labels, *records):
    pairs = metrics.pairs_of(examples(labels), [record for each in records for record in each])
    return metrics.system_metrics(pairs, ["k"])


def test_the_change_is_signed_and_relative():
    result = measure("aabb", answers("original", "aabb"), answers("k", "abbb"))
    assert result["change"]["k"] == pytest.approx((2 / 3 + 4 / 5) / 2 - 1)
    assert result["flip_rate"] == 0.25
    assert result["perturbed"]["k"]["per_class"]["a"]["flips"] == 1


def test_a_missing_perturbation_leaves_out_its_original_too():
    result = measure("aabb", answers("original", "baba"), answers("k", "-ab-"))
    assert (result["macro_f1"], result["change"]["k"], result["perturbed"]["k"]["n"]) == (0.5, 0, 2)


def test_a_refusal_is_wrong_and_a_flip():
    under = measure("ab", answers("original", "ab"), answers("k", ["a", None]))["perturbed"]["k"]
    assert (under["accuracy"], under["flip_rate"], under["failure_rate"]) == (0.5, 0.5, 0.5)


def test_intervals_are_paired():
    same = "abba" * 10
    result = measure("ab" * 20, answers("original", same), answers("k", same))
    low, high = result["intervals"]["macro_f1"]
    assert low < 0.45 < 0.55 < high
    assert result["perturbed"]["k"]["intervals"]["change"]["macro_f1"] == (0, 0)


def test_the_worst_variant_is_a_wrong_one_or_else_the_least_sure():
    tries = [answers("k", "ab", probability=0.9), answers("k", "aa", probability=0.6)]
    pairs = metrics.pairs_of(examples("ab"), [*answers("original", "ab"), *tries[0], *tries[1]])
    assert [pair.after for pair in pairs["k"]] == tries[1]


@given(st.lists(st.tuples(*map(st.sampled_from, ("abc", "abcd", "wxyz"))), min_size=2, max_size=30))
def test_the_bootstrap_from_counts_equals_scikit_learn_on_the_drawn_rows(rows):
    rows = [*rows, ("a", "a", "u"), ("b", "a", "v")]
    truth, said, groups = map(np.array, zip(*rows, strict=True))
    (fast,) = metrics.resampled(groups, truth, said)
    names = np.unique(groups)
    draw = np.random.default_rng(0).integers(len(names), size=len(names))
    drawn = np.concatenate([np.flatnonzero(groups == names[at]) for at in draw])
    truth, said = truth[drawn], said[drawn]
    for average in ("macro", "weighted"):
        plain = f1_score(truth, said, labels=np.unique(truth), average=average, zero_division=0)
        assert fast[f"{average}_f1"][0] == pytest.approx(plain)
    assert fast["accuracy"][0] == pytest.approx(accuracy_score(truth, said))


def test_the_random_baseline_is_what_many_guesses_score():
    labels = list("a" * 70 + "b" * 25 + "c" * 5)
    guesses = np.random.default_rng(0).choice(list("abcd"), 100 * 200)
    plain = f1_score(labels * 200, guesses, labels=list("abc"), average="macro")
    baseline = metrics.random_baseline(examples(labels), "abcd")
    assert baseline["macro_f1"] == pytest.approx(plain, abs=0.01)
    assert baseline["flip_rate"] == pytest.approx(0.75)


@given(st.text("abc", min_size=1), st.integers(1, 20), st.integers(0, 9))
def test_a_larger_sample_keeps_the_smaller_one(labels, limit, seed):
    small, large = (stratified(examples(labels), n, seed) for n in (limit, limit + 3))
    assert len(small) == min(limit, len(labels))
    assert all(example in large for example in small)


def test_the_humanitarian_sample_keeps_each_class_in_its_share(data):
    found = read_examples(data / "crisismmd")
    counts = Counter(example.label for example in stratified(found.rows, 200, 0))
    assert (found.task, sorted(counts.values())) == ("humanitarian", [2, 17, 27, 49, 105])
