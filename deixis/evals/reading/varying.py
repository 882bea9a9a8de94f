"""Many messages from one example: other goods, typing slips, and two messages run together."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase

from deixis.evals.reading.examples import NO_ROLE, PLACEHOLDER, Example, Labelled, Piece
from deixis.language.tokens import folded

JOINED, PADDED, UNPUNCTUATED, MISTYPED, UNACCENTED = 0.2, 0.15, 0.3, 0.25, 0.2
"""The share of messages that get each change."""


@dataclass(frozen=True)
class Fillers:
    roles: Mapping[str, str]
    """The usual role of each placeholder."""
    alone: Sequence[str]
    """The acts and flags that would mean something else beside another request."""
    words: Mapping[str, Mapping[str, str]]
    """By language and placeholder, its fillings between bars. English fills any gap."""

    @property
    def placeholders(self) -> set[str]:
        return set(self.words["en"])

    def fill(self, text: str, language: str, draw: random.Random) -> str:
        def filling(found: re.Match[str]) -> str:
            options = self.words.get(language, {}).get(found[1]) or self.words["en"][found[1]]
            return self.fill(draw.choice(options.split("|")).strip(), language, draw)

        return PLACEHOLDER.sub(filling, text)


def filled(example: Example, fillers: Fillers, draw: random.Random) -> Example:
    def pieces(request: Labelled) -> Iterator[Piece]:
        for piece in request.pieces:
            for text in re.split(r"(\$[a-z_]+)", piece.text):
                role = piece.role or (text[:1] == "$" and fillers.roles.get(text[1:])) or NO_ROLE
                yield Piece(fillers.fill(text, example.language, draw), role)

    requests = (replace(r, pieces=tuple(pieces(r))) if r.marked else r for r in example.requests)
    return replace(example, requests=tuple(requests))


def varied(examples: Sequence[Example], fillers: Fillers, draw: random.Random) -> Iterator[Example]:
    """Each example once, as it might also have been typed."""

    def joins(example: Example) -> bool:
        labels = {name for each in example.requests for name in (each.act, *(each.flags or ()))}
        return not example.context and len(example.text) < 70 and labels.isdisjoint(fillers.alone)

    partners: dict[str, list[Example]] = {}
    for example in filter(joins, examples):
        partners.setdefault(example.language, []).append(example)
    for example in examples:
        if joins(example) and draw.random() < JOINED:
            first, *rest = draw.choice(partners[example.language]).requests
            first = replace(first, pieces=(Piece("$link "), *first.pieces))
            if first.marked:
                example = replace(example, requests=(*example.requests, first, *rest))
        requests = list(example.requests)
        if requests[0].marked and draw.random() < PADDED:
            requests[0] = replace(requests[0], pieces=(Piece("$opening "), *requests[0].pieces))
        if requests[-1].marked and draw.random() < PADDED:
            requests[-1] = replace(requests[-1], pieces=(*requests[-1].pieces, Piece(" $closing")))
        yield _retyped(filled(replace(example, requests=tuple(requests)), fillers, draw), draw)


def _retyped(example: Example, draw: random.Random) -> Example:
    bare, sloppy, plain = (draw.random() < each for each in (UNPUNCTUATED, MISTYPED, UNACCENTED))

    def retype(text: str) -> str:
        if bare:
            text = re.sub(r"[?!¿¡]|[.,;](?!\d)|(?<=\w\w\w)'(?=t\b|s\b)|(?<=\bI)'", "", text)
        if sloppy:
            text = mistyped(text, draw)
        return folded(text) if plain else text

    requests = tuple(
        replace(each, pieces=tuple(Piece(retype(text), role) for text, role in each.pieces))
        for each in example.requests
    )
    whole = all(each.text.strip() for each in requests)
    return replace(example, requests=requests) if whole else example


def mistyped(text: str, draw: random.Random) -> str:
    return re.sub(r"[^\W\d]{3,}", lambda word: _slip(word[0], draw), text)


def _slip(word: str, draw: random.Random) -> str:
    if draw.random() > (0.3 if len(word) > 3 else 0.08):
        return word
    at = draw.randrange(1, len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    return before + draw.choice(
        [
            after,
            letter * 2 + after,
            after[0] + letter + after[1:],
            draw.choice(ascii_lowercase) + after,
        ]
    )
