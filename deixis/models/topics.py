"""An embedder for finding the posts that are about some words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from deixis.core.errors import SetupError
from deixis.core.files import HEADS
from deixis.models.embedders import Encoder, MultilingualEmbedder, SentenceEmbedder, Vectors
from deixis.models.heads import SavedHead
from deixis.models.hub import once

KIND = "topics"
SCALE, MIDPOINT = 14.0, 0.4
"""The log-odds that a post is about a topic are `SCALE` times their cosine less `MIDPOINT`."""


class TopicEmbedder(MultilingualEmbedder):
    """The multilingual encoder, tuned to put a disaster's posts near the words for their topics."""

    head: Path | None = None
    """A folder from `deixis train topics`. By default, the one that ships."""

    @property
    def encoder(self) -> Encoder:
        base = MultilingualEmbedder(**self.model_dump(exclude={"head"}))
        return _tuned(self.head or HEADS / KIND, base.model_dump_json())

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        return self._embed(texts, self.encoder.model) if texts else np.empty((0, 0), np.float32)


@once
def _tuned(folder: Path, settings: str) -> Encoder:
    from deixis.models.adapters import TopicEncoder

    base = MultilingualEmbedder.model_validate_json(settings)
    model = TopicEncoder(base.encoder)
    model.take(adapters_for(base, folder, KIND).arrays)
    return Encoder(model.eval(), None)


def adapters_for(encoder: SentenceEmbedder, folder: Path, kind: str) -> SavedHead:
    """A head, if it was trained on this encoder."""
    head = SavedHead.read(folder, kind)
    if Path(head.about["encoder"]).name != Path(encoder.name).name:
        raise SetupError(f"{folder} was trained on {head.about['encoder']}, not {encoder.name}.")
    return head
