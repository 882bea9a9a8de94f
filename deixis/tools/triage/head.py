"""The default classifier's numbers: linear models of text, prompts for pictures, and their mix."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit, log_softmax, logsumexp

from deixis.core.files import HEADS
from deixis.core.post import CATEGORIES
from deixis.models.heads import SavedHead
from deixis.tools.triage.defence import Gate
from deixis.tools.triage.text import Tfidf

KIND = "triage"
SHIPPED = HEADS / KIND
# The prompts' cosines are scaled about as SigLIP scales them. Fitted weights correct the rest.
SHARPNESS = 100.0

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, eq=False)
class TextModel:
    """Informative or not, and which category if so, from a sentence embedding and TF-IDF."""

    tfidf: Tfidf
    weights: Floats
    """Column 0 gives the log-odds of informative, and the rest the categories' logits."""
    bias: Floats

    def read(self, texts: Sequence[str], vectors: Floats) -> "Reading":
        """Takes cleaned texts with their embeddings."""
        size = vectors.shape[1]
        logits = vectors @ self.weights[:size] + self.tfidf(texts) @ self.weights[size:]
        logits = logits.astype(float) + self.bias
        odds, categories = logits[:, :1], logits[:, 1:]
        alone = np.hstack([log_expit(odds) + log_softmax(categories[:, :-1], 1), log_expit(-odds)])
        return Reading(alone, log_softmax((alone + categories) / 2, 1))


class Reading(NamedTuple):
    """Log-probabilities: a row for each text, in the order of `CATEGORIES`."""

    alone: Floats
    beside_pictures: Floats
    """Leans on the categories' own logit for `not_humanitarian`, which was learnt from posts whose
    text and picture agree, as the mix assumes."""


@dataclass(frozen=True, eq=False)
class PictureModel:
    """A picture's category by its likeness to descriptions of each. It saw no labelled picture."""

    prompts: Floats
    categories: NDArray[np.int64]
    """Each prompt's place in `CATEGORIES`."""

    def log_probabilities(self, vectors: Floats) -> Floats:
        """For one post's pictures: those of its most informative one."""
        likeness = SHARPNESS * (vectors @ self.prompts.T).astype(float)
        columns = [likeness[:, self.categories == at] for at in range(len(CATEGORIES))]
        logits = np.stack([logsumexp(c, 1) - np.log(c.shape[1]) for c in columns], 1)
        each = log_softmax(logits, 1)
        return each[each[:, -1].argmin()]


@dataclass(frozen=True)
class Mixing:
    """All that is fitted on labelled pictures."""

    text: float = 1.0
    picture: float = 1.0
    uninformative: float = 0.0
    """Added to the logit of `not_humanitarian`."""
    cutoff: float = 0.0
    picture_alone: float = 1.0
    picture_alone_cutoff: float = 0.0

    def log_probabilities(self, text: Floats | None, picture: Floats) -> Floats:
        if text is None:
            return log_softmax(self.picture_alone * picture, -1)
        shift = self.uninformative * np.eye(len(CATEGORIES))[-1]
        return log_softmax(self.text * text + self.picture * picture + shift, -1)


@dataclass(frozen=True, eq=False)
class TriageHead:
    text_encoder: str
    picture_encoder: str
    text: TextModel
    text_cutoff: float
    picture: PictureModel
    mixing: Mixing
    gate: Gate

    def save(self, folder: Path) -> None:
        about = {
            "text_encoder": self.text_encoder,
            "picture_encoder": self.picture_encoder,
            "text_cutoff": self.text_cutoff,
            "mixing": asdict(self.mixing),
            "gate": asdict(self.gate),
            "terms": self.text.tfidf.terms,
        }
        arrays = {
            "idf": self.text.tfidf.idf,
            "weights": self.text.weights.astype(np.float32),
            "bias": self.text.bias.astype(np.float32),
            "prompts": self.picture.prompts,
            "prompt_categories": self.picture.categories,
        }
        SavedHead(about, arrays).write(folder, KIND)

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = SavedHead.read(folder, KIND)
        about, arrays = saved.about, saved.arrays
        if "looks" not in about["gate"]:  # Such a head went by lists that are now learned.
            about["gate"] = asdict(cls.load(SHIPPED).gate) | about["gate"]
        return cls(
            about["text_encoder"],
            about["picture_encoder"],
            TextModel(Tfidf(about["terms"], arrays["idf"]), arrays["weights"], arrays["bias"]),
            about["text_cutoff"],
            PictureModel(arrays["prompts"], arrays["prompt_categories"]),
            Mixing(**about["mixing"]),
            Gate(**about["gate"]),
        )
