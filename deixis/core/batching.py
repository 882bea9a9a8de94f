"""Sharing one model's calls among threads, and sparing it the inputs that it saw lately."""

import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

Result = TypeVar("Result")


class Batched(Generic[Result]):
    """One call runs at a time, and takes along what other threads have asked for meanwhile."""

    def __init__(self, size: int = 4096) -> None:
        self.recent: LRUCache[Hashable, Result] = LRUCache(size)
        self._calling, self._caching = threading.Lock(), threading.Lock()
        self._waiting: dict[int, dict[Hashable, Any]] = {}

    def __call__(
        self,
        compute: Callable[[list[Any]], Iterable[Result]],
        items: Sequence[Any],
        keys: Sequence[Hashable] | None = None,
    ) -> list[Result]:
        """A result for each item. Every caller gives the same `compute`."""
        keys = items if keys is None else keys
        own, found = dict(zip(keys, items, strict=True)), dict[Hashable, Result]()

        def missing(asked: dict[Hashable, Any]) -> dict[Hashable, Any]:
            with self._caching:
                found.update({key: self.recent[key] for key in asked if key in self.recent})
            return {key: item for key, item in asked.items() if key not in found}

        def add(new: dict[Hashable, Any]) -> None:
            results = dict(zip(new, compute([*new.values()]) if new else (), strict=True))
            found.update(results)
            with self._caching:
                self.recent.update(results)

        if wanted := missing(own):
            self._waiting[threading.get_ident()] = wanted
            with self._calling:
                del self._waiting[threading.get_ident()]
                others = {k: v for each in self._waiting.copy().values() for k, v in each.items()}
                if others and missing(wanted):
                    with suppress(Exception):  # A bad input then fails only for its own caller.
                        add(missing(wanted | others))
                add(missing(wanted))
        return [found[key] for key in keys]
