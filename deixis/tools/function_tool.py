"""A typed function with a docstring, as a tool."""

import inspect
from collections.abc import Callable, Sequence
from typing import (
    Any,
    ClassVar,
    Literal,
    TypedDict,
    Unpack,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

from pydantic import create_model

from deixis.core.errors import SetupError, suggest
from deixis.core.reference import Referent
from deixis.language.english import number_of
from deixis.language.tokens import plain_words
from deixis.tools.tool import Answer, Call, Tool

Function = Callable[..., str | Answer]
_SEVERAL = (list[Referent], Sequence[Referent])


class FunctionTool(Tool):
    """The base of the class that `as_tool` makes for each function."""

    function: ClassVar[Any]
    supplied: ClassVar[dict[str, Any]]
    """The types of the parameters that the assistant fills: referents, and the `Call`."""

    def __call__(self, *args: Any, **named: Any) -> Any:
        return type(self).function(*args, **named)

    def run(self, call: Call) -> str | Answer:
        if Referent not in self.supplied.values():
            return self._answer(call, None)
        answers = [self._answer(call, each) for each in call.referents]
        if len(answers) == 1:
            return answers[0]
        return "\n".join(each if isinstance(each, str) else each.text for each in answers)

    def read(self, message: str) -> dict[str, Any]:
        """Only closed forms: a whole number, or one of a `Literal`'s values."""
        words, arguments = plain_words(message), {}
        # "One" mostly stands for a noun, as in "the red one".
        numbers = [number_of(word) for word in words if word != "one"]
        for name, field in self.Arguments.model_fields.items():
            found: list[Any] = []
            if field.annotation is int:
                found = [number for number in numbers if number is not None]
            elif get_origin(field.annotation) is Literal:
                said = f" {' '.join(words)} "
                values = get_args(field.annotation)
                found = [each for each in values if f" {' '.join(plain_words(str(each)))} " in said]
            if len(found) == 1:
                arguments[name] = found[0]
        return arguments

    def _answer(self, call: Call, referent: Referent | None) -> str | Answer:
        values = {Call: call, Referent: referent}
        supplied = {
            k: values.get(type_, list(call.referents)) for k, type_ in self.supplied.items()
        }
        answer = self(**supplied, **dict(call.arguments))
        return answer if isinstance(answer, Answer) else str(answer)


class Selection(TypedDict, total=False):
    """How a function comes to be chosen: see `Tool`."""

    examples: Sequence[str]
    triggers: Sequence[str]
    changes: bool


@overload
def as_tool(function: Function, /, **chosen: Unpack[Selection]) -> FunctionTool: ...
@overload
def as_tool(**chosen: Unpack[Selection]) -> Callable[[Function], FunctionTool]: ...
def as_tool(function: Function | None = None, /, **chosen: Any) -> Any:
    """Make a tool of a function. Its docstring says what it does, and its types what it needs.

    A `Referent` parameter gets the thing that the person means; if they mean several, the function
    is called for each. `list[Referent]` gets them all at once, and `Call` the whole call. Any other
    parameter is an argument.
    """
    if unknown := min(chosen.keys() - Selection.__optional_keys__, default=None):
        raise SetupError(
            f'as_tool takes no "{unknown}". {suggest(unknown, Selection.__optional_keys__)}'
        )
    if function is None:
        return lambda later: as_tool(later, **chosen)
    name, types = function.__name__, get_type_hints(function, include_extras=True)
    if not function.__doc__:
        raise SetupError(f"The tool {name} needs a docstring that says what it does.")
    supplied, arguments = {}, dict[str, Any]()
    for key, parameter in inspect.signature(function).parameters.items():
        if key not in types:
            raise SetupError(f'The tool {name} needs a type for its parameter "{key}".')
        if types[key] in (Call, Referent, *_SEVERAL):
            supplied[key] = types[key]
        else:
            required = parameter.default is parameter.empty
            arguments[key] = (types[key], ... if required else parameter.default)
    pointing = [key for key, type_ in supplied.items() if type_ is not Call]
    if len(pointing) > 1:
        raise SetupError(f"The tool {name} takes referents twice: use one list[Referent].")
    members = {
        "__module__": function.__module__,
        "__qualname__": function.__qualname__,
        "__doc__": function.__doc__,
        "function": staticmethod(function),
        "supplied": supplied,
        **{key: (value,) if isinstance(value, str) else value for key, value in chosen.items()},
        "needs": "referents" if pointing else "nothing",
        "Arguments": create_model("Arguments", **arguments),
    }
    return type(name, (FunctionTool,), members)()
