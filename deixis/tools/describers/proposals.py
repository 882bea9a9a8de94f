"""Where objects may be: a detector's boxes on the whole picture and on overlapping tiles of it."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from deixis.core.boxes import Floats, area, iou, nesting, suppress
from deixis.core.decision import Box
from deixis.core.picture import Picture
from deixis.models.detectors import Detections, Detector

TILE_SIDE = 640
MAX_TILES_ALONG = 8
# A box under this share of the picture's shorter side shows too little to be named.
SMALLEST = 0.02
CERTAIN = 0.97
"""The probability from which a box within another of its kind is a thing of its own."""
DOUBTED, NOTICEABLE = 0.3, 0.012
"""The least probability of a doubtful object, and its least share of the picture."""


@dataclass(frozen=True)
class Proposal:
    box: Box
    label: str = ""
    """The detector's likeliest class, if the detector drew the box."""
    probability: float = 0.0
    support: float | None = None
    """How many of its boxes agree on this outline, each counted by the root of its objectness."""


def detected(whole: Detections, threshold: float) -> tuple[list[Proposal], list[Proposal]]:
    """The objects that the detector is sure of, each once, and the large ones that it doubts."""
    scores, labels, boxes = whole.probabilities.max(1), whole.probabilities.argmax(1), whole.boxes
    overlap, nested, alike = iou(boxes, boxes), nesting(boxes, boxes), labels[:, None] == labels
    again = (overlap > 0.85) | (alike & (overlap > 0.55))
    # A child in front of a parent is nested too, but then the detector is sure of both.
    part = alike & (nested > 0.9) & (scores[:, None] < CERTAIN)
    sure = [at for at in suppress(scores, again | part) if scores[at] >= threshold]
    large = area(boxes) >= NOTICEABLE * boxes[:, 2:].max(0, initial=0).prod()
    others = np.where(large & ~again[:, sure].any(1), scores, 0)
    doubted = [at for at in suppress(others, again) if others[at] >= DOUBTED]

    def proposal(at: int) -> Proposal:
        return Proposal(rounded(boxes[at]), whole.classes[labels[at]], float(scores[at]))

    return [*map(proposal, sure)], [*map(proposal, doubted)]


def tiles(size: tuple[int, int]) -> list[tuple[int, int, int, int]]:
    """Squares of two thirds of the shorter side, which overlap by over a third and cover it all."""
    side = max(min(size) * 2 // 3, math.ceil(max(size) / MAX_TILES_ALONG))
    starts = []
    for length in size:
        spare = max(length - side, 0)
        count = min(math.ceil(spare / (0.62 * side)) + 1, MAX_TILES_ALONG)
        starts.append([round(start) for start in np.linspace(0, spare, count)])
    return [(x, y, min(x + side, size[0]), min(y + side, size[1])) for x, y in product(*starts)]


def search(detector: Detector, picture: Picture, whole: Detections) -> list[Proposal]:
    """Every distinct outline that the detector draws, whatever its class, best supported first."""
    views = [((0, 0, *picture.size), whole)]
    views += [(t, detector.detect(picture.crop(t), TILE_SIDE)) for t in tiles(picture.size)]
    pooled_boxes, pooled_probabilities = [], []
    for tile, found in views:
        placed = found.boxes + np.tile(tile[:2], 2)
        inner_edges = np.not_equal(tile, (0, 0, *picture.size))
        cut = ((abs(placed - tile) < 0.005 * (tile[2] - tile[0])) & inner_edges).any(1)
        large = (placed[:, 2:] - placed[:, :2]).min(1) >= max(SMALLEST * min(picture.size), 12)
        pooled_boxes.append(placed[large & ~cut])
        pooled_probabilities.append(found.probabilities[large & ~cut])
    boxes, probabilities = np.vstack(pooled_boxes), np.vstack(pooled_probabilities)
    overlap = iou(boxes, boxes)
    votes = (overlap > 0.6) * np.sqrt(probabilities.sum(1) + 1e-9)
    support = votes.sum(1)
    return [
        Proposal(
            rounded(votes[at] @ boxes / support[at]),
            whole.classes[probabilities[at].argmax()],
            float(probabilities[at].max()),
            float(support[at]),
        )
        for at in suppress(support, overlap > 0.55)
    ]


def rounded(corners: Floats) -> Box:
    x0, y0, x1, y1 = (round(float(corner), 1) for corner in corners)
    return x0, y0, x1, y1


def sighted(found: Detections, least: float) -> list[Proposal]:
    """The best box of each thing that a finder saw, the likeliest first."""
    best, labels = found.probabilities.max(1), found.probabilities.argmax(1)
    rows = np.flatnonzero(best >= np.maximum(least, 0.4 * found.probabilities.max(0)[labels]))
    boxes, labels = found.boxes[rows], labels[rows]
    nested = nesting(boxes, boxes)
    again = (iou(boxes, boxes) > 0.5) | ((nested > 0.8) & (labels[:, None] == labels))
    return [
        Proposal(rounded(boxes[at]), found.classes[labels[at]], float(best[rows[at]]))
        for at in suppress(best[rows], again)
    ]
