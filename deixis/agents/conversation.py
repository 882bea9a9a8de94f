"""One person's conversation with an assistant."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from difflib import get_close_matches
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from deixis.agents.base import Agent
from deixis.configs.config import Config
from deixis.configs.jobs import job_names
from deixis.configs.layers import ConfigFile
from deixis.configs.schema import SLOTS
from deixis.core import registry
from deixis.core.errors import SetupError, UserError, suggest
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture
from deixis.core.reference import Exchange, Id, checked_place, checked_utterance
from deixis.graphs.dialogue import RECENT
from deixis.graphs.turn import ChatReply, Request, Turn
from deixis.language.tokens import plain_words
from deixis.memory.checkpoints import State, thread_config
from deixis.tools.clarifying import Clarification

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

MAX_THREAD = 200
MAX_RECEIPTS = 100
"""How many of a conversation's latest keys a retry is known by."""


def chat(
    agent: str | Agent | None = None,
    /,
    config: ConfigFile | None = None,
    thread: str | None = None,
    **given: Any,
) -> "Conversation":
    """Start a conversation, or resume the one named `thread`.

    `agent` is an installed assistant, by default "shopping", or a preset or YAML file that names
    one. A keyword is one of the assistant's `sources`, such as a shop's `image`, `scene` and
    `catalogue`, or else it overrides the config, as for `load`.
    """
    keys = {*SLOTS, *job_names()}
    sources = {key: given.pop(key) for key in list(given) if key.split(".")[0] not in keys}
    files = [config]
    if isinstance(agent, Agent) or agent in registry.names(Agent.kind):
        given["agent"] = agent
    else:
        files.insert(0, agent)
    with Config(*files, overrides=given) as parts:
        assistant = parts.part("agent", Agent, "shopping")
    for name in sources.keys() - assistant.sources.keys():
        if get_close_matches(name, keys, cutoff=0.8):
            raise SetupError(f"override: {name}: no such key. {suggest(name, keys)}")
    return Conversation(assistant, thread, **sources)


class Conversation:
    """A handle on a saved conversation. It holds no state, so make as many as you like."""

    def __init__(self, agent: Agent, thread: str | None = None, **sources: Any) -> None:
        self.agent = agent
        self.thread = uuid4().hex if thread is None else str(thread)
        if not 0 < len(self.thread) <= MAX_THREAD or not self.thread.isprintable():
            raise UserError(f"A thread's name is 1 to {MAX_THREAD} printable characters.")
        self.open(**sources)

    @classmethod
    def as_saved(cls, agent: Agent, thread: str) -> "Conversation":
        """A handle for reading, which unlike any other does not wait for a turn under way."""
        handle = cls.__new__(cls)
        handle.agent, handle.thread = agent, thread
        return handle if handle._saved() else cls(agent, thread)

    def send(
        self,
        message: str,
        at: Sequence[float] | None = None,
        *,
        key: str = "",
        viewing: Id | None = None,
        **sources: Any,
    ) -> ChatReply:
        """Say something, or answer the assistant's question. `sources` are as for `open`.

        `at` points into the picture, by a click (x, y) or a box (x0, y0, x1, y1) in pixels.
        `viewing` is the id of a thing that the person has before them, such as a product's page.
        A message that is sent again with the same `key` gets its reply again, and acts once.
        """
        return self._run(checked_utterance(message), sources, at=at, key=key, viewing=viewing)

    async def asend(self, message: str, **sources: Any) -> ChatReply:
        return await asyncio.to_thread(self.send, message, **sources)

    def stream(
        self,
        message: str,
        at: Sequence[float] | None = None,
        *,
        key: str = "",
        viewing: Id | None = None,
        **sources: Any,
    ) -> Iterator[ChatReply]:
        """Yield the reply as it grows, a tool's answer at a time. The last one is complete.

        The turn finishes and is saved even if the caller stops reading.
        """
        message = checked_utterance(message)
        pieces: SimpleQueue[str | None] = SimpleQueue()
        with ThreadPoolExecutor(1) as pool:
            turn = pool.submit(self._run, message, sources, None, pieces.put, at, key, viewing)
            turn.add_done_callback(lambda _: pieces.put(None))
            said = []
            for piece in iter(pieces.get, None):
                said.append(piece)
                yield ChatReply(reply="\n".join(said))
            yield turn.result()

    def open(self, **sources: Any) -> None:
        """Go on to other sources: in a shop, another `image`, `scene` or `catalogue`."""
        with self.agent.checkpoints.locked(self.thread):
            saved = self._saved()
            if (state := self._opened(saved, sources)) is not saved:
                self.agent.checkpoints.save(self.thread, state)

    def delete(self) -> None:
        """Remove the conversation and its pictures from the store."""
        self.agent.checkpoints.delete(self.thread)

    def carry_out(self, request: Request, key: str = "") -> ChatReply:
        """Take a turn whose request is known already, so that no message has to be read."""
        message = request.message or " ".join([request.tool, *request.phrases])
        return self._run(message, {}, request, key=key)

    def replied(self, key: str) -> ChatReply | None:
        """The reply to the turn that had a key. Of all but the latest, only the text is kept."""
        saved = self._saved()
        receipts = saved.get("receipts", [])
        text, last = (
            next((e["reply"] for e in receipts if e["key"] == key), None),
            saved.get("reply"),
        )
        if text is None:
            return None
        return ChatReply.model_validate(last if last and last["reply"] == text else {"reply": text})

    def tools(self) -> list["BaseTool"]:
        """The assistant's tools for a LangChain agent, acting on this conversation.

        Where a phrase fits several things, the tool's output is the question to put to the person.
        """

        def run(name: str, /, **arguments: Any) -> str:
            return self.carry_out(self.agent.request(name, arguments)).reply

        return [tool.as_langchain(partial(run, name)) for name, tool in self.agent.toolbox.items()]

    @property
    def greeting(self) -> str:
        return self.agent.greeting(self._turn())

    @property
    def transcript(self) -> list[Exchange]:
        return list(self._turn().history)

    @property
    def last(self) -> ChatReply | None:
        """The latest reply. If it `asks`, the question is still open."""
        reply = self._saved().get("reply")
        return ChatReply.model_validate(reply) if reply else None

    @property
    def question(self) -> Clarification | None:
        """The open question, with the attribute that it asks about."""
        question = self._saved().get("question")
        return Clarification.model_validate(question) if question else None

    @property
    def memory(self) -> dict[str, Any]:
        """A copy of what the assistant remembers."""
        return self._turn().memory

    @property
    def context(self) -> Any:
        """What the assistant works on. In a shop: a `Shop`, with `picture`, `scene` and `cart`."""
        return self.agent.context(self._turn())

    @property
    def picture(self) -> Picture | None:
        """The picture that the referents' boxes lie in."""
        return self.agent.picture(self._turn())

    def _turn(self) -> Turn:
        return Turn.of(self._saved(), self.thread)

    def _saved(self) -> State:
        saved = self.agent.checkpoints.load(self.thread)
        if (owner := saved.get("agent", self.agent.name)) != self.agent.name:
            raise UserError(
                f'The conversation "{self.thread}" is with the {owner} assistant: resume it with '
                "that one, or name another thread."
            )
        return saved

    def _opened(self, saved: State, sources: dict[str, Any]) -> State:
        """The state once the assistant has taken in any new sources."""
        sources = {key: value for key, value in sources.items() if value is not None}
        if saved and not sources:
            return saved
        turn = Turn.of(saved, self.thread)
        self.agent.open(turn, **sources)
        if saved and turn.memory == saved.get("memory"):
            return saved  # Resuming with the same picture leaves an open question open.
        fresh: State = {"agent": self.agent.name, "memory": turn.memory}
        if saved.get("history"):
            fresh["history"] = self._still_meant(Turn.of(saved, self.thread), turn)
        return saved | fresh | {"question": None, "previous": None, "reply": None}

    def _still_meant(self, before: Turn, after: Turn) -> list[dict[str, Any]]:
        """The history, without the ids that stand for something else in the new sources."""
        latest = [each for each in before.history if each.mentioned][-RECENT:]
        ids = [*{id_ for each in latest for id_ in each.mentioned}]
        old = {each.id: each.description for each in self.agent.referents(ids, before)}
        now = self.agent.referents([*old], after)
        other = {each.id for each in now if each.description != old.get(each.id)}
        return [
            e.model_dump(mode="json") | {"mentioned": [at for at in e.mentioned if at not in other]}
            for e in before.history
        ]

    def _run(
        self,
        message: str,
        sources: dict[str, Any],
        planned: Request | None = None,
        write: Callable[[str], object] = len,
        at: Sequence[float] | None = None,
        key: str = "",
        viewing: Id | None = None,
    ) -> ChatReply:
        with self.agent.checkpoints.locked(self.thread):
            state, asked = self._saved(), fingerprint([message, planned])[:16]
            receipts, viewed = state.get("receipts", []), state.get("viewed")
            if any(each["key"] == key and each["asked"] != asked for each in receipts):
                raise UserError("That key was sent with another message: give each its own.")
            if key and (earlier := self.replied(key)):
                return earlier
            state = self._opened(state, sources)
            # What is in view is in focus until the talk names something, and whenever it is "this".
            pointed = viewing != viewed or "this" in plain_words(message)
            state["viewing"] = viewing if pointed and not state.get("question") else None
            state |= {"message": message, "planned": [planned.model_dump()] if planned else []}
            if at is not None:
                picture = self.agent.picture(Turn.of(state, self.thread))
                state["at"] = [*checked_place(at, picture.size if picture else None)]
            events: Any = self.agent.unsaved_dialogue.stream(
                state, thread_config(self.thread), stream_mode=["custom", "values"]
            )
            for mode, event in events:
                if mode == "custom":
                    write(str(event))
                elif "reply" in event:
                    state = {k: value for k, value in event.items() if k != "__interrupt__"}
            receipt = {"key": key, "asked": asked, "reply": state["reply"]["reply"]}
            # They are saved in the turn's own write, so no crash can come between the two.
            state["receipts"] = [*receipts, receipt][-MAX_RECEIPTS:] if key else receipts
            state["viewed"] = viewing if state["history"][-1]["mentioned"] else viewed
            self.agent.checkpoints.save(self.thread, state)
        return ChatReply.model_validate(state["reply"])
