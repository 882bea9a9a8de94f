"""A choice in progress: the steps of the one loop, with no knowledge of graphs."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from deixis.core import registry
from deixis.core.choice import Choice, Mask, Scores
from deixis.core.decision import Decision, Status, Step
from deixis.core.errors import NoAnswer
from deixis.core.usage import Usage, metered
from deixis.tools.elimination import Eliminator
from deixis.tools.reprediction import Repredictor
from deixis.tools.scoring import Scorer, checked


@dataclass(frozen=True)
class Shortlist:
    """The candidates with their latest scores, and which of them are still in."""

    choice: Choice
    scores: Scores
    alive: Mask
    trace: tuple[Step, ...] = ()
    rounds: int = 0
    narrowed: bool = False
    """Whether the last elimination dropped anything."""
    doubts: bool = False
    """Whether the eliminator keeps only plausible candidates, so that several mean `unsure`."""
    calibrated: bool = False
    failure: NoAnswer | None = None
    usage: Usage = field(default_factory=Usage)

    @property
    def open(self) -> bool:
        """Whether there is still anything to choose between."""
        return self.failure is None and self.alive.sum() > (1 if self.choice.exclusive else 0)

    def traced(self, name: str) -> "Shortlist":
        probabilities, eliminated = self.scores.probabilities.tolist(), (~self.alive).tolist()
        step = Step(name=name, probabilities=probabilities, eliminated=eliminated)
        return replace(self, trace=(*self.trace, step))


def score(scorer: Scorer[Any], choice: Choice) -> Shortlist:
    count = len(choice.candidates)
    start = Shortlist(choice, Scores(np.zeros(count), basis=""), np.ones(count, bool))

    def named() -> Scores:
        scores = scorer.score(choice)
        return scores if scores.source else replace(scores, source=registry.name_of(type(scorer)))

    return _rescored(start, "score", named) if count else start


def eliminate(eliminator: Eliminator, shortlist: Shortlist) -> Shortlist:
    before = shortlist.alive
    scores = replace(shortlist.scores, probabilities=shortlist.scores.probabilities[before])
    keep = np.array(eliminator.survivors(scores), bool)
    if shortlist.choice.exclusive and not keep.any():
        keep[scores.probabilities.argmax()] = True
    alive = before.copy()
    alive[before] = keep
    return replace(
        shortlist,
        alive=alive,
        rounds=shortlist.rounds + 1,
        narrowed=not keep.all(),
        doubts=eliminator.keeps_the_plausible,
        # Thresholds are fitted on the first scores, so a later round has no guarantee.
        calibrated=shortlist.rounds == 0 and eliminator.calibrated(scores),
    ).traced("eliminate")


def repredict(repredictor: Repredictor, scorer: Scorer[Any], shortlist: Shortlist) -> Shortlist:
    def among_survivors() -> Scores:
        scores = repredictor.repredict(scorer, shortlist.choice, shortlist.alive)
        kept = np.where(shortlist.alive, scores.probabilities, 0.0)
        if shortlist.choice.exclusive and not kept.any():
            raise NoAnswer("unparsable", "The model chose only among the eliminated options.")
        return replace(scores, probabilities=kept)

    return _rescored(shortlist, "repredict", among_survivors)


def decide(shortlist: Shortlist) -> Decision:
    choice, probabilities = shortlist.choice, shortlist.scores.probabilities
    candidates = [
        candidate.model_copy(update={"probability": float(probability), "eliminated": not alive})
        for candidate, probability, alive in zip(
            choice.candidates, probabilities, shortlist.alive, strict=True
        )
    ]
    ranked = sorted((c for c in candidates if not c.eliminated), key=lambda c: -c.probability)
    too_many = choice.wanted is not None and len(ranked) > choice.wanted
    # Ratings and votes often tie. Picking the first of equals would be a guess, so it is unsure.
    tied = {c.text for c in ranked if c.probability == ranked[0].probability}
    unsure = too_many and (shortlist.doubts or len(tied) > 1)
    status: Status = "unsure" if unsure else "answered" if ranked else "none"
    failure = shortlist.failure
    return Decision(
        status=failure.status if failure else status,
        candidates=candidates,
        selected=[] if failure else ranked[: choice.wanted],
        trace=list(shortlist.trace),
        basis=shortlist.scores.basis,
        calibrated=shortlist.calibrated,
        detail=failure.detail if failure else "",
        usage=shortlist.usage,
    )


def _rescored(shortlist: Shortlist, name: str, ask: Callable[[], Scores]) -> Shortlist:
    with metered() as usage:
        try:
            shortlist = replace(shortlist, scores=checked(ask(), shortlist.choice)).traced(name)
        except NoAnswer as failure:
            shortlist = replace(shortlist, failure=failure)
    return replace(shortlist, usage=shortlist.usage + usage)
