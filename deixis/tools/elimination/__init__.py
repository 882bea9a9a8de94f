"""Ways of dropping unlikely candidates."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from deixis.core.choice import Mask, Scores
from deixis.core.plugin import Plugin


class Eliminator(Plugin):
    kind: ClassVar[str] = "eliminator"
    keeps_the_plausible: ClassVar[bool] = False
    """True if every survivor could well be right, so that too many of them mean `unsure`."""

    @abstractmethod
    def survivors(self, scores: Scores) -> Mask:
        """Which candidates stay. Where exactly one is right, the loop keeps the best regardless."""

    def calibrated(self, scores: Scores) -> bool:
        """Whether the rule was fitted on the user's data, for the scorer that gave `scores`."""
        return False


class Lowest(Eliminator):
    """Drop the candidate that scores lowest."""

    def survivors(self, scores: Scores) -> Mask:
        return MinK(k=1).survivors(scores)


class BelowAverage(Eliminator):
    """Drop every candidate that scores under the mean."""

    def survivors(self, scores: Scores) -> Mask:
        # The mean of equal numbers can round to just above them.
        return scores.probabilities >= scores.probabilities.mean() - 1e-12


class MinK(Eliminator):
    """Drop the `k` candidates that score lowest. Among equals, the later ones go first."""

    k: PositiveInt = 2

    def survivors(self, scores: Scores) -> Mask:
        keep = np.ones(len(scores.probabilities), bool)
        keep[np.argsort(-scores.probabilities, kind="stable")[-self.k :]] = False
        return keep


class Threshold(Eliminator):
    """Keep every candidate whose probability reaches a threshold. Too many mean `unsure`."""

    keeps_the_plausible: ClassVar[bool] = True

    at: float | None = Field(default=None, ge=0, le=1)
    """By default the threshold that was fitted with the scorer, or 0.5 if it has none."""

    def survivors(self, scores: Scores) -> Mask:
        return scores.probabilities >= self.threshold(scores)

    def threshold(self, scores: Scores) -> float:
        return next(at for at in (self.at, scores.threshold, 0.5) if at is not None)

    def calibrated(self, scores: Scores) -> bool:
        return self.at is None and scores.threshold is not None and scores.own_fit
