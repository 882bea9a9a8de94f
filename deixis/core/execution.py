"""Running one function over many inputs."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import ClassVar, TypeVar

from pydantic import Field

from deixis.core.plugin import Plugin

Item = TypeVar("Item")
Result = TypeVar("Result")


class Executor(Plugin):
    kind: ClassVar[str] = "executor"

    @abstractmethod
    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], concurrency: int = 1
    ) -> Iterator[tuple[Item, Result]]:
        """Yield each item with its result, once, as it finishes. An exception ends the run.

        `work` may be sent to another process, so it should hold plugins, not loaded models.
        `concurrency` is how many calls at once its models can take: see `concurrency_of`.
        """


class LocalExecutor(Executor):
    """Work in this process, in threads where a model can take several calls at once."""

    workers: int | None = Field(default=None, ge=1, le=1024)
    """Threads to use. By default, as many as the model's `concurrency`."""

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], concurrency: int = 1
    ) -> Iterator[tuple[Item, Result]]:
        workers = self.workers or concurrency
        if workers == 1:
            yield from ((item, work(item)) for item in items)
            return
        waiting = iter(items)
        running: dict[Future[Result], Item] = {}
        failure: BaseException | None = None
        with ThreadPoolExecutor(workers) as pool:
            while True:
                # After a failure nothing new starts, but results already paid for are kept.
                for item in islice(waiting, 0 if failure else workers - len(running)):
                    running[pool.submit(work, item)] = item
                if not running:
                    break
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    item = running.pop(future)
                    if future.exception():
                        failure = failure or future.exception()
                    else:
                        yield item, future.result()
        if failure:
            raise failure


def concurrency_of(*plugins: Plugin) -> int:
    """The most calls at once that any model inside `plugins` can take."""
    return max(
        (getattr(part, "concurrency", 1) for plugin in plugins for part in plugin.parts()),
        default=1,
    )
