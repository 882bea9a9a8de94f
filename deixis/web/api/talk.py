"""One caller's conversation: where it is kept, and its state as the API gives it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException
from fastapi import Path as InPath

from deixis.agents.base import Agent
from deixis.agents.conversation import Conversation
from deixis.core.decision import Box
from deixis.core.files import home
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture
from deixis.core.reference import Id
from deixis.graphs.turn import ChatReply
from deixis.tools.clarifying import labels
from deixis.web.api.fields import Shown
from deixis.web.api.routing import Calling, Here, Site, must_have
from deixis.web.api.shop_state import ShopState, shop_state
from deixis.web.callers import Caller
from deixis.web.desks import DeskName, Seat
from deixis.web.parts import scope_of

MAX_POSTS = 25


class Thing(Shown):
    id: Id
    description: str
    box: Box | None = None
    label: str = ""
    """What tells a candidate from the others."""


class Said(Shown):
    reply: str
    asks: bool
    """Whether the reply is a question, which the next message can answer."""
    referents: list[Thing]
    """What the reply is about."""
    candidates: list[Thing]
    """What the question offers. The message "2" picks the second."""
    choices: list[str]
    """The answers to a question that is not about which thing is meant: sizes, or yes and no."""
    data: dict[str, Any] | None
    """What a tool hands over, such as a shop's `checkout`."""

    @classmethod
    def of(cls, reply: ChatReply) -> "Said":
        """Without the things' attributes, which may name files."""
        if reply.choices:  # The things are settled, so they are not there to be picked.
            reply = reply.model_copy(update={"referents": reply.candidates, "candidates": []})
        said = cls.model_validate(reply)
        for each, label in zip(said.candidates, labels(reply.candidates), strict=True):
            each.label = label
        return said


class Turn(Shown):
    user: str
    reply: str


class InView(Shown):
    key: str
    size: tuple[int, int]


class State(Said):
    id: str
    greeting: str
    turns: list[Turn]
    question: str
    """Names the open question, for a message that must answer no other."""
    picture: InView | None
    """The picture that the boxes lie in."""
    posts: list[str] = []
    """At a desk, the stored posts that the reply is about."""
    shop: ShopState | None = None


@dataclass(frozen=True)
class Talk:
    """Its thread is named after its caller, so that no id reaches anyone else's."""

    site: Site
    caller: Caller
    id: str
    desk: DeskName | None = None

    def __post_init__(self) -> None:
        must_have(self.caller, scope_of(self.assistant))
        if self.assistant not in self.site.parts.assistants:
            raise HTTPException(404, f'There is no assistant "{self.assistant}".')

    @property
    def assistant(self) -> str:
        return self.id.partition(".")[0]

    @cached_property
    def agent(self) -> Agent:
        if self.assistant == "crisis":
            return self.site.desks.agent(Seat.of(self.caller, self.desk))
        return self.site.parts.assistants[self.assistant]

    @property
    def thread(self) -> str:
        page = "shop" if self.assistant == "shopping" else self.assistant
        thread = f"web-{page}-{self.caller.visitor}"
        if self.assistant == "crisis":
            thread = Seat.of(self.caller, self.desk).thread
        return thread + self.id.removeprefix(self.assistant)

    @property
    def folder(self) -> Path:
        """Holds uploads, which the assistant opens as it needs them."""
        return home() / "uploads" / self.thread.removeprefix("web-").removeprefix("shop-")

    def conversation(self, storing: Picture | None = None) -> Conversation:
        """To change it. A picture is kept as a PNG, at about a byte and a half a pixel."""
        size = storing.size[0] * storing.size[1] * 3 // 2 if storing else 0
        self.site.ledger.note(self.caller, self.thread, self.folder.name, size)
        return Conversation(self.agent, self.thread)

    def viewed(self) -> Conversation:
        """To read it at once. Waiting for a slow reply would use up a browser's connections."""
        if not self.agent.checkpoints.load(self.thread):
            return self.conversation()
        return Conversation.as_saved(self.agent, self.thread)

    def delete(self) -> None:
        self.site.ledger.delete(self.thread, self.folder.name)

    def state(self, reply: ChatReply | None = None) -> State:
        conversation = self.viewed()
        picture, last = conversation.picture, reply or conversation.last or ChatReply(reply="")
        state = State(
            **dict(Said.of(last)),
            id=self.id,
            greeting=conversation.greeting,
            turns=[Turn.model_validate(each) for each in conversation.transcript],
            question=question_of(last),
            picture=picture and InView(key=picture.digest, size=picture.size),
        )
        if self.assistant == "crisis":
            ids = [str(each.id) for each in state.referents + state.candidates][:MAX_POSTS]
            store = self.site.desks.agent(Seat.of(self.caller, self.desk)).store
            state.posts = [post.id for post in store.get(ids)]
        elif self.assistant == "shopping":
            state.shop = shop_state(conversation, last, self.caller, self.folder)
            # A shopper's photo makes way for the products once the talk has moved on.
            since = len(state.turns) - conversation.memory.get("photo_at", 0)
            boxed = any(each.box for each in last.candidates or last.referents)
            if conversation.context.has_shoppers_photo and since > 1 and not boxed:
                state.picture = None
        return state


def question_of(last: ChatReply | None) -> str:
    return fingerprint(last.model_dump(mode="json")) if last and last.asks else ""


def _talk(
    site: Here,
    caller: Calling,
    conversation: Annotated[
        str,
        InPath(
            pattern=r"^[A-Za-z0-9_-]{1,100}(\.[0-9a-f]{32})?$",
            examples=["shopping"],
            description="An id from POST /v1/conversations. An assistant's name alone is the "
            "caller's standing conversation with it.",
        ),
    ],
    desk: DeskName | None = None,
) -> Talk:
    talk = Talk(site, caller, conversation, desk)
    if "." in conversation and not talk.agent.checkpoints.load(talk.thread):
        raise HTTPException(404, "You have no such conversation.")
    return talk


Talking = Annotated[Talk, Depends(_talk)]
