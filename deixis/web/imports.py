"""A desk's record of its uploads. It is kept in the store, so it outlasts a restart."""

from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from uuid import uuid4

from deixis.memory.erasing import PROBLEMS
from deixis.memory.store import Store

NOTE = "imports"
KEPT = 20
"""How many finished ones stay on record."""


@dataclass
class Import:
    files: str
    folder: str = ""
    """Where its files wait, for as long as some of their posts are not stored."""
    date_order: str | None = None
    asks_date_order: bool = False
    stored: int = 0
    total: int | None = None
    problems: int = 0
    time: str = field(default_factory=lambda: datetime.now(UTC).isoformat())
    id: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True)
class Imports:
    store: Store

    def all(self) -> list[Import]:
        """The latest first."""
        return [Import(**each) for each in self.store.note(NOTE) or ()]

    def unfinished(self) -> list[Import]:
        return [each for each in self.all() if each.folder]

    def problems(self, id: str) -> list[str]:
        return list(self.store.note(PROBLEMS + id) or ())

    def save(self, entry: Import, problems: list[str] | None = None) -> None:
        if problems is not None:
            entry.problems = len(problems)
            self.store.keep_note(PROBLEMS + entry.id, problems or None)
        by_id = {each.id: each for each in self.all()} | {entry.id: entry}
        listed = sorted(by_id.values(), key=lambda each: each.time, reverse=True)
        for old in [each for each in listed if not each.folder][KEPT:]:
            listed.remove(old)
            self.store.keep_note(PROBLEMS + old.id, None)
        self.store.keep_note(NOTE, [*map(asdict, listed)])
