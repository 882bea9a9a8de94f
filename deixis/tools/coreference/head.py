"""A trained coreference head: the two models, what they share, and how they are combined."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

from deixis.core.errors import SetupError
from deixis.models.heads import SavedHead
from deixis.tools.coreference.appearance import Appearances
from deixis.tools.coreference.features import encode
from deixis.tools.coreference.ngram_model import NgramModel
from deixis.tools.coreference.ranker import Ranker
from deixis.tools.coreference.situation import Input, Method, Situation
from deixis.tools.coreference.transformer import Transformer

Predictor = Literal["ranker", "transformer", "blend"]
TRANSFORMER_SHARE: dict[Predictor, float] = {"ranker": 0, "transformer": 1, "blend": 0.5}


class Tuning(BaseModel):
    """What held-out turns said of one predictor."""

    object_f1: float
    likeliest: float
    """The threshold with the best F1."""
    plausible: float
    """The threshold that kept nine referents in ten."""


class Facts(BaseModel):
    method: Method
    without: list[Input]
    features: list[str]
    tuning: dict[Predictor, Tuning]

    @property
    def best(self) -> Predictor:
        """The blend, which varies least, unless one model beat it by more than noise."""
        lead = {
            name: each.object_f1 + 0.005 * (name == "blend") for name, each in self.tuning.items()
        }
        return max(lead, key=lambda name: lead[name])


@dataclass
class CoreferenceHead:
    facts: Facts
    appearances: Appearances
    ngrams: NgramModel
    ranker: Ranker
    transformer: Transformer | None

    def probabilities(
        self, situation: Situation, predictor: Predictor, without: Collection[Input] = ()
    ) -> np.ndarray:
        """For each object, the probability that the utterance refers to it."""
        without = {*without, *self.facts.without}
        situation = situation.without(without)
        turn = encode(situation, self.appearances, self.ngrams.logits(situation), without)
        if list(turn.names) != self.facts.features:
            raise SetupError("This head is from another version of deixis: train it again.")
        share = TRANSFORMER_SHARE[predictor]
        result = np.zeros(len(situation.items))
        if share < 1:
            result += (1 - share) * self.ranker.probabilities(turn)
        if share and self.transformer:
            result += share * self.transformer.probabilities(situation, turn)
        return result

    def save(self, folder: Path) -> None:
        parts = {name: part for name, part in vars(self).items() if name != "facts" and part}
        SavedHead.of_parts(parts, facts=self.facts.model_dump()).write(folder, "coreference")

    @classmethod
    def read(cls, folder: Path) -> "CoreferenceHead":
        stored = SavedHead.read(folder, "coreference")
        facts = Facts.model_validate(stored.about["facts"])
        return cls(
            facts,
            stored.part("appearances", Appearances),
            stored.part("ngrams", NgramModel),
            stored.part("ranker", Ranker),
            stored.part("transformer", Transformer) if "transformer" in facts.tuning else None,
        )
