"""The versions of what deixis stores, and bringing an older one up to date."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from deixis.core.errors import SetupError

Stored = TypeVar("Stored")


@dataclass
class Format(Generic[Stored]):
    """To change a stored format, append a migration. That raises its version."""

    migrations: Sequence[Callable[[Stored], Stored]] = ()
    """The first turns version 1 into version 2, and so on."""

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def upgraded(self, stored: Stored, version: int, name: object) -> Stored:
        """`stored` in the current version. `name` is what an error calls it."""
        if version > self.version:
            raise SetupError(f"{name} is from a newer deixis: upgrade to open it.")
        for migrate in self.migrations[version - 1 :]:
            stored = migrate(stored)
        return stored
