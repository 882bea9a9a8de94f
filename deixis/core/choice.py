"""What there is to decide, and a scorer's opinion of it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from deixis.core.decision import Candidate

Mask = NDArray[np.bool_]


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Candidates to choose among. A subclass adds the context that its scorers read."""

    exclusive: ClassVar[bool] = True
    """True if exactly one candidate is right, so that probabilities sum to 1 and one always
    survives. False if each is right or wrong on its own, as the objects that a phrase may mean."""

    candidates: tuple[Candidate, ...]
    wanted: int | None = 1
    """How many the words call for. None takes as many as fit, as "the jackets" does."""


@dataclass(frozen=True)
class Scores:
    """A probability for each candidate."""

    probabilities: NDArray[np.float64]
    basis: str = "model"
    source: str = ""
    """Names the model and method, so that a threshold fitted for others is known as such."""
    threshold: float | None = None
    """The cut-off that was fitted together with a trained scorer, if it has one."""
    own_fit: bool = False
    """Whether that was fitted on the user's data, where a shipped one is only a default."""
    request: str = ""
    """What a model added to the prompt, to get a reply that it can read."""
    reply: str = ""
    """The model's own words: its reply, or its likeliest next token."""
