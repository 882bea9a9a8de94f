"""Which of the proposed boxes are objects, given what SigLIP sees in each."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from deixis.core.boxes import inside, iou, suppress
from deixis.core.decision import Box
from deixis.tools.describers.naming import CropReading, vocabulary
from deixis.tools.describers.proposals import Proposal

Seen = tuple[Proposal, CropReading]

# Things that others lie on. A box within anything else is a part of that thing.
HOLDERS = {"bed", "bench", "couch", "dining table"}
SYNONYMS = {"desk": "table", "dining table": "table"}


class Found(NamedTuple):
    box: Box
    kind: str
    confidence: float
    look: CropReading


def unexplained(proposals: Sequence[Proposal], known: Sequence[Proposal]) -> list[Proposal]:
    """The proposals that are neither one of the `known` objects nor a part of one."""
    boxes = [each.box for each in proposals]
    again = (iou(boxes, [each.box for each in known]) > 0.4).any(1)
    part = (inside(boxes, [each.box for each in known if each.label not in HOLDERS]) > 0.75).any(1)
    return [proposals[at] for at in np.flatnonzero(~(again | part)).tolist()]


def everyday_objects(
    sure: Sequence[Seen], others: Sequence[Seen], classes: Collection[str]
) -> list[Found]:
    """What the detector is sure of, and the other boxes that SigLIP is sure of."""
    found = [
        Found(proposal.box, _detected_kind(proposal, look), proposal.probability, look)
        for proposal, look in sure
    ]
    further = [each for proposal, look in others if (each := _recognised(proposal, look, classes))]
    return found + _distinct(further, found)


def clothes_on_show(sure: Sequence[Seen], others: Sequence[Seen]) -> list[Found]:
    """The garments in a picture of clothes, and whatever else is plainly there.

    The detector takes a coat on a hanger for a person, so here its word alone counts for nothing.
    """
    agreed = [
        Found(proposal.box, proposal.label, proposal.probability, look)
        for proposal, look in sure
        if _agreed(proposal, look)
    ]
    people = [each.box for each in agreed if each.kind == "person"]
    garments, rest = [], []
    for proposal, look in others:
        if (inside([proposal.box], people) > 0.9).any():
            continue
        if (score := _garment_score(proposal, look)) > 0.22:
            garments.append(Found(proposal.box, look.garment, score, look))
        elif look.probability > 0.8 and look.kind != "person":
            rest.append(Found(proposal.box, look.kind, look.probability, look))
    found = agreed + _distinct(garments, agreed)
    # What lies within a garment is its belt, its print or its pocket.
    apart = (inside([each.box for each in rest], [each.box for each in found]) < 0.75).all(1)
    return found + _distinct([rest[at] for at in np.flatnonzero(apart)], found)


def in_boxes(
    boxes: Sequence[Box], looks: Sequence[CropReading], sure: Sequence[Proposal], clothes: bool
) -> list[Found]:
    """What is in each given box. One that the detector drew too has the detector's help."""
    found = []
    for box, look, overlap in zip(boxes, looks, iou(boxes, [p.box for p in sure]), strict=True):
        kind = look.garment if clothes and look.probability < 0.5 else look.kind
        if overlap.max(initial=0) > 0.6:
            proposal = sure[overlap.argmax()]
            if not clothes:
                kind = _detected_kind(proposal, look)
            elif _agreed(proposal, look):
                kind = proposal.label
        found.append(Found(box, kind, 1.0, look))
    return found


def _detected_kind(proposal: Proposal, look: CropReading) -> str:
    # The detector has to give a lamp one of its own classes. SigLIP calls a person a jacket.
    misnamed = look.probability > 0.7 and look.kinds[proposal.label] < 0.02
    return look.kind if misnamed and proposal.label != "person" else proposal.label


def _agreed(proposal: Proposal, look: CropReading) -> bool:
    return look.kinds[proposal.label] > 0.3


def _garment_score(proposal: Proposal, look: CropReading) -> float:
    if proposal.support is None:
        # Edges also outline sleeves, pockets and shelves, so such a box must be plainly a garment.
        return 0.8 * look.clothing if look.clothing > 0.85 else 0.0
    # A whole rack, or a bare rail, also looks like a rack. Some garment must show in the box.
    evidence = look.clothing + min(look.hidden_clothing / 2, 2 * look.clothing)
    return float(evidence * min(proposal.support / 3, 1) ** 0.25)


def _recognised(proposal: Proposal, look: CropReading, classes: Collection[str]) -> Found | None:
    if look.kind == proposal.label and proposal.probability > 0.4:
        needed = 0.5
    elif look.kind in classes:
        needed = 0.95  # The detector knows this class, and saw none here.
    else:
        # Any patch of cloth looks like clothing, so a garment needs more evidence.
        needed = 0.9 if look.kind in vocabulary()["clothing"] else 0.6
    sure = look.probability > needed
    return Found(proposal.box, look.kind, look.probability, look) if sure else None


def _distinct(further: Sequence[Found], known: Sequence[Found]) -> list[Found]:
    """The best box of each object in `further` that is not among the `known` ones."""
    found = [*known, *further]
    boxes = [each.box for each in found]
    kinds = np.array([SYNONYMS.get(each.kind, each.kind) for each in found], str)
    clothing = np.isin(kinds, list(vocabulary()["clothing"]))
    plain = np.array([each.look.clothing > 0.8 for each in found], bool)
    nested = np.maximum(inside(boxes, boxes), inside(boxes, boxes).T)
    # Two boxes that mostly nest are one thing if they are of one kind, or if they are garments and
    # either is plainly seen. On a crowded rail none is plainly seen, and there boxes do nest.
    garments, either_plain = clothing[:, None] & clothing, plain[:, None] | plain
    again = (nested > 0.6) & np.where(garments, either_plain, kinds[:, None] == kinds)
    again |= iou(boxes, boxes) > 0.45
    again[: len(known)] = False
    order = [np.inf] * len(known) + [each.confidence for each in further]
    return [found[at] for at in suppress(order, again) if at >= len(known)]
