"""What can go wrong, sorted by whose mistake it is and how much of a run it ends."""

import logging
from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType
from typing import Literal

Failure = Literal["refused", "unparsable", "failed"]

log = logging.getLogger("deixis")
"""For what a user should know of, though the work goes on. By default it prints to stderr."""


class DeixisError(Exception):
    """An error whose message is one sentence meant for the user."""


class UserError(DeixisError, ValueError):
    """One input is wrong. A command exits with 2; a run over many rows records it and goes on."""


class SetupError(UserError):
    """The config, a model's name or a key is wrong, so no input could succeed."""


class RunError(DeixisError):
    """The run cannot go on, through no mistake of the user's. A command exits with 1."""


class NoAnswer(DeixisError):
    """A model gave nothing usable for one input. A graph turns this into a decision's status."""

    reply = ""
    """What the model said, if it said anything."""

    def __init__(self, status: Failure, detail: str) -> None:
        super().__init__(status, detail)
        self.status: Failure = status
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


def suggest(word: str, known: Iterable[str]) -> str:
    """The sentence that follows "no such name": the nearest spelling, or else all the names."""
    names = sorted(known)
    if nearest := get_close_matches(word.lower(), names, n=1):
        return f'Did you mean "{nearest[0]}"?'
    return f"Choose from: {', '.join(names)}." if names else "There is nothing to choose from."


def first_line(error: BaseException) -> str:
    """Another library's error, cut to what fits in one of our sentences."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise SetupError(
            f'{module} is not installed: run pip install ".[{extra}]" in the deixis folder.'
        ) from error
