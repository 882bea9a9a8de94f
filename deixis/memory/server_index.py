"""The index on a Chroma server."""

import threading
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from sqlalchemy import select

from deixis.core.errors import DeixisError, RunError, first_line
from deixis.memory.index import Index, Result, chroma_settings
from deixis.memory.record import Record
from deixis.memory.schema import about

_connecting = threading.Lock()


class ServerIndex(Index):
    """Chroma as a server, which any number of processes may use at once."""

    # Shards are large here: they cost this process no memory, but each one a round trip.
    shard_size = 2**22

    def __init__(self, url: str, timeout: float) -> None:
        super().__init__()
        self._url, self._timeout = url, timeout

    def clear(self, record: Record) -> None:
        with record.reading() as db:
            prefix = f"deixis-{db.scalar(select(about.c.name))}-"

        def delete() -> None:
            self._client, self._collections = self._client or self._connect(), {}
            for collection in self._client.list_collections():
                if collection.name.startswith(prefix):
                    self._client.delete_collection(collection.name)

        self._guarded(record, delete)

    def _connect(self) -> Any:
        import chromadb.api.fastapi
        from httpx import Client

        address = urlsplit(self._url)
        secure = address.scheme == "https"
        port = address.port or (443 if secure else 8000)
        # Chroma has no setting for a timeout, and makes its first request as it connects.
        httpx = SimpleNamespace(**vars(chromadb.api.fastapi.httpx))
        httpx.Client = lambda **given: Client(**given | {"timeout": self._timeout})
        with _connecting, patch("chromadb.api.fastapi.httpx", httpx):
            return chromadb.HttpClient(address.hostname, port, secure, settings=chroma_settings())

    def _guarded(self, record: Record, action: Callable[[], Result]) -> Result:
        from chromadb.errors import NotFoundError

        try:
            with suppress(NotFoundError):  # Another process has just cleared it.
                return action()
            self._collections = {}
            return action()
        except DeixisError:
            raise
        except Exception as error:
            raise RunError(
                f"The Chroma server at {self._url} cannot be used ({first_line(error)})."
            ) from error
