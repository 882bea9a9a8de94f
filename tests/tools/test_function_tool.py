from typing import Literal

import pytest

import deixis
from deixis.tools import Call, Referent, as_tool


@as_tool(triggers=["gift wrap"])
def wrap(item: Referent, call: Call, paper: Literal["gold", "plain"] = "plain") -> str:
    """Wrap an item as a gift."""
    call.memory.setdefault("wrapped", []).append(item.id)
    return f"{item.id} in {paper} paper."


def lend(items: list[Referent], days: int) -> str:
    """Lend items for some days."""
    return f"{len(items)} for {days} days."


def hours() -> str:
    """Say when the shop is open."""
    return "Nine to five."


@pytest.fixture
def chat():
    return deixis.chat("shopping", tools=[wrap, lend, hours])


def test_a_function_gets_the_item_once_the_assistant_has_asked_which(chat):
    assert chat.send("Can you gift wrap the jacket?").asks
    assert chat.send("both").reply == "J1 in plain paper.\nJ2 in plain paper."
    assert chat.memory["wrapped"] == ["J1", "J2"]
    assert chat.send("wrap the hat, with gold paper").reply == "H1 in gold paper."


def test_its_other_parameters_are_typed_arguments(chat):
    assert chat.send("lend me the hat and the red dress for 3 days").reply == "2 for 3 days."
    assert "days" in chat.send("lend me the hat").reply
    assert chat.send("what are your hours?").reply == "Nine to five."
    (tool,) = [tool for tool in chat.tools() if tool.name == "lend"]
    assert (tool.description, set(tool.args)) == ("Lend items for some days.", {"about", "days"})


def test_it_is_still_a_function():
    assert wrap(Referent(id="X", description="x"), Call(), "gold") == "X in gold paper."


def test_a_missing_docstring_or_type_is_named():
    def untyped(item):
        """Do something."""

    for function, complaint in (
        (untyped, 'a type for its parameter "item"'),
        (lambda: "", "docstring"),
    ):
        with pytest.raises(deixis.SetupError, match=complaint):
            as_tool(function)
