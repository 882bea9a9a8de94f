"""Places and relations, judged from boxes (x0, y0, x1, y1)."""

from collections.abc import Sequence

import numpy as np

from deixis.core.boxes import Floats, inside
from deixis.core.choice import Mask

SAME_PLACE = 0.15
"""Two things are level when their centres differ by under this share of their size."""


def centres(boxes: Floats) -> Floats:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def sides(boxes: Floats) -> Floats:
    return np.maximum(boxes[:, 2:] - boxes[:, :2], 1e-9)


def remoteness(boxes: Floats, places: Sequence[str], size: Floats) -> Floats:
    """How far each box is from being at the places, in picture widths and heights."""
    x, y = (centres(boxes) / size).T
    middle = abs(x - np.median(x)) + 0.5 * abs(x - (x.min() + x.max()) / 2)
    if np.ptp(y) > 2 * np.ptp(x):
        middle = abs(y - np.median(y))
    elif len(boxes) == 2 or len(boxes) > 5:
        middle = np.hypot(x - 0.5, 0.5 * (y - 0.5))
    # What is nearer stands lower in the picture, and looks bigger.
    depth = 1 - boxes[:, 3] / size[1] - np.sqrt((sides(boxes) / size).prod(1))
    costs = {"left": x, "right": 1 - x, "top": y, "bottom": 1 - y, "middle": middle}
    costs |= {"front": depth, "back": -depth, "end": -abs(x - (x.min() + x.max()) / 2)}
    return np.sum([costs[place] for place in places], axis=0)


def at_place(
    boxes: Floats, places: Sequence[str], size: Floats, wanted: int | None, strictly: bool
) -> Mask:
    """The boxes that are most at the places. For a plural, all that are on that side."""
    cost = remoteness(boxes, places, size)
    if wanted is None:
        return cost <= (cost.min() + cost.max()) / 2
    axis = int(not {"left", "right", "middle", "end"} & set(places))
    slack = SAME_PLACE * np.median(sides(boxes)[:, axis]) / size[axis]
    return cost <= np.sort(cost)[:wanted][-1] + slack * (not strictly)


def distances(boxes: Floats, landmarks: Floats) -> Floats:
    """The gap from each box (row) to each landmark, plus a little for their centres' distance."""
    offsets = abs(centres(boxes)[:, None] - centres(landmarks))
    gaps = (offsets - (sides(boxes)[:, None] + sides(landmarks)) / 2).clip(0)
    return np.linalg.norm(gaps, axis=2) + 0.25 * np.linalg.norm(offsets, axis=2)


def related(relation: str, boxes: Floats, landmarks: Floats, several: bool) -> Mask:
    """The boxes that stand in a relation to some landmark: the nearest, unless `several`."""
    apart = distances(boxes, landmarks)
    if relation == "far_from":
        return apart.min(1) >= 0.9 * apart.min(1).max()
    dx, dy = np.moveaxis(centres(boxes)[:, None] - centres(landmarks), 2, 0)
    reach = (sides(boxes)[:, None] + sides(landmarks)) / 2
    in_row, in_column = abs(dy) < reach[..., 1], abs(dx) < reach[..., 0]
    lower_edge = boxes[:, 3:] - landmarks[:, 3]
    covered = inside(boxes, landmarks)
    resting = in_column & (abs(boxes[:, 3:] - landmarks[:, 1]) < 0.15 * reach[..., 1])
    smaller = sides(boxes).prod(1)[:, None] < 0.6 * sides(landmarks).prod(1)
    holds, aligned = {
        "left": (dx < -SAME_PLACE * reach[..., 0], in_row),
        "right": (dx > SAME_PLACE * reach[..., 0], in_row),
        "above": (dy < -SAME_PLACE * reach[..., 1], in_column),
        "below": (dy > SAME_PLACE * reach[..., 1], in_column),
        "behind": (lower_edge <= 0, in_column),
        "in_front_of": (lower_edge >= 0, in_column),
        "on": ((covered > 0.1) | resting, smaller & (boxes[:, 3:] < centres(landmarks)[:, 1])),
        "with": (in_row & in_column, inside(landmarks, boxes).T > 0.5),
        "near": (apart >= 0, in_row),
    }[relation]
    itself = (boxes[:, None] == landmarks).all(2)
    holds = holds & ~itself
    if relation != "near":
        holds = np.where((holds & aligned).any(0), holds & aligned, holds)
    if several and relation != "near":
        return holds.any(1)
    cost = np.where(holds, apart * np.where(aligned, 1, 2), np.inf)
    nearest = cost.min(0)
    # Where the landmark could be several things, one that has nothing near it is not the one.
    likely = nearest <= 2 * nearest.min() + 1e-9
    return (holds & likely & (cost <= (1.8 if several else 1.5) * nearest + 1e-9)).any(1)


def between(boxes: Floats, ends: Floats) -> Mask:
    """The boxes that lie between the outermost of some landmarks."""
    points, span = centres(boxes), centres(ends)
    axis = int(np.ptp(span[:, 1]) > np.ptp(span[:, 0]))
    within = (span[:, axis].min() < points[:, axis]) & (points[:, axis] < span[:, axis].max())
    across = 1 - axis
    level = (boxes[:, across] < ends[:, across + 2].max()) & (
        boxes[:, across + 2] > ends[:, across].min()
    )
    return within & level if (within & level).any() else within
