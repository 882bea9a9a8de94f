"""The default describer: a detector draws the boxes and SigLIP says what is in them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, NonNegativeInt

from deixis.core.decision import Box
from deixis.core.errors import SetupError
from deixis.core.files import HEADS
from deixis.core.picture import Picture
from deixis.core.plugin import part
from deixis.core.scene import SceneObject
from deixis.models.detectors import Detector
from deixis.models.embedders import SiglipEmbedder
from deixis.models.finders import Finder
from deixis.tools.describers.base import Describer
from deixis.tools.describers.head import CropLabel, DescriberHead
from deixis.tools.describers.naming import VOCABULARY, Namer, shows_clothes, vocabulary
from deixis.tools.describers.proposals import Proposal, detected, search, sighted
from deixis.tools.describers.regions import regions
from deixis.tools.describers.selection import (
    Found,
    Seen,
    clothes_on_show,
    everyday_objects,
    in_boxes,
    unexplained,
)

EVERYDAY_SIDE, CLOTHES_SIDE = 480, 800
SIGHTED = 0.18
"""The finder's probability from which SigLIP looks at its box."""
FAMILIAR = 0.93
"""A picture is like the head's training data if a crop has this cosine to a training crop."""


class SiglipDescriber(Describer):
    """DETR's boxes, named by SigLIP. It also finds clothes and other things that COCO lacks."""

    detector: Detector = part(Detector, "detr")
    finder: Finder | None = part(Finder, "owl")
    """Finds the kinds that the detector has no class for, in an everyday photo."""
    embedder: SiglipEmbedder = part(SiglipEmbedder, "siglip")
    head: Path | None = HEADS / "describer"
    """A folder from `deixis train describer`, used on pictures like those it was trained on.
    With null, nothing trained on SIMMC is used."""
    threshold: float = Field(default=0.8, gt=0, le=1)
    """The probability from which the detector is believed without SigLIP's agreement."""
    regions: NonNegativeInt = 20
    """How many regions, found by their edges, SigLIP looks at in a picture of clothes on show."""
    proposals: NonNegativeInt = 10
    """How many of the finder's boxes it looks at in an everyday photo."""
    clothes_proposals: NonNegativeInt = 180
    """How many of the detector's it looks at among clothes, which are searched in tiles too."""
    kinds: list[str] = []
    """Further kinds of object to look for, such as "kettle"."""

    def objects(self, picture: Picture, boxes: Sequence[Box] | None) -> list[SceneObject]:
        head = self.trained
        clothes = shows_clothes(self.embedder, picture)
        whole = self.detector.detect(picture, CLOTHES_SIDE if clothes else EVERYDAY_SIDE)
        namer = Namer(self.embedder, [*whole.classes, *self.kinds])
        sure, doubted = detected(whole, self.threshold)

        def seen(proposals: Sequence[Proposal]) -> list[Seen]:
            readings = namer.read_crops([picture.crop(each.box) for each in proposals])
            return list(zip(proposals, readings, strict=True))

        if boxes is not None:
            readings = namer.read_crops([picture.crop(box) for box in boxes])
            found = in_boxes(boxes, readings, sure, clothes)
        elif clothes:
            others = search(self.detector, picture, whole)[: self.clothes_proposals]
            others += [Proposal(box) for box in regions(picture)[: self.regions]]
            found = clothes_on_show(seen(sure), seen(others))
        else:
            lacked = [kind for kind in namer.kinds if kind not in whole.classes]
            others = sighted(self.finder.find(picture, lacked), SIGHTED) if self.finder else []
            others = unexplained(others, sure)[: self.proposals]
            found = everyday_objects(seen(sure), seen(doubted), seen(others))
        labels = _labels(head, found) if head else {}
        return [
            (labels.get(at) or CropLabel.plain(namer.colours(each.reading, each.kind), each.kind))
            .placed(each.box, each.confidence, each.reading.features)
            .model_copy(update={"doubtful": each.doubtful})
            for at, each in enumerate(found)
        ]

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "vocabulary": VOCABULARY}

    @cached_property
    def trained(self) -> DescriberHead | None:
        head = DescriberHead.load(self.head) if self.head else None
        if head and head.encoder != self.embedder.name:
            raise SetupError(
                f"The head in {self.head} was trained on {head.encoder}, not {self.embedder.name}: "
                "train another with deixis train describer, or set describer.head=null."
            )
        return head


def _labels(head: DescriberHead, found: Sequence[Found]) -> dict[int, CropLabel]:
    """The head's label for each thing that a shop sells, if the picture is like its training data.

    The head has learned one catalogue under one light, where "white" renders as dark grey. On any
    other picture the plain colour names are better.
    """
    wares = {*vocabulary()["clothing"], *vocabulary()["furniture"]}
    sold = {at: each.reading for at, each in enumerate(found) if each.kind in wares}
    # Blurred crops all resemble each other, so only clear ones are compared with the head's.
    plain = [
        reading for reading in sold.values() if max(reading.clothing, reading.probability) > 0.5
    ]
    if not any(head.familiarity(reading.features) >= FAMILIAR for reading in plain):
        return {}
    features = np.stack([reading.features for reading in sold.values()])
    return dict(
        zip(sold, head.label([reading.crop for reading in sold.values()], features), strict=True)
    )
