"""Counting the tokens that a piece of work spends, however many models it calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pydantic import BaseModel


class Usage(BaseModel):
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
        )


_meters: ContextVar[tuple[Usage, ...]] = ContextVar("meters", default=())


@contextmanager
def metered() -> Iterator[Usage]:
    """Yield a `Usage` that grows with every model call made inside the block."""
    usage = Usage()
    token = _meters.set((*_meters.get(), usage))
    try:
        yield usage
    finally:
        _meters.reset(token)


def spend(input_tokens: int, output_tokens: int = 0) -> None:
    """Called by a model to add one call's tokens to every open meter."""
    for usage in _meters.get():
        usage.input_tokens += input_tokens
        usage.output_tokens += output_tokens
