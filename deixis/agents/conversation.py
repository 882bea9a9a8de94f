"""One person's conversation with an assistant."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from langgraph.types import Command, StateSnapshot

from deixis.agents.base import Agent
from deixis.configs.config import Config
from deixis.configs.layers import Source
from deixis.core import registry
from deixis.core.errors import UserError
from deixis.core.reference import Exchange, checked_utterance
from deixis.graphs.turn import ChatReply, Request, Turn
from deixis.memory.checkpoints import FORMAT, thread_config
from deixis.tools.clarifying import Clarification

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

SOURCES = ("image", "scene", "catalogue")
MAX_THREAD = 200


def chat(
    agent: str | Agent | None = None,
    /,
    config: Source | None = None,
    thread: str | None = None,
    **given: Any,
) -> "Conversation":
    """Start a conversation, or resume the one named `thread`.

    `agent` is "shopping" (the default), "crisis", or a preset or YAML file that names one. `image`,
    `scene` and `catalogue` say what it is about. Other keywords override the config, as for `load`.
    """
    sources = {key: given.pop(key) for key in SOURCES if key in given}
    files = [config]
    if isinstance(agent, Agent) or agent in registry.names(Agent.kind):
        given["agent"] = agent
    else:
        files.insert(0, agent)
    with Config(*files, overrides=given) as parts:
        assistant = parts.part("agent", Agent, "shopping")
    return Conversation(assistant, thread, **sources)


class Conversation:
    """A handle on a saved conversation. It holds no state, so make as many as you like."""

    def __init__(self, agent: Agent, thread: str | None = None, **sources: Any) -> None:
        self.agent = agent
        self.thread = uuid4().hex if thread is None else str(thread)
        if not 0 < len(self.thread) <= MAX_THREAD or not self.thread.isprintable():
            raise UserError(f"A thread's name is 1 to {MAX_THREAD} printable characters.")
        self._config = thread_config(self.thread)
        with agent.checkpoints.locked(self.thread):
            self._open(sources)

    def send(self, message: str, **sources: Any) -> ChatReply:
        """Say something, or answer the assistant's question. `sources` are as for `open`."""
        return self._run(checked_utterance(message), sources)

    async def asend(self, message: str, **sources: Any) -> ChatReply:
        return await asyncio.to_thread(self.send, message, **sources)

    def stream(self, message: str, **sources: Any) -> Iterator[ChatReply]:
        """Yield the reply as it grows, a tool's answer at a time. The last one is complete.

        The turn finishes and is saved even if the caller stops reading.
        """
        message = checked_utterance(message)
        pieces: SimpleQueue[str | None] = SimpleQueue()
        with ThreadPoolExecutor(1) as pool:
            turn = pool.submit(self._run, message, sources, write=pieces.put)
            turn.add_done_callback(lambda _: pieces.put(None))
            said = []
            for piece in iter(pieces.get, None):
                said.append(piece)
                yield ChatReply(reply="\n".join(said))
            yield turn.result()

    def open(self, **sources: Any) -> None:
        """Go on to another `image`, `scene` or `catalogue`."""
        with self.agent.checkpoints.locked(self.thread):
            self._open(sources)

    def delete(self) -> None:
        """Remove the conversation and its pictures from the store."""
        self.agent.checkpoints.delete(self.thread)

    def tools(self) -> list["BaseTool"]:
        """The assistant's tools for a LangChain agent, acting on this conversation.

        Where a phrase fits several things, the tool's output is the question to put to the person.
        """

        def run(name: str, /, **arguments: Any) -> str:
            request = self.agent.request(name, arguments)
            return self._run(" ".join([name, *request.phrases]), {}, request).reply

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
        reply = self._saved().values.get("reply")
        return ChatReply.model_validate(reply) if reply else None

    @property
    def question(self) -> Clarification | None:
        """The open question, with the attribute that it asks about."""
        question = self._saved().values.get("question")
        return Clarification.model_validate(question) if question else None

    @property
    def memory(self) -> dict[str, Any]:
        """A copy of what the assistant remembers."""
        return self._turn().memory

    @property
    def context(self) -> Any:
        """What the assistant works on. In a shop: a `Shop`, with `picture`, `scene` and `cart`."""
        return self.agent.context(self._turn())

    def _turn(self) -> Turn:
        return Turn.of(self._saved().values, self.thread)

    def _saved(self) -> StateSnapshot:
        saved = self.agent.dialogue.get_state(self._config)
        if saved.values.get("format", FORMAT) > FORMAT:
            raise UserError(f'The conversation "{self.thread}" is from a newer deixis: upgrade.')
        if (owner := saved.values.get("agent", self.agent.name)) != self.agent.name:
            raise UserError(
                f'The conversation "{self.thread}" is with the {owner} assistant: resume it with '
                "that one, or name another thread."
            )
        return saved

    def _open(self, sources: dict[str, Any]) -> None:
        sources = {key: value for key, value in sources.items() if value is not None}
        saved = self._saved().values
        if saved and not sources:
            return
        turn = Turn.of(saved, self.thread)
        self.agent.open(turn, **sources)
        # Resuming with the same picture leaves an open question open.
        if not saved or turn.memory != saved.get("memory"):
            fresh = {"format": FORMAT, "agent": self.agent.name, "memory": turn.memory}
            fresh |= {"question": None, "previous": None, "reply": None}
            self.agent.dialogue.update_state(self._config, fresh, as_node="act")
            self.agent.checkpoints.prune(self.thread)

    def _run(
        self,
        message: str,
        sources: dict[str, Any],
        planned: Request | None = None,
        write: Callable[[str], object] = len,
    ) -> ChatReply:
        with self.agent.checkpoints.locked(self.thread):
            saved = self._saved()
            if any(each is not None for each in sources.values()) or not saved.values:
                self._open(sources)
                saved = self._saved()
            start: Any = {"message": message, "planned": [planned.model_dump()] if planned else []}
            if saved.interrupts and not planned:
                start = Command(resume=message)
            try:
                return self._stream(start, write)
            except BaseException:
                self._restore(saved.values)
                raise
            finally:
                self.agent.checkpoints.prune(self.thread)

    def _stream(self, start: Any, write: Callable[[str], object]) -> ChatReply:
        # One checkpoint, written before the reply is returned, makes a turn all or nothing.
        events = self.agent.dialogue.stream(
            start, self._config, stream_mode=["custom", "values"], durability="exit"
        )
        state: Any = {}
        for mode, event in events:
            if mode == "custom":
                write(str(event))
            elif "reply" in event:
                state = event
        return ChatReply.model_validate(state["reply"])

    def _restore(self, values: dict[str, Any]) -> None:
        """Go back to before a turn that failed, so that an open question can be answered again."""
        graph, asking = self.agent.dialogue, values.get("question")
        graph.update_state(self._config, values, as_node="resolve" if asking else "act")
        if asking:
            graph.invoke(None, self._config, durability="exit")
