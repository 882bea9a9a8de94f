"""An assistant: its tools, and what the dialogue graph must be told about its world."""

import json
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import ValidationError, model_validator

from deixis.core import registry
from deixis.core.errors import NoAnswer, RunError, SetupError, UserError, first_line, suggest
from deixis.core.picture import Picture
from deixis.core.plugin import Plugin, part
from deixis.core.reference import Id, Reference, Referent
from deixis.core.scene import SceneObject
from deixis.graphs.base import Compiled, Graph
from deixis.graphs.dialogue import build_dialogue
from deixis.graphs.turn import Request, Turn
from deixis.memory.checkpoints import Checkpoints
from deixis.models.base import Message, Model, Prompt
from deixis.tools import clarifying
from deixis.tools.clarifying import Clarification
from deixis.tools.function_tool import Function, as_tool
from deixis.tools.tool import ABOUT, Answer, Call, Tool

RECALLED_TURNS = 6
"""How much of the conversation a model that calls tools is shown."""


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
    """One agent serves many conversations at once, so all that it remembers is in `Turn.memory`.

    A model that can call tools only chooses them. Every reply is the tools' own text.
    """

    kind: ClassVar[str] = "agent"
    purpose: ClassVar[str] = "You are an assistant."
    """Tells a model that calls tools what its job is."""
    sources: ClassVar[Mapping[str, Source]] = {}
    """What `open` takes. Each is a keyword of `deixis.chat`, a `--source`, and an upload button."""
    asks_about: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """The referents' attributes that a question may name, in tiers: see `clarifying.ask`."""

    model: Model = part(Model, "local")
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
        """Read the message by rule. If it may only describe one of `turn.options`, return []."""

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
        """What the message asks for."""
        return (
            self._the_other_one(turn)
            or self._chosen_by_model(turn)
            or self.triggered(self.tools, turn)
            or self.understand(turn)
            or [Request(says=f"I didn't follow that. {self.greeting(turn)}")]
        )

    def changes_subject(self, turn: Turn) -> bool:
        """Whether a message leaves the assistant's question unanswered."""
        return bool(self.triggered(self.tools, turn) or self.understand(turn))

    def request(self, tool: str, arguments: dict[str, Any]) -> Request:
        """A LangChain tool call as a request."""
        about = arguments.get(ABOUT) or ["it"]
        phrases = [str(each) for each in (about if isinstance(about, list) else [about])]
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
            arguments = tool.Arguments(**request.arguments)
        except ValidationError as error:
            problem = error.errors()[0]
            name = " ".join(map(str, problem["loc"])).replace("_", " ")
            return Answer(f"I can't do that ({name}: {problem['msg'].lower()}).")
        referents = self.referents(request.referents, turn)
        context = self.context(turn)
        try:
            answer = tool.run(
                Call(request.message, referents, arguments, memory, request.corrects, context)
            )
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
        return [last.model_copy(update=update)]

    def triggered(self, tools: Iterable[Tool], turn: Turn) -> list[Request]:
        """A request for the tool whose longest trigger is in the message."""
        matches = [(found, tool) for tool in tools if (found := tool.triggered(turn.message))]
        if not matches:
            return []
        found, tool = max(matches, key=lambda match: len(match[0][0]))
        rest = f"{turn.message[: found.start()]} , {turn.message[found.end() :]}"
        phrases = self.phrases(rest, turn) if tool.needs == "referents" else []
        return [Request(tool=tool.name, arguments=tool.read(turn.message), phrases=phrases)]

    def _chosen_by_model(self, turn: Turn) -> list[Request]:
        if "tool_calls" not in self.model.abilities:
            return []
        rules = (
            f"{self.purpose} Call the tools that the last message asks for, all at once. Their "
            "output is the reply, so state no fact yourself. Call none for small talk."
        )
        messages = [Message("system", rules)]
        for exchange in turn.history[-RECALLED_TURNS:]:
            # A reply may quote a post or a catalogue, whose words must not steer the model.
            outline = f"(The tools answered about {len(exchange.mentioned)} things.)"
            messages += [Message("user", exchange.user), Message("assistant", outline)]
        prompt = Prompt((*messages, Message("user", turn.message)))
        tools = [tool.as_langchain() for tool in self.toolbox.values()]
        try:
            calls = self.model.call_tools(prompt, tools)
        except NoAnswer:
            return []
        return [self.request(c["name"], c["args"]) for c in calls if c["name"] in self.toolbox]
