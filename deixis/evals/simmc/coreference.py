"""Measuring a coreference scorer: subtask 2 of DSTC10's SIMMC track."""

from collections.abc import Sequence
from functools import partial
from math import nan, sqrt
from pathlib import Path
from statistics import fmean

import numpy as np

from deixis.core.errors import UserError
from deixis.core.execution import Executor
from deixis.core.fingerprint import fingerprint
from deixis.core.reference import SceneReference
from deixis.evals.runner import Case, Record, failure_rate, run_cases, sample, write_metrics
from deixis.evals.simmc.coreference_report import write_report
from deixis.evals.simmc.dialogues import Simmc, SimmcTurn
from deixis.evals.simmc.submission import write_subtask_2
from deixis.evals.statistics import bootstrap_interval
from deixis.graphs.loop import build_loop
from deixis.tools.coreference.situation import Method
from deixis.tools.elimination import Eliminator
from deixis.tools.scoring import Scorer


def evaluate_coreference(
    data: Simmc,
    split: str,
    scorer: Scorer[SceneReference],
    eliminator: Eliminator,
    method: Method,
    out: Path,
    limit: int | None = None,
    seed: int = 0,
    executor: Executor | None = None,
) -> Record:
    """Resolve every user turn, and write the metrics, submission and report.

    Under `challenge`, the scorer is handed scenes from which the visual fields are gone.
    """
    scorer.must_take(SceneReference)
    turns = sample(data.turns(split), limit, seed)
    if not turns:
        raise UserError(f"{data.file_of(split)} has no turns.")
    catalogue = method == "catalogue"
    names = {name for turn in turns for name in turn.scenes}
    digests = {name: fingerprint(data.scene(name, catalogue).model_dump_json()) for name in names}
    cases = [
        Case(
            turn.id,
            _Given(data.reference(turn, catalogue), [digests[name] for name in turn.scenes]),
            {"truth": None if turn.referents is None else sorted(turn.referents)},
        )
        for turn in turns
    ]
    work = partial(_resolve, scorer, eliminator)
    records = run_cases(work, cases, out, [scorer, eliminator], executor=executor, batch_size=64)
    write_subtask_2(out, data.file_of(split), turns, records)
    metrics = {"n": len(records), "failure_rate": failure_rate(records), "method": method}
    metrics = write_metrics(out, metrics | _measure(data, turns, records))
    write_report(data, split, metrics, turns, records, out)
    return metrics


class _Given:
    """A reference that is quick to fingerprint, as many turns share a scene."""

    def __init__(self, reference: SceneReference, scenes: list[str]) -> None:
        self.reference = reference
        self.digest = fingerprint([reference.utterance, reference.history, scenes])


def _resolve(
    scorer: Scorer[SceneReference], eliminator: Eliminator, batch: list[_Given]
) -> list[Record]:
    loop = build_loop(scorer, eliminator)
    return [
        {
            "status": decision.status,
            "prediction": [each.id for each in decision.selected],
            "probabilities": {
                each.id: round(each.probability, 4)
                for each in decision.candidates
                if each.probability >= 0.01
            },
            **({"detail": decision.detail} if decision.detail else {}),
        }
        for decision in (loop.invoke({"choice": given.reference})["decision"] for given in batch)
    ]


def object_f1(right: np.ndarray, predicted: np.ndarray, true: np.ndarray) -> float:
    """Micro F1 from each turn's counts of right, predicted and true objects."""
    return _ratio(2 * right.sum(), predicted.sum() + true.sum())


def _measure(data: Simmc, turns: Sequence[SimmcTurn], records: Sequence[Record]) -> Record:
    pairs = [
        (turn, set(record["prediction"] or ()))
        for turn, record in zip(turns, records, strict=True)
        if turn.referents is not None
    ]
    if not pairs:
        return {"object_f1": None}
    turns = [turn for turn, _ in pairs]
    truths = [turn.referents or frozenset() for turn in turns]
    counts = np.array(
        [
            (len(got & true), len(got), len(true))
            for (_, got), true in zip(pairs, truths, strict=True)
        ]
    )
    right, predicted, true = counts.T
    slices: dict[str, list[int]] = {}
    for at, turn in enumerate(turns):
        for name in _slices(data, turn):
            slices.setdefault(name, []).append(at)
    dialogues = [turn.dialogue for turn in turns]
    return {
        "object_f1": object_f1(right, predicted, true),
        "precision": _ratio(right.sum(), predicted.sum()),
        "recall": _ratio(right.sum(), true.sum()),
        "exact_turns": float(((right == predicted) & (right == true)).mean()),
        **_likeness(data, pairs),
        "intervals": {"object_f1": bootstrap_interval(object_f1, *counts.T, groups=dialogues)},
        "slices": {
            name: {"n": len(rows), "object_f1": object_f1(*counts[rows].T)}
            for name, rows in sorted(slices.items())
        },
    }


def _slices(data: Simmc, turn: SimmcTurn) -> list[str]:
    objects = data.scene(turn.scenes[-1]).objects
    names = [
        f"domain: {turn.domain or 'not given'}",
        f"boxes: {'yes' if any(each.box for each in objects) else 'no'}",
    ]
    if turn.referents:
        mentioned = {each for exchange in turn.history for each in exchange.mentioned}
        names.append(
            f"referents: {'all mentioned before' if turn.referents <= mentioned else 'new'}"
        )
        if turn.referents - {each.id for each in objects}:
            names.append("referents: in an earlier scene")
    return [*names, "labelled ambiguous"] if turn.ambiguous else names


def likeness(first: str, second: str) -> float:
    """The cosine of two descriptions' sets of words: 0.5 for "red coat" and "red hat"."""
    a, b = set(first.split()), set(second.split())
    return _ratio(len(a & b), sqrt(len(a) * len(b)))


def _likeness(data: Simmc, pairs: Sequence[tuple[SimmcTurn, set[int]]]) -> Record:
    """How near a predicted object's catalogue description is to the nearest true object's."""
    every: list[float] = []
    wrong: list[float] = []
    chance: list[float] = []
    for turn, predicted in pairs:
        described = {each.id: each.text for each in data.reference(turn).candidates}
        true = {each: described[each] for each in turn.referents or () if each in described}
        if not true or not predicted:
            continue
        near = {k: max(likeness(v, text) for text in true.values()) for k, v in described.items()}
        every += [near[each] for each in predicted]
        if missed := predicted - true.keys():
            wrong += [near[each] for each in missed]
            chance += [fmean(v for k, v in near.items() if k not in true)] * len(missed)
    return {
        "description_similarity": _ratio(sum(every), len(every)),
        "wrong_objects": {
            "n": len(wrong),
            "description_similarity": _ratio(sum(wrong), len(wrong)),
            "similarity_by_chance": _ratio(sum(chance), len(chance)),
            "same_description": _ratio(sum(each > 0.999 for each in wrong), len(wrong)),
        },
    }


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else nan
