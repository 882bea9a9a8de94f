"""Which of the proposed boxes are objects, given what SigLIP sees in each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deixis.core.boxes import inside, iou, nesting, suppress
from deixis.core.decision import Box
from deixis.tools.describers.naming import CropReading, vocabulary
from deixis.tools.describers.proposals import Proposal

Seen = tuple[Proposal, CropReading]

SYNONYMS = {"desk": "table", "dining table": "table"}


class Found(NamedTuple):
    box: Box
    kind: str
    confidence: float
    reading: CropReading
    doubtful: bool = False


def unexplained(proposals: Sequence[Proposal], known: Sequence[Proposal]) -> list[Proposal]:
    """The proposals that are neither one of the `known` objects nor worn or held by a person."""
    boxes = [each.box for each in proposals]
    again = (iou(boxes, [each.box for each in known]) > 0.5).any(1)
    worn = (inside(boxes, [each.box for each in known if each.label == "person"]) > 0.75).any(1)
    return [proposals[at] for at in np.flatnonzero(~(again | worn)).tolist()]


def everyday_objects(
    sure: Sequence[Seen], doubted: Sequence[Seen], sighted: Sequence[Seen]
) -> list[Found]:
    """The detector's objects, and those of the finder's that SigLIP sees too."""
    found = [
        Found(p.box, _detected_kind(p, reading), p.probability, reading) for p, reading in sure
    ]
    found += [
        Found(p.box, p.label, p.probability, reading)
        for p, reading in sighted
        if p.probability > 0.45 or reading.kinds[p.label] > 0.25
    ]
    return found + [Found(p.box, p.label, p.probability, seen, True) for p, seen in doubted]


def clothes_on_show(sure: Sequence[Seen], others: Sequence[Seen]) -> list[Found]:
    """The garments in a picture of clothes, and whatever else is plainly there.

    The detector takes a coat on a hanger for a person, so here its word alone counts for nothing.
    """
    agreed = [
        Found(proposal.box, proposal.label, proposal.probability, reading)
        for proposal, reading in sure
        if _agreed(proposal, reading)
    ]
    people = [each.box for each in agreed if each.kind == "person"]
    garments, rest = [], []
    for proposal, reading in others:
        if (inside([proposal.box], people) > 0.9).any():
            continue
        if (score := _garment_score(proposal, reading)) > 0.22:
            garments.append(Found(proposal.box, reading.garment, score, reading))
        elif reading.probability > 0.8 and reading.kind != "person":
            score = reading.probability * _outline(proposal)
            rest.append(Found(proposal.box, reading.kind, score, reading))
    found = agreed + _distinct(garments, agreed)
    # What lies within a garment is its belt, its print or its pocket.
    apart = (inside([each.box for each in rest], [each.box for each in found]) < 0.75).all(1)
    return found + _distinct([rest[at] for at in np.flatnonzero(apart)], found)


def in_boxes(
    boxes: Sequence[Box], readings: Sequence[CropReading], sure: Sequence[Proposal], clothes: bool
) -> list[Found]:
    """What is in each given box. One that the detector drew too has the detector's help."""
    found = []
    for box, reading, overlap in zip(
        boxes, readings, iou(boxes, [p.box for p in sure]), strict=True
    ):
        kind = reading.garment if clothes and reading.probability < 0.5 else reading.kind
        if overlap.max(initial=0) > 0.6:
            proposal = sure[overlap.argmax()]
            if not clothes:
                kind = _detected_kind(proposal, reading)
            elif _agreed(proposal, reading):
                kind = proposal.label
        found.append(Found(box, kind, 1.0, reading))
    return found


def _detected_kind(proposal: Proposal, reading: CropReading) -> str:
    # The detector has to give a lamp one of its own classes. SigLIP calls a person a jacket.
    misnamed = reading.probability > 0.7 and reading.kinds[proposal.label] < 0.02
    return reading.kind if misnamed and proposal.label != "person" else proposal.label


def _agreed(proposal: Proposal, reading: CropReading) -> bool:
    return reading.kinds[proposal.label] > 0.3


def _garment_score(proposal: Proposal, reading: CropReading) -> float:
    if proposal.support is None:
        # Edges also outline sleeves, pockets and shelves, so such a box must be plainly a garment.
        return _outline(proposal) * reading.clothing if reading.clothing > 0.85 else 0.0
    # A whole rack, or a bare rail, also looks like a rack. Some garment must show in the box.
    evidence = reading.clothing + min(reading.hidden_clothing / 2, 2 * reading.clothing)
    return evidence * _outline(proposal)


def _outline(proposal: Proposal) -> float:
    """How far to trust a box's edges. A bag still looks like one with half a shelf beside it."""
    return 0.8 if proposal.support is None else float(min(proposal.support / 3, 1) ** 0.25)


def _distinct(further: Sequence[Found], known: Sequence[Found]) -> list[Found]:
    """The best box of each object in `further` that is not among the `known` ones."""
    found = [*known, *further]
    boxes = [each.box for each in found]
    kinds = np.array([SYNONYMS.get(each.kind, each.kind) for each in found], str)
    clothing = np.isin(kinds, list(vocabulary()["clothing"]))
    plain = np.array([each.reading.clothing > 0.8 for each in found], bool)
    nested = nesting(boxes, boxes)
    # Two boxes that mostly nest are one thing if they are of one kind, or if they are garments and
    # either is plainly seen. On a crowded rail none is plainly seen, and there boxes do nest.
    garments, either_plain = clothing[:, None] & clothing, plain[:, None] | plain
    again = (nested > 0.6) & np.where(garments, either_plain, kinds[:, None] == kinds)
    again |= iou(boxes, boxes) > 0.45
    again[: len(known)] = False
    order = [np.inf] * len(known) + [each.confidence for each in further]
    return [found[at] for at in suppress(order, again) if at >= len(known)]
