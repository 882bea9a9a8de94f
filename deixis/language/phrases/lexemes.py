"""The units that the parser reads: words, but a name of several words or a price limit is one."""

import math
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from deixis.language import lexicon
from deixis.language.english import singular
from deixis.language.kinds import NOUNS
from deixis.language.tokens import Whole, folded, tokenise

MAX_NAME, MAX_FIXED = 12, 4
"""The most words in a name that is recognised as a whole, and in a term of the lexicon."""

_CLITIC = re.compile(r"(?i)(?<=\w)['\u2019](?:s|d|ll|re|m|ve)$")
_FIXED = frozenset({*lexicon.COLOURS, *lexicon.PLACES, *lexicon.RANKINGS, *lexicon.RELATIONS})
_OPENING = frozenset(each.split()[0] for each in _FIXED | NOUNS if " " in each)

_UNIT = r"(?:dollars?|bucks|euros?|pounds?|quid|usd|eur|gbp|[$€£¥])"
_NUMBER = r"\d{1,9}(?:,\d{3})*(?:[.,]\d\d?)?(?!\d)"
_AMOUNT = rf"[$€£¥]? ?({_NUMBER})(?: ?{_UNIT})?(?: ?stars?)?"
_BELOW = "under|below|less than|cheaper than|lower than|<"
_ABOVE = "over|above|more than|more expensive than|higher than|better than|greater than|>"
_MOST = (
    r"at most|up to|no more than|not more than|not over|max(?:imum)?(?: of)?|within|"
    r"(?:my |a )?budget (?:of|is)|only have"
)
_LEAD = r"(?:(?:rated|(?:a )?ratings?(?: of)?) )?"
_LIMITS = {
    "range": rf"(?:between|from) {_AMOUNT} ?(?:and|to|-) ?{_AMOUNT}"
    rf"|[$€£¥]({_NUMBER}) ?(?:to|-) ?{_AMOUNT}",
    "most": rf"(?:{_MOST}) {_AMOUNT}|{_AMOUNT} (?:or (?:less|under|below|cheaper)|max|budget)",
    "least": rf"(?:at least|no less than) {_AMOUNT}"
    rf"|{_AMOUNT}(?: (?:or (?:more|over|above|higher|better)|and (?:up|above))|\+)(?: stars?)?",
    "below": rf"(?:{_BELOW}) ?{_AMOUNT}",
    "above": rf"(?:{_ABOVE}) ?{_AMOUNT}",
    "near": rf"(?:around|roughly|approximately) {_AMOUNT}",
    "equal": rf"[$€£¥]({_NUMBER})|({_NUMBER}) ?{_UNIT}",
}
_LIMIT = re.compile(
    rf"(?<![\w.]){_LEAD}(?:" + "|".join(f"(?P<{k}>{v})" for k, v in _LIMITS.items()) + r")(?!\w)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Limit:
    """The values, ends included, that a price or a rating may have."""

    attribute: str
    low: float = -math.inf
    high: float = math.inf


@dataclass(frozen=True)
class Lexeme:
    word: str
    start: int
    end: int
    is_name: bool = False
    limit: Limit | None = None


def lexemes(text: str, names: Container[str] = ()) -> list[Lexeme]:
    """`names` are matched whole, and are spelled as `spelling` gives them."""
    plain = list(_unfused(text))
    limits = _LIMIT.finditer(text) if re.search(r"\d", text) else ()
    return list(_fused(plain, names, {found.start(): found for found in limits}))


def spelling(name: str) -> str:
    return " ".join(each.word for each in _unfused(name) if each.word not in ",.;:?!")


def _unfused(text: str) -> Iterator[Lexeme]:
    """Words and the marks between clauses. The "'s" of "jacket's" is a word, and "don't" is one."""
    for token in tokenise(text.replace("_", " "), Whole.DECIMALS | Whole.CONTRACTIONS):
        if token.is_word or token.text in ",.;:?!":
            clitic = _CLITIC.search(token.text)
            cut = token.start + clitic.start() if clitic else token.end
            for start, end in ((token.start, cut), (cut, token.end)):
                if word := folded(text[start:end]):
                    yield Lexeme(word, start, end)


def stem(word: str) -> str:
    return " ".join(map(singular, word.split()))


def _fused(
    plain: list[Lexeme], names: Container[str], limits: dict[int, re.Match[str]]
) -> Iterator[Lexeme]:
    at = 0
    while at < len(plain):
        token, size = plain[at], 1
        opens = token.word in _OPENING or singular(token.word) in _OPENING
        longest = MAX_NAME if names else MAX_FIXED * opens
        for length in range(min(longest, len(plain) - at), 1, -1):
            span = plain[at : at + length]
            words = " ".join(each.word for each in span if each.word not in ",.:")
            if span[0].word in ",.:" or span[-1].word in ",.:":
                continue
            known = length <= MAX_FIXED and (words in _FIXED or stem(words) in NOUNS)
            if known or words in names:
                token, size = Lexeme(words, span[0].start, span[-1].end, not known), length
                break
        # A currency sign is no token, so a limit may start just before its first one.
        found = (
            limits.get(token.start) or limits.get(token.start - 1) or limits.get(token.start - 2)
        )
        if found and not token.is_name:
            token = Lexeme("<limit>", *found.span(), limit=_limit(found))
            size = sum(each.start < found.end() for each in plain[at:])
        yield token
        at += max(size, 1)


def _limit(found: re.Match[str]) -> Limit:
    amounts = [
        float(re.sub(r",(?=\d{3})", "", number).replace(",", "."))
        for number in re.findall(_NUMBER, found[0])
    ]
    low, high = min(amounts), max(amounts)
    ends = {
        "range": (low, high),
        "most": (-math.inf, high),
        "least": (low, math.inf),
        "below": (-math.inf, high - 1e-6),
        "above": (low + 1e-6, math.inf),
        "near": (0.8 * low, 1.2 * high),
        "equal": (low - 0.011, high + 0.999),
    }[next(kind for kind in _LIMITS if found[kind])]
    return Limit("rating" if re.search("rat|star", found[0].lower()) else "price", *ends)
