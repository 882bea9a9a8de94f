"""Putting a data set's questions to the `choose` graph."""

import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from deixis.core.decision import FAILURES, Decision
from deixis.core.errors import RunError, UserError
from deixis.core.execution import Executor, concurrency_of
from deixis.core.fingerprint import INCIDENTAL
from deixis.evals.choice.datasets import Item
from deixis.evals.runner import Case, Record, run_cases
from deixis.graphs.choose import Choose, read_question
from deixis.models.cache import transcribed, with_cached_models
from deixis.tools.elimination.conformal import Calibration
from deixis.tools.steps import score


@dataclass(frozen=True)
class Contestant:
    """A graph, and the solved examples that it is shown."""

    graph: Choose
    shots: int = 0
    examples: tuple[Item, ...] = ()
    """One more than `shots` where possible, so that no question is its own example."""
    start: float = field(default_factory=time.time, metadata=INCIDENTAL)

    def given(self, item: Item) -> dict[str, Any]:
        others = [example for example in self.examples if example != item][: self.shots]
        solved = [{**example.as_input(), "answer": example.answer} for example in others]
        return {**item.as_input(), "examples": solved}


def draw_examples(pool: Sequence[Item], shots: int, seed: int, spare: bool) -> tuple[Item, ...]:
    """Seeded examples. With `spare`, the pool's own questions will be asked, so one more is due."""
    if not shots:
        return ()
    usable = [
        item
        for item in pool
        if item.answer is not None and all(item.options) and all(map(Path.is_file, item.pictures))
    ]
    if len(usable) < shots + spare:
        raise UserError(f"{shots}-shot needs more solved questions than the data's {len(usable)}.")
    random.Random(seed).shuffle(usable)
    return tuple(usable[: shots + 1])


def answer_all(
    contestants: Mapping[str, Contestant],
    items: Sequence[Item],
    out: Path,
    executor: Executor,
    name: str = "predictions",
) -> dict[str, list[tuple[Item, Record]]]:
    """Each contestant's record of each item."""
    records = _run(_answer, contestants, items, out, executor, name)
    return {
        cell: list(zip(items, records[at :: len(contestants)], strict=True))
        for at, cell in enumerate(contestants)
    }


def calibrate(
    contestants: Mapping[str, Contestant],
    items: Sequence[Item],
    description: str,
    out: Path,
    executor: Executor,
) -> dict[str, Calibration]:
    """Fit conformal elimination for each contestant's scorer, on held-out questions."""
    scorers = {
        name: replace(
            each, graph=Choose(scorer=each.graph.scorer, eliminator=None, repredictor=None)
        )
        for name, each in contestants.items()
    }
    labelled = [item for item in items if item.answer is not None]
    records = _run(_rate_the_truth, scorers, labelled, out, executor, "calibration")
    fits = {}
    for name in contestants:
        own = [record for record in records if record["cell"] == name]
        rated = [record for record in own if record["status"] not in FAILURES]
        if not own:
            raise UserError(f"{description} has no answers to fit a threshold on.")
        if not rated:
            raise RunError(f"No question of {description} could be scored: {own[0]['detail']}")
        truths = sorted(record["prediction"] for record in rated)
        fits[name] = Calibration(data=description, truth_probabilities={rated[0]["source"]: truths})
    return fits


def _run(
    work: Any,
    contestants: Mapping[str, Contestant],
    items: Sequence[Item],
    out: Path,
    executor: Executor,
    name: str,
) -> list[Record]:
    # A question goes to all contestants in a row, while the model still has its picture.
    cases = [
        Case(item.id, (cell, item), {"cell": cell, "answer": item.answer})
        for item in items
        for cell in contestants
    ]
    cached = {
        cell: replace(each, graph=with_cached_models(each.graph, each.start))
        for cell, each in contestants.items()
    }
    return run_cases(
        partial(work, cached),
        cases,
        out,
        contestants,
        executor=executor,
        concurrency=concurrency_of(*(each.graph for each in contestants.values())),
        name=name,
    )


def _answer(contestants: Mapping[str, Contestant], task: tuple[str, Item]) -> Record:
    contestant, item = contestants[task[0]], task[1]
    with transcribed() as exchanges:
        decision: Decision = contestant.graph.compiled.invoke(contestant.given(item))["decision"]
    failed = decision.status in FAILURES
    return {
        "status": decision.status,
        "prediction": decision.index,
        "probabilities": [candidate.probability for candidate in decision.candidates],
        "survivors": [] if failed else [candidate.id for candidate in decision.survivors],
        "basis": decision.basis,
        "calibrated": decision.calibrated,
        **({"detail": decision.detail} if failed else {}),
        "exchanges": exchanges,
    }


def _rate_the_truth(contestants: Mapping[str, Contestant], task: tuple[str, Item]) -> Record:
    contestant, item = contestants[task[0]], task[1]
    standing = score(contestant.graph.scorer, read_question(contestant.given(item)))
    if standing.failure:
        raise standing.failure
    truth = max(p for at, p in enumerate(standing.scores.probabilities) if item.is_right(at))
    return {"status": "answered", "prediction": float(truth), "source": standing.scores.source}
