"""The default classifier: fast, trained, and wary of padding."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from deixis.core.choice import Scores
from deixis.core.errors import NoAnswer, SetupError
from deixis.core.post import CATEGORIES
from deixis.models.embedders import SentenceEmbedder, SiglipEmbedder
from deixis.models.hardware import Precision
from deixis.models.heads import SavedHead
from deixis.tools.scoring import Scorer, checked
from deixis.tools.triage.base import UNINFORMATIVE, Classifier, PostChoice
from deixis.tools.triage.defence import DANGER
from deixis.tools.triage.head import KIND, SHIPPED, Floats, Reading, TriageHead, as_query
from deixis.tools.triage.text import cleaned

OBJECTION = 0.8
"""How sure the text alone must be that a post is informative, for no picture to dismiss it."""


class TrainedClassifier(Classifier):
    """A trained model of the text, mixed with SigLIP's view of the pictures."""

    incidental: ClassVar[frozenset[str]] = frozenset({"device"})

    head: Path | None = None
    """What `deixis train humanitarian` saved. By default, the head that ships."""
    defence: bool = True
    """Read past sentences that only set the scene, and words for colour, shape and size."""
    escalate: Classifier | None = None
    """Gives a second opinion on unsure posts: `zero_shot`, on the config's `model`."""
    escalation_weight: float = Field(default=0.5, gt=0, le=1)
    """The second opinion's share in the answer."""
    device: str = "auto"
    precision: Precision = "auto"

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.head:
            SavedHead.read(self.head, KIND)
        if self.escalate and set(self.escalate.categories) != set(CATEGORIES):
            raise SetupError(f"escalate must have the labels {', '.join(CATEGORIES)}.")
        return self

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "head": self.head or SHIPPED}

    @cached_property
    def fitted(self) -> TriageHead:
        return TriageHead.load(self.head or SHIPPED)

    def informative(self, choice: PostChoice) -> float:
        scores = self.score(choice.among(CATEGORIES))
        return 1 - float(scores.probabilities[-1])

    def score(self, choice: PostChoice) -> Scores:
        whole = choice.post.text
        core, shortened = self.fitted.gate.core(whole) if self.defence else (whole, False)
        text, picture = self._read(core), self._look(choice)
        probabilities, cutoff = self._weigh(text, picture)
        # To miss a call for help is the costly mistake. So where informative words have been
        # overruled, their category survives, and the post goes to a person.
        doubts = []
        if shortened:
            unguarded = self._weigh(self._read(whole), picture)[0]
            if not _dismisses(unguarded):
                doubts.append(unguarded.argmax())
                # With no picture for it to describe, the "aside" is likely the report itself.
                if picture is None and _dismisses(probabilities):
                    probabilities = unguarded
        if text and _dismisses(probabilities):
            objects = 1 - np.exp(text.alone[0, -1]) >= OBJECTION
            unread = self.fitted.text.tfidf.is_foreign(cleaned(whole))
            if objects or unread or DANGER.search(whole):
                doubts.append(text.alone[0, :-1].argmax())
        cutoff = min([cutoff, *(probabilities[at] * (1 - 1e-9) for at in doubts)])
        by_label = dict(zip(CATEGORIES, probabilities, strict=True))
        return choice.scored(by_label, basis="trained", source="triage head", threshold=cutoff)

    def _weigh(self, text: Reading | None, picture: Floats | None) -> tuple[Floats, float]:
        """The categories' probabilities, and the cut-off that was fitted for such a post."""
        mixing = self.fitted.mixing
        if picture is not None:
            logs = mixing.log_probabilities(text.beside_pictures[0] if text else None, picture)
            return np.exp(logs), mixing.cutoff if text else mixing.picture_alone_cutoff
        if text:
            return np.exp(text.alone[0]), self.fitted.text_cutoff
        # A bare link: there is nothing to go on, so every category stays in doubt.
        return np.exp(self._read_cleaned("").alone[0]), 0.0

    def for_reprediction(self) -> Scorer[PostChoice]:
        return Escalation(first=self) if self.escalate else self

    def _read(self, text: str) -> Reading | None:
        words = cleaned(text)
        return self._read_cleaned(words) if words else None

    def _read_cleaned(self, words: str) -> Reading:
        encoder = SentenceEmbedder(
            name=self.fitted.text_encoder, device=self.device, precision=self.precision
        )
        vectors = encoder.embed_texts([as_query(words)])
        return self.fitted.text.read([words], vectors)

    def _look(self, choice: PostChoice) -> Floats | None:
        if not choice.pictures:
            return None
        encoder = SiglipEmbedder(
            name=self.fitted.picture_encoder, device=self.device, precision=self.precision
        )
        return self.fitted.picture.log_probabilities(encoder.embed_pictures(choice.pictures))


def _dismisses(probabilities: Floats) -> bool:
    return CATEGORIES[probabilities.argmax()] == UNINFORMATIVE


class Escalation(Scorer[PostChoice]):
    """The trained classifier's scores, averaged with a second opinion among the survivors."""

    first: TrainedClassifier

    def score(self, choice: PostChoice) -> Scores:
        assert self.first.escalate
        alive = np.array([not candidate.eliminated for candidate in choice.candidates])
        own = self.first.score(choice)
        try:
            second = checked(self.first.escalate.score(choice), choice).probabilities * alive
        except NoAnswer:
            second = np.zeros(len(alive))
        if not second.any():
            # The post keeps its first answer and stays unsure, rather than being lost.
            return replace(own, basis="trained, escalation failed", threshold=0.0)
        first, share = own.probabilities * alive, self.first.escalation_weight
        mixed = (1 - share) * first / first.sum() + share * second / second.sum()
        return Scores(mixed, "escalated", "escalation", threshold=1 / 3)
