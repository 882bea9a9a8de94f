"""Labelled messages, one on a line: `add: [two](quantity) $things | cart: and show my basket`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from deixis.core.cells import lines
from deixis.core.errors import UserError, suggest
from deixis.language.readings import Labels

PLACEHOLDER = re.compile(r"\$([a-z_]+)")
NO_ROLE = "-"
_MARK = re.compile(r"\[([^\[\]]+)\]\(([\w-]+)\)")


class Piece(NamedTuple):
    text: str
    role: str = ""
    """With none, a placeholder in the text takes its usual role."""


@dataclass(frozen=True)
class Labelled:
    """One request. Public data may give its act alone."""

    act: str
    flags: frozenset[str] | None
    pieces: tuple[Piece, ...]
    marked: bool = True
    """Whether its roles are known."""

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


@dataclass(frozen=True)
class Example:
    requests: tuple[Labelled, ...]
    context: str = ""
    language: str = "en"

    @property
    def text(self) -> str:
        return " ".join(request.text for request in self.requests)


def read_examples(path: Path, labels: Labels, placeholders: set[str]) -> list[Example]:
    """The file's name gives its language, as `es.txt` and `es_returns.txt` do."""
    language, examples = path.stem.split("_")[0], []
    for number, line in enumerate(map(str.strip, lines(path)), 1):
        if line and not line.startswith("#"):
            try:
                examples.append(_example(line, language, labels, placeholders))
            except ValueError as error:
                raise UserError(f"{path}, line {number}: {error}") from None
    return examples


def _example(line: str, language: str, labels: Labels, placeholders: set[str]) -> Example:
    context = ""
    if line.startswith("@"):
        context, _, line = line[1:].partition(" ")
        _known(context, labels.contexts, "context")
    for name in PLACEHOLDER.findall(line):
        _known(name, tuple(placeholders), "placeholder")
    requests = []
    for request in line.split(" | "):
        head, colon, text = request.partition(":")
        if not (colon and head.split() and text.strip()):
            raise ValueError('write the act, a colon and the words, as in "add: I will take it".')
        act, *flags = (word.lower() for word in head.split())
        requests.append(
            Labelled(
                _known(act, labels.acts, "act"),
                frozenset(_known(flag, labels.flags, "flag") for flag in flags),
                tuple(_pieces(text.strip(), labels)),
            )
        )
    return Example(tuple(requests), context, language)


def _pieces(text: str, labels: Labels) -> Iterator[Piece]:
    done = 0
    for mark in _MARK.finditer(text):
        yield Piece(text[done : mark.start()])
        yield Piece(mark[1], _known(mark[2], (*labels.roles, NO_ROLE), "role"))
        done = mark.end()
    yield Piece(text[done:])


def _known(name: str, names: tuple[str, ...], what: str) -> str:
    if name not in names:
        raise ValueError(f'there is no {what} "{name}". {suggest(name, names)}')
    return name
