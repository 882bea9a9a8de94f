"""The Chroma index: a copy of the record's vectors that can be thrown away at any time.

It holds numbers and vectors alone, because Chroma's files keep whatever is deleted from them.
"""

import ctypes
import json
import os
import platform
import shutil
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar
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

BATCH = 2048
"""Chroma takes at most 5,461 vectors at once."""
WRITING = "writing"
_M_ARENA_MAX = -8

Result = TypeVar("Result")


class _ChromaFailed(RunError):
    pass


class Index(ABC):
    """Each use first copies in the vectors that the record has gained, whoever wrote them.

    Chroma holds a whole collection in memory to add to it, so vectors are split among collections
    by their numbers in the record. An import then needs the newest alone.
    """

    shard_size: int

    def __init__(self) -> None:
        self._client: Any = None
        self._collections: dict[str, Any] = {}

    def update(self, record: Record, space: int) -> None:
        self._guarded(record, lambda: self._shards(record, space))

    def nearest(self, record: Record, space: int, query: Vectors, count: int) -> list[int]:
        """The numbers of the contents whose vectors are nearest, approximately."""

        def ask() -> list[int]:
            near: list[tuple[float, str]] = []
            for name in self._shards(record, space):
                found = self._collection(name).query(query, n_results=count, include=["distances"])
                near += zip(found["distances"][0], found["ids"][0], strict=True)
            return [int(id) for _, id in sorted(near)[:count]]

        return self._guarded(record, ask)

    @abstractmethod
    def clear(self, record: Record) -> None:
        """Delete all of the record's index."""

    def close(self) -> None:
        """Free what is open. The next use opens it again."""
        client, self._client, self._collections = self._client, None, {}
        if client:
            client.close()

    @abstractmethod
    def _connect(self) -> Any:
        """A new Chroma client."""

    @abstractmethod
    def _guarded(self, record: Record, action: Callable[[], Result]) -> Result:
        """Call `action` when it is safe to, and once more if the index had to be made anew."""

    def _writing(self, opens_shard: bool) -> AbstractContextManager[None]:
        return nullcontext()

    def _collection(self, name: str) -> Any:
        if (collection := self._collections.get(name)) is None:
            self._client = self._client or self._connect()
            collection = self._collections[name] = self._client.get_or_create_collection(
                name, configuration={"hnsw": {"space": "ip"}}, embedding_function=None
            )
        return collection

    def _shards(self, record: Record, space: int) -> list[str]:
        """The names of the space's collections, each brought up to date."""
        newest = select(func.max(vectors.c.seq)).where(vectors.c.space == space)
        ends: list[int] = []
        with record.reading() as db:
            store, last = db.execute(select(about)).one(), db.scalar(newest)
            while last is not None:
                ends.insert(0, last)
                last = db.scalar(newest.where(vectors.c.seq < last - last % self.shard_size))
        prefix = f"deixis-{store.name}-{store.generation}-{space}"
        shards = {f"{prefix}-{last // self.shard_size}": last for last in ends}
        for name, last in shards.items():
            if self._reached(name) < last:
                self._collections.pop(name, None)  # Another process may have got further since.
                self._fill(name, record, space, last)
        return list(shards)

    def _reached(self, name: str) -> int:
        return int((self._collection(name).metadata or {}).get("reached", 0))

    def _fill(self, name: str, record: Record, space: int, last: int) -> None:
        inside = vectors.c.seq.between(last - last % self.shard_size, last)
        page = select(vectors).where(vectors.c.space == space, inside).order_by(vectors.c.seq)
        with progress(None, "Indexing") as bar:
            while (reached := self._reached(name)) < last:
                with record.reading() as db:
                    rows = db.execute(page.where(vectors.c.seq > reached).limit(BATCH)).all()
                if not rows:
                    return
                ids, found = [str(r.content) for r in rows], unpack([r.vector for r in rows])
                with self._writing(opens_shard=not reached):
                    self._collection(name).upsert(ids, embeddings=found)
                    self._collection(name).modify(metadata={"reached": rows[-1].seq})
                bar.update(len(rows))


def chroma_settings() -> Any:
    from chromadb.config import Settings

    return Settings(anonymized_telemetry=False, _env_file=None)


@once
def _share_one_heap() -> None:
    """glibc gives each of Chroma's threads a heap, and what one frees no other can use."""
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


class FolderIndex(Index):
    """Chroma inside this process. Get one from `index_in`.

    Chroma's files are not safe to share, so processes take turns by a lock, and each opens the
    files again when a stamp shows that another has written.
    """

    shard_size = 2**15

    def __init__(self, folder: Path) -> None:
        super().__init__()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder / "chroma-index"
        self._stamp = self._folder / "stamp"
        self._lock = FileLock(folder / "index.lock")
        self._threads = threading.RLock()
        self._seen = ""

    def clear(self, record: Record) -> None:
        with self._threads, self._lock:
            self.close()
            self._stamp.unlink(missing_ok=True)
            if self._folder.exists():
                shutil.rmtree(self._folder)

    def close(self) -> None:
        with self._threads:
            super().close()

    def _connect(self) -> Any:
        _share_one_heap()
        import chromadb

        try:
            return chromadb.PersistentClient(self._folder, chroma_settings())
        except BaseException:
            # Chroma would hand its half-started engine to every later client of this folder.
            chromadb.api.client.Client._identifier_to_system.pop(str(self._folder), None)
            raise

    def _guarded(self, record: Record, action: Callable[[], Result]) -> Result:
        with self._threads, self._lock:
            stamp = self._stamp.read_text(errors="replace") if self._stamp.is_file() else ""
            if not self._is_whole(stamp):
                self._start_anew(record)
            elif stamp != self._seen:
                self.close()
                self._seen = stamp
            with suppress(_ChromaFailed):
                return self._attempt(action)
            self._start_anew(record)
            return self._attempt(action)

    def _attempt(self, action: Callable[[], Result]) -> Result:
        try:
            return action()
        except (DeixisError, KeyboardInterrupt):
            raise
        except BaseException as error:  # A damaged file makes Chroma panic, which is no Exception.
            raise _ChromaFailed(
                f"The index in {self._folder} cannot be written ({first_line(error)}). Check that "
                "the disk has room: the posts are safe, and the index is rebuilt from them."
            ) from error

    def _sizes(self) -> dict[str, int]:
        files = self._folder.glob("*/*")
        return {file.relative_to(self._folder).as_posix(): file.stat().st_size for file in files}

    def _is_whole(self, stamp: str) -> bool:
        """False if it is new, if its last writer was killed, or if a file has been cut short.

        Chroma reads a graph's file that is too short without complaint, and gives wrong results.
        """
        try:
            written = json.loads(stamp)["sizes"]
        except (ValueError, LookupError, TypeError):
            return False
        sizes = self._sizes()
        return all(sizes.get(name, -1) >= size for name, size in written.items())

    def _start_anew(self, record: Record) -> None:
        self.clear(record)
        self._folder.mkdir(parents=True)
        self._mark_written()

    def _mark_written(self) -> None:
        self._seen = json.dumps({"write": uuid4().hex, "sizes": self._sizes()})
        self._stamp.write_text(self._seen)

    @contextmanager
    def _writing(self, opens_shard: bool) -> Iterator[None]:
        if opens_shard:
            self.close()  # Frees the shard before it.
        self._stamp.write_text(WRITING)
        yield
        self._mark_written()


@once
def index_in(folder: Path) -> FolderIndex:
    """Chroma shares one client for each folder in a process, so stores share its index too."""
    return FolderIndex(folder)
