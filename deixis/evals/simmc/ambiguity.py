"""Measuring and training the ambiguity detector: subtask 1 of DSTC10's SIMMC track."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from deixis.core.errors import UserError
from deixis.core.execution import Executor
from deixis.core.reference import Exchange
from deixis.evals.report import Card, Report
from deixis.evals.runner import Case, Record, failure_rate, run_cases, sample, write_metrics
from deixis.evals.simmc.cards import write_card
from deixis.evals.simmc.dialogues import Simmc, SimmcTurn
from deixis.evals.simmc.submission import write_subtask_1
from deixis.evals.statistics import proportion_interval
from deixis.tools.ambiguity.detector import Ambiguity
from deixis.tools.ambiguity.head import AmbiguityHead
from deixis.tools.coreference.situation import Situation

_WITHOUT_HISTORY = 0.1
"""The share of training turns shown with no history, so that one head serves with and without."""


def evaluate_ambiguity(
    data: Simmc,
    split: str,
    detector: Ambiguity,
    out: Path,
    limit: int | None = None,
    seed: int = 0,
    executor: Executor | None = None,
) -> Record:
    """Judge the turns that the subtask covers, and write the metrics, submission and report."""
    turns = sample([turn for turn in data.turns(split) if turn.wants_label], limit, seed)
    if not turns:
        raise UserError(f"{data.file_of(split)} has no turn with a disambiguation_label.")
    cases = [
        Case(
            turn.id,
            (turn.utterance, turn.history),
            {"truth": None if turn.ambiguous is None else int(turn.ambiguous)},
        )
        for turn in turns
    ]
    records = run_cases(partial(_judge, detector), cases, out, detector, executor=executor)
    write_subtask_1(out, data.file_of(split), turns, records)

    labelled = [record for record in records if record["truth"] is not None]
    hits = sum(record["prediction"] == record["truth"] for record in labelled)
    metrics: Record = {"n": len(records), "failure_rate": failure_rate(records), "accuracy": None}
    if labelled:
        truth = [record["truth"] for record in labelled]
        predicted = [record["prediction"] or 0 for record in labelled]
        precision, recall, f1, _ = precision_recall_fscore_support(
            truth, predicted, average="binary", zero_division=0
        )
        metrics |= {"accuracy": hits / len(labelled), "precision": precision, "recall": recall}
        metrics |= {"f1": f1, "intervals": {"accuracy": proportion_interval(hits, len(labelled))}}
    _report(data.file_of(split), metrics, turns, records).save(out)
    return write_metrics(out, metrics)


def _judge(detector: Ambiguity, given: tuple[str, tuple[Exchange, ...]]) -> Record:
    probability = detector.probability(*given)
    return {"status": "answered", "prediction": int(probability >= 0.5), "probability": probability}


def _report(file: Path, metrics: Record, turns: list[SimmcTurn], records: list[Record]) -> Report:
    report = Report(f"Ambiguity: {file.name}")
    figures = {name: value for name, value in metrics.items() if name != "intervals"}
    report.table(
        "Results", [figures | {"95% interval": metrics.get("intervals", {}).get("accuracy")}]
    )
    mistakes = [
        Card(
            turn.id,
            lines={
                "Assistant": turn.history[-1].reply if turn.history else "",
                "User": turn.utterance,
                "Label": "ambiguous" if record["truth"] else "clear",
                "Probability of ambiguous": record.get("detail") or f"{record['probability']:.2f}",
            },
        )
        for turn, record in zip(turns, records, strict=True)
        if record["truth"] not in (None, record["prediction"])
    ]
    report.cards("Mistakes", mistakes)
    return report


def train_ambiguity(data: Simmc, out: Path, seed: int = 0) -> dict[str, Any]:
    """Fit on every labelled turn of the training splits, and save the head in `out`."""
    splits = {"train_disambiguation": data.excerpts(), **data.training_turns()}
    splits = {name: [t for t in turns if t.ambiguous is not None] for name, turns in splits.items()}
    turns = [turn for each in splits.values() for turn in each]
    labels = np.array([turn.ambiguous for turn in turns], int)
    if len(set(labels)) < 2:
        raise UserError(f"{data.folder}: training needs both ambiguous and clear turns.")
    bare = np.random.default_rng(seed).random(len(turns)) < _WITHOUT_HISTORY
    situations = [
        Situation(turn.utterance, () if alone else turn.history)
        for turn, alone in zip(turns, bare, strict=True)
    ]
    AmbiguityHead.fit(situations, labels, seed).save(out)
    summary = {"turns": {name: len(each) for name, each in splits.items() if each}, "seed": seed}
    purpose = "Gives the probability that SIMMC labels a user's turn as needing disambiguation."
    write_card(out, "ambiguity", purpose, [], summary)
    return summary
