"""The one tokeniser. Whatever splits text into words does it here."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Flag, auto
from functools import cache
from typing import NamedTuple


class Whole(Flag):
    """What to keep as one token. Anything else is a run of letters and digits, or a single mark."""

    NOTHING = 0
    LINKS = auto()
    """Links, e-mail addresses and HTML entities."""
    TAGS = auto()
    """Hashtags and handles."""
    FIGURES = auto()
    """1,500, 9:30 and 1/2."""
    DECIMALS = auto()
    """79.99."""
    CONTRACTIONS = auto()
    COMPOUNDS = auto()
    """Words with hyphens."""
    IDEOGRAPHS = auto()
    """Each character of Chinese, Japanese or Thai, which put no spaces between words."""


class Token(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def is_word(self) -> bool:
        """Whether it starts with a letter or a digit, as against a mark or a tag."""
        return self.text[0].isalnum()


_PATTERNS = {
    Whole.LINKS: r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]+@[\w.-]+\w|&#?\w+;",
    Whole.TAGS: r"[#@]\w+",
    Whole.FIGURES: r"\d+(?:[.,:/]\d+)*",
    Whole.DECIMALS: r"\d+(?:\.\d+)+",
}
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_JOINERS = {Whole.CONTRACTIONS: "'\u2019", Whole.COMPOUNDS: "-"}


@cache
def pattern_of(whole: Whole) -> re.Pattern[str]:
    """Matches a link, a tag or a number, as far as `whole` names them."""
    return re.compile("|".join(text for kind, text in _PATTERNS.items() if kind in whole))


@cache
def _tokens(whole: Whole) -> re.Pattern[str]:
    joiners = "".join(marks for kind, marks in _JOINERS.items() if kind in whole)
    run = rf"[^\W{_UNSPACED}]+" if Whole.IDEOGRAPHS in whole else r"\w+"
    word = rf"{run}(?:[{joiners}]{run})*" if joiners else run
    return re.compile("|".join(filter(None, [pattern_of(whole).pattern, word, r"\S"])))


def tokenise(text: str, whole: Whole = Whole.NOTHING) -> list[Token]:
    """Every token with its place. Only white space is left out."""
    return [Token(found[0], *found.span()) for found in _tokens(whole).finditer(text)]


def split(text: str, whole: Whole = Whole.NOTHING) -> list[str]:
    """The tokens without their places."""
    return _tokens(whole).findall(text)


def words(text: str, whole: Whole = Whole.NOTHING) -> list[str]:
    """The tokens that are no marks, in lower case."""
    return [each for each in split(text.casefold(), whole) if each[-1].isalnum() or "_" in each]


def plain_words(text: str) -> list[str]:
    """The words of a typed message, without accents."""
    return words(folded(text).replace("_", " "), Whole.DECIMALS | Whole.CONTRACTIONS)


def folded(text: str) -> str:
    """In lower case, with no accents and with plain apostrophes."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("\u2019", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def ngrams(words: Sequence[str], length: int) -> list[tuple[str, ...]]:
    """Every run of `length` neighbours."""
    return [tuple(words[at : at + length]) for at in range(len(words) - length + 1)]
