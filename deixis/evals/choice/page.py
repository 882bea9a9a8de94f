"""The report of a multiple-choice run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.calibration import calibration_curve

from deixis.core.decision import FAILURES
from deixis.evals.choice.datasets import Item
from deixis.evals.choice.metrics import Answered, graded, rightness
from deixis.evals.report import Card, Report, shown
from deixis.evals.runner import Record

MAX_CURVES = 8


def summary_rows(metrics: Mapping[str, Any]) -> list[dict[str, Any]]:
    """One row for each cell of the grid."""
    gains = {comparison["cell"]: comparison for comparison in metrics["comparisons"]}
    return [
        {
            "method": name,
            "n": cell["n"],
            "accuracy": cell["accuracy"],
            "95% interval": cell["intervals"]["accuracy"],
            "against the first": gains.get(name, {}).get("interval"),
            **({"circular": cell["circular_accuracy"]} if "circular_accuracy" in cell else {}),
            "coverage": cell["coverage"],
            "survivors": cell["mean_survivors"],
            "failed": cell["failure_rate"],
        }
        for name, cell in metrics["cells"].items()
    ]


def category_rows(metrics: Mapping[str, Any], by: str) -> list[dict[str, Any]]:
    return [
        {by.removeprefix("by_"): value, "n": first["n"]}
        | {
            name: f"{shown(cell[by][value]['accuracy'])} ({shown(cell[by][value]['interval'])})"
            for name, cell in metrics["cells"].items()
        }
        for value, first in metrics[by].items()
    ]


def write_report(metrics: Mapping[str, Any], cells: Mapping[str, Answered], out: Path) -> None:
    report = Report("Multiple choice")
    report.text(
        f"{metrics['n']:,} questions of the {metrics['split']} split. Coverage is how often the "
        "right option survived elimination. A question that failed counts as wrong. The interval "
        "against the first method is of the paired difference in accuracy."
    )
    for warning in metrics["warnings"]:
        report.text(warning)
    report.table("Methods", summary_rows(metrics))
    for by in (key for key in metrics if key.startswith("by_")):
        report.table(f"Accuracy {by.replace('_', ' ')}", category_rows(metrics, by))
    curves = {
        name: scored
        for name, answered in list(cells.items())[:MAX_CURVES]
        if (scored := [row for row in graded(answered) if row[1]["status"] not in FAILURES])
    }
    if curves:
        _plot(report, curves)
    first = metrics["method"]
    missed = [row for row in graded(cells[first]) if not row[0].is_right(row[1]["prediction"])]
    report.cards(f"Mistakes of {first}", [_card(*row) for row in missed])
    right = [
        row
        for row in cells[first]
        if row[0].answer is None or row[0].is_right(row[1]["prediction"])
    ]
    report.cards(f"Other answers of {first}", [_card(*row) for row in right if not row[0].problem])
    report.save(out)


def _plot(report: Report, curves: Mapping[str, Answered]) -> None:
    outcomes = {
        name: (
            np.array(rightness(scored)),
            np.array([record["probabilities"][record["prediction"]] for _, record in scored]),
        )
        for name, scored in curves.items()
    }
    for axes in report.plot("Calibration"):
        axes.plot([0, 1], [0, 1], ":", color="grey")
        for name, (right, confidence) in outcomes.items():
            share, claimed = calibration_curve(
                right, confidence.clip(0, 1), pos_label=True, n_bins=8, strategy="quantile"
            )
            axes.plot(claimed, share, "o-", label=name)
        axes.set(xlabel="Probability of the answer", ylabel="Share right")
        axes.legend(fontsize="small")
    for axes in report.plot("Accuracy against coverage of the questions"):
        for name, (right, confidence) in outcomes.items():
            taken = np.arange(1, len(right) + 1)
            surest_first = right[np.argsort(-confidence, kind="stable")]
            axes.plot(taken / len(right), surest_first.cumsum() / taken, label=name)
        axes.set(xlabel="Share of the questions answered, surest first", ylabel="Accuracy")
        axes.legend(fontsize="small")


def _card(item: Item, record: Record) -> Card:
    calls = [
        f"{each['prompt']}\n\n→ {each['reply'].strip() or '(no words)'}"
        for each in record.get("exchanges", [])
    ]
    if record["status"] in FAILURES:
        lines = {"Question": item.question, record["status"].capitalize(): record["detail"]}
        return Card(item.id, item.pictures, lines, calls)
    options = [
        (
            f"{text} ({probability:.0%}{'' if at in record['survivors'] else ', eliminated'})\n",
            item.is_right(at),
        )
        for at, (text, probability) in enumerate(
            zip(item.options, record["probabilities"], strict=True)
        )
    ]
    return Card(
        item.id,
        item.pictures,
        {
            "Question": "\n".join(filter(None, [item.question, item.hint])),
            "Options, with the right one marked": options,
            f"Chosen ({record['status']})": item.options[record["prediction"]],
        },
        calls,
    )
