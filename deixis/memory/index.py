"""The Chroma index: a copy of the record's vectors that can be thrown away at any time.

It holds numbers and vectors alone, because Chroma's files keep whatever is deleted from them.
"""

import shutil
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from uuid import uuid4

from filelock import FileLock
from sqlalchemy import func, select

from deixis.core.errors import DeixisError, RunError, first_line
from deixis.core.progress import progress
from deixis.memory.record import Record
from deixis.memory.schema import about, vectors
from deixis.memory.spaces import unpack
from deixis.models.embedders import Vectors
from deixis.models.hub import once

BATCH = 4000
"""Chroma takes at most 5,461 vectors at once."""
WRITING = "writing"

Result = TypeVar("Result")


class Index(ABC):
    """Each use first copies in the vectors that the record has gained, whoever wrote them."""

    def update(self, record: Record, space: int) -> None:
        self._use(record, space, lambda collection: None)

    def nearest(self, record: Record, space: int, query: Vectors, count: int) -> list[int]:
        """The numbers of the contents whose vectors are nearest, approximately."""

        def ask(collection: Any) -> list[int]:
            found = collection.query(query_embeddings=[query], n_results=count, include=[])
            return [int(id) for id in found["ids"][0]]

        return self._use(record, space, ask)

    @abstractmethod
    def clear(self, record: Record) -> None:
        """Delete all of the record's index."""

    @abstractmethod
    def close(self) -> None:
        """Free what is open. The next use opens it again."""

    @abstractmethod
    def _use(self, record: Record, space: int, action: Callable[[Any], Result]) -> Result:
        """Call `action` on the space's collection, brought up to date."""

    def _writing(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _current(self, client: Any, record: Record, space: int) -> Any:
        with record.reading() as db:
            store = db.execute(select(about)).one()
            last = db.scalar(select(func.max(vectors.c.seq)).where(vectors.c.space == space)) or 0
        collection = client.get_or_create_collection(
            f"deixis-{store.name}-{store.generation}-{space}",
            configuration={"hnsw": {"space": "ip"}},
            embedding_function=None,
        )
        reached = (collection.metadata or {}).get("reached", 0)
        if reached >= last:
            return collection
        page = select(vectors).where(vectors.c.space == space).order_by(vectors.c.seq).limit(BATCH)
        with progress(None, "Indexing") as bar:
            while True:
                with record.reading() as db:
                    rows = db.execute(page.where(vectors.c.seq > reached)).all()
                if not rows:
                    return collection
                reached = rows[-1].seq
                with self._writing():
                    ids = [str(row.content) for row in rows]
                    collection.upsert(ids, embeddings=unpack([row.vector for row in rows]))
                    collection.modify(metadata={"reached": reached})
                bar.update(len(rows))


def _settings() -> Any:
    from chromadb.config import Settings

    return Settings(anonymized_telemetry=False, _env_file=None)


class FolderIndex(Index):
    """Chroma inside this process. Get one from `index_in`.

    Chroma's files are not safe to share, so processes take turns by a lock, and each opens the
    files again when a stamp shows that another has written.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder / "chroma-index"
        self._stamp = self._folder / "stamp"
        self._lock = FileLock(folder / "index.lock")
        self._threads = threading.RLock()
        self._client: Any = None
        self._seen = ""

    def clear(self, record: Record) -> None:
        with self._threads, self._lock:
            self.close()
            self._stamp.unlink(missing_ok=True)
            if self._folder.exists():
                shutil.rmtree(self._folder)

    def close(self) -> None:
        with self._threads:
            if self._client:
                self._client.close()
            self._client = None

    def _use(self, record: Record, space: int, action: Callable[[Any], Result]) -> Result:
        with self._threads, self._lock:
            try:
                return action(self._current(self._open(record), record, space))
            except (DeixisError, KeyboardInterrupt):
                raise
            except BaseException:  # A damaged file makes Chroma panic, which is no Exception.
                self.clear(record)
                return action(self._current(self._open(record), record, space))

    def _open(self, record: Record) -> Any:
        import chromadb

        stamp = self._stamp.read_text() if self._stamp.is_file() else ""
        if stamp in ("", WRITING):  # New, or its last writer was killed.
            self.clear(record)
            self._folder.mkdir(parents=True)
            self._stamp.write_text(stamp := uuid4().hex)
        if self._client is None or stamp != self._seen:
            self.close()
            self._client, self._seen = chromadb.PersistentClient(self._folder, _settings()), stamp
        return self._client

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._stamp.write_text(WRITING)
        yield
        self._seen = uuid4().hex
        self._stamp.write_text(self._seen)


@once
def index_in(folder: Path) -> FolderIndex:
    """Chroma shares one client for each folder in a process, so stores share its index too."""
    return FolderIndex(folder)


class ServerIndex(Index):
    """Chroma as a server, which any number of processes may use at once."""

    def __init__(self, url: str) -> None:
        self._url = url

    @cached_property
    def _client(self) -> Any:
        import chromadb

        address = urlsplit(self._url)
        secure = address.scheme == "https"
        port = address.port or (443 if secure else 8000)
        return chromadb.HttpClient(address.hostname, port, secure, settings=_settings())

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DeixisError:
            raise
        except Exception as error:
            raise RunError(
                f"The Chroma server at {self._url} cannot be used ({first_line(error)})."
            ) from error

    def clear(self, record: Record) -> None:
        from chromadb.errors import NotFoundError

        with record.reading() as db:
            prefix = f"deixis-{db.scalar(select(about.c.name))}-"
        with self._explained():
            for collection in self._client.list_collections():
                if collection.name.startswith(prefix):
                    with suppress(NotFoundError):
                        self._client.delete_collection(collection.name)

    def close(self) -> None:
        if client := vars(self).pop("_client", None):
            client.close()

    def _use(self, record: Record, space: int, action: Callable[[Any], Result]) -> Result:
        from chromadb.errors import NotFoundError

        with self._explained():
            with suppress(NotFoundError):  # Another process has just cleared it.
                return action(self._current(self._client, record, space))
            return action(self._current(self._client, record, space))
