"""Text and pictures as unit vectors."""

import math
import threading
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from pydantic import PositiveInt

from deixis.core.boxes import as_array, inside
from deixis.core.decision import Box
from deixis.core.errors import SetupError
from deixis.core.picture import Picture
from deixis.core.plugin import Plugin
from deixis.models.hardware import Precision, pick_device, pick_dtype
from deixis.models.hub import once, pretrained

Vectors = NDArray[np.float32]
MAX_SIDE = 4096
"""A processor copies a picture as floats before it scales it, which can take gigabytes."""


class Embedder(Plugin):
    kind: ClassVar[str] = "embedder"

    @abstractmethod
    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text."""

    def embed_pictures(self, pictures: Sequence[Picture]) -> Vectors:
        """One row of length 1 for each picture, comparable with the rows of `embed_texts`."""
        raise SetupError(f'The embedder "{self.spec()["use"]}" takes no pictures: use "siglip".')


@dataclass
class Encoder:
    """A loaded model, shared by every embedder in the process that names it."""

    model: Any
    processor: Any
    lock: threading.Lock = field(default_factory=threading.Lock)
    recent: LRUCache[Any, Vectors] = field(default_factory=lambda: LRUCache(4096))
    patches: LRUCache[str, Any] = field(default_factory=lambda: LRUCache(32))


@once
def _load(name: str, revision: str | None, device: str, precision: Precision) -> Encoder:
    from transformers import AutoModel, AutoProcessor

    where = pick_device(device)
    dtype = pick_dtype(where, precision)
    model = pretrained(AutoModel, name, revision, dtype=dtype, use_safetensors=True)
    return Encoder(model.to(where).eval(), pretrained(AutoProcessor, name, revision))


class TransformersEmbedder(Embedder):
    incidental: ClassVar[frozenset[str]] = frozenset({"device", "batch_size"})

    name: str
    """A Hugging Face name, or a folder."""
    revision: str | None = None
    device: str = "auto"
    precision: Precision = "auto"
    batch_size: PositiveInt = 32

    @property
    def encoder(self) -> Encoder:
        return _load(self.name, self.revision, self.device, self.precision)

    def _embed(
        self, items: Sequence[Any], keys: Sequence[Any], encode: Callable[[list[Any]], Any]
    ) -> Vectors:
        """Encode, in batches, the items that were not seen lately."""
        import torch

        encoder = self.encoder
        with encoder.lock, torch.inference_mode():
            rows = {key: encoder.recent[key] for key in keys if key in encoder.recent}
            new = {key: item for key, item in zip(keys, items, strict=True) if key not in rows}
            # Texts of like length share a batch, so little of it is padding.
            order = sorted(new, key=len)
            for start in range(0, len(order), self.batch_size):
                batch = order[start : start + self.batch_size]
                vectors = torch.nn.functional.normalize(encode([new[key] for key in batch]).float())
                for key, vector in zip(batch, vectors.cpu().numpy(), strict=True):
                    rows[key] = encoder.recent[key] = vector.copy()
        if not keys:
            return np.empty((0, encoder.model.config.get_text_config().hidden_size), np.float32)
        return np.stack([rows[key] for key in keys])


class SiglipEmbedder(TransformersEmbedder):
    """Pictures and short texts in one space, by SigLIP. It reads a text's first 64 tokens."""

    name: str = "google/siglip2-base-patch16-224"
    """A Hugging Face name, or a folder."""

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        model, processor = self.encoder.model, self.encoder.processor

        def encode(batch: list[str]) -> Any:
            # SigLIP was trained on lower-case text padded to 64 tokens, and pools the last one.
            ids = processor.tokenizer(
                [text.lower() for text in batch],
                padding="max_length",
                max_length=64,
                truncation=True,
                return_tensors="pt",
            ).input_ids
            return model.get_text_features(input_ids=ids.to(model.device)).pooler_output

        return self._embed(texts, texts, encode)

    def embed_pictures(self, pictures: Sequence[Picture]) -> Vectors:
        model, processor = self.encoder.model, self.encoder.processor

        def encode(batch: list[Picture]) -> Any:
            inputs = processor(
                images=[picture.reduced(MAX_SIDE) for picture in batch], return_tensors="pt"
            )
            return model.get_image_features(**inputs.to(model.device, model.dtype)).pooler_output

        return self._embed(pictures, [(picture.digest,) for picture in pictures], encode)

    def embed_in_place(self, picture: Picture, boxes: Sequence[Box]) -> Vectors:
        """A row for each box, pooled from those patches of the whole picture that it covers.

        Unlike a crop's, it knows what is around the box, and all boxes share one pass.
        """
        import torch

        encoder = self.encoder
        tower = encoder.model.vision_model
        with encoder.lock, torch.inference_mode():
            if picture.digest not in encoder.patches:
                given = encoder.processor(images=[picture.reduced(MAX_SIDE)], return_tensors="pt")
                states = tower(**given.to(encoder.model.device, encoder.model.dtype))
                encoder.patches[picture.digest] = states.last_hidden_state
            patches, head = encoder.patches[picture.digest], tower.head
            side = math.isqrt(patches.shape[1])
            cells = [(x, y, x + 1, y + 1) for y in range(side) for x in range(side)]
            covered = inside(cells, as_array(boxes) * side / np.tile(picture.size, 2)).T
            mask = torch.tensor(np.log(covered + 1e-9)).to(patches)
            probes = head.probe.repeat(1, len(boxes), 1)
            pooled = head.attention(probes, patches, patches, attn_mask=mask)[0][0]
            pooled = pooled + head.mlp(head.layernorm(pooled))
            return np.asarray(torch.nn.functional.normalize(pooled.float()).cpu().numpy())

    def logits(self, pictures: Vectors, texts: Vectors) -> Vectors:
        """The model's log-odds that each text (column) describes each picture (row)."""
        model = self.encoder.model
        scale, bias = model.logit_scale.float().exp().item(), model.logit_bias.item()
        return np.asarray(pictures @ texts.T * scale + bias, np.float32)


class SentenceEmbedder(TransformersEmbedder):
    """Text by the mean of an encoder's token vectors, as sentence-transformers models are used."""

    name: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A Hugging Face name, or a folder."""
    max_tokens: PositiveInt = 256
    """How much of a text is read."""

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        model, tokenizer = self.encoder.model, self.encoder.processor

        def encode(batch: list[str]) -> Any:
            inputs = tokenizer(
                batch,
                padding=True,
                truncation=True,
                max_length=self.max_tokens,
                return_tensors="pt",
            ).to(model.device)
            tokens = model(**inputs).last_hidden_state.float()
            return (tokens * inputs.attention_mask.unsqueeze(-1)).sum(1)

        return self._embed(texts, [f"{self.max_tokens} {text}" for text in texts], encode)


class MultilingualEmbedder(SentenceEmbedder):
    """Text in some fifty languages, in one space."""

    name: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A Hugging Face name, or a folder."""
    precision: Precision = "float32"
