"""Reading past harmless padding: sentences that only set the scene, and words for looks.

A gate weighs each sentence by its own words, wherever it stands. What passes is classified as if
it were the whole post, so padding that the gate catches changes nothing at all.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from deixis.language.tokens import Whole, split
from deixis.tools.triage.text import LINK, long_words, repaired

FEWEST_WORDS = 3


def sentences(text: str) -> list[str]:
    """A text in pieces, which end at a sentence's end, a line's end or a link."""
    pieces = re.split(rf"{LINK}|\n|(?<=[.!?])\s+|(?<=[.!?][\"'])\s+", text)
    return [piece.strip() for piece in pieces if piece.strip()]


def traits(sentence: str) -> set[str]:
    """What the gate sees of a sentence: its words, its word pairs and its form."""
    said = split(sentence, Whole.TAGS)
    plain = ["^", *(word[0] if word[0] in "#@" else word.lower() for word in said), "$"]
    capitals = sum(word[0].isupper() for word in said[1:]) / max(len(said), 1)
    form = [f"length:{min(len(said) // 4, 5)}", f"capitals:{min(int(capitals * 5), 3)}"]
    return {*plain, *(f"{a} {b}" for a, b in pairwise(plain)), *form}


@dataclass(frozen=True)
class Gate:
    """What training found padding to be like."""

    weights: dict[str, float]
    """A linear model of whether a sentence is an aside."""
    cutoff: float
    looks: list[str]
    """Adjectives like those that the generator inserts."""

    def aside(self, sentence: str) -> float:
        """Above `cutoff`, a sentence is set aside. One that gives a figure never is."""
        if re.search(r"\d", re.sub(r"[#@]\w+", "", sentence)):
            return float("-inf")
        return sum(self.weights.get(trait, 0.0) for trait in sorted(traits(sentence)))

    def without_looks(self, text: str) -> str:
        """A word with a capital stays, as it may be part of a name."""

        def kept(word: re.Match[str]) -> str:
            return word[0] * self._looks.isdisjoint(word[1].split("-"))

        return re.sub(r"(?<!\S)([a-z-]+),? +(?=[\w#])", kept, text)

    @cached_property
    def _looks(self) -> frozenset[str]:
        return frozenset(self.looks)

    def core(self, text: str) -> tuple[str, bool]:
        """The text without its padding, and whether a sentence went.

        Asides stay, the least aside-like first, until what is left says something.
        """
        pieces = sentences(self.without_looks(repaired(text)))
        kept, said = set(), 0
        for score, piece in sorted((self.aside(piece), piece) for piece in pieces):
            if score <= self.cutoff or said < FEWEST_WORDS:
                kept.add(piece)
                said += len(long_words(piece))
        return " ".join(piece for piece in pieces if piece in kept), not kept.issuperset(pieces)
