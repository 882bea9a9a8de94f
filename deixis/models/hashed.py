"""An embedder that needs no model."""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from pydantic import Field

from deixis.core.picture import Picture
from deixis.language.tokens import words
from deixis.models.embedders import Embedder, Vectors


@lru_cache(4096)
def _direction(token: str, size: int, seed: int) -> Vectors:
    return np.random.default_rng([seed, crc32(token.encode())]).standard_normal(size, np.float32)


class HashedEmbedder(Embedder):
    """Texts by the words they share, and pictures by their colours. For tests and benchmarks.

    It knows no meanings, so "flood" does not find "water", and words find no picture.
    """

    size: int = Field(default=384, ge=8, le=4096)
    seed: int = Field(default=0, ge=0)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        return self._rows([words(text) or [text] for text in texts])

    def embed_pictures(self, pictures: Sequence[Picture]) -> Vectors:
        levels = [picture.image.resize((4, 4)).tobytes() for picture in pictures]
        return self._rows([[f"{at}:{v // 64}" for at, v in enumerate(each)] for each in levels])

    def _rows(self, bags: Sequence[Sequence[str]]) -> Vectors:
        rows = np.zeros((len(bags), self.size), np.float32)
        for row, bag in zip(rows, bags, strict=True):
            for token in bag:
                row += _direction(token, self.size, self.seed)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)
