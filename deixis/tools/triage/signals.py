"""Reading how urgent a post is, whether it asks for aid, what is needed, and where."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator
from scipy.special import expit, softmax

from deixis.core.errors import SetupError
from deixis.core.files import HEADS
from deixis.core.fingerprint import fingerprint
from deixis.core.plugin import Plugin
from deixis.core.post import CATEGORIES
from deixis.core.signals import NEEDS, Place, Signals
from deixis.language.languages import language_of
from deixis.language.lexicon import word_set
from deixis.models.heads import SavedHead, head_file
from deixis.models.hub import once
from deixis.tools.triage.head import Floats
from deixis.tools.triage.lessons import Lessons, OwnLabel, own_logits
from deixis.tools.triage.signals_head import KIND, TRAITS, SignalsHead, excerpts, plain, windows

LANGUAGES = word_set(
    """ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr
    ms my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh bn ceb ht ne sw tl"""
)
"""The encoder's own, and from `bn` on those that only the head's training data has."""
UNREAD = 0.3
"""The least urgency of a post that can't be read: above reports, and below known needs."""
NEEDED = 0.4
"""A need that is missed costs more than one too many."""
RESOLVED = 0.8
"""How sure it must be that a plea is called off."""
HINT = 0.05
"""How likely a text must ask for aid, to be read in excerpts too."""
STANCE = [*map(TRAITS.index, ("request", "danger", "lack"))]


@dataclass(frozen=True)
class Assessment:
    """What a post's words say."""

    signals: Signals = field(default_factory=Signals)
    """Its places have no points yet."""
    readable: bool = True
    dismissible: bool = True
    """Whether it is under the cut-off that calls for help stay above."""
    categories: Mapping[str, float] = field(default_factory=dict)
    """The probability of each of `CATEGORIES`, if the reader has an opinion."""
    cutoff: float = 0.0
    """The probability that a category must have to stay in question."""
    logits: Mapping[str, float] = field(default_factory=dict)
    """Of `request` and each need, before any lessons."""
    vector: Floats | None = None
    shifts: Mapping[str, float] = field(default_factory=dict)
    """What a team's corrections add to each label's log-odds."""

    @property
    def informative(self) -> float:
        return 1 - self.categories.get(CATEGORIES[-1], 0.0)


class SignalReader(Plugin):
    kind: ClassVar[str] = "signals"

    @property
    def needs(self) -> tuple[str, ...]:
        return NEEDS

    @abstractmethod
    def read(self, texts: Sequence[str], lessons: Lessons) -> list[Assessment]:
        """An assessment of each text."""


class TrainedSignals(SignalReader):
    """A multilingual encoder that was tuned on calls for help, beside a model of spelling."""

    head: Path | None = None
    """What `deixis train signals` saved. By default, the head that ships."""
    own_needs: dict[str, OwnLabel] = {}
    """Further needs, each with its `description` and a few `examples`."""

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.head:
            SavedHead.read(self.head, KIND)
        for name in self.own_needs.keys() & {*NEEDS, *CATEGORIES, "request"}:
            raise SetupError(f'own_needs: "{name}" is built in: choose another name.')
        return self

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "head": self._folder}

    @property
    def needs(self) -> tuple[str, ...]:
        return (*NEEDS, *self.own_needs)

    @property
    def _folder(self) -> Path:
        return self.head or HEADS / KIND

    @cached_property
    def fitted(self) -> SignalsHead:
        folder = self._folder
        stamp = fingerprint(folder if folder.is_file() else head_file(folder, KIND))
        return _loaded(folder, stamp)

    def read(self, texts: Sequence[str], lessons: Lessons) -> list[Assessment]:
        texts = [plain(text) for text in texts]
        pieces = [windows(text) for text in texts]
        flat = [piece for own in pieces for piece in own]
        if not flat:
            return []
        logits, names, vectors = zip(*self.fitted.read(flat), strict=True)
        rows = np.hstack(
            [self._undiluted(flat, np.array(logits)), own_logits(self.own_needs, flat)]
        )
        found = []
        for text, (a, b) in zip(texts, pairwise([0, *accumulate(map(len, pieces))]), strict=True):
            vector = np.mean(vectors[a:b], 0)
            shifts = lessons.of(vector) if lessons.head == self.fitted.stamp else {}
            named = dict.fromkeys(name for own in names[a:b] for name in own)
            found.append(self._assessed(text, rows[a:b], list(named), vector, shifts))
        return found

    def _undiluted(self, texts: list[str], logits: Floats) -> Floats:
        """A text asks for aid as much as any excerpt of it does, unless it calls that off."""
        hinted = expit(logits[:, STANCE[:2]].max(1)) >= HINT
        suspect = hinted & (logits[:, TRAITS.index("resolved")] < 0)
        parts = [(at, part) for at in np.flatnonzero(suspect) for part in excerpts(texts[at])]
        for (at, _), read in zip(parts, self.fitted.read([p for _, p in parts]), strict=True):
            logits[at, STANCE] = np.maximum(logits[at, STANCE], read.logits[STANCE])
        return logits

    def _assessed(
        self, text: str, rows: Floats, names: list[str], vector: Floats, shifts: dict[str, float]
    ) -> Assessment:
        """`rows` has the logits of each piece of the text."""
        kinds = slice(len(TRAITS), len(TRAITS) + len(CATEGORIES) - 1)
        odds = dict(
            zip([*TRAITS, *self.own_needs], np.delete(rows, kinds, 1).max(0).tolist(), strict=True)
        )
        taught = {**shifts, **dict.fromkeys(("danger", "lack"), shifts.get("request", 0.0))}
        chance = {name: float(expit(each + taught.get(name, 0))) for name, each in odds.items()}
        asks, useful = weighed(chance)
        language = language_of(text)
        readable = language in LANGUAGES or asks >= 0.5
        signals = Signals(
            urgency=max(urgency(chance), 0 if readable else UNREAD),
            request=asks >= 0.5,
            needs=tuple(name for name in self.needs if chance[name] >= NEEDED and useful >= 0.5),
            places=tuple(map(Place, names)),
            language=language,
            resolved=readable and chance["resolved"] >= RESOLVED and asks < 1 - RESOLVED,
        )
        shares = [*useful * softmax(rows[:, kinds].mean(0)), 1 - useful]
        return Assessment(
            signals,
            readable,
            readable and asks < self.fitted.set_aside,
            dict(zip(CATEGORIES, map(float, shares), strict=True)),
            self.fitted.cutoff,
            {name: odds[name] for name in self.needs}
            | {"request": max(odds["request"], odds["danger"])},
            vector,
            shifts,
        )


def weighed(chance: Mapping[str, Any]) -> tuple[Any, Any]:
    """How likely a post asks for aid, and how likely it is of use, which a request always is."""
    asks = np.maximum(chance["request"], chance["danger"]).tolist()
    return asks, np.maximum(chance["informative"], asks).tolist()


def urgency(chance: Mapping[str, float]) -> float:
    """Danger to life ranks above a plea, that above others' word of a need, and that above news."""
    asks, useful = weighed(chance)
    return float(
        0.45 * chance["danger"] + 0.3 * asks + 0.24 * max(chance["lack"], asks) + 0.01 * useful
    )


@once
def _loaded(folder: Path, stamp: str) -> SignalsHead:
    return SignalsHead.of(SavedHead.read(folder, KIND), stamp)
