"""The words that describe goods and their places, as positions in one vector."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from deixis.language import lexicon
from deixis.language.lexicon import word_set
from deixis.language.tokens import Whole, split

_TERMS = lexicon.ENTRIES["simmc"]
SPARE_KINDS = 32
"""Room for a scene's own words ("teapot"), which are then matched like any type."""

NAMES: list[str] = []


def _block(name: str, shared: Mapping[str, str], spare: int = 0) -> tuple[slice, dict[str, int]]:
    """Add a block of terms. `shared` gives the words that the rest of deixis has for them."""
    start = len(NAMES)
    NAMES.extend([*_TERMS[name], *[""] * spare])
    meanings = {**shared, **lexicon.meanings(_TERMS[name])}
    index = {word: NAMES.index(term, start) for word, term in meanings.items()}
    return slice(start, len(NAMES)), index


COLOUR, COLOURS = _block("colours", lexicon.COLOURS)
PATTERN, PATTERNS = _block("patterns", {})
KIND, KINDS = _block("kinds", {}, SPARE_KINDS)
PLACE, PLACES = _block("places", lexicon.PLACES)
KINDS |= {word + "s": term for word, term in KINDS.items()}
BLOCKS = (COLOUR, PATTERN, KIND, PLACE)
SIZE = len(NAMES)
APPEARANCE = COLOURS | PATTERNS | KINDS

NEARNESS = np.eye(SIZE, dtype=np.float32)
"""How readily one term is said for another."""
for _value, _pairs in _TERMS["nearness"].items():
    for _pair in _pairs:
        _a, _b = (APPEARANCE[word] for word in _pair.split())
        NEARNESS[_a, _b] = NEARNESS[_b, _a] = _value

_COMPOUND = re.compile(r"\b(t|tank|coffee|end|couch|arm|sweat)[- ](shirt|top|table|chair|pants)")
_RENAMED = {
    "side table": "endtable",
    "sofa chair": "couchchair",
    "as well as": "and",
    "tee shirt": "tshirt",
}
_FUNCTION_WORDS = word_set("a an the and or of with in on for one ones to by from it is this item")


@lru_cache(maxsize=1 << 15)
def term_words(text: str) -> tuple[str, ...]:
    """Lower-case words, numbers and punctuation, with names such as "coffee table" as one word."""
    text = text.lower()
    for phrase, word in _RENAMED.items():
        text = text.replace(phrase, word)
    tokens = split(_COMPOUND.sub(r"\1\2", text).replace("_", " "), Whole.DECIMALS)
    return tuple(each for each in tokens if each[0].isalnum() or each in ",.?!;:")


def own_words(descriptions: Iterable[str]) -> tuple[str, ...]:
    """The words of these descriptions that are no known term."""
    words = (word for description in descriptions for word in _unknown(description))
    return tuple(dict.fromkeys(words))


@lru_cache(maxsize=1 << 12)
def _unknown(description: str) -> tuple[str, ...]:
    known = APPEARANCE.keys() | PLACES.keys() | _FUNCTION_WORDS
    return tuple(
        word.removesuffix("s")
        for word in term_words(description)
        if word.isalpha() and word not in known
    )


def term_of(word: str, own: tuple[str, ...]) -> int | None:
    """The term for a word of appearance, if it is one."""
    if word in APPEARANCE:
        return APPEARANCE[word]
    singular = word.removesuffix("s")
    return KIND.stop - SPARE_KINDS + own.index(singular) if singular in own else None


@lru_cache(maxsize=1 << 12)
def described(description: str, own: tuple[str, ...] = ()) -> np.ndarray:
    """The terms of an object's description."""
    vector = np.zeros(SIZE, dtype=np.float32)
    for word in term_words(description):
        # "Denim" says blue in speech, but a catalogue gives the colour separately.
        if word != "denim" and (term := term_of(word, own)) is not None:
            vector[term] = 1
    if _unknown(description) and not vector[KIND].any():
        vector[KIND.stop - 1] = 1  # It is of some kind, but not one that was named.
    return vector
