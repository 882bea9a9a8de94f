"""Scores on the originals, and how each perturbation changes them on the same examples."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.metrics import accuracy_score, f1_score

from deixis.evals.robustness.examples import LabelledText
from deixis.evals.robustness.sets import ORIGINAL
from deixis.evals.runner import Record, failure_rate
from deixis.evals.statistics import UNDEFINED, Interval, proportion_interval

METRICS = ("macro_f1", "weighted_f1", "accuracy")
RESAMPLES = 2000
NAN = float("nan")

Floats = NDArray[np.float64]


class Pair(NamedTuple):
    example: LabelledText
    before: Record
    after: Record

    @property
    def flipped(self) -> bool:
        return bool(self.before["prediction"] != self.after["prediction"])


def pairs_of(examples: Sequence[LabelledText], records: Sequence[Record]) -> dict[str, list[Pair]]:
    """One system's answers by kind. Of several variants of an example, the worst counts."""
    answers: dict[str, dict[str, list[Record]]] = {}
    for record in records:
        answers.setdefault(record["kind"], {}).setdefault(record["id"], []).append(record)
    pairs: dict[str, list[Pair]] = {kind: [] for kind in answers}
    for example in examples:
        (before,) = answers[ORIGINAL][example.id]
        for kind, by_id in answers.items():
            if tries := [Pair(example, before, after) for after in by_id.get(example.id, [])]:
                pairs[kind].append(min(tries, key=_mildness))
    return pairs


def _mildness(pair: Pair) -> tuple[bool, bool, float]:
    right = pair.after["prediction"] == pair.example.label
    return right, not right and not pair.flipped, pair.after.get("probability") or 0.0


def system_metrics(pairs: Mapping[str, list[Pair]], kinds: Sequence[str]) -> Record:
    clean = _compared(pairs[ORIGINAL])
    under = {kind: _compared(pairs.get(kind, [])) for kind in kinds}
    every = [pair for kind in kinds for pair in pairs.get(kind, [])]
    return {
        "n": clean["n"],
        **{name: clean[name] for name in METRICS},
        "failure_rate": failure_rate([pair.after for pair in [*pairs[ORIGINAL], *every]]),
        "original_failure_rate": clean["failure_rate"],
        "flip_rate": float(np.mean([pair.flipped for pair in every])) if every else NAN,
        "change": {kind: under[kind]["change"]["macro_f1"] for kind in kinds},
        "weighted_change": {kind: under[kind]["change"]["weighted_f1"] for kind in kinds},
        "intervals": {name: clean["intervals"][name] for name in METRICS},
        "per_class": clean["per_class"],
        "perturbed": under,
    }


def random_baseline(examples: Sequence[LabelledText], classes: Sequence[str]) -> Record:
    """The scores of a uniform guess's expected counts, which no lucky draw can move."""
    labels = sorted({example.label for example in examples}, key=str)
    truth = np.array([[example.label == label for label in labels] for example in examples])
    guess = np.zeros(truth.shape)
    for row, example in enumerate(examples):
        offered = range(len(example.options)) if example.options else classes
        guess[row] = [(label in offered) / len(offered) for label in labels]
    scores = _scores(*((part.sum(axis=0)[None]) for part in (truth * guess, truth, guess)))
    chance = {name: float(scores[name][0]) for name in METRICS}
    return chance | {"flip_rate": 1 - chance["accuracy"]}


def _compared(pairs: Sequence[Pair]) -> Record:
    """The scores after a perturbation, against those before it on the examples that it has."""
    truth = [str(pair.example.label) for pair in pairs]
    before, after = [_said(pair.before) for pair in pairs], [_said(pair.after) for pair in pairs]
    labels = sorted(set(truth))
    was, now = _measured(truth, before, labels), _measured(truth, after, labels)
    drawn_was, drawn_now = resampled([pair.example.group for pair in pairs], truth, before, after)
    flips = sum(pair.flipped for pair in pairs)
    return {
        "n": len(pairs),
        **{name: now[name] for name in METRICS},
        "original": {name: was[name] for name in METRICS},
        "change": {name: now[name] / was[name] - 1 if was[name] else NAN for name in METRICS},
        "flips": flips,
        "flip_rate": flips / len(pairs) if pairs else NAN,
        "failure_rate": failure_rate([pair.after for pair in pairs]) if pairs else NAN,
        "intervals": {
            **{name: _middle(drawn_now[name]) for name in METRICS},
            "change": {
                name: _middle(_ratio(drawn_now[name], drawn_was[name]) - 1) for name in METRICS
            },
            "flip_rate": proportion_interval(flips, len(pairs)),
        },
        "per_class": {
            label: {
                "n": truth.count(label),
                "f1": now["classes"][at],
                "original_f1": was["classes"][at],
                "flips": sum(pair.flipped for pair in pairs if str(pair.example.label) == label),
            }
            for at, label in enumerate(labels)
        },
    }


def _said(record: Record) -> str:
    """No answer matches no class, so it counts as wrong."""
    return "" if record["prediction"] is None else str(record["prediction"])


def _measured(truth: list[str], predicted: list[str], labels: list[str]) -> dict[str, Any]:
    if not truth:
        return dict.fromkeys(METRICS, NAN)
    each = f1_score(truth, predicted, labels=labels, average=None, zero_division=0)
    return {
        "macro_f1": float(each.mean()),
        "weighted_f1": float(np.average(each, weights=[truth.count(label) for label in labels])),
        "accuracy": float(accuracy_score(truth, predicted)),
        "classes": each.tolist(),
    }


def resampled(
    groups: Sequence[str], truth: Sequence[str], *predicted: Sequence[str]
) -> list[dict[str, Floats]]:
    """Each metric of each list of predictions, on the same bootstrap samples of the groups.

    A report needs hundreds of intervals, so this works from counts and not from rows.
    """
    names, member = np.unique(groups, return_inverse=True)
    if len(names) < 2:
        return [{name: np.array([]) for name in METRICS} for _ in predicted]
    labels = np.unique(truth)
    by_group = csr_array((np.ones(len(member)), (member, np.arange(len(member)))))
    true, *said = (np.asarray(column)[:, None] == labels for column in (truth, *predicted))
    counts = by_group @ np.hstack([true, *said, *(true & each for each in said)])
    random = np.random.default_rng(0)
    draws = (random.integers(len(names), size=len(names)) for _ in range(RESAMPLES))
    totals = np.array([np.bincount(draw, minlength=len(names)) @ counts for draw in draws])
    support, *rest = np.hsplit(totals, 1 + 2 * len(said))
    return [_scores(rest[len(said) + at], support, rest[at]) for at in range(len(said))]


def _scores(hits: Floats, support: Floats, said: Floats) -> dict[str, Floats]:
    """From counts with a row for each sample and a column for each class."""
    f1 = np.nan_to_num(_ratio(2 * hits, support + said))
    return {
        "macro_f1": f1.sum(axis=1) / (support > 0).sum(axis=1),
        "weighted_f1": (f1 * support).sum(axis=1) / support.sum(axis=1),
        "accuracy": hits.sum(axis=1) / support.sum(axis=1),
    }


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.full(above.shape, NAN), where=below > 0)


def _middle(drawn: Floats) -> Interval:
    defined = drawn[np.isfinite(drawn)]
    if not defined.size:
        return UNDEFINED
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)


def shortfalls(metrics: Record, metric: str, floors: Sequence[float]) -> list[str]:
    """Where a system falls under a floor: a score if it is positive, else a relative change."""
    found = []
    for name, system in metrics["systems"].items():
        for kind, under in {ORIGINAL: system, **system["perturbed"]}.items():
            for floor in floors:
                if floor < 0 and kind == ORIGINAL:
                    continue
                value = under["change"][metric] if floor < 0 else under[metric]
                what = f"{name}: {'the change in ' if floor < 0 else ''}{metric} on {kind} text"
                if value is None:
                    found.append(f"{what} could not be measured.")
                elif value < floor - 1e-12:
                    found.append(f"{what} is {value:.3f}, under {floor:g}.")
    return found
