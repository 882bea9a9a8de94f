"""Naming what a crop shows with no training, by comparing it with phrases."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from scipy.special import softmax

from deixis.core.boxes import Floats
from deixis.core.picture import Picture
from deixis.language.lexicon import BASIC_COLOURS
from deixis.models.embedders import SiglipEmbedder, Vectors
from deixis.models.kept_vectors import text_vectors
from deixis.tools.describers.colours import main_colours

VOCABULARY = Path(__file__).with_name("vocabulary.yaml")
# These names also suit a t-shirt or joggers, where the narrower name says more.
BROAD = {"shirt", "trousers", "jeans"}


@cache
def vocabulary() -> dict[str, Any]:
    return dict(yaml.safe_load(VOCABULARY.read_text(encoding="utf-8")))


@dataclass(frozen=True)
class CropReading:
    """What SigLIP makes of one crop."""

    crop: Picture
    features: Vectors
    kinds: dict[str, float]
    """The probability of each kind of object. The rest is that of background."""
    hidden_clothing: float

    @property
    def kind(self) -> str:
        return self._best(self.kinds)

    @property
    def probability(self) -> float:
        return self.kinds[self.kind]

    @property
    def garment(self) -> str:
        """Its likeliest kind, if it is clothing."""
        return self._best(vocabulary()["clothing"])

    @property
    def clothing(self) -> float:
        return sum(self.kinds[kind] for kind in vocabulary()["clothing"])

    def _best(self, kinds: Iterable[str]) -> str:
        return max(kinds, key=lambda kind: self.kinds[kind] * (0.3 if kind in BROAD else 1))


class Namer:
    """SigLIP with the vocabulary, widened by `further` kinds."""

    def __init__(self, embedder: SiglipEmbedder, further: Sequence[str]) -> None:
        self._embedder = embedder
        words = vocabulary()
        kinds = dict.fromkeys(further) | words["clothing"] | words["furniture"] | words["other"]
        self._phrases = {kind: phrases or [f"a {kind}"] for kind, phrases in kinds.items()}
        self._groups = [*self._phrases.values(), words["hidden_clothing"], words["background"]]
        self.kinds = [*kinds]

    def texts(self) -> list[str]:
        """All that SigLIP reads to describe a picture."""
        return _texts([*self._groups, *_colours(True), *_colours(False), *_scenes()])

    def read_crops(self, crops: Sequence[Picture]) -> list[CropReading]:
        if not crops:
            return []
        features = self._embedder.embed_pictures(crops)
        rows = _choose(self._embedder, features, self._groups).tolist()
        return [
            CropReading(crop, vector, dict(zip(self._phrases, row[:-2], strict=True)), row[-2])
            for crop, vector, row in zip(crops, features, rows, strict=True)
        ]

    def colours(self, reading: CropReading, kind: str) -> list[str]:
        """An object's colours. A person's are those of their clothes."""
        worn = kind == "person" or kind in vocabulary()["clothing"]
        opinion = _choose(self._embedder, reading.features[None], _colours(worn))
        return main_colours(reading.crop, opinion[0])


def shows_clothes(embedder: SiglipEmbedder, picture: Picture) -> bool:
    """Whether the picture is of clothes on show, as opposed to worn or lying about."""
    whole = embedder.embed_in_place(picture, [(0, 0, *picture.size)])
    return bool(_choose(embedder, whole, _scenes())[0, 0] > 0.5)


def _scenes() -> list[list[str]]:
    return [vocabulary()["clothes_on_show"], vocabulary()["everyday"]]


def _colours(worn: bool) -> list[list[str]]:
    return [[f"a {name} {'piece of clothing' if worn else 'object'}"] for name in BASIC_COLOURS]


def _texts(groups: Sequence[Sequence[str]]) -> list[str]:
    return [f"a photo of {phrase}." for group in groups for phrase in group]


def _choose(embedder: SiglipEmbedder, features: Vectors, groups: Sequence[Sequence[str]]) -> Floats:
    """For each row of features, the probability of each group of phrases."""
    logits = embedder.logits(features, text_vectors(embedder, _texts(groups)))
    starts = np.cumsum([0, *map(len, groups[:-1])])
    return np.add.reduceat(softmax(logits.astype(np.float64), axis=1), starts, axis=1)
