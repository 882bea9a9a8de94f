"""The numbers that read a post's words: a tuned encoder, a model of its letters, and their mix."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from deixis.core.batching import Batched
from deixis.core.post import CATEGORIES
from deixis.core.signals import NEEDS
from deixis.models.heads import SavedHead, prefixed
from deixis.tools.triage.defence import sentences
from deixis.tools.triage.head import Floats
from deixis.tools.triage.text import LINK

if TYPE_CHECKING:
    from deixis.models.runtime.posts import QuickTagger

KIND = "signals"
TRAITS = ("informative", "request", "danger", "lack", "resolved", *NEEDS)
"""Each is yes or no. `lack` is wider than `request`: anyone's word that something is needed."""
LABELS = (*TRAITS, *CATEGORIES[:-1])
BUCKETS = 2**16
WINDOW, OVERLAP = 400, 80
"""A long post is read in pieces of so many characters, so that a plea at its end counts."""


def plain(text: str) -> str:
    """A post without links and handles. Every place keeps its spelling."""
    text = re.sub(rf"{LINK}|^\s*RT @\w+:?", " ", html.unescape(text))
    text = re.sub(r"(?<=\w)[ \r]{0,3}\n", ". ", text.strip())
    return " ".join(re.sub(r"(?<!\w)@\w+", "@", text).split())


def windows(text: str) -> list[str]:
    """Overlapping pieces, which start and end at a space where there is one."""
    pieces, start = [], 0
    while len(text) - start > WINDOW:
        end = max(text.rfind(" ", start + WINDOW - OVERLAP, start + WINDOW), 0) or start + WINDOW
        pieces.append(text[start:end])
        start = text.find(" ", end - OVERLAP, end) + 1 or end - OVERLAP
    return [*pieces, text[start:]]


def excerpts(text: str) -> list[str]:
    """Each sentence, and the first and last few: what padding may have left whole."""
    parts = sentences(text)
    counts = range(1, min(len(parts), 5))
    starts, ends = [" ".join(parts[:n]) for n in counts], [" ".join(parts[-n:]) for n in counts]
    # The full stop may have come with the padding.
    bare = [each.removesuffix(".") for each in starts]
    return [*filter(None, dict.fromkeys([*parts, *starts, *ends, *bare]))] if counts else []


def calm(text: str) -> str:
    """The encoder hardly knows words in capitals. Each letter stays in its place."""
    if 2 * sum(map(str.isupper, text)) < sum(map(str.isalpha, text)):
        return text
    return "".join(letter.lower()[0] for letter in text)


def letter_counts(texts: Sequence[str]) -> Any:
    """Runs of letters, and words with their pairs. They are hashed, so a head holds no text."""
    from sklearn.feature_extraction.text import HashingVectorizer

    shared = {"strip_accents": "unicode", "alternate_sign": False, "norm": None, "binary": True}
    kinds = (
        HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), n_features=BUCKETS, **shared),
        HashingVectorizer(ngram_range=(1, 2), n_features=BUCKETS, **shared),
    )
    return sparse.hstack([kind.transform(texts) for kind in kinds], "csr", np.float32)


@dataclass(frozen=True, eq=False)
class Letters:
    """A linear model of spelling, which carries the languages that the encoder never learned."""

    idf: Floats
    weights: Floats
    bias: Floats

    def features(self, texts: Sequence[str]) -> Any:
        from sklearn.preprocessing import normalize

        weighted = letter_counts(texts).multiply(self.idf).tocsr()
        halves = (weighted[:, :BUCKETS], weighted[:, BUCKETS:])
        return sparse.hstack([normalize(half) for half in halves], "csr")

    def logits(self, texts: Sequence[str]) -> Floats:
        return np.asarray(self.features(texts) @ self.weights + self.bias)


class Tagged(NamedTuple):
    """What the encoder makes of a text."""

    logits: Floats
    names: list[str]
    vector: Floats


def tagged(tagger: "QuickTagger", texts: Sequence[str]) -> list[Tagged]:
    pairs = zip(texts, tagger([*map(calm, texts)]), strict=True)
    return [Tagged(t.labels, _names(text, t.places.argmax(-1)), t.vector) for text, t in pairs]


def _names(text: str, parts: Sequence[int]) -> list[str]:
    from deixis.models.runtime.posts import CONTINUES, OUTSIDE, units

    words, spans = units(text), list[list[int]]()
    for at, (word, part) in enumerate(zip(words, parts, strict=False)):
        if part == OUTSIDE:
            continue
        start, end = spans[-1] if spans else (0, -2)
        initials = word.start == end + 1 and text[end] == "." and end - start < 4  # As in U.S.
        if word.start == end or initials or (part == CONTINUES and end == words[at - 1].end):
            spans[-1][1] = word.end
        elif word.is_word:
            spans.append([word.start, word.end])
    names = (text[start:end].rstrip(" ,;:-/(#'") for start, end in spans)
    return [
        name for name in names if any(map(str.isalpha, name)) and (name[1:] or not name.isascii())
    ]


@dataclass(frozen=True, eq=False)
class SignalsHead:
    tagger: "QuickTagger"
    letters: Letters
    mix: Floats
    """For each label, a column of the encoder's weight, the letters' weight and a bias."""
    set_aside: float = 0.0
    """What a post's chance of asking for aid must stay under, for it to go unread."""
    cutoff: float = 0.0
    stamp: str = ""
    batched: Batched[Tagged] = field(default_factory=Batched)

    def read(self, texts: Sequence[str]) -> list[Tagged]:
        return self.batched(self._mixed, texts)

    def _mixed(self, texts: list[str]) -> list[Tagged]:
        return [
            own._replace(logits=self.mix[0] * own.logits + self.mix[1] * spelled + self.mix[2])
            for own, spelled in zip(
                tagged(self.tagger, texts), self.letters.logits(texts), strict=True
            )
        ]

    def saved(self) -> SavedHead:
        letters = {name: each.astype(np.float16) for name, each in vars(self.letters).items()}
        arrays = prefixed("tagger", self.tagger.arrays) | prefixed("letters", letters)
        about = {"encoder": self.tagger.encoder, "set_aside": self.set_aside, "cutoff": self.cutoff}
        return SavedHead(about, arrays | {"mix": self.mix})

    @classmethod
    def of(cls, saved: SavedHead, stamp: str = "") -> Self:
        from deixis.models.runtime.posts import QuickTagger

        about = saved.about
        tagger = QuickTagger(about["encoder"], saved.under("tagger"))
        letters = Letters(**{k: v.astype(np.float32) for k, v in saved.under("letters").items()})
        return cls(tagger, letters, saved.arrays["mix"], about["set_aside"], about["cutoff"], stamp)
