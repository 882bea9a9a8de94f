"""A perturbation proposes an edit, and its constraints say whether the edit may stand."""

import random
from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from deixis.core.errors import NoAnswer
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture
from deixis.core.plugin import Plugin
from deixis.models.base import Reply
from deixis.tools.perturbations.text import additions


@dataclass(frozen=True)
class Original:
    text: str
    pictures: tuple[Picture, ...] = ()
    seed: int = 0
    notes: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)
    """What a generator has said about it so far, so that several kinds pay for that once."""

    def random(self, attempt: int) -> random.Random:
        return random.Random(fingerprint([self.text, self.seed, attempt]))


@dataclass(frozen=True)
class Edit:
    original: Original
    text: str
    claims: tuple[str, ...] = ()
    """What the edit says of the picture, where that is more than the added words: "red truck"."""

    @property
    def added(self) -> list[str]:
        """Each run of new words."""
        return [self.text[a:b] for a, b in additions(self.original.text, self.text) or []]


class Unsuitable(Exception):
    """No attempt could perturb this text in this way."""


class Constraint(Plugin):
    kind: ClassVar[str] = "constraint"

    @abstractmethod
    def problem(self, edit: Edit) -> str | None:
        """What is wrong with the edit, as one sentence, or None if it passes."""


class Perturbation(Plugin):
    """The graph checks every edit for lost words, touched links and numbers, and refusals."""

    kind: ClassVar[str] = "perturbation"

    constraints: list[Constraint] = []
    """Further constraints that an edit must pass."""

    @abstractmethod
    def propose(self, original: Original, attempt: int) -> Edit:
        """Write an edit, another for each `attempt`. May raise `NoAnswer` or `Unsuitable`."""

    def prepare(self, originals: Sequence[Original], attempt: int) -> None:
        """Fill the originals' `notes` ahead of `propose`, where a batch is cheaper."""

    def checks(self) -> list[Constraint]:
        """The constraints of this kind, cheapest first."""
        return self.constraints

    def steps(self) -> list["Perturbation"]:
        """The perturbations to apply in turn. Each is checked and retried on its own."""
        return [self]


def said(reply: Reply) -> str:
    """A reply's text, unless the model refused or failed."""
    if reply.failure:
        raise NoAnswer(reply.failure, reply.text)
    return reply.text
