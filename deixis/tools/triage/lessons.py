"""What a team teaches triage: labels of its own, and what its corrections add to any label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field, model_validator
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from deixis.core.formats import Format
from deixis.models.topics import MIDPOINT, SCALE, TopicEmbedder
from deixis.tools.triage.head import Floats

NOTE = "lessons"
"""What a store keeps them under."""
SAME = 0.85
"""The cosine from which a post says what an example does. Any two pleas are somewhat alike."""
LESSONS: Format[dict[str, Any]] = Format()


def shifted(
    features: Floats, truth: ArrayLike, logits: ArrayLike, weights: ArrayLike, caution: float
) -> Floats:
    """Logistic regression on top of some logits: the coefficients, and last the intercept.

    `truth` may hold probabilities. The more `caution`, the less the logits are moved.
    """
    rows = np.column_stack([features, np.ones(len(features))])
    right, weight = np.asarray(truth, float), np.asarray(weights, float)

    def loss(numbers: Floats) -> tuple[float, Floats]:
        odds = np.asarray(logits) + rows @ numbers
        misfit = -weight @ (right * log_expit(odds) + (1 - right) * log_expit(-odds))
        slope = rows.T @ (weight * (expit(odds) - right))
        return misfit + caution * numbers @ numbers / 2, slope + caution * numbers

    return np.asarray(minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x)


class OwnLabel(BaseModel):
    """A need or a category that a team defines."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    description: str = Field(min_length=1, max_length=500)
    """A few words for it, such as "diesel, petrol or generators"."""
    examples: list[str] = Field(default=[], max_length=200)
    """Posts that have it."""

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, given: Any) -> Any:
        return {"description": given} if isinstance(given, str) else given

    def logits(self, texts: Sequence[str]) -> Floats:
        """The log-odds that each text fits the description, or one of the examples."""
        own, posts = map(TopicEmbedder().embed_texts, ([self.description, *self.examples], texts))
        return SCALE * (posts @ own.T - [MIDPOINT, *[SAME] * len(self.examples)]).max(1)


def own_logits(labels: Mapping[str, OwnLabel], texts: Sequence[str]) -> Floats:
    """A row for each text, with the log-odds of each label."""
    return np.array([each.logits(texts) for each in labels.values()]).reshape(-1, len(texts)).T


@dataclass(frozen=True)
class Lessons:
    """For each label, what to add to its log-odds: a linear function of a post's vector."""

    head: str = ""
    """The fingerprint of the head whose vectors these are for."""
    shifts: Mapping[str, Sequence[float]] = field(default_factory=dict)

    def of(self, vector: Floats) -> dict[str, float]:
        row = np.append(vector, 1)
        return {label: float(row @ np.asarray(each)) for label, each in self.shifts.items()}

    def saved(self) -> dict[str, Any]:
        return {"format": LESSONS.version, **vars(self)}

    @classmethod
    def read(cls, saved: dict[str, Any] | None) -> Self:
        if saved is None:
            return cls()
        current = LESSONS.upgraded(saved, saved["format"], "What the desk has learned")
        return cls(current["head"], current["shifts"])
