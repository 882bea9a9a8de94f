"""Describing single crops with a describer that has not seen them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from deixis.core.scene import SceneObject
from deixis.evals.describer.data import FOLDS, Crop
from deixis.evals.runner import Record
from deixis.tools.describers.base import Describer
from deixis.tools.describers.head import CropLabel, DescriberHead, group_of
from deixis.tools.describers.naming import Namer
from deixis.tools.describers.siglip import SiglipDescriber


def marks(described: SceneObject | CropLabel, truth: CropLabel) -> dict[str, bool]:
    """What is right. A colour must be the catalogue's exactly: "grey" is not "light grey"."""
    colour, kind = described.colours == truth.colours, described.kind == truth.kind
    return {
        "both": colour and kind,
        "colour": colour,
        "type": kind,
        "description": described.description == truth.description,
    }


@dataclass
class CropLabeller:
    """The work of an evaluation on crops, split `by` "image" or "prefab"."""

    describer: Describer
    by: str
    _folds: dict[int, DescriberHead] = field(default_factory=dict)

    def __call__(self, crops: Sequence[Crop]) -> list[Record]:
        return [
            {"status": "answered", "prediction": each.description, "kind": each.kind}
            | {"right": marks(each, crop.label)}
            for crop, each in zip(crops, self._described(crops), strict=True)
        ]

    def _described(self, crops: Sequence[Crop]) -> Sequence[SceneObject | CropLabel]:
        pictures = [crop.open() for crop in crops]
        if not isinstance(self.describer, SiglipDescriber):
            return [self.describer.objects(each, [(0, 0, *each.size)])[0] for each in pictures]
        # A crop needs no detector, and is from SIMMC, so the head always applies to it.
        if head := self.describer.trained:
            features = self.describer.embedder.embed_pictures(pictures)
            return [
                self._unseeing(head, crop).label([picture], vector[None])[0]
                for crop, picture, vector in zip(crops, pictures, features, strict=True)
            ]
        namer = Namer(self.describer.embedder, self.describer.kinds)
        return [
            CropLabel.plain(namer.colours(each, each.kind), each.kind)
            for each in namer.read_crops(pictures)
        ]

    def _unseeing(self, head: DescriberHead, crop: Crop) -> DescriberHead:
        """The head itself for a crop of a new group, and otherwise the head without its fold."""
        groups = head.images if self.by == "image" else head.prefabs
        group = group_of(crop.image if self.by == "image" else crop.prefab)
        if group not in groups:
            return head
        fold = group % FOLDS
        if fold not in self._folds:
            self._folds[fold] = head.without(groups % FOLDS == fold)
        return self._folds[fold]
