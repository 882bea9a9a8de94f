"""Which of the proposed boxes are objects, given what SigLIP sees in each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deixis.core.boxes import inside, iou, suppress
from deixis.core.decision import Box
from deixis.tools.describers.naming import Look, vocabulary
from deixis.tools.describers.proposals import Proposal

Seen = tuple[Proposal, Look]

# Things that others lie on or in. A box within anything else is a part of that thing.
HOLDERS = {"bed", "bench", "couch", "dining table"}


class Found(NamedTuple):
    box: Box
    kind: str
    confidence: float
    look: Look


def unexplained(proposals: Sequence[Proposal], known: Sequence[Proposal]) -> list[Proposal]:
    """The proposals that are neither one of the `known` objects nor a part of one."""
    boxes = [each.box for each in proposals]
    again = (iou(boxes, [each.box for each in known]) > 0.4).any(1)
    part = (inside(boxes, [each.box for each in known if each.label not in HOLDERS]) > 0.75).any(1)
    return [each for each, drop in zip(proposals, again | part, strict=True) if not drop]


def everyday_objects(sure: Sequence[Seen], others: Sequence[Seen]) -> list[Found]:
    """What the detector is sure of, and the other boxes that SigLIP is sure of."""
    found = [
        Found(proposal.box, _detected_kind(proposal, look), proposal.probability, look)
        for proposal, look in sure
    ]
    return found + _distinct([each for seen in others if (each := _recognised(*seen))])


def clothes_on_show(sure: Sequence[Seen], others: Sequence[Seen]) -> list[Found]:
    """The garments in a picture of clothes, and whatever else both models agree on.

    The detector takes a coat on a hanger for a person, so here its word alone counts for nothing.
    """
    agreed = [
        Found(proposal.box, proposal.label, proposal.probability, look)
        for proposal, look in sure
        if _agreed(proposal, look)
    ]
    boxes = [proposal.box for proposal, _ in others]
    worn = inside(boxes, [each.box for each in agreed if each.kind == "person"]) > 0.9
    taken = (worn.any(1)) | (iou(boxes, [each.box for each in agreed]) > 0.45).any(1)
    garments, rest = [], []
    for (proposal, look), skip in zip(others, taken, strict=True):
        score = (look.clothing + look.hidden_clothing / 2) * min(proposal.support / 3, 1) ** 0.25
        if skip:
            continue
        if score > 0.22:
            garments.append(Found(proposal.box, look.garment, score, look))
        elif thing := _recognised(proposal, look):
            rest.append(thing)
    return agreed + _distinct(garments) + _distinct(rest)


def in_boxes(
    boxes: Sequence[Box], looks: Sequence[Look], sure: Sequence[Proposal], clothes: bool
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


def _detected_kind(proposal: Proposal, look: Look) -> str:
    # The detector has to give a lamp one of its own classes. SigLIP calls a person a jacket.
    misnamed = look.probability > 0.7 and look.kinds[proposal.label] < 0.02
    return look.kind if misnamed and proposal.label != "person" else proposal.label


def _agreed(proposal: Proposal, look: Look) -> bool:
    return look.kinds[proposal.label] > 0.3


def _recognised(proposal: Proposal, look: Look) -> Found | None:
    if look.kind == proposal.label:
        needed = 0.5 if proposal.probability > 0.5 else 0.85
    else:
        # Any patch of cloth looks like clothing, so a garment needs the most evidence.
        needed = 0.9 if look.kind in vocabulary()["clothing"] else 0.6
    sure = look.probability > needed
    return Found(proposal.box, look.kind, look.probability, look) if sure else None


def _distinct(found: Sequence[Found]) -> list[Found]:
    boxes, kinds = [each.box for each in found], np.array([each.kind for each in found])
    plain = np.array([max(each.look.clothing, each.look.probability) > 0.8 for each in found], bool)
    nested = inside(boxes, boxes)
    # A box in or around a plainly seen object is that object again. On a crowded rail none is
    # plainly seen, and there boxes do nest.
    again = (np.maximum(nested, nested.T) > 0.85) & plain
    clothing = np.isin(kinds, list(vocabulary()["clothing"]))
    again = np.where(
        clothing, again, (np.maximum(nested, nested.T) > 0.7) & (kinds[:, None] == kinds)
    )
    kept = suppress([each.confidence for each in found], (iou(boxes, boxes) > 0.45) | again)
    return [found[at] for at in kept]
