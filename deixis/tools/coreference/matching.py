"""How well phrases fit objects, by their terms and by their boxes.

`said` has a row of terms for each phrase, and `appearance` one for each object. Terms come in four
blocks: colour, pattern, kind and place. "[phrase, object]" gives the axes of a result.
"""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np

from deixis.tools.coreference.situation import SeenObject
from deixis.tools.coreference.terms import BLOCKS, NEARNESS, PLACES, SIZE

Columns = dict[str, Any]
"""Features by name: an array over the objects, or one number for all."""

MEMBERSHIP = np.zeros((SIZE, len(BLOCKS)), dtype=np.float32)
for _column, _block in enumerate(BLOCKS):
    MEMBERSHIP[_block, _column] = 1
DIRECTIONS = [
    PLACES[word] for word in ("left", "right", "middle", "top", "bottom", "front", "back")
]

# For colour, pattern, kind and place: its weight, and the agreement that counts as no evidence.
_WEIGHT = np.array([1.3, 0.3, 1.0, 0.5], dtype=np.float32)
_UNKNOWN = np.array([0.25, 0.15, 0.3, 0.25], dtype=np.float32)
_FLOOR = 0.03


def agreement(said: np.ndarray, appearance: np.ndarray) -> np.ndarray:
    """[phrase, object, block]: the share of the phrase's terms that the object has, or NaN."""
    near = np.minimum(appearance @ NEARNESS, np.maximum(appearance, 0.85))
    by_block = said[:, None, :] * MEMBERSHIP.T
    counts = by_block.sum(-1)
    share = (by_block @ near.T).transpose(0, 2, 1) / np.maximum(counts, 1)[:, None, :]
    return np.where((counts > 0)[:, None, :] & (appearance @ MEMBERSHIP > 0), share, np.nan)


def coverage(said: np.ndarray, appearance: np.ndarray) -> np.ndarray:
    """[phrase, object, block]: the share of the object's terms that the phrase names, or NaN."""
    by_block = np.minimum(said @ NEARNESS, np.maximum(said, 0.85))[:, None, :] * MEMBERSHIP.T
    totals = appearance @ MEMBERSHIP
    share = (by_block @ appearance.T).transpose(0, 2, 1) / np.maximum(totals, 1e-6)
    return np.where((said @ MEMBERSHIP > 0)[:, None, :] & (totals > 0), share, np.nan)


def log_fit(agrees: np.ndarray, covers: np.ndarray) -> np.ndarray:
    """[phrase, object]: 0 when nothing is known, above it for a fit, below it for a clash."""
    evidence = np.log((agrees + _FLOOR) / (_UNKNOWN + _FLOOR)) * _WEIGHT
    evidence[..., 0] += np.log((covers[..., 0] + 0.2) / 0.8)
    return np.where(np.isnan(evidence), 0, evidence).sum(-1)


def fit_to(said: np.ndarray, appearance: np.ndarray) -> np.ndarray:
    """`log_fit` of these phrases and objects."""
    return log_fit(agreement(said, appearance), coverage(said, appearance))


def either(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Block by block, the first description where it says anything, else the second."""
    return np.where(first @ MEMBERSHIP @ MEMBERSHIP.T > 0, first, second)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Normalise along the last axis."""
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


class Layout:
    """Where the objects are, as fractions of the space that their boxes span; NaN for no box."""

    def __init__(self, items: Sequence[SeenObject]) -> None:
        boxes = np.array([item.box or (np.nan,) * 4 for item in items], dtype=np.float32).reshape(
            -1, 4
        )
        self.known = ~np.isnan(boxes[:, 0])
        self.in_view = np.array([item.in_view for item in items], dtype=bool)
        if self.known.any():
            boxes /= np.tile(np.maximum(boxes[self.known, 2:].max(0), 1e-6), 2)
        self.boxes = boxes
        self.x, self.y = ((boxes[:, :2] + boxes[:, 2:]) / 2).T
        self.width, self.height = np.maximum(boxes[:, 2:] - boxes[:, :2], 1e-3).T
        self.size = np.sqrt(self.width * self.height)
        nearness = self.size / (self.size + 0.12)
        self.directions = np.stack(
            [
                1 - self.x,
                self.x,
                1 - 2 * abs(self.x - 0.5),
                1 - self.y,
                self.y,
                nearness,
                1 - nearness,
            ],
            axis=1,
        )

    def log_fit(self, said: np.ndarray) -> np.ndarray:
        """A log-likelihood for [phrase, object] from the phrase's directions."""
        return 3 * said[:, DIRECTIONS] @ np.where(self.known[:, None], self.directions - 0.5, 0).T


def align(fit: np.ndarray) -> np.ndarray:
    """[phrase, object]: which phrase is about each object that an utterance is known to be about.

    Objects are mostly named in the order in which they are listed, and each by a phrase of its own.
    """
    count, objects = fit.shape
    if count == 1:
        return np.ones_like(fit)
    if count < objects or objects > 4:
        return softmax(fit.T).T
    orders = np.array(list(permutations(range(count), objects)))
    in_order = (np.diff(orders, axis=1) > 0).all(1)
    weights = softmax(fit[orders, np.arange(objects)].sum(1) + 1.5 * in_order)
    aligned = np.zeros_like(fit)
    np.add.at(aligned, (orders, np.arange(objects)), weights[:, None])
    return aligned


def shares(counts: np.ndarray) -> np.ndarray:
    """Counts of terms as values from 0 to 1: each against the commonest of its block."""
    result = np.empty_like(counts)
    for block in BLOCKS:
        result[..., block] = counts[..., block] / (counts[..., block].max(-1, keepdims=True) + 0.15)
    return result
