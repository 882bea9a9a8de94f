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
from deixis.tools.describers.base import Describer
from deixis.tools.describers.head import CropLabel, DescriberHead
from deixis.tools.describers.naming import VOCABULARY, Namer, vocabulary
from deixis.tools.describers.proposals import Proposal, detected, search
from deixis.tools.describers.regions import regions
from deixis.tools.describers.selection import (
    Found,
    Seen,
    clothes_on_show,
    everyday_objects,
    in_boxes,
    unexplained,
)

WHOLE_SIDE = 800
FAMILIAR = 0.93
"""A picture is like the head's training data if a crop has this cosine to a training crop."""


class SiglipDescriber(Describer):
    """DETR's boxes, named by SigLIP. It also finds clothes and other things that COCO lacks."""

    detector: Detector = part(Detector, "detr")
    embedder: SiglipEmbedder = part(SiglipEmbedder, "siglip")
    head: Path | None = HEADS / "describer"
    """A folder from `deixis train describer`, used on pictures like those it was trained on.
    With null, nothing trained on SIMMC is used."""
    threshold: float = Field(default=0.8, gt=0, le=1)
    """The probability from which the detector is believed without SigLIP's agreement."""
    regions: NonNegativeInt = 20
    """How many regions, found by their edges, SigLIP looks at."""
    proposals: NonNegativeInt = 6
    """How many of the detector's doubtful boxes it looks at in an everyday photo."""
    clothes_proposals: NonNegativeInt = 180
    """How many it looks at in a picture of clothes on show, which is searched in tiles too."""
    kinds: list[str] = []
    """Further kinds of object to look for, such as "kettle"."""

    def objects(self, picture: Picture, boxes: Sequence[Box] | None) -> list[SceneObject]:
        head = self.trained
        whole = self.detector.detect(picture, WHOLE_SIDE)
        namer = Namer(self.embedder, [*whole.classes, *self.kinds])
        sure = detected(whole, self.threshold)

        def seen(proposals: Sequence[Proposal]) -> list[Seen]:
            readings = namer.read_crops([picture.crop(each.box) for each in proposals])
            return list(zip(proposals, readings, strict=True))

        clothes = namer.shows_clothes(picture)
        if boxes is not None:
            readings = namer.read_crops([picture.crop(box) for box in boxes])
            found = in_boxes(boxes, readings, sure, clothes)
        else:
            drawn = search(self.detector, picture, whole, tiled=clothes)
            edged = [Proposal(box) for box in regions(picture)]
            if clothes:
                others = drawn[: self.clothes_proposals] + edged[: self.regions]
                found = clothes_on_show(seen(sure), seen(others))
            else:
                others = unexplained(drawn, sure)[: self.proposals]
                others += unexplained(edged, sure)[: self.regions]
                found = everyday_objects(seen(sure), seen(others), whole.classes)
        labels = _labels(head, found) if head else {}
        return [
            (
                labels.get(at) or CropLabel.plain(namer.colours(each.reading, each.kind), each.kind)
            ).placed(each.box, each.confidence, each.reading.features)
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
