"""Something that an assistant can do."""

import inspect
import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import BaseModel, Field, create_model

from deixis.core import registry
from deixis.core.plugin import Plugin
from deixis.core.reference import Id, Referent
from deixis.language.english import listed, with_the
from deixis.tools.clarifying import Clarification

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

ABOUT = "about"
"""The argument in which a model names what a call concerns."""


class NoArguments(BaseModel):
    pass


@dataclass(frozen=True)
class Call:
    """What a tool is given."""

    message: str = ""
    """What the person said."""
    referents: Sequence[Referent] = ()
    """What they meant. Any doubt has been settled by asking them."""
    arguments: Any = field(default_factory=NoArguments)
    """An instance of the tool's `Arguments`."""
    memory: dict[str, Any] = field(default_factory=dict)
    """The conversation's own JSON values. Changes are saved with the turn, if the tool returns."""
    corrects: Sequence[Id] = ()
    """What the last call was about, if the person has now said that it was the wrong thing."""
    context: Any = None
    """What the assistant works on: the shopping assistant's `Shop`, say."""
    batch: str = ""
    """The same for all the calls that one message asks for."""
    phrases: Sequence[str] = ()
    """The person's words for the `referents`."""


@dataclass(frozen=True)
class Answer:
    """A tool's reply, where it is about other things than the call's referents."""

    text: str
    mentioned: Sequence[Id] = ()
    """In the order in which the text names them, so that "the second one" can follow."""
    data: dict[str, Any] = field(default_factory=dict)
    """JSON values for the reply's `data`."""


class Tool(Plugin):
    """Subclass it, and say in the docstring what it does: that is how it comes to be chosen."""

    kind: ClassVar[str] = "tool"
    called: ClassVar[str] = ""
    """Its name, where that is neither its entry point's nor its class's in snake case."""
    examples: ClassVar[tuple[str, ...]] = ()
    """A few messages that ask for it. One that means much the same selects it."""
    triggers: ClassVar[tuple[str, ...]] = ()
    """Words or phrases that select it outright, as its name does."""
    changes: ClassVar[bool] = False
    """Whether it changes something, so that a doubtful request for it is confirmed first."""
    needs: ClassVar[Literal["nothing", "referents"]] = "referents"
    """Whether it must be told which item or post it concerns."""
    Arguments: ClassVar[type[BaseModel]] = NoArguments

    @classmethod
    def adapt(cls, foreign: object) -> Plugin:
        from deixis.tools.function_tool import as_tool

        return as_tool(foreign) if inspect.isfunction(foreign) else super().adapt(foreign)

    @abstractmethod
    def run(self, call: Call) -> str | Answer:
        """The reply, in whole sentences. A `UserError`'s sentence is also given as the reply."""

    def read(self, message: str) -> dict[str, Any]:
        """The `Arguments` in a message, for when no model can fill them in."""
        return {}

    def lacks(self, call: Call) -> Clarification | None:
        """The question for an argument that the call cannot do without."""
        return None

    def offer(self, call: Call) -> str:
        """What the call would do, for a question that confirms it: "add the hat"."""
        deed = self.description.splitlines()[0].rstrip(".")
        about = listed([with_the(each.description) for each in call.referents[:3]])
        return deed[0].lower() + deed[1:] + (f" ({about})" if about else "")

    @property
    def name(self) -> str:
        name = self.called or registry.name_of(type(self))
        return re.sub(r"(?<=[a-z])(?=[A-Z])|[^\w-]", "_", re.split("[:.]", name)[-1]).lower()

    @property
    def description(self) -> str:
        return inspect.cleandoc(type(self).__doc__ or self.name)

    def triggered(self, message: str) -> re.Match[str] | None:
        """The first place where a message holds one of the triggers."""
        words = sorted((*self.triggers, re.sub("[_-]", " ", self.name)), key=len, reverse=True)
        pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?:s|es|d|ed|ing)?(?!\w)"
        return re.search(pattern, message, re.IGNORECASE)

    def as_langchain(self, run: Callable[..., str] | None = None) -> "BaseTool":
        """This tool for LangChain. `Conversation.tools` gives ones that can resolve `about`."""
        from langchain_core.tools import StructuredTool

        fields: dict[str, Any] = {}
        if self.needs == "referents":
            hint = (
                "One phrase for each thing that this concerns, in the person's own words, such as "
                '"the red jacket" or "it". Add no detail: they are asked if several fit.'
            )
            fields[ABOUT] = (list[str], Field(description=hint))

        def invoke(**arguments: Any) -> str:
            if run:
                return run(**arguments)
            named = [Referent(id=words, description=words) for words in arguments.pop(ABOUT, ())]
            answer = self.run(Call(referents=named, arguments=self.Arguments(**arguments)))
            return answer if isinstance(answer, str) else answer.text

        return StructuredTool(
            name=self.name,
            description=self.description,
            args_schema=create_model(self.name, __base__=self.Arguments, **fields),
            func=invoke,
        )
