"""What passes between the dialogue graph and an assistant."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from pydantic import BaseModel

from deixis.core.decision import Box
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
    said: list[str] = []
    """The phrases that have become `referents`, and the answers that narrowed them."""
    says: str = ""
    """If set, it is the reply, and the tool is not run."""
    unanswered: bool = False
    """Whether that reply only says that the assistant can't help."""
    message: str = ""
    """The message that asked for it. The graph fills this in."""
    passed_over: list[Id] = []
    """The options that the person did not pick, which "the other one" then means."""
    corrects: list[Id] = []
    """The referents of the previous request, if this one takes its place."""
    among: list[Id] = []
    """The options of the question that the first phrase answers."""
    hints: list[str] = []
    """What else the words said, for the assistant to weigh once it knows what they are about."""
    unsure: bool = False
    """Whether the person must say yes before it is carried out."""
    rival: "Request | None" = None
    """What else the words may have asked for, about the same things."""
    batch: str = ""
    """The same for all the requests of one message. The graph fills this in."""
    call: str = ""
    """The id of the model's tool call that it stands for."""
    proposal: dict[str, Any] | None = None
    """The model's message with that call, as LangChain saves it."""

    def settle(self, ids: Sequence[Id], among: Sequence[Id] = ()) -> None:
        """Record what the first open phrase means."""
        self.said = [*self.said, *self.phrases[:1]]
        self.phrases, self.among = self.phrases[1:], []
        self.referents = list(dict.fromkeys([*self.referents, *ids]))
        self.passed_over = [each for each in among if each not in ids]

    def answered_by(self, words: str, options: Sequence[Id]) -> Self:
        """This request, with words that are to pick among some options. No words ask again."""
        said = [*self.said, *self.phrases[:1]]
        return self.but(phrases=[words, *self.phrases[1:]], among=list(options), said=said)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes, deep=True)


class Done(BaseModel):
    """A request of this turn, with its answer or the question that it waits on."""

    request: Request
    text: str
    mentioned: list[Id] = []
    asks: bool = False
    data: dict[str, Any] = {}


class ChatReply(BaseModel):
    """What an assistant says in one turn."""

    reply: str
    asks: bool = False
    """Whether it is a question about what was meant, which the next message can answer."""
    referents: list[Referent] = []
    """What the reply is about."""
    candidates: list[Referent] = []
    """What the question is about. The message "2" picks the second, unless there are `choices`."""
    choices: list[str] = []
    """The answers to a question that is not about which thing is meant: sizes, or yes and no."""
    data: dict[str, Any] | None = None
    """What a tool hands to the program that shows the reply, such as a shop's `checkout`."""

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
    question: Clarification | None = None
    """The open question, which is about `previous`."""
    at: Box | None = None
    """Where in the picture the person points, with this message."""

    @property
    def in_focus(self) -> tuple[Id, ...]:
        """What the last reply that named anything was about."""
        return next((each.mentioned for each in reversed(self.history) if each.mentioned), ())

    @classmethod
    def of(cls, state: Mapping[str, Any], thread: str) -> Self:
        previous = state.get("previous")
        history = [*state.get("history", ())]
        if (viewing := state.get("viewing")) is not None:
            history[-1:] = [{**(history or [{}])[-1], "mentioned": [viewing]}]
        return cls(
            message=state.get("message", ""),
            history=tuple(map(Exchange.model_validate, history)),
            memory=deepcopy(state.get("memory", {})),
            previous=Request.model_validate(previous) if previous else None,
            thread=thread,
            at=(*at,) if (at := state.get("at")) else None,
        )


class Assistant(Protocol):
    """What the dialogue graph needs. `deixis.agents.base.Agent` explains each method."""

    @property
    def name(self) -> str: ...
    def news(self, turn: Turn) -> str: ...
    def plan(self, turn: Turn) -> list[Request]: ...
    def hear(self, turn: Turn) -> list[Request]: ...
    def dropped(self, requests: Sequence[Request], turn: Turn) -> list[Request]: ...
    def reference(self, phrase: str, request: Request, turn: Turn) -> Reference: ...
    def referents(self, ids: Sequence[Id], turn: Turn) -> list[Referent]: ...
    def question(
        self, options: Sequence[Referent], request: Request, turn: Turn
    ) -> Clarification: ...
    def missing(self, phrase: str, request: Request, turn: Turn) -> Request: ...
    def completed(self, request: Request, turn: Turn) -> list[Request]: ...
    def doubt(self, request: Request, turn: Turn) -> Clarification | None: ...
    def carry_out(self, request: Request, turn: Turn) -> Answer: ...
    def worded(self, steps: Sequence[Done], turn: Turn) -> str | list[Request]: ...
