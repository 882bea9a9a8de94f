"""The crisis desks: the configured store, which is shared, and two for each browser alone.

One of those holds its uploads. The other holds the demo, whose posts must not mix with real ones.
"""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any

from cachetools import LRUCache

from deixis.agents.conversation import Conversation
from deixis.agents.crisis.agent import CrisisAssistant
from deixis.core.errors import UserError
from deixis.core.execution import Executor
from deixis.core.files import home
from deixis.memory.sql import DEMO
from deixis.web.endpoints import log, sentence
from deixis.web.imports import Import, Imports
from deixis.web.intake import Intake
from deixis.web.uploads import Upload, discard_older
from deixis.web.visit import Visit

OWN, SHARED = "own", "shared"
MAX_OPEN = 32
"""Private desks that are held in memory. Another is opened from its files when it is wanted."""
INTAKES_AT_ONCE = 2
WAITING, WAITING_DAYS = "waiting", 7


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
        self._closing = Event()
        Thread(target=self._tidy, name="deixis-tidy", daemon=True).start()

    def _tidy(self) -> None:
        while True:
            try:
                discard_older(home() / WAITING, WAITING_DAYS)
                self._shared.store.expire()
            except Exception as error:
                log.warning(f"Old posts could not be erased: {sentence(error)}")
            if self._closing.wait(3600):
                return

    def uploads(self, visit: Visit) -> Path:
        """Holds a desk's uploaded files until their posts are stored."""
        return home() / WAITING / _name(visit)

    def agent(self, visit: Visit) -> CrisisAssistant:
        """The assistant of the desk that a request is for, which holds its store and triage."""
        if (name := _name(visit)) == SHARED:
            return self._shared
        with self._lock:
            if name not in self._private:
                store = self._shared.store.private(name)
                triage = self._shared.triage.replaced(store=store)
                self._private[name] = self._shared.replaced(store=store, triage=triage)
            return self._private[name]

    def conversation(self, visit: Visit) -> Conversation:
        """At the shared desk too, a conversation is one browser's own."""
        return Conversation(self.agent(visit), f"web-crisis-{desk_of(visit)}-{visit.visitor}")

    def shared_posts(self) -> int:
        return self._shared.store.count()

    def intake(self, visit: Visit) -> Intake | None:
        """The desk's latest."""
        return self._intakes.get(_name(visit))

    def start(self, visit: Visit, **what: Any) -> None:
        agent = self.agent(visit)
        with self._lock:
            self._must_be_idle(visit)
            for entry in what.get("imports", ()):
                Imports(agent.store).save(entry)
            intake = Intake(agent.store, agent.triage, self._executor, self.uploads(visit), **what)
            self._intakes[_name(visit)] = intake
            self._workers.submit(intake.run)

    def discard(self, visit: Visit, entries: list[Import]) -> None:
        """Give up the rest of some uploads."""
        store = self.agent(visit).store
        with self._lock:
            self._must_be_idle(visit)
            self._intakes.pop(_name(visit), None)
            for entry in entries:
                Imports(store).save(replace(entry, folder=""))
                Upload(self.uploads(visit) / entry.folder).discard()

    def erase(self, visit: Visit, id: str) -> None:
        name = _name(visit)
        self._must_be_idle(visit)
        if not self._shared.store.erase([id], "" if name == SHARED else name):
            raise UserError(f'The store has no post "{id}".')

    def clear(self, visit: Visit) -> None:
        """Delete a private desk's posts, and the conversation about them."""
        if (name := _name(visit)) == SHARED:
            raise UserError("The shared desk cannot be cleared here: use deixis memory forget.")
        store, conversation = self.agent(visit).store, self.conversation(visit)
        with self._lock:
            self._must_be_idle(visit)
            self._intakes.pop(name, None)
            self._private.pop(name, None)
            store.close()
            self._shared.store.drop_private(name)
        conversation.delete()
        shutil.rmtree(self.uploads(visit), ignore_errors=True)
        self._shared.checkpoints.compact()

    def close(self) -> None:
        self._closing.set()
        for intake in list(self._intakes.values()):
            intake.stopping.set()
        self._workers.shutdown(wait=False)

    def _must_be_idle(self, visit: Visit) -> None:
        if (intake := self.intake(visit)) and intake.running:
            raise UserError("This desk is still taking in posts: wait for that, or stop it.")


def desk_of(visit: Visit) -> str:
    return visit.text("desk") if visit.text("desk") in (SHARED, DEMO) else OWN


def _name(visit: Visit) -> str:
    return {SHARED: SHARED, OWN: visit.visitor, DEMO: DEMO + visit.visitor}[desk_of(visit)]
