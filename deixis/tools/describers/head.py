"""A crop's colour, type and asset type in SIMMC's words, by kernel ridge regression.

The fit is one linear solve, so a head is stored as its support vectors and solved when it is
loaded. That lets an evaluation take any source image or prefab out of the shipped head exactly.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deixis.core.boxes import Floats
from deixis.core.decision import Box
from deixis.core.picture import Picture
from deixis.core.scene import SceneObject
from deixis.models.heads import SavedHead
from deixis.tools.describers.colours import histograms

KIND = "describer"
MAX_EXAMPLES = 4000
RIDGE = 0.01
# How much the distance between features, and between colour histograms, counts for each label.
KERNELS = {"colour": (0.3, 0.3), "type": (0.3, 0.05), "asset": (0.3, 0.05)}


class CropLabel(NamedTuple):
    """An object's looks in SIMMC's words: "red, white", "dress", "dress_hanging"."""

    colour: str
    type: str
    asset: str

    @staticmethod
    def plain(colours: Sequence[str], kind: str) -> "CropLabel":
        """The label of an object that is in no catalogue."""
        return CropLabel(", ".join(colours), kind, kind)

    def placed(self, box: Box, confidence: float, features: NDArray[Any]) -> SceneObject:
        return SceneObject(
            id=0,
            description=self.description,
            kind=self.kind,
            colours=self.colours,
            box=box,
            confidence=round(confidence, 3),
            features=features.astype(float).round(5).tolist(),
        )

    @property
    def colours(self) -> list[str]:
        return re.split(r", | and ", self.colour)

    @property
    def kind(self) -> str:
        return in_words(self.type)

    @property
    def description(self) -> str:
        if self.type == "person":  # The colours are those of the clothes, and must read so.
            return f"person in {' and '.join(self.colours)}"
        return " ".join([*self.colours, in_words(self.asset)])


def in_words(name: str) -> str:
    """ "CoffeeTable" as "coffee table", and "tshirt_folded" as "t-shirt folded"."""
    spaced = re.sub(r"_|, |(?<=[a-z])(?=[A-Z])", " ", name)
    return spaced.lower().replace("tshirt", "t-shirt")


def group_of(name: str) -> int:
    """The number under which a head records an example's source image or prefab."""
    return zlib.crc32(name.encode())


@dataclass(frozen=True, eq=False)
class DescriberHead:
    encoder: str
    """What made the features. They mean nothing to any other model."""
    features: NDArray[Any]
    histograms: NDArray[Any]
    labels: list[CropLabel]
    images: NDArray[np.uint32]
    prefabs: NDArray[np.uint32]
    seen_images: Sequence[int] = ()
    """The source images that the encoder itself was trained on, for an evaluation to leave out."""

    def label(self, crops: Sequence[Picture], features: NDArray[Any]) -> list[CropLabel]:
        distances = self._distances(features, histograms(crops))
        columns = [
            names[(self._kernel(field, distances) @ weights).argmax(1)].tolist()
            for field, (names, weights) in self._fitted.items()
        ]
        return [CropLabel(*row) for row in zip(*columns, strict=True)]

    def familiarity(self, features: NDArray[Any]) -> float:
        """The cosine between a crop's features and the nearest example's."""
        return float((self.features.astype(np.float32) @ features).max())

    def without(self, dropped: NDArray[np.bool_]) -> "DescriberHead":
        """The head that training would have made without some of the examples."""
        kept = np.flatnonzero(~dropped)
        arrays = {name: array[kept] for name, array in self._arrays().items()}
        return replace(self, labels=[self.labels[at] for at in kept], **arrays)

    def save(self, folder: Path) -> None:
        about = {"encoder": self.encoder, "labels": self.labels, "seen_images": self.seen_images}
        SavedHead(about, self._arrays()).write(folder, KIND)

    @staticmethod
    def load(folder: Path) -> "DescriberHead":
        saved = SavedHead.read(folder, KIND)
        labels = [CropLabel(*row) for row in saved.about["labels"]]
        return DescriberHead(
            saved.about["encoder"],
            labels=labels,
            seen_images=saved.about.get("seen_images", ()),
            **saved.arrays,
        )

    def _arrays(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("features", "histograms", "images", "prefabs")
        }

    @cached_property
    def _fitted(self) -> dict[str, tuple[NDArray[np.str_], NDArray[Any]]]:
        distances = self._distances(self.features, self.histograms)
        fitted = {}
        for field, column in zip(CropLabel._fields, zip(*self.labels, strict=True), strict=True):
            names, targets = np.unique(column, return_inverse=True)
            kernel = self._kernel(field, distances) + RIDGE * np.eye(len(targets))
            fitted[field] = names, np.linalg.solve(kernel, np.eye(len(names))[targets])
        return fitted

    def _distances(self, features: NDArray[Any], colours: NDArray[Any]) -> list[Floats]:
        """Squared distances to the examples, in units of the mean between two examples."""
        distances = []
        for new, known in ((features, self.features), (colours, self.histograms)):
            a, b = new.astype(np.float64), known.astype(np.float64)
            squared = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T
            distances.append(squared / max(2 * b.var(0).sum(), 1e-3))
        return distances

    @staticmethod
    def _kernel(field: str, distances: list[Floats]) -> Floats:
        return np.exp(-np.tensordot(KERNELS[field], distances, 1))
