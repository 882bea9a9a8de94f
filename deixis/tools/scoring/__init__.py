"""The first step of every choice: a probability for each candidate."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar, Generic, TypeVar

import numpy as np

from deixis.core.choice import Choice, Scores
from deixis.core.errors import NoAnswer, SetupError
from deixis.core.plugin import Plugin

C = TypeVar("C", bound=Choice)


class Scorer(Plugin, Generic[C]):
    kind: ClassVar[str] = "scorer"
    takes: ClassVar[type[Choice]] = Choice
    """The type of choice that it can score."""

    @abstractmethod
    def score(self, choice: C) -> Scores:
        """A probability for each of `choice.candidates`. May raise `NoAnswer`."""

    def for_reprediction(self) -> "Scorer[C]":
        """The scorer that predicts again once candidates are out."""
        return self

    def must_take(self, choice: type[Choice]) -> None:
        """Refuse a job that this scorer cannot do. Call it from the graph's validator."""
        if not issubclass(choice, self.takes):
            raise SetupError(
                f'the scorer "{self.spec()["use"]}" scores a {self.takes.__name__}, '
                f"but this graph has a {choice.__name__} to score."
            )


def checked(scores: Scores, choice: Choice) -> Scores:
    """Make sure that a scorer gave probabilities, and scale them to 1 where only one is right."""
    values = np.asarray(scores.probabilities, np.float64)
    if values.shape != (len(choice.candidates),):
        raise SetupError(
            f"The scorer gave {values.size} scores for {len(choice.candidates)} candidates."
        )
    if (
        not np.isfinite(values).all()
        or (values < 0).any()
        or (choice.exclusive and not values.any())
    ):
        raise NoAnswer("failed", "The scorer gave numbers that are not probabilities.")
    values = values / values.sum() if choice.exclusive else values
    return replace(scores, probabilities=values)
