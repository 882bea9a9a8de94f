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


def measure(cells: Mapping[str, Answered]) -> dict[str, Any]:
    """The first cell's figures, then every cell's and its paired comparison with the first."""
    figures = {name: _figures(answered) for name, answered in cells.items()}
    first, *others = cells
    comparisons = [
        {"cell": name, "against": first, **paired_accuracy(right, rightness(cells[first]))}
        for name in others
        if (right := rightness(cells[name]))
    ]
    return {"method": first, **figures[first], "cells": figures, "comparisons": comparisons}


def _figures(answered: Answered) -> dict[str, Any]:
    known = graded(answered)
    rates = {
        "accuracy": rightness(known),
        "coverage": [any(map(item.is_right, rec.get("survivors", []))) for item, rec in known],
        "unsure_rate": [record["status"] == "unsure" for _, record in answered],
        "accuracy_when_sure": rightness([row for row in known if row[1]["status"] == "answered"]),
        "accuracy_with_picture": rightness([row for row in known if row[0].pictures]),
        "accuracy_without_picture": rightness([row for row in known if not row[0].pictures]),
    }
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
        "intervals": {**intervals, "mean_survivors": bootstrap_interval(np.mean, survivors)},
    }


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None
