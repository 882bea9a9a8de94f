"""An assistant: its tools, and what the dialogue graph must be told about its world."""

import json
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import ValidationError, model_validator

from deixis.agents.leading import Leader
from deixis.core import registry
from deixis.core.errors import NoAnswer, RunError, SetupError, UserError, first_line, suggest
from deixis.core.picture import Picture
from deixis.core.plugin import Plugin, part
from deixis.core.reference import Id, Reference, Referent
from deixis.core.scene import SceneObject
from deixis.graphs.base import Compiled, Graph
from deixis.graphs.dialogue import build_dialogue
from deixis.graphs.turn import Done, Request, Turn
from deixis.language.english import listed
from deixis.language.tokens import plain_words
from deixis.memory.checkpoints import Checkpoints
from deixis.models.base import Model
from deixis.tools import clarifying
from deixis.tools.clarifying import Clarification
from deixis.tools.function_tool import Function, as_tool
from deixis.tools.reading import Reader
from deixis.tools.selecting import Selected, selected
from deixis.tools.tool import ABOUT, Answer, Call, Tool

YES, NO = "yes", "no"


@dataclass(frozen=True)
class Source:
    """Something that a person can give an assistant to talk about."""

    kind: Literal["picture", "file"]
    title: str
    """What the terminal and the browser call it: "A table of works"."""
    read: Callable[[Path], Sequence[SceneObject]] | None = None
    """For a `SceneAgent`: the things in such a file."""
    default: Path | None = None
    """For a `SceneAgent`: what a conversation opens with when none is given."""


class Agent(Plugin):
    """One agent serves many conversations at once, so all that it remembers is in `Turn.memory`."""

    kind: ClassVar[str] = "agent"
    purpose: ClassVar[str] = "You are an assistant."
    """Tells a model that calls tools what its job is."""
    sources: ClassVar[Mapping[str, Source]] = {}
    """What `open` takes. Each is a keyword of `deixis.chat`, a `--source`, and an upload button."""
    asks_about: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """The referents' attributes that a question may name, in tiers: see `clarifying.ask`."""

    shares_results: ClassVar[bool] = True
    """Whether a model that calls tools may see their answers, call again and word the reply."""

    model: Model = part(Model, "local")
    reader: Reader = part(Reader, "tagger")
    resolve: Graph = part(Graph, "resolve")
    checkpoints: Checkpoints = part(Checkpoints, "sqlite")
    tools: list[Tool] = []
    """Further tools. One with the name of a built-in tool replaces it."""

    @model_validator(mode="after")
    def _tools_have_their_own_names(self) -> Self:
        names = [tool.name for tool in self.tools]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f'two of the tools are named "{twice}": keep one')
        return self

    @abstractmethod
    def own_tools(self) -> Sequence[Tool | Function]:
        """The built-in tools."""

    @abstractmethod
    def understand(self, turn: Turn) -> list[Request]:
        """What the message asks for. If it may only describe one of `turn.options`, return []."""

    @abstractmethod
    def reference(self, phrase: str, request: Request, turn: Turn) -> Reference:
        """A phrase, or a reply to a question, with its candidates for the `resolve` graph."""

    @abstractmethod
    def referents(self, ids: Sequence[Id], turn: Turn) -> list[Referent]:
        """The things with these ids, in this order. Leave out any that no longer exists."""

    def open(self, turn: Turn, **sources: Any) -> None:
        """Take in what the conversation is about, and note it in `turn.memory`.

        It is called when a conversation starts, and whenever there are new sources. Anything big
        goes to `self.checkpoints.keep`.
        """
        if sources:
            hint = f" {suggest(min(sources), self.sources)}" if self.sources else ""
            raise UserError(f"The {self.name} assistant takes no {' or '.join(sources)}.{hint}")

    def greeting(self, turn: Turn) -> str:
        return "How can I help?"

    def news(self, turn: Turn) -> str:
        """What the person must be told before any reply. It may change `turn.memory`."""
        return ""

    def context(self, turn: Turn) -> Any:
        """What tools get as `Call.context`."""
        return None

    def picture(self, turn: Turn) -> Picture | None:
        """The picture that the referents' boxes lie in, for the browser to show."""
        return None

    def phrases(self, text: str, turn: Turn) -> list[str]:
        """The phrases in a message for one of the further `tools`."""
        return [text]

    def question(self, options: Sequence[Referent], request: Request, turn: Turn) -> Clarification:
        return clarifying.ask(options, self.asks_about, "one")

    def missing(self, phrase: str, request: Request, turn: Turn) -> Request:
        """What to do in place of a request whose first phrase means nothing here."""
        return Request(says="I can't tell what that refers to.")

    @property
    def name(self) -> str:
        return registry.name_of(type(self))

    @cached_property
    def toolbox(self) -> dict[str, Tool]:
        own = [each if isinstance(each, Tool) else as_tool(each) for each in self.own_tools()]
        return {tool.name: tool for tool in (*own, *self.tools)}

    @cached_property
    def dialogue(self) -> Compiled:
        """The graph of a turn, which saves its own state. A `Conversation` is the safer way in."""
        return build_dialogue(self, self.resolve.compiled, self.checkpoints.saver)

    @cached_property
    def unsaved_dialogue(self) -> Compiled:
        """The same graph, from a conversation's whole state to the next one."""
        return build_dialogue(self, self.resolve.compiled, checkpointer=False)

    def plan(self, turn: Turn) -> list[Request]:
        """What the message asks for, by a model that calls tools if there is one."""
        if requests := self._the_other_one(turn):
            return requests
        if "tool_calls" in self.model.abilities:
            return Leader(self, turn).plan()
        return self.read(turn) or [self.cannot(turn)]

    def read(self, turn: Turn) -> list[Request]:
        """What the message asks for, without a model that calls tools."""
        if tools := selected(turn.message, self.tools, self.reader):
            return [self.request_for(tools[0], turn.message, turn)]
        return self.understand(turn)

    def cannot(self, turn: Turn) -> Request:
        return Request(says=f"I can't help with that. {self.abilities(turn)}", unanswered=True)

    def abilities(self, turn: Turn) -> str:
        lines = [f"- {tool.description.splitlines()[0]}" for tool in self.toolbox.values()]
        return "\n".join(["I can:", *lines])

    def request_for(self, chosen: Selected, text: str, turn: Turn) -> Request:
        """A request for a tool that some words have selected."""
        tool = chosen.tool
        return Request(
            tool=tool.name,
            arguments=tool.read(text),
            phrases=self.phrases(chosen.rest, turn) if tool.needs == "referents" else [],
            unsure=tool.changes and not chosen.sure,
        )

    def hear(self, turn: Turn) -> list[Request]:
        """What a message makes of the request that waits, and then whatever else it asks for.

        Nothing, if it leaves the question unanswered.
        """
        waiting, asked = turn.previous, turn.question
        assert waiting and asked
        if asked.about != "referent":
            said = plain_words(turn.message)
            if choice := next((each for each in asked.choices if plain_words(each) == said), None):
                return [self.answered(choice, turn)]
            return self.hear_freely(turn)
        earlier = (each.mentioned for each in reversed(turn.history[:-1]))
        recent = next((ids for ids in earlier if 0 < len(ids) < len(asked.options)), ())
        heard = clarifying.hear(turn.message, asked, [*recent, *waiting.referents])
        if heard is None:
            return self.hear_freely(turn)
        if heard.outcome == "withdrawn":
            return [self.answered(NO, turn)]
        if heard.outcome == "narrowed" and heard.ids[1:]:
            return [waiting.answered_by("", heard.ids)]
        waiting.settle(heard.ids, among=asked.options)
        return [waiting]

    def hear_freely(self, turn: Turn) -> list[Request]:
        """`hear`, for a message that is none of the answers on offer."""
        assert turn.previous and turn.question
        if turn.question.about != "referent" or self.read(turn):
            return []
        return [turn.previous.answered_by(turn.message, turn.options)]

    def answered(self, choice: str, turn: Turn) -> Request:
        """The request that waits, given a yes, a no or its argument's value."""
        waiting, asked = turn.previous, turn.question
        assert waiting and asked
        if choice == NO:
            rival = waiting.rival if asked.about == "reading" else None
            if rival and rival.tool in self.toolbox and not self.is_change(rival):
                return rival
            return Request(says="All right, I've left that.")
        if asked.about == "argument":
            return waiting.but(arguments=waiting.arguments | {asked.attribute: choice})
        return waiting.but(unsure=False, rival=None)

    def is_change(self, request: Request) -> bool:
        """Whether a request is for a tool that changes something."""
        return request.tool in self.toolbox and self.toolbox[request.tool].changes

    def dropped(self, requests: Sequence[Request], turn: Turn) -> list[Request]:
        """What to say of requests that waited on a question, when the subject changes."""
        first, *later = requests
        lost = [each for each in ([first] * self.is_change(first) + later) if each.tool]
        quotes = [f'"{each}"' for each in dict.fromkeys(each.message[:80] for each in lost)]
        return [Request(says=f"I haven't done this yet: {listed(quotes)}.")] if lost else []

    def completed(self, request: Request, turn: Turn) -> list[Request]:
        """What a request comes to, now that its phrases are settled."""
        return [request]

    def doubt(self, request: Request, turn: Turn) -> Clarification | None:
        """The question that must be answered before a request is carried out, if there is one."""
        if request.says or (call := self._call(request, turn)) is None:
            return None
        tool, rival = self.toolbox[request.tool], request.rival
        if not request.unsure:
            return tool.lacks(call)
        text = tool.offer(call)
        if rival and rival.tool in self.toolbox and (request.referents or not rival.phrases):
            rival.phrases, rival.referents = [], request.referents
            if other := self._call(rival, turn):
                text += f", or {self.toolbox[rival.tool].offer(other)}"
        return Clarification.of_values(f"Shall I {text}?", "", (YES, NO), request.referents)

    def worded(self, steps: Sequence[Done], turn: Turn) -> str | list[Request]:
        """The reply to a turn, or the further requests of a model that has seen the answers."""
        if self.shares_results and any(each.request.call for each in steps):
            return Leader(self, turn).review(steps)
        return self.plainly(steps, turn)

    def plainly(self, steps: Sequence[Done], turn: Turn) -> str:
        """The tools' own text."""
        return "\n".join(each.text for each in steps)

    def request(self, tool: str, arguments: dict[str, Any]) -> Request:
        """A LangChain tool call as a request."""
        about = arguments.get(ABOUT) or ["it"]
        phrases = [str(each) or "it" for each in (about if isinstance(about, list) else [about])]
        return Request(
            tool=tool,
            arguments={key: value for key, value in arguments.items() if key != ABOUT},
            phrases=phrases if self.toolbox[tool].needs == "referents" else [],
        )

    def carry_out(self, request: Request, turn: Turn) -> Answer:
        """Run a request whose phrases are settled. A tool that fails changes no memory."""
        if request.says:
            return Answer(request.says, request.referents)
        if request.tool not in self.toolbox:
            return Answer(f'The tool "{request.tool}" is no longer available.')
        tool, memory = self.toolbox[request.tool], deepcopy(turn.memory)
        try:
            tool.Arguments(**request.arguments)
        except ValidationError as error:
            problem = error.errors()[0]
            name = " ".join(map(str, problem["loc"])).replace("_", " ")
            return Answer(f"I can't do that ({name}: {problem['msg'].lower()}).")
        call = self._call(request, turn)
        assert call
        try:
            answer = tool.run(replace(call, memory=memory))
            memory = json.loads(json.dumps(memory))
        except (SetupError, RunError):
            raise
        except (UserError, NoAnswer) as error:
            return Answer(str(error), request.referents)
        except Exception as error:
            if type(tool).__module__.startswith("deixis."):
                raise
            cause = f"{type(error).__name__}: {first_line(error)}"
            return Answer(f'The tool "{tool.name}" failed ({cause}).')
        turn.memory.clear()
        turn.memory.update(memory)
        return answer if isinstance(answer, Answer) else Answer(str(answer), request.referents)

    def _the_other_one(self, turn: Turn) -> list[Request]:
        last = turn.previous
        if not (last and last.referents and clarifying.means_the_other(turn.message)):
            return []
        settled = len(last.passed_over) == 1
        update = {
            "phrases": [] if settled else ["the other one"],
            "referents": last.passed_over if settled else [],
            "passed_over": last.referents if settled else [],
            "corrects": last.referents,
        }
        return [last.but(batch="", **update)]

    def _call(self, request: Request, turn: Turn) -> Call | None:
        """None if there is no such tool, or it refuses the arguments."""
        try:
            arguments = self.toolbox[request.tool].Arguments(**request.arguments)
        except (KeyError, ValidationError):
            return None
        referents, context = self.referents(request.referents, turn), self.context(turn)
        return Call(
            request.message,
            referents,
            arguments,
            turn.memory,
            request.corrects,
            context,
            request.batch,
            request.said,
        )
