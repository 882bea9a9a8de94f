"""Finders: detectors that are told in words what to look for."""

import threading
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from cachetools import LRUCache

from deixis.core.picture import Picture
from deixis.core.plugin import Plugin
from deixis.models.detectors import Detections, in_pixels
from deixis.models.embedders import MAX_SIDE
from deixis.models.hardware import Precision, pick_device, pick_dtype
from deixis.models.hub import once, pretrained


class Finder(Plugin):
    kind: ClassVar[str] = "finder"

    @abstractmethod
    def find(self, picture: Picture, names: Sequence[str]) -> Detections:
        """Every box considered, with the probability that it holds each of the things named."""


@dataclass
class _Loaded:
    model: Any
    processor: Any
    lock: threading.Lock = field(default_factory=threading.Lock)
    pictures: LRUCache[str, Any] = field(default_factory=lambda: LRUCache(32))
    names: LRUCache[str, Any] = field(default_factory=lambda: LRUCache(4096))


@once
def _load(name: str, revision: str | None, device: str, precision: Precision) -> _Loaded:
    from transformers import AutoProcessor, OwlViTForObjectDetection

    model = pretrained(OwlViTForObjectDetection, name, revision, use_safetensors=True)
    where = pick_device(device)
    # Half precision would round a box to 1/256 of the picture, so the heads never use it.
    model.to(where).owlvit.to(pick_dtype(where, precision))
    return _Loaded(model.eval(), pretrained(AutoProcessor, name, revision))


class OwlFinder(Finder):
    """OWL-ViT. It looks at a picture once, whatever is then sought in it."""

    incidental: ClassVar[frozenset[str]] = frozenset({"device"})

    name: str = "google/owlvit-base-patch32"
    """A Hugging Face name, or a folder."""
    revision: str | None = None
    device: str = "auto"
    precision: Precision = "auto"

    def find(self, picture: Picture, names: Sequence[str]) -> Detections:
        import torch

        loaded = _load(self.name, self.revision, self.device, self.precision)
        with loaded.lock, torch.inference_mode():
            if picture.digest not in loaded.pictures:
                loaded.pictures[picture.digest] = _patches(loaded, picture)
            patches, boxes = loaded.pictures[picture.digest]
            logits = loaded.model.class_predictor(patches, _queries(loaded, names)[None])[0]
        probabilities = logits[0].sigmoid().cpu().numpy().astype(np.float64)
        return Detections(in_pixels(boxes, picture), probabilities, [*names])


def _patches(loaded: _Loaded, picture: Picture) -> tuple[Any, Any]:
    import torch

    model, tower = loaded.model, loaded.model.owlvit
    pixels = loaded.processor(images=picture.reduced(MAX_SIDE), return_tensors="pt").pixel_values
    with torch.autocast(tower.device.type, tower.dtype, enabled=tower.dtype != torch.float32):
        grid = model.image_embedder(pixel_values=pixels.to(tower.device))[0].float()
    patches = grid.flatten(1, 2)
    return patches, model.box_predictor(patches, grid)[0].cpu().numpy()


def _queries(loaded: _Loaded, names: Sequence[str]) -> Any:
    import torch

    known = {name: loaded.names[name] for name in names if name in loaded.names}
    if new := [name for name in dict.fromkeys(names) if name not in known]:
        texts = [f"a photo of a {name}" for name in new]
        tokens = loaded.processor.tokenizer(
            texts, padding=True, truncation=True, max_length=16, return_tensors="pt"
        )
        vectors = loaded.model.owlvit.get_text_features(**tokens.to(loaded.model.device))
        known.update(zip(new, vectors.pooler_output.float(), strict=True))
        loaded.names.update(known)
    return torch.stack([known[name] for name in names])
