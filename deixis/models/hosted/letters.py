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
# An "A" or an "I" that a word follows may be a word itself, as in "the answer is A dog".
_DECLARED = re.compile(
    rf"(?:(?i:\banswer(?:\W{{0,3}}:| is\b:?))|<answer>|\\boxed\{{)"
    rf"{_DECORATION}(?:(?i:option) )?([A-Z])"
    r"(?=[*_`\"')\].:}<](?!\w)|,(?! (?:or |and )?[A-Z]\b)|[ \t]*(?:\n|$)| (?:because|since)\b)"
)
_END_TOKENS = re.compile(r"(<[^<>]*>\s*)+$")
_LISTED = re.compile(r"(?<!\w)([A-Z])(?:[.):](?=[\s*])|(?=[ \t]*\n))")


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


def without_reasoning(text: str) -> str:
    """What follows a model's thoughts. Nothing does, if they never end."""
    after = text.rpartition("</think>")[2]
    return (
        text if after == text and "<think>" not in text else after.partition("<think>")[0].strip()
    )


def by_letter(text: str, question: str) -> str:
    """An option's letter, for a reply that is just that option's text. Any other stays as it is."""
    said = text.strip(" \n.*\"'").casefold()
    listed = dict(re.findall(r"(?m)^([A-Z])\. (.*)$", question))
    same = [letter for letter, option in listed.items() if option.strip(" .").casefold() == said]
    return same[0] if len(same) == 1 and not _ALONE.fullmatch(text) else text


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


def from_token_probabilities(
    text: str, tokens: Sequence[Mapping[str, Any]], count: int
) -> Weights | None:
    """The letters' probabilities at the token where the reply, `text`, gives its letter.

    A letter that is not among that token's likeliest alternatives gets 0.
    """
    # Servers may list the tokens of the reasoning before it, and the end token after it.
    listed = _END_TOKENS.sub("", "".join(token["token"] for token in tokens))
    text = _END_TOKENS.sub("", text.strip()).strip()
    match, start = find_letter(text, count), listed.rfind(text)
    if not match or start < 0:
        return None
    ends = np.cumsum([len(token["token"]) for token in tokens])
    token = tokens[int(np.searchsorted(ends, start + match.start(1), side="right"))]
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
