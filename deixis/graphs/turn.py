"""What passes between the dialogue graph and an assistant."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from pydantic import BaseModel

from deixis.core.reference import Exchange, Id, Reference, Referent
from deixis.tools.clarifying import Clarification
from deixis.tools.tool import Answer


class Request(BaseModel):
    """One thing that a message asks for: a call of a tool, or else something to say."""

    tool: str = ""
    arguments: dict[str, Any] = {}
    phrases: list[str] = []
    """The words for what it concerns. The graph turns each into `referents`."""
    referents: list[Id] = []
    says: str = ""
    """If set, it is the reply, and the tool is not run."""
    message: str = ""
    """The message that asked for it. The graph fills this in."""
    passed_over: list[Id] = []
    """The options that the person did not pick, which "the other one" then means."""
    corrects: list[Id] = []
    """The referents of the previous request, if this one takes its place."""

    def settle(self, ids: Sequence[Id], among: Sequence[Id] = ()) -> None:
        """Record what the first open phrase means."""
        self.phrases = self.phrases[1:]
        self.referents = list(dict.fromkeys([*self.referents, *ids]))
        self.passed_over = [each for each in among if each not in ids]


class ChatReply(BaseModel):
    """What an assistant says in one turn."""

    reply: str
    asks: bool = False
    """Whether it is a question about what was meant, which the next message can answer."""
    referents: list[Referent] = []
    """What the reply is about."""
    candidates: list[Referent] = []
    """What the question is about. The message "2" picks the second."""

    def __str__(self) -> str:
        return self.reply


@dataclass(frozen=True)
class Turn:
    """A message, and the conversation before it."""

    message: str = ""
    history: tuple[Exchange, ...] = ()
    memory: dict[str, Any] = field(default_factory=dict)
    """The assistant's own JSON values."""
    previous: Request | None = None
    """The last request that named a tool, for "and the grey one?"."""
    options: Sequence[Id] = ()
    """What the assistant has just asked the person to choose among."""
    thread: str = ""

    @classmethod
    def of(cls, state: Mapping[str, Any], thread: str) -> Self:
        previous = state.get("previous")
        return cls(
            message=state.get("message", ""),
            history=tuple(map(Exchange.model_validate, state.get("history", ()))),
            memory=deepcopy(state.get("memory", {})),
            previous=Request.model_validate(previous) if previous else None,
            thread=thread,
        )


class Assistant(Protocol):
    """What the dialogue graph needs. `deixis.agents.base.Agent` explains each method."""

    @property
    def name(self) -> str: ...
    def plan(self, turn: Turn) -> list[Request]: ...
    def changes_subject(self, turn: Turn) -> bool: ...
    def reference(self, phrase: str, request: Request, turn: Turn) -> Reference: ...
    def referents(self, ids: Sequence[Id], turn: Turn) -> list[Referent]: ...
    def question(
        self, options: Sequence[Referent], request: Request, turn: Turn
    ) -> Clarification: ...
    def missing(self, phrase: str, request: Request, turn: Turn) -> Request: ...
    def carry_out(self, request: Request, turn: Turn) -> Answer: ...
