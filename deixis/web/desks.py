"""The crisis desks: the configured store, which is shared, and two for each caller alone.

One of those holds its uploads. The other holds the demo, whose posts must not mix with real ones.
"""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock
from typing import Any, Literal, Self

from cachetools import LRUCache

from deixis.agents.crisis.agent import CrisisAssistant
from deixis.core.errors import UserError
from deixis.core.execution import Executor
from deixis.core.files import home
from deixis.memory.sql import DEMO
from deixis.web.callers import Caller
from deixis.web.imports import Import, Imports
from deixis.web.intake import Intake
from deixis.web.uploads import Upload, discard_older

OWN, SHARED = "own", "shared"
MAX_OPEN = 32
"""Private desks that are held in memory. Another is opened from its files when it is wanted."""
INTAKES_AT_ONCE = 2
WAITING, WAITING_DAYS = "waiting", 7


DeskName = Literal["shared", "own", "demo"]


@dataclass(frozen=True)
class Seat:
    """One caller at one desk."""

    visitor: str
    desk: str

    @classmethod
    def of(cls, caller: Caller, desk: DeskName | None) -> Self:
        return cls(caller.visitor, desk or SHARED)

    @property
    def name(self) -> str:
        """That of its store."""
        return {SHARED: SHARED, OWN: self.visitor, DEMO: DEMO + self.visitor}[self.desk]

    @property
    def thread(self) -> str:
        """At the shared desk too, a conversation is one caller's own."""
        return f"web-crisis-{self.desk}-{self.visitor}"

    def must_take_real_posts(self) -> None:
        if self.desk == DEMO:
            raise UserError("This is the demo: add your own posts under My desk.")


class _OpenAgents(LRUCache[str, CrisisAssistant]):
    def popitem(self) -> tuple[str, CrisisAssistant]:
        name, agent = super().popitem()
        agent.store.close()
        return name, agent


class Desks:
    def __init__(self, agent: CrisisAssistant, executor: Executor) -> None:
        # The assistant must talk of the posts in the queue beside it, so never of its own demo.
        self._shared, self._executor = agent.replaced(demo=False), executor
        self._private = _OpenAgents(MAX_OPEN)
        self._intakes: dict[str, Intake] = {}
        self._workers = ThreadPoolExecutor(INTAKES_AT_ONCE, "deixis-intake")
        self._lock = Lock()

    def expire(self) -> None:
        discard_older(home() / WAITING, WAITING_DAYS)
        self._shared.store.expire()

    def uploads(self, seat: Seat) -> Path:
        """Holds a desk's uploaded files until their posts are stored."""
        return home() / WAITING / seat.name

    def agent(self, seat: Seat) -> CrisisAssistant:
        """The assistant of the desk that a request is for, which holds its store and triage."""
        if (name := seat.name) == SHARED:
            return self._shared
        with self._lock:
            if name not in self._private:
                store = self._shared.store.private(name)
                triage = self._shared.triage.replaced(store=store)
                self._private[name] = self._shared.replaced(store=store, triage=triage)
            return self._private[name]

    def shared_posts(self) -> int:
        return self._shared.store.count()

    def intake(self, seat: Seat) -> Intake | None:
        """The desk's latest."""
        return self._intakes.get(seat.name)

    def start(self, seat: Seat, **what: Any) -> None:
        agent = self.agent(seat)
        with self._lock:
            self._must_be_idle(seat)
            for entry in what.get("imports", ()):
                Imports(agent.store).save(entry)
            intake = Intake(agent.store, agent.triage, self._executor, self.uploads(seat), **what)
            self._intakes[seat.name] = intake
            self._workers.submit(intake.run)

    def discard(self, seat: Seat, entries: list[Import]) -> None:
        """Give up the rest of some uploads."""
        store = self.agent(seat).store
        with self._lock:
            self._must_be_idle(seat)
            self._intakes.pop(seat.name, None)
            for entry in entries:
                Imports(store).save(replace(entry, folder=""))
                Upload(self.uploads(seat) / entry.folder).discard()

    def erase(self, seat: Seat, id: str) -> None:
        name = seat.name
        self._must_be_idle(seat)
        if not self._shared.store.erase([id], "" if name == SHARED else name):
            raise UserError(f'The store has no post "{id}".')

    def clear(self, seat: Seat) -> None:
        """Delete a private desk's posts, and the conversation about them."""
        if (name := seat.name) == SHARED:
            raise UserError("The shared desk cannot be cleared here: use deixis memory forget.")
        store, saved = self.agent(seat).store, self._shared.checkpoints
        with self._lock:
            self._must_be_idle(seat)
            self._intakes.pop(name, None)
            self._private.pop(name, None)
            store.close()
            self._shared.store.drop_private(name)
        for thread in saved.threads():
            if thread.startswith(seat.thread):
                saved.delete(thread)
        shutil.rmtree(self.uploads(seat), ignore_errors=True)
        saved.compact()

    def close(self) -> None:
        for intake in list(self._intakes.values()):
            intake.stopping.set()
        self._workers.shutdown(wait=False)

    def _must_be_idle(self, seat: Seat) -> None:
        if (intake := self.intake(seat)) and intake.running:
            raise UserError("This desk is still taking in posts: wait for that, or stop it.")
