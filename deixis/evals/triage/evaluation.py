"""Measuring a triage graph on one of CrisisMMD's tasks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_fscore_support

from deixis.core.errors import SetupError
from deixis.core.execution import Executor, concurrency_of
from deixis.core.post import CATEGORIES, Post
from deixis.evals.report import Card, Report
from deixis.evals.runner import Case, Record, failure_rate, run_cases, write_metrics
from deixis.evals.triage import measures
from deixis.evals.triage.splits import LabelledPost, Task
from deixis.graphs.triage import Triage
from deixis.tools.triage.base import INFORMATIVENESS
from deixis.tools.triage.reading import histories

NO_ANSWER = "no answer"


def evaluate(
    graph: Triage,
    items: Sequence[LabelledPost],
    task: Task,
    out: Path,
    executor: Executor | None = None,
    note: str = "",
) -> dict[str, Any]:
    """Triage each item, and write the predictions, metrics and report to `out`."""
    if task == "humanitarian" and set(graph.classifier.categories) != set(CATEGORIES):
        raise SetupError(f"This task needs a classifier with the labels {', '.join(CATEGORIES)}.")
    # History comes from the rows themselves, so that the user's store cannot sway a figure.
    graph = graph.replaced(store=None)
    posts = [item.post for item in items]
    cases = [
        Case(item.id, (item.post, earlier), {"truth": item.label})
        for item, earlier in zip(items, histories(posts, graph.recalls), strict=True)
    ]
    work, concurrency = partial(_predict, graph, task), concurrency_of(graph)
    records = run_cases(work, cases, out, [graph, task], executor=executor, concurrency=concurrency)

    report = Report(f"Triage: {task}")
    if note:
        report.text(note)
    summarise = _categories if task == "humanitarian" else _informativeness
    metrics = {
        "n": len(records),
        "with_pictures": sum(bool(post.images) for post in posts),
        "failure_rate": failure_rate(records),
        **summarise(records, [item.group for item in items]),
        **_doubt(records),
        **({"note": note} if note else {}),
    }
    _fill(report, metrics, records, posts)
    report.save(out)
    return write_metrics(out, metrics)


def without_pictures(items: Sequence[LabelledPost]) -> list[LabelledPost]:
    return [replace(item, post=replace(item.post, images=())) for item in items]


def _predict(graph: Triage, task: Task, job: tuple[Post, Sequence[Post]]) -> Record:
    outcome = graph.compiled.invoke({"post": job[0], "earlier": job[1]})
    decision, odds = outcome["decision"], outcome["informative_probability"]
    if not decision.selected:
        return {"status": decision.status, "prediction": None, "detail": decision.detail}
    if task == "humanitarian":
        prediction, confidence = decision.answer, decision.selected[0].probability
    else:
        prediction, confidence = INFORMATIVENESS[odds < 0.5], max(odds, 1 - odds)
    return {
        "status": decision.status,
        "prediction": prediction,
        "confidence": confidence,
        "informative_probability": odds,
        "probabilities": decision.probabilities,
    }


def _columns(records: Sequence[Record]) -> tuple[list[str], list[str]]:
    return [r["truth"] for r in records], [r["prediction"] or NO_ANSWER for r in records]


def _categories(records: Sequence[Record], groups: Sequence[str]) -> dict[str, Any]:
    truth, predicted = _columns(records)
    columns = precision_recall_fscore_support(truth, predicted, labels=CATEGORIES, zero_division=0)
    per_class = {
        name: {"precision": precision, "recall": recall, "f1": f1, "n": int(n)}
        for name, precision, recall, f1, n in zip(CATEGORIES, *columns, strict=True)
    }
    return {**measures.category_figures(truth, predicted, groups), "per_class": per_class}


def _informativeness(records: Sequence[Record], groups: Sequence[str]) -> dict[str, Any]:
    truth, predicted = _columns(records)
    wanted, said = (np.equal(column, INFORMATIVENESS[0]) for column in (truth, predicted))
    odds = [record.get("informative_probability", 0.5) for record in records]
    figures = {
        "accuracy": (measures.accuracy, truth, predicted),
        "auc": (measures.auc, wanted, odds),
    }
    return {
        **measures.with_intervals(figures, groups),  # type: ignore[arg-type]
        **measures.binary_figures(wanted.astype(int), said.astype(int)),
    }


def _doubt(records: Sequence[Record]) -> dict[str, Any]:
    """How many posts go to a person, how good the rest are, and how true the confidence is."""
    answered = [record for record in records if record["status"] == "answered"]
    right, sure = _confidence(records)
    return {
        "unsure_rate": sum(record["status"] == "unsure" for record in records) / len(records),
        "accuracy_when_answered": measures.accuracy(*_columns(answered)) if answered else None,
        "calibration_error": measures.calibration_error(right, sure) if sure else None,
    }


def _confidence(records: Sequence[Record]) -> tuple[list[bool], list[float]]:
    scored = [record for record in records if record["prediction"]]
    right = [record["prediction"] == record["truth"] for record in scored]
    return right, [min(record["confidence"], 1.0) for record in scored]


def _fill(
    report: Report, metrics: dict[str, Any], records: Sequence[Record], posts: Sequence[Post]
) -> None:
    figures = [
        {"metric": name, "value": value, "95% interval": metrics["intervals"].get(name, "")}
        for name, value in metrics.items()
        if not isinstance(value, dict | str)
    ]
    report.table("Figures", figures)
    if per_class := metrics.get("per_class"):
        report.table("By category", [{"category": k, **v} for k, v in per_class.items()])
    truth, predicted = _columns(records)
    pairs, names = list(zip(truth, predicted, strict=True)), sorted({*truth, *predicted})
    confusion = [{"truth": a, **{b: pairs.count((a, b)) for b in names}} for a in sorted({*truth})]
    report.table("Predictions for each true label", confusion)
    right, sure = _confidence(records)
    if sure:
        observed, expected = calibration_curve(right, sure, n_bins=10, pos_label=True)
        for axes in report.plot("Calibration"):
            axes.plot([0, 1], [0, 1], ":", color="grey")
            axes.plot(expected, observed, "o-")
            axes.set(xlabel="confidence", ylabel="accuracy")
    mistakes = [
        Card(post.id, post.images, {"text": post.text, "truth": a, record["status"]: b})
        for post, record, (a, b) in zip(posts, records, pairs, strict=True)
        if a != b
    ]
    report.cards("Mistakes", mistakes, picture_size=224)
