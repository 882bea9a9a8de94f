"""The figures of a multiple-choice run. A question that failed counts as answered wrongly."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from deixis.core.decision import FAILURES
from deixis.evals.choice.datasets import Item
from deixis.evals.runner import Record, failure_rate
from deixis.evals.statistics import bootstrap_interval, paired_accuracy, proportion_interval

Answered = Sequence[tuple[Item, Record]]


def graded(answered: Answered) -> Answered:
    """All but the questions whose answer the data set withholds."""
    return [(item, record) for item, record in answered if item.answer is not None or item.problem]


def rightness(answered: Answered) -> list[bool]:
    return [item.is_right(record["prediction"]) for item, record in graded(answered)]


def measure(
    cells: Mapping[str, Answered], copies: Mapping[str, Answered], promises: Mapping[str, float]
) -> dict[str, Any]:
    """The first cell's figures, then every cell's and its paired comparison with the first.

    `copies` are the questions in their other orders, and `promises` the coverage that is due.
    """
    figures = {name: _figures(answered, copies.get(name)) for name, answered in cells.items()}
    warnings = []
    for name, promise in promises.items():
        own = figures[name]
        if own["coverage"] is not None and own["coverage"] < promise:
            within = own["intervals"]["coverage"][1] >= promise
            own["calibrated"] &= bool(within)
            warnings.append(
                f"With {name}, the right option survived {own['coverage']:.1%} of the time, under "
                f"the {promise:.0%} that was asked for{', though within chance of it' * within}. "
                "To fit the cut-off on such questions, run deixis train choice."
            )
    first, *others = cells
    comparisons = [
        {"cell": name, "against": first, **paired_accuracy(right, rightness(cells[first]))}
        for name in others
        if (right := rightness(cells[name]))
    ]
    compared = {"cells": figures, "comparisons": comparisons, "warnings": warnings}
    return {"method": first, **figures[first], **compared}


def _figures(answered: Answered, copies: Answered | None) -> dict[str, Any]:
    known = graded(answered)
    rates = {
        "accuracy": rightness(known),
        "coverage": [any(map(item.is_right, rec.get("survivors", []))) for item, rec in known],
        "unsure_rate": [record["status"] == "unsure" for _, record in answered],
        "accuracy_when_sure": rightness([row for row in known if row[1]["status"] == "answered"]),
        "accuracy_with_picture": rightness([row for row in known if row[0].pictures]),
        "accuracy_without_picture": rightness([row for row in known if not row[0].pictures]),
    }
    if copies is not None:
        missed = {item.id for item, record in copies if not item.is_right(record["prediction"])}
        rates["circular_accuracy"] = [
            item.is_right(record["prediction"]) and item.id not in missed for item, record in known
        ]
    groups: dict[str, dict[str, list[bool]]] = {}
    for (item, _), right in zip(known, rates["accuracy"], strict=True):
        for column, value in item.categories.items():
            groups.setdefault(f"by_{column}", {}).setdefault(value, []).append(right)
    scored = [record for _, record in answered if record["status"] not in FAILURES]
    survivors = [len(record["survivors"]) for record in scored]
    intervals = {name: proportion_interval(sum(hits), len(hits)) for name, hits in rates.items()}
    return {
        "n": len(answered),
        "n_with_answer": len(known),
        "n_with_picture": sum(bool(item.pictures) for item, _ in answered),
        **{name: _mean(hits) for name, hits in rates.items()},
        "mean_survivors": _mean(survivors),
        "chance": _mean([1 / len(item.options) for item, _ in answered if item.options]),
        "failure_rate": failure_rate([record for _, record in answered]),
        "calibrated": bool(scored) and all(record["calibrated"] for record in scored),
        "usage": {
            kind: sum(record.get("usage", {}).get(kind, 0) for _, record in answered)
            for kind in ("input_tokens", "output_tokens")
        },
        **{by: {name: _share(own[name]) for name in sorted(own)} for by, own in groups.items()},
        "intervals": {**intervals, "mean_survivors": bootstrap_interval(np.mean, survivors)},
    }


def _share(right: Sequence[bool]) -> dict[str, Any]:
    interval = proportion_interval(sum(right), len(right))
    return {"n": len(right), "accuracy": _mean(right), "interval": interval}


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None
