"""The fusion classifier: a text encoder and a CNN, joined by an MLP."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from deixis.core.choice import Scores
from deixis.core.picture import Picture
from deixis.core.post import CATEGORIES
from deixis.models.cnn import CnnEmbedder
from deixis.models.embedders import SentenceEmbedder, Vectors
from deixis.models.heads import SavedHead
from deixis.tools.triage.base import Classifier, PostChoice
from deixis.tools.triage.text import cleaned

KIND = "fusion"


@dataclass(frozen=True)
class Towers:
    """The two encoders, by Hugging Face name or folder."""

    text: str
    picture: str

    def texts(self, texts: Sequence[str]) -> Vectors:
        return SentenceEmbedder(name=self.text).embed_texts([cleaned(text) for text in texts])

    def pictures(self, pictures: Sequence[Picture]) -> Vectors:
        """One vector for a post's pictures."""
        return CnnEmbedder(name=self.picture).embed_pictures(pictures).mean(0)


def joined(text: Vectors | None, picture: Vectors | None, scaling: dict[str, Any]) -> Vectors:
    """The MLP's input: both vectors standardised, with zeros for one that a post lacks."""
    halves = []
    for name, vector in (("text", text), ("picture", picture)):
        mean, scale = scaling[name]
        halves.append((vector - mean) * scale if vector is not None and mean.size else 0 * mean)
    return np.concatenate(halves)


class FusionClassifier(Classifier):
    """DistilBERT and a CNN, joined by an MLP with three hidden layers. It has to be trained."""

    head: Path
    """What `deixis train humanitarian --method fusion` saved, or `eval` with that method. The
    latter holds a network for each fold, and answers a row's id by the one that never saw it."""

    @model_validator(mode="after")
    def _head_is_readable(self) -> Self:
        SavedHead.read(self.head, KIND)
        return self

    @property
    def reads_history(self) -> bool:
        return False

    @cached_property
    def _saved(self) -> SavedHead:
        return SavedHead.read(self.head, KIND)

    @cached_property
    def _networks(self) -> list[Any]:
        from deixis.models.post_networks import fusion_mlp, restored

        folds = [self._saved.under(f"mlp{at}") for at in range(len(self._saved.about["folds"]))]
        return [restored(fusion_mlp(w["0.weight"].shape[1], len(CATEGORIES)), w) for w in folds]

    def score(self, choice: PostChoice) -> Scores:
        import torch

        about = self._saved.about
        held_out = about["held_out"].get(choice.post.id)
        folds = range(len(about["folds"])) if held_out is None else [held_out]
        each = []
        for at in folds:
            fold, scaling = about["folds"][at], self._saved.under(f"scaling{at}")
            # A fine-tuned encoder is a folder beside the head.
            names = (str(self.head / n) if fold["tuned"] else n for n in fold["towers"])
            towers, text = Towers(*names), choice.post.text
            seen = choice.pictures and scaling["picture"].size
            features = joined(
                towers.texts([text])[0] if text else None,
                towers.pictures(choice.pictures) if seen else None,
                scaling,
            )
            logits = self._networks[at](torch.from_numpy(features)).double()
            each.append((logits * fold["sharpness"]).softmax(0).numpy())
        by_label = dict(zip(CATEGORIES, np.mean(each, 0), strict=True))
        cutoff = min(about["folds"][at]["cutoff"] for at in folds) if text or seen else 0.0
        return choice.scored(
            by_label, basis="trained", source="fusion", threshold=cutoff, own_fit=True
        )
