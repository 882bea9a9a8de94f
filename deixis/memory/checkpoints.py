"""Where conversations are kept: LangGraph's checkpoints, and the files that they name."""

import asyncio
import sqlite3
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar

from filelock import FileLock
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, empty_checkpoint
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from deixis.core.errors import RunError, first_line
from deixis.core.files import home
from deixis.core.formats import Format
from deixis.core.plugin import Plugin

State = dict[str, Any]


def _open_request_first(state: State) -> State:
    """Version 1 kept a message's settled requests waiting, ahead of the one that it asked about."""
    requests = state.get("requests", [])
    at = next((at for at, each in enumerate(requests) if each["phrases"]), 0)
    return state | {"requests": [*requests[at:], *requests[:at]]}


def _catalogue_with_path(state: State) -> State:
    """Version 2 knew a shop's catalogue only by its key."""
    memory = state.get("memory", {})
    if not (isinstance(memory.get("catalogue"), str) and "visits" in memory):
        return state
    kept = {"key": memory["catalogue"], "path": None}
    return state | {"memory": memory | {"catalogue": kept, "display": True}}


CONVERSATION: Format[State] = Format([_open_request_first, _catalogue_with_path])

FILE_TABLES = (
    "CREATE TABLE IF NOT EXISTS conversation_files (key TEXT PRIMARY KEY, content BYTEA NOT NULL)",
    "CREATE TABLE IF NOT EXISTS conversation_file_uses"
    " (key TEXT NOT NULL, thread_id TEXT NOT NULL, PRIMARY KEY (key, thread_id))",
)
_LOCK_FILES = 4096


def strict_serialiser() -> JsonPlusSerializer:
    """One that rebuilds none of the classes that a stored checkpoint may name, bar LangGraph's."""
    return JsonPlusSerializer(allowed_msgpack_modules=None)


def thread_config(thread: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread, "checkpoint_ns": ""}}


class Checkpoints(Plugin):
    """A conversation's state is JSON. Pictures and catalogues are files, kept once by key."""

    kind: ClassVar[str] = "checkpoints"

    @property
    @abstractmethod
    def saver(self) -> BaseCheckpointSaver[Any]:
        """LangGraph's side of the store. Threads share it."""

    @abstractmethod
    def locked(self, thread: str) -> AbstractContextManager[Any]:
        """Keep other threads and processes out of one conversation."""

    @abstractmethod
    def execute(self, statement: str, *values: Any) -> list[Sequence[Any]]:
        """Run one SQL statement, which has a `?` for each value, and return its rows."""

    @abstractmethod
    def prune(self, thread: str) -> None:
        """Keep only a conversation's latest checkpoint, since each holds all the earlier ones."""

    @abstractmethod
    def compact(self) -> None:
        """Rewrite the store so that nothing deleted stays in it."""

    def load(self, thread: str) -> State:
        """A conversation's state in the current format. Empty if there is no such conversation."""
        saved = self.saver.get(thread_config(thread))
        channels = saved["channel_values"] if saved else {}
        # LangGraph's own channels, such as "branch:to:ask" and "__start__", are left out.
        state = {k: value for k, value in channels.items() if not k.startswith(("branch:", "__"))}
        if not state:
            return {}
        state = CONVERSATION.upgraded(state, state["format"], f'The conversation "{thread}"')
        return state | {"format": CONVERSATION.version}

    def save(self, thread: str, state: State) -> None:
        """Replace a conversation's state in one write, so a turn is saved whole or not at all."""
        checkpoint = empty_checkpoint()
        checkpoint["channel_values"] = state = state | {"format": CONVERSATION.version}
        versions = dict.fromkeys(state, self.saver.get_next_version(None, None))
        checkpoint["channel_versions"] = versions
        metadata: Any = {"source": "update", "step": 0, "parents": {}}
        self.saver.put(thread_config(thread), checkpoint, metadata, versions)
        # The turn is saved, so it must not be reported as failed. The next save prunes again.
        with suppress(RunError):
            self.prune(thread)

    def discard(self, thread: str, keys: Iterable[str]) -> None:
        """Take files from a conversation, and remove all that no other one uses."""
        for key in keys:
            self.execute(
                "DELETE FROM conversation_file_uses WHERE thread_id = ? AND key = ?", thread, key
            )
        self.execute(
            "DELETE FROM conversation_files"
            " WHERE key NOT IN (SELECT key FROM conversation_file_uses)"
        )

    def keep(self, thread: str, key: str, content: Callable[[], bytes]) -> None:
        """Hold a file for a conversation. `content` is called only if the key is new."""
        self.execute(
            "INSERT INTO conversation_file_uses VALUES (?, ?) ON CONFLICT DO NOTHING", key, thread
        )
        if not self.execute("SELECT 1 FROM conversation_files WHERE key = ?", key):
            self.execute(
                "INSERT INTO conversation_files VALUES (?, ?) ON CONFLICT DO NOTHING",
                key,
                content(),
            )

    def renew(self, key: str, content: Callable[[], bytes]) -> None:
        """Replace a file, if any conversation holds it."""
        if self.execute("SELECT 1 FROM conversation_files WHERE key = ?", key):
            self.execute("UPDATE conversation_files SET content = ? WHERE key = ?", content(), key)

    def fetch(self, key: str) -> bytes | None:
        rows = self.execute("SELECT content FROM conversation_files WHERE key = ?", key)
        return bytes(rows[0][0]) if rows else None

    def threads(self) -> list[str]:
        return [row[0] for row in self.execute("SELECT DISTINCT thread_id FROM checkpoints")]

    def delete(self, thread: str) -> None:
        """Remove a conversation, and the files that no other one uses."""
        with self.locked(thread):
            self.saver.delete_thread(thread)
            self.execute("DELETE FROM conversation_file_uses WHERE thread_id = ?", thread)
        self.discard(thread, ())


class AlsoAsync(BaseCheckpointSaver[str]):
    """Lets a blocking saver serve `ainvoke` and `astream`."""

    async def aget_tuple(self, *args: Any, **options: Any) -> Any:
        return await asyncio.to_thread(self.get_tuple, *args, **options)

    async def aput(self, *args: Any, **options: Any) -> Any:
        return await asyncio.to_thread(self.put, *args, **options)

    async def aput_writes(self, *args: Any, **options: Any) -> None:
        await asyncio.to_thread(self.put_writes, *args, **options)


class _SqliteSaver(AlsoAsync, SqliteSaver):
    pass


class SqliteCheckpoints(Checkpoints):
    """Conversations in one SQLite file, which the processes of a machine can share."""

    path: Path | None = None
    """By default conversations.sqlite under DEIXIS_HOME."""

    @cached_property
    def _file(self) -> Path:
        return self.path or home() / "conversations.sqlite"

    @cached_property
    def _locks(self) -> Path:
        folder = self._file.with_name(f".{self._file.name}.locks")
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @cached_property
    def saver(self) -> SqliteSaver:
        # Switching a new file to WAL fails at once, with no wait, if another process is at it.
        with FileLock(self._locks / "setup"), self._reported():
            self._file.touch(mode=0o600)
            connection = sqlite3.connect(self._file, timeout=60, check_same_thread=False)
            saver = _SqliteSaver(connection, serde=strict_serialiser())
            with saver.cursor() as cursor:
                for statement in FILE_TABLES:
                    cursor.execute(statement)
        return saver

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise RunError(
                f"The conversations in {self._file} cannot be used ({first_line(error)})."
            ) from error

    @contextmanager
    def locked(self, thread: str) -> Iterator[None]:
        stripe = int(sha256(thread.encode()).hexdigest(), 16) % _LOCK_FILES
        with FileLock(self._locks / str(stripe)), self._reported():
            yield

    def execute(self, statement: str, *values: Any) -> list[Sequence[Any]]:
        with self._reported(), self.saver.cursor() as cursor:
            return cursor.execute(statement, values).fetchall()

    def prune(self, thread: str) -> None:
        latest = "(SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = ?)"
        for table in ("writes", "checkpoints"):
            self.execute(
                f"DELETE FROM {table} WHERE thread_id = ? AND checkpoint_id < {latest}",
                thread,
                thread,
            )

    def compact(self) -> None:
        self.execute("VACUUM")
        if self.execute("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise RunError(f"Another program is reading {self._file}: close it and try again.")
