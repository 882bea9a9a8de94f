"""Conversations in PostgreSQL, for app processes on several machines."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from pydantic import PositiveInt, field_validator

from deixis.core.errors import RunError, first_line, require
from deixis.memory.checkpoints import FILE_TABLES, AlsoAsync, Checkpoints, strict_serialiser

_TABLES = "checkpoints, checkpoint_blobs, checkpoint_writes, conversation_files"


class PostgresCheckpoints(Checkpoints):
    """Conversations in PostgreSQL. The password comes from PGPASSWORD or ~/.pgpass."""

    url: str = ""
    """As postgresql://user@host/database. What it leaves out comes from PGHOST and the like."""
    connections: PositiveInt = 4
    """The pool's size. Each turn in progress holds one more connection, for its lock."""

    @field_validator("url")
    @classmethod
    def _has_no_password(cls, url: str) -> str:
        psycopg = require("psycopg", "postgres")
        try:
            parts = psycopg.conninfo.conninfo_to_dict(url)
        except psycopg.Error:
            raise ValueError("write it as postgresql://user@host/database") from None
        if "password" in parts:
            raise ValueError("take the password out, and set PGPASSWORD or use ~/.pgpass")
        return url

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        psycopg = require("psycopg", "postgres")
        with (
            self._reported(),
            psycopg.connect(self.url, autocommit=True, connect_timeout=10) as connection,
        ):
            yield connection

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except require("psycopg", "postgres").Error as error:
            raise RunError(
                f"The conversations in PostgreSQL cannot be used ({first_line(error)})."
            ) from error

    @cached_property
    def _pool(self) -> Any:
        postgres = require("langgraph.checkpoint.postgres", "postgres")
        with self._connection() as connection:
            # Waiting inside the server would deadlock with another's CREATE INDEX CONCURRENTLY.
            while not connection.execute("SELECT pg_try_advisory_lock(1, 0)").fetchone()[0]:
                connection.execute("SELECT pg_sleep(0.05)")
            postgres.PostgresSaver(connection).setup()
            for statement in FILE_TABLES:
                connection.execute(statement)
        pools = require("psycopg_pool", "postgres").ConnectionPool
        pool = pools(
            self.url,
            min_size=1,
            max_size=self.connections,
            kwargs={"autocommit": True, "prepare_threshold": None},
            check=pools.check_connection,
            open=True,
        )
        weakref.finalize(self, pool.close)
        return pool

    @cached_property
    def saver(self) -> BaseCheckpointSaver[Any]:
        blocking = require("langgraph.checkpoint.postgres", "postgres").PostgresSaver
        return type("Saver", (AlsoAsync, blocking), {})(self._pool, serde=strict_serialiser())

    @contextmanager
    def locked(self, thread: str) -> Iterator[None]:
        _ = self._pool  # Creating the indexes waits for every open statement, a lock's too.
        with self._connection() as connection:
            connection.execute("SELECT pg_advisory_lock(hashtextextended(%s, 0))", [thread])
            yield

    def execute(self, statement: str, *values: Any) -> list[Sequence[Any]]:
        with self._reported(), self._pool.connection() as connection:
            cursor = connection.execute(statement.replace("?", "%s"), values or None)
            return cursor.fetchall() if cursor.description else []

    def prune(self, thread: str) -> None:
        with self._reported():
            self.saver.prune([thread])

    def compact(self) -> None:
        self.execute(f"VACUUM FULL {_TABLES}")
