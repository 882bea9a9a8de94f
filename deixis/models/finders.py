"""Finders: detectors that are told in words what to look for."""

import threading
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from cachetools import LRUCache

from deixis.core.batching import Batched
from deixis.core.picture import Picture
from deixis.core.plugin import Plugin
from deixis.models.detectors import Detections, in_pixels
from deixis.models.embedders import MAX_SIDE, Vectors
from deixis.models.hardware import Precision, pick_device, pick_dtype
from deixis.models.hub import once, preprocessor, pretrained
from deixis.models.vocabularies import with_shipped


class Finder(Plugin):
    kind: ClassVar[str] = "finder"

    @abstractmethod
    def find(self, picture: Picture, names: Sequence[str]) -> Detections:
        """Every box considered, with the probability that it holds each of the things named."""


@dataclass
class _Loaded:
    model: Any
    lock: threading.Lock = field(default_factory=threading.Lock)
    pictures: LRUCache[str, Any] = field(default_factory=lambda: LRUCache(32))
    names: Batched[Vectors] = field(default_factory=Batched)


@once
def _load(name: str, revision: str | None, device: str, precision: Precision) -> _Loaded:
    from transformers import OwlViTForObjectDetection

    model = pretrained(OwlViTForObjectDetection, name, revision, use_safetensors=True)
    where = pick_device(device)
    # Half precision would round a box to 1/256 of the picture, so the heads never use it.
    model.to(where).owlvit.to(pick_dtype(where, precision))
    return _Loaded(model.eval())


class OwlFinder(Finder):
    """OWL-ViT. It looks at a picture once, whatever is then sought in it."""

    incidental: ClassVar[frozenset[str]] = frozenset({"device"})

    name: str = "google/owlvit-base-patch32"
    """A Hugging Face name, or a folder."""
    revision: str | None = None
    device: str = "auto"
    precision: Precision = "auto"

    @property
    def _loaded(self) -> _Loaded:
        return _load(self.name, self.revision, self.device, self.precision)

    def find(self, picture: Picture, names: Sequence[str]) -> Detections:
        import torch

        loaded = self._loaded
        with loaded.lock, torch.inference_mode():
            if picture.digest not in loaded.pictures:
                loaded.pictures[picture.digest] = self._patches(picture)
            patches, boxes = loaded.pictures[picture.digest]
            queries = with_shipped(
                self.name, self.revision, names, lambda new: np.stack(loaded.names(self.embed, new))
            )
            logits = loaded.model.class_predictor(patches, patches.new_tensor(queries)[None])[0]
        probabilities = logits[0].sigmoid().cpu().numpy().astype(np.float64)
        return Detections(in_pixels(boxes, picture), probabilities, [*names])

    def embed(self, names: list[str]) -> Vectors:
        texts, model = [f"a photo of a {name}" for name in names], self._loaded.model
        tokens = preprocessor("AutoTokenizer", self.name, self.revision)(
            texts, padding=True, truncation=True, max_length=16, return_tensors="pt"
        )
        vectors = model.owlvit.get_text_features(**tokens.to(model.device)).pooler_output
        return np.asarray(vectors.detach().float().cpu().numpy())

    def _patches(self, picture: Picture) -> tuple[Any, Any]:
        import torch

        model, tower = self._loaded.model, self._loaded.model.owlvit
        prepare = preprocessor("AutoImageProcessor", self.name, self.revision)
        pixels = prepare(picture.reduced(MAX_SIDE), return_tensors="pt").pixel_values
        with torch.autocast(tower.device.type, tower.dtype, enabled=tower.dtype != torch.float32):
            grid = model.image_embedder(pixel_values=pixels.to(tower.device))[0].float()
        patches = grid.flatten(1, 2)
        return patches, model.box_predictor(patches, grid)[0].cpu().numpy()
