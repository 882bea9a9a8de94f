"""The Detectron2 describer: one network gives the boxes, their classes and their RoI features."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
from pydantic import Field

from deixis.core.boxes import iou, suppress
from deixis.core.decision import Box
from deixis.core.errors import SetupError
from deixis.core.picture import Picture
from deixis.core.scene import SceneObject
from deixis.models.hardware import Precision
from deixis.models.hub import once
from deixis.models.rcnn.configs import read_config, read_weights, zoo_classes
from deixis.models.rcnn.model import Rcnn, View
from deixis.tools.describers.base import Describer
from deixis.tools.describers.colours import main_colours
from deixis.tools.describers.head import CropLabel, DescriberHead

CONFIG_FILE, WEIGHTS_FILE = "detectron2.yaml", "model.safetensors"


class Detectron2Describer(Describer):
    """Any detector of Detectron2's model zoo, or one from `deixis train describer`."""

    incidental: ClassVar[frozenset[str]] = Describer.incidental | {"device"}

    weights: Path | None = None
    """A folder from `deixis train describer`, or a safetensors file of weights for `config`."""
    config: str | Path | None = None
    """A model-zoo name, such as COCO-Detection/faster_rcnn_R_50_FPN_3x.yaml, or a YAML file."""
    classes: list[str] = []
    """The class names, where they are not those of the config's data set."""
    threshold: float = Field(default=0.5, ge=0, le=1)
    device: str = "auto"
    precision: Precision = "auto"

    def objects(self, picture: Picture, boxes: Sequence[Box] | None) -> list[SceneObject]:
        head, rcnn = self.trained, self._rcnn
        # A trained model has seen objects at their own size or smaller, never enlarged.
        view = rcnn.view(picture, min(*picture.size, rcnn.sides[0]) if head else None)
        placed = self._found(view) if boxes is None else [(box, 1.0) for box in boxes]
        if not placed:
            return []
        boxes = [box for box, _ in placed]
        crops, features = [picture.crop(box) for box in boxes], rcnn.features(view, boxes)
        if head:
            labels = head.label(crops, features)
        else:
            kinds = self._kinds(view, boxes)
            labels = [
                CropLabel.plain(main_colours(c), k) for c, k in zip(crops, kinds, strict=True)
            ]
        return [
            label.placed(box, confidence, vector)
            for label, (box, confidence), vector in zip(labels, placed, features, strict=True)
        ]

    def identity(self) -> dict[str, object]:
        # As a path, a config of the user's own counts by its contents.
        return {**super().identity(), "config": self.config and Path(self.config).expanduser()}

    @cached_property
    def trained(self) -> DescriberHead | None:
        """The head beside the weights, if they are a folder from `deixis train describer`."""
        if self.weights and not self.weights.exists():
            raise SetupError(f"describer.weights: there is no file or folder {self.weights}.")
        return DescriberHead.load(self.weights) if self.weights and self.weights.is_dir() else None

    def files(self) -> tuple[str | Path | None, Path | None]:
        """The config and the weights file."""
        if self.weights and self.trained:
            return self.config or self.weights / CONFIG_FILE, self.weights / WEIGHTS_FILE
        return self.config, self.weights

    @cached_property
    def _rcnn(self) -> Rcnn:
        config, weights = self.files()
        if not (config and weights):
            raise SetupError(
                "The detectron2 describer needs describer.weights: a folder from deixis train "
                "describer, or a safetensors file together with describer.config."
            )
        return _load(config, weights, self.device, self.precision, self._setup)

    def _found(self, view: View) -> list[tuple[Box, float]]:
        overlap = iou(view.boxes, view.boxes)
        # Detectron2 suppresses within a class, so an object comes once for each class it may be.
        confidence = ((overlap > 0.7) @ view.scores).clip(max=1)
        same = (overlap > 0.7) | ((overlap > 0.5) & (confidence[:, None] < 0.9))
        kept = suppress(view.scores, same)
        return [
            (tuple(view.boxes[at].round(1).tolist()), float(confidence[at]))
            for at in kept
            if confidence[at] >= self.threshold
        ]

    def _kinds(self, view: View, boxes: Sequence[Box]) -> list[str]:
        """The class of the best detection that each box matches."""
        names = dict(enumerate(self.classes or zoo_classes(self._rcnn.config)))
        overlap = iou(boxes, view.boxes)
        return [
            names.get(int(view.classes[row.argmax()]), "object") if np.any(row) else "object"
            for row in np.where(overlap > 0.5, overlap * view.scores, 0)
        ]


@once
def _load(config: str | Path, weights: Path, device: str, precision: Precision, _key: str) -> Rcnn:
    """`_key` changes with the files' contents, so that retrained weights are loaded afresh."""
    rcnn = Rcnn(read_config(config), device, precision)
    rcnn.load(read_weights(weights), str(weights))
    return rcnn
