"""Asking again, once some candidates are out."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from deixis.core.choice import Choice, Mask, Scores
from deixis.core.plugin import Plugin
from deixis.tools.scoring import Scorer, checked


class Repredictor(Plugin):
    kind: ClassVar[str] = "repredictor"

    @abstractmethod
    def repredict(self, scorer: Scorer[Any], choice: Choice, alive: Mask) -> Scores:
        """A score for every candidate. The loop ignores those of the eliminated."""

    def is_worthwhile(self, choice: Choice, alive: Mask) -> bool:
        """Whether to predict again at all, among these survivors."""
        return True


class Masking(Repredictor):
    """Replace each eliminated option's text by a token, keep the letters, and score again."""

    token: str = Field(default="[MASK]", max_length=200)

    def repredict(self, scorer: Scorer[Any], choice: Choice, alive: Mask) -> Scores:
        masked = tuple(
            candidate
            if kept
            else candidate.model_copy(update={"text": self.token, "eliminated": True})
            for candidate, kept in zip(choice.candidates, alive, strict=True)
        )
        return scorer.score(replace(choice, candidates=masked))


class Dropping(Repredictor):
    """Leave the eliminated candidates out, and score the rest as a shorter list."""

    def repredict(self, scorer: Scorer[Any], choice: Choice, alive: Mask) -> Scores:
        shorter = replace(
            choice, candidates=tuple(choice.candidates[at] for at in alive.nonzero()[0])
        )
        scores = checked(scorer.score(shorter), shorter)
        probabilities = np.zeros(len(alive))
        probabilities[alive] = scores.probabilities
        return replace(scores, probabilities=probabilities)
