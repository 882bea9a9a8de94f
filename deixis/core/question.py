"""A multiple-choice question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from deixis.core.choice import Choice
from deixis.core.decision import Candidate
from deixis.core.errors import UserError
from deixis.core.picture import Picture, PictureSource

MAX_OPTIONS = 1000
MAX_CHARACTERS = 1_000_000
MARKER = re.compile(r"<image[ _]?(\d{1,3})>")
"""Where a question's text or option puts a picture. The first is 1."""


@dataclass(frozen=True)
class Example:
    """A solved question, shown to the model before the real one."""

    question: "Question"
    answer: int


@dataclass(frozen=True, kw_only=True)
class Question(Choice):
    text: str
    pictures: tuple[Picture, ...] = ()
    context: str = ""
    """What comes before the question: a passage, definitions."""
    hint: str = ""
    """What comes after it."""
    examples: tuple[Example, ...] = ()
    placed: frozenset[int] = frozenset()
    """The numbers of the pictures that have a `MARKER`. They go when it does, as under a mask."""

    @property
    def options(self) -> list[str]:
        return [candidate.text for candidate in self.candidates]

    @classmethod
    def of(
        cls,
        text: str,
        options: Sequence[str],
        pictures: Sequence[PictureSource] = (),
        context: str = "",
        examples: Sequence[Example] = (),
        hint: str = "",
    ) -> Self:
        """Check what a user gave, and open its pictures."""
        if not isinstance(text, str) or not text.strip():
            raise UserError("The question is empty: give its text.")
        if isinstance(options, str) or not isinstance(options, Sequence) or not options:
            raise UserError('Give the options as a list, such as ["cat", "dog"].')
        if len(options) > MAX_OPTIONS:
            raise UserError(f"There are {len(options):,} options; the limit is {MAX_OPTIONS:,}.")
        texts = ["" if option is None else str(option).strip() for option in options]
        if "" in texts:
            raise UserError(f"Option {texts.index('') + 1} is empty: give it text or remove it.")
        if sum(map(len, [text, context, hint, *texts])) > MAX_CHARACTERS:
            raise UserError(
                f"The question is too long: the limit is {MAX_CHARACTERS:,} characters."
            )
        named = {int(n) for each in (text, context, hint, *texts) for n in MARKER.findall(each)}
        return cls(
            placed=frozenset(named & {*range(1, len(pictures) + 1)}),
            candidates=tuple(Candidate(id=at, text=option) for at, option in enumerate(texts)),
            text=text.strip(),
            pictures=tuple(map(Picture.open, pictures)),
            context=context.strip(),
            hint=hint.strip(),
            examples=tuple(examples),
        )
