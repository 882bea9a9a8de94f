"""Keeping requests to one model within its concurrency, its rate and the run's budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore, Lock

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.rate_limiters import InMemoryRateLimiter

from deixis.core.errors import RunError
from deixis.core.usage import spend

# One meter may be fed by several models' threads.
_counting = Lock()


class Limits:
    """Shared by the threads that call one model. Each of several `processes` takes its share."""

    def __init__(
        self,
        model: str,
        concurrency: int,
        requests_per_minute: float | None,
        token_budget: int | None,
        processes: int = 1,
    ) -> None:
        self._model = model
        self._slots = BoundedSemaphore(max(concurrency // processes, 1))
        self._budget = token_budget
        self._share = 1 / processes
        self._spent = 0
        self._pace = None
        if requests_per_minute:
            rate = requests_per_minute / 60 / processes
            self._pace = InMemoryRateLimiter(
                requests_per_second=rate, check_every_n_seconds=min(0.1, 0.1 / rate)
            )
            self._pace.available_tokens = 1  # Or the first request would wait a whole interval.

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until a request may go out."""
        with self._slots:
            if self._pace:
                self._pace.acquire()
            if self._budget is not None and self._spent >= self._budget * self._share:
                raise RunError(
                    f"The token_budget of {self._budget:,} for {self._model} is spent: finished "
                    "rows are saved, so run the same command again to go on, or raise it."
                )
            yield

    def count(self, request: list[BaseMessage], reply: AIMessage) -> None:
        usage = reply.usage_metadata
        with _counting:
            if usage:
                spend(usage["input_tokens"], usage["output_tokens"])
                self._spent += usage["input_tokens"] + usage["output_tokens"]
            else:
                # A server that reports no usage must still not be given an endless budget.
                self._spent += count_tokens_approximately([*request, reply])
