"""Reading a chat model's opinion of lettered options: token probabilities, ratings or votes."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deixis.models.base import LETTERS

Weights = NDArray[np.float64]

_DECORATION = r"[\s*_`\"'(\[]*"
_ALONE = re.compile(rf"{_DECORATION}(?:(?i:option) )?([A-Za-z])[\s*_`\"')\].:]*")
# A letter that a word follows may be an article or a pronoun, as in "the answer is A dog".
_DECLARED = re.compile(
    rf"(?i:\banswer(?:\W{{0,3}}:| is\b:?)){_DECORATION}(?:(?i:option) )?([A-Z])"
    r"(?=[*_`\"')\].:](?!\w)|[ \t]*(?:\n|$))"
)
_LISTED = re.compile(r"(?<!\w)([A-Z])[.)](?=[\s*])")


def letter_request(count: int) -> str:
    return f"Reply with one option's letter, A to {LETTERS[count - 1]}, and nothing else."


def ratings_request(count: int) -> str:
    return (
        "Instead of picking one, rate every option: how likely is it to be the right one, from 0 "
        "(certainly not) to 100 (certainly)? Reply with only a JSON object that gives a number "
        f"for each of the keys {', '.join(LETTERS[:count])}."
    )


def ratings_schema(count: int) -> dict[str, Any]:
    return {
        "title": "ratings",
        "type": "object",
        "properties": {letter: {"type": "integer"} for letter in LETTERS[:count]},
        "required": list(LETTERS[:count]),
        "additionalProperties": False,
    }


def find_letter(text: str, count: int) -> re.Match[str] | None:
    """The letter that a reply gives as its answer, in group 1. None unless that is beyond doubt."""
    declared, listed = list(_DECLARED.finditer(text)), list(_LISTED.finditer(text))
    match = _ALONE.fullmatch(text)
    if not match and len({found[1] for found in declared}) == 1:
        match = declared[0]
    # "B. dog" is an answer, but a reply that goes through the options is not.
    if not match and not declared and len(listed) == 1:
        match = listed[0] if re.fullmatch(_DECORATION, text[: listed[0].start()]) else None
    return match if match and match[1].upper() in LETTERS[:count] else None


def from_token_probabilities(tokens: Sequence[Mapping[str, Any]], count: int) -> Weights | None:
    """The letters' probabilities at the token where the reply gives its letter.

    A letter that is not among that token's likeliest alternatives gets 0.
    """
    match = find_letter("".join(token["token"] for token in tokens), count)
    if not match:
        return None
    ends = np.cumsum([len(token["token"]) for token in tokens])
    token = tokens[int(np.searchsorted(ends, match.start(1), side="right"))]
    alternatives = {other["token"]: other["logprob"] for other in [token, *token["top_logprobs"]]}
    weights = np.zeros(count)
    for text, logprob in alternatives.items():
        # A lower-case "a" is more likely an article, unless the reply itself is in lower case.
        found = find_letter(text, count)
        if found and (found[1].isupper() or match[1].islower()):
            weights[LETTERS.index(found[1].upper())] += math.exp(min(logprob, 0))
    return weights if weights.any() else None


def from_ratings(text: str, count: int) -> Weights | None:
    """The numbers of the one JSON object in a reply, which must rate every option once."""
    try:
        pairs = json.loads(text[text.index("{") : text.rindex("}") + 1], object_pairs_hook=list)
    except (ValueError, RecursionError):
        return None
    if sorted(key for key, _ in pairs) != list(LETTERS[:count]):
        return None
    ratings = [rating for _, rating in sorted(pairs)]
    if not all(type(rating) in (int, float) and 0 <= rating <= 100 for rating in ratings):
        return None
    return np.array(ratings, float) if any(ratings) else None


def from_votes(texts: Sequence[str], count: int) -> Weights | None:
    """Each letter's votes, if most of the replies give a letter."""
    matches = [match for text in texts if (match := find_letter(text, count))]
    if 2 * len(matches) <= len(texts):
        return None
    chosen = [LETTERS.index(match[1].upper()) for match in matches]
    return np.bincount(chosen, minlength=count).astype(float)
