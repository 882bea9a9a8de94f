"""What the server notes beside the conversations: whose each is, and which requests are done."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from time import time
from typing import Any

from limits import RateLimitItemPerHour
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.exceptions import HTTPException

from deixis.core.files import home
from deixis.memory.checkpoints import Checkpoints
from deixis.web.callers import Caller
from deixis.web.settings import MEGABYTE, ServerSettings

DAY = 86_400
MAX_CONVERSATIONS = 20
"""Of one shopper."""
PATIENCE = 120
"""Seconds after which a request that never ended is taken to have died with its process."""
_TABLES = (
    "CREATE TABLE IF NOT EXISTS visits_v1 (thread TEXT PRIMARY KEY, visitor TEXT NOT NULL,"
    " folder TEXT NOT NULL, seen BIGINT NOT NULL, bytes BIGINT NOT NULL)",
    "CREATE INDEX IF NOT EXISTS visits_v1_visitor ON visits_v1 (visitor)",
    "CREATE TABLE IF NOT EXISTS receipts_v1 (key TEXT PRIMARY KEY, request TEXT NOT NULL,"
    " began BIGINT NOT NULL, done INTEGER NOT NULL)",
)


@dataclass(frozen=True)
class Ledger:
    checkpoints: Checkpoints
    settings: ServerSettings

    def note(self, caller: Caller, thread: str, folder: str, size: int = 0) -> None:
        """Keep a conversation from expiring, and charge what it is about to store."""
        if caller.is_shopper:
            rows = self._run(
                "SELECT thread, bytes FROM visits_v1 WHERE visitor = ?", caller.visitor
            )
            quota = self.settings.quota_mb * MEGABYTE
            if len({thread, *(row[0] for row in rows)}) > MAX_CONVERSATIONS:
                raise HTTPException(429, "You have too many conversations: delete one.")
            if size and size + sum(row[1] for row in rows) > quota:
                raise HTTPException(413, "There is no room for another photo: start again.")
            hourly = RateLimitItemPerHour(quota)
            if size and not self._limiter.hit(hourly, caller.address, cost=size):
                raise HTTPException(429, "Too many photos have come from your address: try later.")
        self._run(
            "INSERT INTO visits_v1 VALUES (?, ?, ?, ?, ?) ON CONFLICT (thread)"
            " DO UPDATE SET seen = excluded.seen, bytes = visits_v1.bytes + excluded.bytes",
            *(thread, caller.visitor, folder, int(time()), size),
        )

    def delete(self, thread: str, folder: str) -> None:
        self.checkpoints.delete(thread)
        shutil.rmtree(home() / "uploads" / folder, ignore_errors=True)
        self._run("DELETE FROM visits_v1 WHERE thread = ?", thread)

    def expire(self) -> None:
        self._run("DELETE FROM receipts_v1 WHERE began < ?", int(time() - DAY))
        if days := self.settings.idle_days:
            idle = "SELECT thread, folder FROM visits_v1 WHERE seen < ?"
            for thread, folder in self._run(idle, int(time() - days * DAY)):
                self.delete(thread, folder)

    @contextmanager
    def once(self, key: str, request: str) -> Iterator[bool]:
        """Yield whether a request is still to be done. If the block fails, it stays so."""
        now = int(time())
        self._run(
            "DELETE FROM receipts_v1 WHERE key = ? AND done = 0 AND began < ?", key, now - PATIENCE
        )
        claim = "INSERT INTO receipts_v1 VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING RETURNING key"
        if not self._run(claim, key, request, now):
            earlier = self._run("SELECT request, done FROM receipts_v1 WHERE key = ?", key)
            if [tuple(row) for row in earlier] != [(request, 1)]:
                raise HTTPException(409, "That key is another request's, or its own is under way.")
            yield False
            return
        try:
            yield True
        except BaseException:
            self._run("DELETE FROM receipts_v1 WHERE key = ?", key)
            raise
        self._run("UPDATE receipts_v1 SET done = 1 WHERE key = ?", key)

    @cached_property
    def _limiter(self) -> FixedWindowRateLimiter:
        return FixedWindowRateLimiter(MemoryStorage())

    @cached_property
    def _ready(self) -> Checkpoints:
        with self.checkpoints.locked("the ledger's tables"):
            for statement in _TABLES:
                self.checkpoints.execute(statement)
        return self.checkpoints

    def _run(self, statement: str, *values: Any) -> list[Any]:
        return self._ready.execute(statement, *values)
