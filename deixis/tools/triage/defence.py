"""Reading past harmless padding: sentences that only set the scene, and words for looks.

A gate weighs each sentence by its own words, wherever it stands. What passes is classified as if
it were the whole post, so padding that the gate catches changes nothing at all.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from deixis.language.lexicon import PLAIN_COLOURS
from deixis.language.tokens import Whole, split
from deixis.tools.triage.text import LINK, long_words, repaired

FEWEST_WORDS = 3

_LOOKS = (
    "colorful colourful multicolored multicoloured dark pale bright "
    "round circular oval square rectangular triangular cylindrical spherical spiral curved pointed "
    "flat irregular tiny small medium large big huge giant enormous tall wide narrow thin thick"
)
# In lower case only, as "Red Cross" and "Orange County" are names. A colour of alert is a fact.
LOOKS = re.compile(
    rf"(?<!\S)(?:{'|'.join([*PLAIN_COLOURS, *_LOOKS.split()])})(?:-(?:sized|shaped|colou?red))?,? +"
    r"(?!(?:cross|crescent|flag warning|alert|warning|zone|miles?|kilomet|km|feet|met[er])\w*\b)"
)
# A sentence that may report danger to life, or that gives a figure, is never padding.
VITAL = re.compile(
    r"\d|\b(?:trapped|stranded|injur|wounded|bleeding|unconscious|missing|drown|sos\b|stuck|hurt|"
    r"needs? (?:help|water|food|rescue|medic|shelter)|dead|death|die[ds]?\b|dying|kill|bodies|"
    r"buried|collaps|urgent|please|(?:we|i|they) need)",
    re.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    """A text in pieces, which end at a sentence's end, a line's end or a link."""
    pieces = re.split(rf"{LINK}|\n|(?<=[.!?])\s+|(?<=[.!?][\"'])\s+", text)
    return [piece.strip() for piece in pieces if piece.strip()]


def traits(sentence: str) -> set[str]:
    """What the gate sees of a sentence: its words, its word pairs and its form."""
    words = split(sentence, Whole.TAGS)
    plain = ["^", *(word[0] if word[0] in "#@" else word.lower() for word in words), "$"]
    capitals = sum(word[0].isupper() for word in words[1:]) / max(len(words), 1)
    form = [f"length:{min(len(words) // 4, 5)}", f"capitals:{min(int(capitals * 5), 3)}"]
    return {*plain, *(f"{a} {b}" for a, b in pairwise(plain)), *form}


def without_looks(text: str) -> str:
    return LOOKS.sub("", text)


@dataclass(frozen=True)
class Gate:
    """A linear model of whether a sentence is an aside."""

    weights: dict[str, float]
    cutoff: float

    def aside(self, sentence: str) -> float:
        """Above `cutoff`, a sentence is set aside."""
        if VITAL.search(re.sub(r"[#@]\w+", "", sentence)):
            return float("-inf")
        return sum(self.weights.get(trait, 0.0) for trait in sorted(traits(sentence)))

    def core(self, text: str) -> tuple[str, bool]:
        """The text without its padding, and whether a sentence went.

        Asides stay, the least aside-like first, until what is left says something.
        """
        pieces = sentences(without_looks(repaired(text)))
        kept, words = set(), 0
        for score, piece in sorted((self.aside(piece), piece) for piece in pieces):
            if score <= self.cutoff or words < FEWEST_WORDS:
                kept.add(piece)
                words += len(long_words(piece))
        return " ".join(piece for piece in pieces if piece in kept), not kept.issuperset(pieces)
