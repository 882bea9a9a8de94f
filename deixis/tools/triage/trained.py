"""The default classifier: fast, trained, and wary of padding."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import expit, log_softmax, logit

from deixis.core.batching import Batched
from deixis.core.choice import Scores
from deixis.core.errors import NoAnswer, SetupError
from deixis.core.post import CATEGORIES, Post
from deixis.core.signals import NEEDS
from deixis.language.tokens import words
from deixis.models.hardware import Precision
from deixis.models.heads import SavedHead
from deixis.tools.scoring import Scorer, checked
from deixis.tools.triage.base import UNINFORMATIVE, UNREADABLE, Classifier, PostChoice
from deixis.tools.triage.encoders import Encoders
from deixis.tools.triage.head import KIND, SHIPPED, Floats, Reading, TriageHead
from deixis.tools.triage.lessons import OwnLabel, own_logits
from deixis.tools.triage.signals import Assessment
from deixis.tools.triage.signals_head import plain, windows
from deixis.tools.triage.text import cleaned, repaired

OBJECTION = 0.8
"""How sure the text alone must be that a post is informative, for a picture that dismisses it to
leave it unsure."""
PLAIN = 0.95
"""How sure, for such a picture to be ignored."""
FIRM = 0.9
"""How sure a plea must be, to settle the category even from a sentence that seems padding."""
OWN_SHARE = 0.4
"""The shipped head's weight beside the signals', for text that both can read."""


class TrainedClassifier(Classifier):
    """A trained model of the text, mixed with SigLIP's view of the pictures."""

    incidental: ClassVar[frozenset[str]] = frozenset({"device"})

    head: Path | None = None
    """What `deixis train humanitarian` saved. By default, the head that ships."""
    defence: bool = True
    """Read past sentences that only set the scene, and words for what things look like."""
    own_categories: dict[str, OwnLabel] = {}
    """Further categories, each with its `description` and a few `examples`."""
    escalate: Classifier | None = None
    """Gives a second opinion on unsure posts: `zero_shot`, on the config's `model`."""
    escalation_weight: float = Field(default=0.5, gt=0, le=1)
    """The second opinion's share in the answer."""
    device: str = "auto"
    """With this or `precision` set, the shipped head sees pictures through PyTorch."""
    precision: Precision = "auto"

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.head:
            SavedHead.read(self.head, KIND)
        if self.escalate and set(self.escalate.categories) != set(self.categories):
            raise SetupError(f"escalate must have the labels {', '.join(self.categories)}.")
        for name in self.own_categories.keys() & {*CATEGORIES, *NEEDS, "request"}:
            raise SetupError(f'own_categories: "{name}" is built in: choose another name.')
        return self

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "head": self.head or SHIPPED}

    @cached_property
    def fitted(self) -> TriageHead:
        return TriageHead.load(self.head or SHIPPED)

    @property
    def categories(self) -> tuple[str, ...]:
        return (*CATEGORIES, *self.own_categories)

    @property
    def reads_history(self) -> bool:
        return bool(self.escalate and self.escalate.reads_history)

    @property
    def cores(self) -> int:
        return os.cpu_count() or 1

    @property
    def _encoders(self) -> Encoders:
        head = self.fitted
        return Encoders(head.text_encoder, head.picture_encoder, self.device, self.precision)

    @cached_property
    def _batched(self) -> Batched[Reading]:
        return Batched()

    def prepare(self, posts: Sequence[tuple[Post, Assessment | None]]) -> None:
        known = [post.text for post, said in posts if self._knows(post.text, said)]
        cores = [*map(self._core, known)]
        wholes = [text for text, (_, shortened) in zip(known, cores, strict=True) if shortened]
        self._batched(self._readings, [*(core for core, _ in cores), *wholes])

    def _readings(self, texts: list[str]) -> list[Reading]:
        both = self.fitted.text.read([*map(cleaned, texts)], self._encoders.texts(texts))
        return [Reading(alone[None], beside[None]) for alone, beside in zip(*both, strict=True)]

    def _core(self, text: str) -> tuple[str, bool]:
        core, shortened = self.fitted.gate.core(text) if self.defence else (text, False)
        # A text that lost no word stays as the signals read it.
        return (text if words(plain(core)) == words(plain(repaired(text))) else core), shortened

    def score(self, choice: PostChoice) -> Scores:
        whole, said = choice.post.text, choice.assessment
        core, shortened = self._core(whole) if self._knows(whole, said) else (whole, False)
        heard = said if core == whole else _of_the_core(core, shortened, choice)
        text, picture = self._read(core, whole, heard), self._look(choice)
        if not text and picture is None:
            alike = dict.fromkeys(self.categories, 1.0)
            return choice.scored(alike, basis=UNREADABLE, source="triage head", threshold=0.0)
        probabilities, cutoff = self._weigh(text, picture, heard)
        # To miss a report is the costly mistake. So where informative words have been overruled,
        # their category survives, and the post goes to a person.
        doubts = []
        if shortened:
            unguarded = self._weigh(self._read(whole, whole, said), picture, said)[0]
            if not _dismisses(unguarded):
                doubts.append(unguarded.argmax())
                # With no picture for it to describe, the "aside" is likely the report itself.
                if picture is None and _dismisses(probabilities):
                    probabilities = unguarded
        if text and _dismisses(probabilities) and -np.expm1(text.alone[0, -1]) >= OBJECTION:
            doubts.append(text.alone[0, :-1].argmax())
        cutoff = min([cutoff, *(probabilities[at] * (1 - 1e-9) for at in doubts)])
        by_label = self._taught(dict(zip(CATEGORIES, probabilities, strict=True)), choice)
        scores = choice.scored(by_label, basis="trained", source="triage head", threshold=cutoff)
        return replace(scores, own_fit=self.head is not None)

    def _weigh(
        self, text: Reading | None, picture: Floats | None, said: Assessment | None
    ) -> tuple[Floats, float]:
        """The categories' probabilities, and the cut-off that was fitted for such a post."""
        mixing = self.fitted.mixing
        if picture is not None:
            logs = mixing.log_probabilities(text.beside_pictures[0] if text else None, picture)
            sure = text and (
                (said and said.signals.request) or -np.expm1(text.alone[0, -1]) >= PLAIN
            )
            # Beside a plain report, a picture that shows no disaster is just unrelated.
            if not (sure and logs[-1] > np.log(1 / 3)):
                return np.exp(logs), mixing.cutoff if text else mixing.picture_alone_cutoff
        assert text
        shared = said and said.categories and not self.head
        return np.exp(text.alone[0]), said.cutoff if said and shared else self.fitted.text_cutoff

    def _taught(self, probabilities: dict[str, float], choice: PostChoice) -> dict[str, float]:
        """With a team's own categories, and with what its corrections add."""
        shifts = choice.assessment.shifts if choice.assessment else {}
        own = expit(own_logits(self.own_categories, windows(plain(choice.post.text))).max(0))
        left = max(1 - own.sum(), 1e-6)
        found = {name: each * left for name, each in probabilities.items()}
        found |= zip(self.own_categories, own, strict=True)
        for name in found.keys() & shifts.keys():
            found[name] = expit(logit(np.clip(found[name], 1e-3, 1 - 1e-3)) + shifts[name])
        return found

    def for_reprediction(self) -> Scorer[PostChoice]:
        return Escalation(first=self) if self.escalate else self

    def _knows(self, text: str, said: Assessment | None) -> bool:
        """Whether a text is in the language of this head's training posts."""
        if said and not self.head and said.signals.language != "en":
            return False
        return bool(clean := cleaned(text)) and not self.fitted.text.tfidf.is_foreign(clean)

    def _read(self, text: str, whole: str, said: Assessment | None) -> Reading | None:
        """By this head and by the graph's signals, as far as each can read it."""
        own = None
        if self._knows(whole, said):
            [own] = self._batched(self._readings, [text])
        if not (said and said.readable and said.categories):
            return own
        asks = said.signals.request
        theirs = np.log(np.array([[said.categories[name] for name in CATEGORIES]]).clip(1e-9))
        # The shipped head learned from news, and knows no pleas. A team's own is trusted.
        if not own or (asks and (not self.head or _dismisses(own.alone[0]))):
            return Reading(theirs, own.beside_pictures if own else theirs)
        share = 1.0 if self.head else OWN_SHARE
        return own._replace(alone=log_softmax(share * own.alone + (1 - share) * theirs, 1))

    def _look(self, choice: PostChoice) -> Floats | None:
        if not choice.pictures:
            return None
        return self.fitted.picture.log_probabilities(self._encoders.pictures(choice.pictures))


def _of_the_core(core: str, shortened: bool, choice: PostChoice) -> Assessment | None:
    """The signals' view without the padding. A plea stands, unless it is a doubtful aside's."""
    said = choice.assessment
    if not (said and choice.assess):
        return said
    if said.signals.request and (not shortened or expit(said.logits.get("request", 9)) >= FIRM):
        return said
    own = choice.assess(core)
    signals = replace(said.signals, request=said.signals.request and own.signals.request)
    return replace(said, categories=own.categories, signals=signals)


def _dismisses(probabilities: Floats) -> bool:
    return CATEGORIES[probabilities.argmax()] == UNINFORMATIVE


class Escalation(Scorer[PostChoice]):
    """The trained classifier's scores, averaged with a second opinion among the survivors."""

    first: TrainedClassifier

    def score(self, choice: PostChoice) -> Scores:
        assert self.first.escalate
        alive = np.array([not candidate.eliminated for candidate in choice.candidates])
        own = self.first.score(choice)
        unread = own.basis == UNREADABLE
        try:
            second = checked(self.first.escalate.score(choice), choice).probabilities * alive
        except NoAnswer:
            second = np.zeros(len(alive))
        if not second.any():
            # The post keeps its first answer and stays unsure, rather than being lost.
            return (
                own if unread else replace(own, basis="trained, escalation failed", threshold=0.0)
            )
        first, share = own.probabilities * alive, 1 if unread else self.first.escalation_weight
        mixed = (1 - share) * first / first.sum() + share * second / second.sum()
        return Scores(mixed, "escalated", "escalation", threshold=1 / 3)
