"""What a message asks for, before anything is known of the items or posts that it is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict

from deixis.language.tokens import Token, Whole, tokenise


class Labels(BaseModel):
    """All that a reader can say of a message."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    acts: tuple[str, ...]
    changes: tuple[str, ...]
    """The acts that change something, and so need more certainty."""
    roles: tuple[str, ...]
    flags: tuple[str, ...]
    contexts: tuple[str, ...]
    """What the assistant may just have done. The first is nothing in particular."""


class Span(NamedTuple):
    role: str
    text: str
    start: int


@dataclass(frozen=True)
class Reading:
    """One request in a message: its words, what they ask for, and the parts that they name."""

    text: str
    act: str
    flags: frozenset[str] = frozenset()
    spans: tuple[Span, ...] = ()
    """Their places are in `text`."""
    odds: Mapping[str, float] = field(default_factory=dict)
    """The probability of each act."""
    rivals: Sequence[str] = ()
    """The other acts that survived elimination, the likeliest first."""
    sure_from: float = 0.0
    """The probability from which a reading may change something with no question."""

    def said(self, *roles: str) -> list[str]:
        return [span.text for span in self.spans if span.role in roles]

    def joined(self, *roles: str) -> str:
        return " ".join(self.said(*roles))

    def flagged(self, *flags: str) -> list[str]:
        return [flag for flag in flags if flag in self.flags]

    def naming(self, words: str, role: str = "item") -> Self:
        """This reading, about something that its own text doesn't mark."""
        others = (span for span in self.spans if span.role != role)
        return replace(self, spans=(*others, Span(role, words, len(self.text))))

    @property
    def unmarked(self) -> str:
        """The words outside every span."""
        text = self.text
        for span in reversed(self.spans):
            text = f"{text[: span.start]} {text[span.start + len(span.text) :]}"
        return text


def units(message: str) -> list[Token]:
    """The pieces of a message that each get a label."""
    found: list[Token] = []
    for token in tokenise(message, Whole.LINKS | Whole.TAGS | Whole.FIGURES):
        if (
            found
            and found[-1].end == token.start
            and found[-1].text[-1].isdigit()
            and token.is_word
        ):
            start = found.pop().start  # "28cm" is one size.
            token = Token(message[start : token.end], start, token.end)
        found.append(token)
    return found
