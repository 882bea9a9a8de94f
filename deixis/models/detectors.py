"""Detectors: boxes that may hold an object, each with a probability for every class."""

import threading
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from PIL import Image

from deixis.core.boxes import Floats
from deixis.core.picture import Picture
from deixis.core.plugin import Plugin
from deixis.models.hardware import Precision, pick_device, pick_dtype
from deixis.models.hub import once, pretrained

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
# COCO numbers 91 classes, but has no boxes for these, among them "window", "hat" and "shoe".
COCO_UNUSED = {0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83}


@dataclass(frozen=True)
class Detections:
    boxes: Floats
    """x0, y0, x1, y1 in the picture's pixels."""
    probabilities: Floats
    """A row for each box and a column for each class. What a row lacks of 1 is "no object"."""
    classes: list[str]


class Detector(Plugin):
    kind: ClassVar[str] = "detector"

    @abstractmethod
    def detect(self, picture: Picture, side: int) -> Detections:
        """Every box considered, however unlikely, with the picture's shorter side scaled to `side`.

        The unlikely ones matter: they outline the objects that the detector has no class for.
        """


def scaled(picture: Picture, shorter: int, longer: int) -> Image.Image:
    """The largest copy of a picture whose sides stay within these lengths."""
    scale = min(shorter / min(picture.size), longer / max(picture.size))
    # A backbone shrinks each side 32 times, so none may be shorter than that.
    width, height = (max(round(side * scale), 32) for side in picture.size)
    return picture.image.resize((width, height), Image.Resampling.BILINEAR)


def in_pixels(boxes: Floats, picture: Picture) -> Floats:
    """Corners, for boxes that are given by centre and size in shares of a picture."""
    centres, sizes = np.hsplit(boxes, 2)
    corners = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
    return np.asarray(corners * np.tile(picture.size, 2))


@once
def _load(name: str, revision: str | None, device: str) -> tuple[Any, threading.Lock]:
    import torch
    from transformers import DetrForObjectDetection

    model = pretrained(DetrForObjectDetection, name, revision, use_safetensors=True)
    model.model.backbone.to(memory_format=torch.channels_last)
    return model.to(pick_device(device)).eval(), threading.Lock()


class DetrDetector(Detector):
    """DETR, which gives 100 boxes for each picture and knows COCO's 80 classes."""

    incidental: ClassVar[frozenset[str]] = frozenset({"device"})

    name: str = "facebook/detr-resnet-50"
    """A Hugging Face name, or a folder."""
    revision: str | None = None
    device: str = "auto"
    precision: Precision = "auto"

    def detect(self, picture: Picture, side: int) -> Detections:
        import torch

        model, lock = _load(self.name, self.revision, self.device)
        image = np.asarray(scaled(picture, side, side * 5 // 3)) / 255
        pixels = torch.tensor((image - IMAGENET_MEAN) / IMAGENET_STD, dtype=torch.float32)
        pixels = pixels.permute(2, 0, 1)[None].to(model.device)
        dtype = pick_dtype(model.device, self.precision)
        with lock, torch.inference_mode():
            with torch.autocast(model.device.type, dtype, enabled=dtype != torch.float32):
                queries = model.model(pixel_values=pixels).last_hidden_state[0].float()
            # Half precision would round a box to 1/256 of the picture, so the heads never use it.
            probabilities = model.class_labels_classifier(queries).softmax(-1).cpu().numpy()
            boxes = in_pixels(model.bbox_predictor(queries).sigmoid().cpu().numpy(), picture)
        labels = model.config.id2label
        unused = COCO_UNUSED if len(labels) == 91 else set()
        named = {at: name for at, name in labels.items() if at not in unused}
        return Detections(boxes, probabilities[:, list(named)], list(named.values()))
