"""Elimination that keeps the right candidate with a stated probability.

This is split conformal prediction. Take the probability that a scorer gave the right answer on
each of n held-out cases, and keep whatever scores at least the floor((n + 1) * (1 - coverage))-th
lowest of them. On new cases like those, the right answer survives at least `coverage` of the time.
"""

from dataclasses import dataclass
from functools import cached_property
from math import floor
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from deixis.core.choice import Mask, Scores
from deixis.core.errors import SetupError
from deixis.core.files import HEADS
from deixis.models.heads import SavedHead, head_file
from deixis.tools.elimination import Eliminator

KIND = "conformal"
SHIPPED = HEADS / "choice"


def conformal_threshold(truth_probabilities: ArrayLike, coverage: float) -> float:
    """The cut-off that keeps the right answer `coverage` of the time; 0 if cases are too few."""
    ordered = np.sort(np.asarray(truth_probabilities, float))
    rank = floor((len(ordered) + 1) * (1 - coverage) + 1e-9)
    return float(ordered[rank - 1]) if rank else 0.0


@dataclass(frozen=True)
class Calibration:
    """A fit. It holds the probabilities themselves, so that any coverage can be read off."""

    data: str
    """What it was fitted on."""
    truth_probabilities: dict[str, list[float]]
    """By the `Scores.source` that gave them."""

    @classmethod
    def read(cls, place: Path) -> Self:
        saved = SavedHead.read(place, KIND)
        if "data" not in saved.about:
            raise SetupError(f"{place} is not from deixis train choice.")
        return cls(saved.about["data"], {name: p.tolist() for name, p in saved.arrays.items()})

    def save(self, folder: Path) -> Path:
        arrays = {name: np.array(each, float) for name, each in self.truth_probabilities.items()}
        SavedHead({"data": self.data}, arrays).write(folder, KIND)
        return head_file(folder, KIND)


class Conformal(Eliminator):
    """Keep the right candidate with a stated probability. Several survivors mean `unsure`."""

    keeps_the_plausible: ClassVar[bool] = True

    coverage: float = Field(default=0.95, gt=0, lt=1)
    """How often the right candidate should survive."""
    fit: Path | None = None
    """What `deixis train choice` saved. By default, the fit that ships for the default model."""

    @model_validator(mode="after")
    def _fit_is_readable(self) -> Self:
        if self.fit:
            Calibration.read(self.fit)
        return self

    @cached_property
    def thresholds(self) -> dict[str, float]:
        fitted = Calibration.read(self.fit or SHIPPED).truth_probabilities
        return {
            source: conformal_threshold(truth, self.coverage) for source, truth in fitted.items()
        }

    def survivors(self, scores: Scores) -> Mask:
        # With no fit for this scorer, a rough cut-off is used and nothing is guaranteed.
        own = 1 - self.coverage if scores.threshold is None else scores.threshold
        return scores.probabilities >= self.thresholds.get(scores.source, own)

    def calibrated(self, scores: Scores) -> bool:
        return self.fit is not None and scores.source in self.thresholds

    def identity(self) -> dict[str, Any]:
        return {"use": "conformal", "coverage": self.coverage, "thresholds": self.thresholds}
