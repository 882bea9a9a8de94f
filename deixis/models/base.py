"""What the rest of deixis may ask of a vision-language model."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from deixis.core import registry
from deixis.core.choice import Scores
from deixis.core.errors import Failure, SetupError
from deixis.core.picture import Picture
from deixis.core.plugin import Plugin

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage, BaseMessage

LETTERS = ascii_uppercase

Ability = Literal["token_probabilities", "likelihood", "tool_calls", "several_pictures"]


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str
    pictures: tuple[Picture, ...] = ()
    places: tuple[int, ...] = ()
    """How many characters of the text come before each picture, in order. By default none."""

    def pieces(self) -> list[str | Picture]:
        """The pictures and the runs of text between them."""
        places = self.places or [0] * len(self.pictures)
        runs = [self.text[start:end] for start, end in pairwise([0, *places, len(self.text)])]
        return [piece for pair in zip_longest(runs, self.pictures) for piece in pair if piece]


@dataclass(frozen=True)
class Prompt:
    messages: tuple[Message, ...]
    lead: str = ""
    """Words that the reply is made to start with, where the model allows that."""

    @classmethod
    def of(cls, text: str, pictures: Sequence[Picture] = (), lead: str = "") -> Self:
        return cls((Message("user", text, tuple(pictures)),), lead)

    @property
    def pictures(self) -> list[Picture]:
        return [picture for message in self.messages for picture in message.pictures]

    def __str__(self) -> str:
        turns = [
            f"{message.role}: "
            + "".join(each if isinstance(each, str) else "[picture]" for each in message.pieces())
            for message in self.messages
        ]
        return "\n".join([*turns, f"assistant: {self.lead}"] if self.lead else turns)


@dataclass(frozen=True)
class Reply:
    text: str
    """What follows the prompt's `lead`."""
    failure: Failure | None = None
    """Set if the model refused or the call failed. `text` then says why."""
    cut_off: bool = False
    raw: str = ""
    """All that a hosted model sent, its reasoning included."""


class Model(Plugin):
    """Every method takes a batch, and reports its tokens with `deixis.core.usage.spend`."""

    kind: ClassVar[str] = "model"

    @property
    @abstractmethod
    def abilities(self) -> frozenset[Ability]:
        """Known without loading anything."""

    @property
    def title(self) -> str:
        """What messages and fitted thresholds call this model."""
        return f"{registry.name_of(type(self))}:{getattr(self, 'name', '')}".rstrip(":")

    @abstractmethod
    def generate(
        self,
        prompts: Sequence[Prompt],
        max_tokens: int = 64,
        temperature: float = 0.0,
        seed: int = 0,
    ) -> list[Reply]:
        """Write a reply to each prompt."""

    @abstractmethod
    def score_letters(self, prompts: Sequence[Prompt], count: int) -> list[Scores]:
        """For prompts that list options A, B, ...: how likely each of the first `count` is.

        Raises `NoAnswer` if the model refuses, fails or gives something unreadable.
        """

    def likelihood(self, pairs: Sequence[tuple[Prompt, str]]) -> list[NDArray[np.float64]]:
        """The log-probability of each token of a text, as the reply to its prompt."""
        raise SetupError("This model cannot score given text.")

    def converse(self, messages: list["BaseMessage"], tools: Sequence[Any] = ()) -> "AIMessage":
        """The model's next turn in a conversation with LangChain tools. May raise `NoAnswer`."""
        raise SetupError("This model cannot call tools.")

    def need(self, ability: Ability, method: str) -> None:
        """Refuse a method that this model cannot serve. Call it from the method's validator."""
        if ability not in self.abilities:
            raise SetupError(
                f"{method} needs a model with {ability.replace('_', ' ')}, which {self.title} "
                "lacks: use another model or method."
            )

    @classmethod
    def adapt(cls, foreign: object) -> Plugin:
        from langchain_core.language_models import BaseChatModel

        if isinstance(foreign, BaseChatModel):
            wrapped: Plugin = registry.find(cls.kind, "langchain")(chat_model=foreign)
            return wrapped
        return super().adapt(foreign)


P = TypeVar("P", bound=Plugin)


def with_models(plugin: P, swap: Callable[[Model], Model]) -> P:
    """A copy of a plugin in which every model has been put through `swap`."""
    parts = {
        name: swap(value) if isinstance(value, Model) else with_models(value, swap)
        for name in type(plugin).model_fields
        if isinstance(value := getattr(plugin, name), Plugin)
    }
    return plugin.replaced(**parts) if parts else plugin
