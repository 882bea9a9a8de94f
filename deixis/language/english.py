"""Small facts of English: numbers, plurals and lists."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from deixis.language.lexicon import CARDINALS, ENTRIES, PAIRS, meanings

if TYPE_CHECKING:
    import inflect

_SINGULARS = meanings(ENTRIES["plurals"])


@cache
def _inflect() -> "inflect.engine":
    import inflect

    return inflect.engine()


def number_of(word: str) -> int | None:
    """3 for "3" or "three"."""
    if word.isascii() and word.isdigit() and len(word) < 10:
        return int(word)
    return CARDINALS.get(word)


@lru_cache(maxsize=1 << 16)
def singular(word: str) -> str:
    """A plural noun's singular. Any other word stays as it is."""
    if word in _SINGULARS:
        return _SINGULARS[word]
    # The library takes every word for a plural noun, so it would cut "dress" and "is" short.
    if not (word.isalpha() and re.search(r"..(?<![siu])s$|men$|^(children|mice|feet)$", word)):
        return word
    return _inflect().singular_noun(word) or word


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """What a word's forms share: "flood" for "floods", "flooded" and "flooding"."""
    return re.sub(r"(?<=\w{3})(?:ing|ed|e)$", "", singular(word.removesuffix("'s")))


@lru_cache(maxsize=1 << 16)
def plural(noun: str) -> str:
    *front, word = noun.split() or [""]
    if word in ENTRIES["plurals"]:
        word = ENTRIES["plurals"][word][0]
    elif word.replace("-", "").isalpha() and word not in PAIRS and singular(word) == word:
        word = _inflect().plural_noun(word)
    return " ".join([*front, word])


def listed(items: Sequence[str], joiner: str = "and") -> str:
    """Items as in a sentence: "a, b and c"."""
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if items[1:] else "".join(items)


def with_article(words: str) -> str:
    return _inflect().a(words) if words.strip() else words


def with_the(name: str) -> str:
    return f"the {re.sub('^[Tt]he ', '', name)}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
