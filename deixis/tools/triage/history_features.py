"""The features that history models read: learned embeddings, or the classic set."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from deixis.core.errors import SetupError, UserError
from deixis.core.picture import Picture
from deixis.core.post import Post
from deixis.core.progress import progress
from deixis.language.tokens import words
from deixis.models.cnn import CnnEmbedder
from deixis.models.embedders import SentenceEmbedder, SiglipEmbedder, Vectors
from deixis.models.heads import Arrays
from deixis.tools.triage.text import Tfidf, cleaned

TFIDF_COMPONENTS = 200
CNN_COMPONENTS = 400


@dataclass(frozen=True)
class Raw:
    """What is known of some posts before anything is fitted to them."""

    texts: list[str]
    vectors: Vectors
    pictures: list[Vectors]
    """For each post, a row for each picture."""


class FeatureSet(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    features: Literal["embeddings", "classic"] = "embeddings"
    """Sentence and SigLIP embeddings; or TF-IDF, mean GloVe and a ResNet, reduced by SVD."""
    glove: Path | None = None
    """Word vectors in GloVe's text format, for `classic`."""
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    picture_encoder: str | None = None
    """By default SigLIP 2, or ResNet-50 for `classic`."""

    @model_validator(mode="after")
    def _glove_goes_with_classic(self) -> Self:
        if (self.features == "classic") != (self.glove is not None):
            raise SetupError("features: classic and glove: FILE go together: give both or neither.")
        if self.glove and not self.glove.is_file():
            raise SetupError(f"{self.glove}: no such file of word vectors.")
        return self

    def raw(self, posts: Sequence[Post], pictures: bool) -> Raw:
        texts = [cleaned(post.text) for post in posts]
        if self.glove:
            vectors = _mean_vectors(read_glove(self.glove), texts)
        else:
            vectors = SentenceEmbedder(name=self.text_encoder).embed_texts(texts)
        shown = progress(posts, "pictures")
        return Raw(texts, vectors, [self._pictures(post if pictures else Post()) for post in shown])

    def _pictures(self, post: Post) -> Vectors:
        opened = []
        for image in post.images:
            # An old post's broken picture should not stop a new post from being triaged.
            with suppress(UserError):
                opened.append(Picture.open(image))
        if not opened:
            return np.zeros((0, 0), np.float32)
        kind = CnnEmbedder if self.glove else SiglipEmbedder
        embedder = kind(name=self.picture_encoder) if self.picture_encoder else kind()
        return embedder.embed_pictures(opened)


@dataclass(frozen=True, eq=False)
class Reduction:
    """What is fitted on training posts: centring and scaling, and the classic set's SVDs."""

    terms: list[str]
    arrays: Arrays

    @classmethod
    def fit(cls, raw: Raw, rows: Sequence[int], classic: bool) -> Self:
        arrays, terms = _standardising("vectors", raw.vectors[list(rows)]), []
        if classic:
            texts = [raw.texts[at] for at in rows]
            tfidf = Tfidf.fit(texts, 10_000)
            terms, arrays["idf"] = tfidf.terms, tfidf.idf
            arrays["tfidf_axes"] = _axes(tfidf(texts), TFIDF_COMPONENTS)
            arrays |= _standardising("tfidf", tfidf(texts) @ arrays["tfidf_axes"])
        if seen := [raw.pictures[at] for at in rows if len(raw.pictures[at])]:
            pictures = np.concatenate(seen)
            if classic:
                arrays["picture_axes"] = _axes(pictures, CNN_COMPONENTS)
                pictures = pictures @ arrays["picture_axes"]
            arrays |= _standardising("picture", pictures)
        return cls(terms, arrays)

    @property
    def picture_size(self) -> int:
        return len(self.arrays.get("picture_mean", ()))

    def texts(self, raw: Raw) -> Vectors:
        blocks = [self._standard("vectors", raw.vectors)]
        if self.terms:
            words = Tfidf(self.terms, self.arrays["idf"])(raw.texts)
            blocks.append(self._standard("tfidf", words @ self.arrays["tfidf_axes"]))
        return np.hstack(blocks)

    def pictures(self, raw: Raw) -> list[Vectors]:
        axes, none = self.arrays.get("picture_axes"), np.zeros((0, self.picture_size), np.float32)
        return [
            self._standard("picture", rows if axes is None else rows @ axes) if len(rows) else none
            for rows in raw.pictures
        ]

    def _standard(self, name: str, rows: Vectors) -> Vectors:
        scaled = (rows - self.arrays[f"{name}_mean"]) / self.arrays[f"{name}_spread"]
        return np.asarray(scaled, np.float32)


def _standardising(name: str, rows: Vectors) -> Arrays:
    # One spread for a whole block, so that an SVD's weak components stay weak.
    spread = np.array([2 * rows.var(0).mean() ** 0.5 + 1e-6], np.float32)
    return {f"{name}_mean": rows.mean(0), f"{name}_spread": spread}


def _axes(rows: Any, count: int) -> Vectors:
    from sklearn.utils.extmath import randomized_svd

    axes = randomized_svd(rows, min(count, *rows.shape), n_iter=4, random_state=0)[2]
    return np.asarray(axes.T, np.float32)


@cache
def read_glove(path: Path) -> dict[str, Vectors]:
    """A word and its numbers on each line. word2vec's first line of two counts is skipped."""
    vectors: dict[str, Vectors] = {}
    size = 0
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            fields = re.split(r"[ \t]+", line.strip(" \t\r\n"))
            if fields == [""] or (not size and len(fields) == 2 and line.split()[0].isdigit()):
                continue
            size = size or len(fields) - 1
            try:
                # A few of GloVe's own words hold spaces.
                values = np.array(fields[-size:], np.float32)
            except ValueError:
                values = np.array([np.nan], np.float32)
            if len(fields) <= size or not size or not np.isfinite(values).all():
                raise SetupError(f"{path}, line {number}, is not a word and its {size} numbers.")
            vectors[" ".join(fields[:-size])] = values
    if not vectors:
        raise SetupError(f"{path} holds no word vectors.")
    return vectors


def _mean_vectors(glove: dict[str, Vectors], texts: Sequence[str]) -> Vectors:
    nothing = 0 * next(iter(glove.values()))
    found = ([glove[w] for w in words(text) if w in glove] for text in texts)
    return np.stack([np.mean(known or [nothing], 0) for known in found])
