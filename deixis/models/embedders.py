"""Text and pictures as unit vectors."""

import math
import threading
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from pydantic import PositiveInt

from deixis.core.batching import Batched
from deixis.core.boxes import as_array, inside
from deixis.core.decision import Box
from deixis.core.errors import SetupError
from deixis.core.picture import Picture
from deixis.core.plugin import Plugin
from deixis.models.hardware import Precision, pick_device, pick_dtype
from deixis.models.hub import once, preprocessor, pretrained
from deixis.models.vocabularies import with_shipped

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
    batched: dict[Any, Batched[Vectors]] = field(default_factory=lambda: defaultdict(Batched))
    patches: LRUCache[str, Any] = field(default_factory=lambda: LRUCache(32))


@once
def _load(name: str, revision: str | None, device: str, precision: Precision) -> Encoder:
    from transformers import AutoModel, AutoProcessor

    where = pick_device(device)
    dtype = pick_dtype(where, precision)
    model = pretrained(AutoModel, name, revision, dtype=dtype, use_safetensors=True)
    return Encoder(model.to(where).eval(), pretrained(AutoProcessor, name, revision))


@once
def _mapped(name: str, revision: str | None, device: str, precision: Precision) -> Encoder:
    """The weights stay in their file until `_moved` asks for a tower."""
    from transformers import AutoModel

    return Encoder(pretrained(AutoModel, name, revision, use_safetensors=True).eval(), None)


@once
def _moved(tower: Any, device: str, precision: Precision) -> Any:
    import torch

    with torch.inference_mode(False):
        return tower.to(where := pick_device(device), pick_dtype(where, precision))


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

    def _embed(self, items: Sequence[Any], encode: Callable[[list[Any]], Any]) -> Vectors:
        """Encode, in batches, the texts or pictures that were not seen lately."""
        import torch

        encoder = self.encoder
        if not items:
            return np.empty((0, encoder.model.config.get_text_config().hidden_size), np.float32)
        texts = isinstance(items[0], str)

        def compute(new: list[Any]) -> Iterator[Vectors]:
            # Texts of like length share a batch, so little of it is padding.
            order, rows = sorted(new, key=len) if texts else new, dict[Any, Vectors]()
            for start in range(0, len(order), self.batch_size):
                batch = order[start : start + self.batch_size]
                with encoder.lock, torch.inference_mode():
                    vectors = torch.nn.functional.normalize(encode(batch).float())
                rows.update(zip(batch, vectors.cpu().numpy(), strict=True))
            return (rows[each].copy() for each in new)

        keys = items if texts else [picture.digest for picture in items]
        batched = encoder.batched[texts, getattr(self, "max_tokens", 0)]
        return np.stack(batched(compute, items, keys))


class SiglipEmbedder(TransformersEmbedder):
    """Pictures and short texts in one space, by SigLIP. It reads a text's first 64 tokens."""

    name: str = "google/siglip2-base-patch16-224"
    """A Hugging Face name, or a folder."""
    batch_size: PositiveInt = 8
    """On a CPU, larger batches outgrow the cache and are slower."""

    @property
    def encoder(self) -> Encoder:
        return _mapped(self.name, self.revision, self.device, self.precision)

    def _tower(self, name: str) -> Any:
        return _moved(getattr(self.encoder.model, name), self.device, self.precision)

    def _seen(self, pictures: Sequence[Picture]) -> Any:
        tower = self._tower("vision_model")
        prepare = preprocessor("AutoImageProcessor", self.name, self.revision)
        inputs = prepare([picture.reduced(MAX_SIDE) for picture in pictures], return_tensors="pt")
        return tower(**inputs.to(tower.device, tower.dtype))

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        def encode(batch: list[str]) -> Any:
            # SigLIP was trained on lower-case text padded to 64 tokens, and pools the last one.
            ids = preprocessor("AutoTokenizer", self.name, self.revision)(
                [text.lower() for text in batch],
                padding="max_length",
                max_length=64,
                truncation=True,
                return_tensors="pt",
            ).input_ids
            tower = self._tower("text_model")
            return tower(input_ids=ids.to(tower.device)).pooler_output

        return with_shipped(self.name, self.revision, texts, lambda new: self._embed(new, encode))

    def embed_pictures(self, pictures: Sequence[Picture]) -> Vectors:
        return self._embed(pictures, lambda batch: self._seen(batch).pooler_output)

    def embed_in_place(self, picture: Picture, boxes: Sequence[Box]) -> Vectors:
        """A row for each box, pooled from those patches of the whole picture that it covers.

        Unlike a crop's, it knows what is around the box, and all boxes share one pass.
        """
        import torch

        encoder, tower = self.encoder, self._tower("vision_model")
        with encoder.lock, torch.inference_mode():
            if picture.digest not in encoder.patches:
                encoder.patches[picture.digest] = self._seen([picture]).last_hidden_state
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

        return self._embed(texts, encode)


class MultilingualEmbedder(SentenceEmbedder):
    """Text in some fifty languages, in one space."""

    name: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A Hugging Face name, or a folder."""
    precision: Precision = "float32"
