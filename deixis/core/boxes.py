"""How boxes (x0, y0, x1, y1) overlap, as a row for each of `a` and a column for each of `b`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def as_array(boxes: ArrayLike) -> Floats:
    return np.asarray(boxes, np.float64).reshape(-1, 4)


def iou(a: ArrayLike, b: ArrayLike) -> Floats:
    """Intersection over union."""
    shared = _shared(a, b)
    return shared / np.maximum(area(a)[:, None] + area(b) - shared, 1e-9)


def inside(a: ArrayLike, b: ArrayLike) -> Floats:
    """The share of each box of `a` that lies in each box of `b`."""
    return _shared(a, b) / np.maximum(area(a)[:, None], 1e-9)


def nesting(a: ArrayLike, b: ArrayLike) -> Floats:
    """The share of the smaller box of each pair that lies in the other."""
    return np.maximum(inside(a, b), inside(b, a).T)


def suppress(scores: ArrayLike, duplicates: NDArray[np.bool_]) -> list[int]:
    """Non-maximum suppression: best first, each box that duplicates no box kept before it."""
    kept: list[int] = []
    for at in np.argsort(-np.asarray(scores, float), kind="stable"):
        if not duplicates[at, kept].any():
            kept.append(int(at))
    return kept


def area(boxes: ArrayLike) -> Floats:
    corners = as_array(boxes)
    return (corners[:, 2:] - corners[:, :2]).prod(1)


def _shared(a: ArrayLike, b: ArrayLike) -> Floats:
    rows, columns = as_array(a)[:, None], as_array(b)
    sides = np.minimum(rows[..., 2:], columns[:, 2:]) - np.maximum(rows[..., :2], columns[:, :2])
    return sides.clip(0).prod(-1)
