"""The built-in store: a SQL record, and a Chroma index that is built from it."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import parse_qs, urlsplit

from pydantic import Field, PositiveFloat, field_validator
from sqlalchemy import case, or_

from deixis.core.errors import UserError
from deixis.core.execution import Executor, LocalExecutor
from deixis.core.files import home
from deixis.core.picture import Picture, PictureSource
from deixis.core.plugin import part
from deixis.core.post import MAX_TEXT, Label, Post, author_key
from deixis.core.rows import as_text
from deixis.memory import spaces
from deixis.memory.cases import Casebook
from deixis.memory.checkpoints import Checkpoints
from deixis.memory.conditions import micros
from deixis.memory.contents import Embedders, Kind
from deixis.memory.erasing import erase
from deixis.memory.forgetting import clear_caches, scrub_conversations
from deixis.memory.importing import import_posts
from deixis.memory.index import Index, index_in
from deixis.memory.record import Record
from deixis.memory.schema import UNDATED
from deixis.memory.schema import posts as table
from deixis.memory.search import PostSearch
from deixis.memory.server_index import ServerIndex
from deixis.memory.store import EVERYTHING, Added, Facet, Filter, Forgotten, Hit, Store
from deixis.models.embedders import Embedder

MAX_HITS = 1000
DEMO = "demo"
"""How the name of a private store of invented posts begins."""


class SqlStore(Store):
    """Posts in SQLite or PostgreSQL, with a Chroma index in a folder or on a server."""

    incidental: ClassVar[frozenset[str]] = frozenset(
        {"chroma", "timeout", "checkpoints", "keep_days"}
    )

    folder: Path | None = None
    """Holds whichever of the two is not on a server. By default, posts under DEIXIS_HOME."""
    url: str | None = None
    """PostgreSQL, as postgresql://user@host/database. The password comes from PGPASSWORD."""
    chroma: str | None = None
    """A Chroma server, as http://127.0.0.1:8000."""
    timeout: PositiveFloat = 30
    """Seconds to wait for each answer of the Chroma server."""
    text_embedder: Embedder = part(Embedder, "sentence")
    embedder: Embedder = part(Embedder, "siglip")
    """Embeds pictures. It is loaded only for a store that has some."""
    checkpoints: Checkpoints = part(Checkpoints, "sqlite")
    """The conversations that `forget` erases an author from."""
    keep_days: int | None = Field(default=None, ge=1, le=36_500)
    """Erase posts that are older than this. One with no time ages from when it was stored."""

    @field_validator("url")
    @classmethod
    def _is_postgres(cls, url: str | None) -> str | None:
        if url is not None:
            address = urlsplit(url)
            if address.scheme.split("+")[0] not in ("postgresql", "postgres") or address.port == 0:
                raise ValueError("write postgresql://user@host/database, or set folder for SQLite")
            if address.password or "password" in parse_qs(address.query):
                raise ValueError("take the password out, and set PGPASSWORD or use ~/.pgpass")
        return url

    @field_validator("chroma")
    @classmethod
    def _is_http(cls, url: str | None) -> str | None:
        if url is not None:
            address = urlsplit(url)
            bare = address.hostname and not address.username and address.port != 0
            if address.scheme not in ("http", "https") or not bare:
                raise ValueError("write it as http://127.0.0.1:8000")
        return url

    @cached_property
    def _folder(self) -> Path:
        return (self.folder or home() / "posts").expanduser().resolve()

    @cached_property
    def _record(self) -> Record:
        return Record(self.url, self._folder)

    @property
    def _exists(self) -> bool:
        """Triage asks this first, so that it makes no store for someone who keeps none."""
        return bool(self.url) or (self._folder / "posts.sqlite").exists()

    @cached_property
    def _index(self) -> Index:
        return ServerIndex(self.chroma, self.timeout) if self.chroma else index_in(self._folder)

    @property
    def _embedders(self) -> Embedders:
        return Embedders(self.text_embedder, self.embedder)

    def add(
        self,
        posts: Iterable[Post],
        executor: Executor | None = None,
        on_batch: Callable[[Added], None] | None = None,
    ) -> Added:
        total, limit = Added(), self._kept_since

        def young(post: Post) -> bool:
            old = bool(limit and post.time and post.time < limit)
            total.expired += old
            return not old

        batches = filter(young, posts), executor or LocalExecutor(), total
        for _ in import_posts(self._record, self._embedders, *batches):
            if on_batch:
                on_batch(total)
        self._update_index()
        return total

    def get(self, ids: Sequence[str]) -> list[Post]:
        return self._record.get(ids)

    def history(
        self, author: str, before: datetime | None = None, limit: int | None = None
    ) -> list[Post]:
        if not author_key(author):
            return []
        return list(self.posts(Filter(author=author, before=before), limit))[::-1]

    def posts(
        self, where: Filter = EVERYTHING, limit: int | None = None, oldest_first: bool = False
    ) -> Iterator[Post]:
        return self._record.in_order(where, limit, oldest_first)

    def search(
        self,
        text: str = "",
        picture: "PictureSource | None" = None,
        where: Filter = EVERYTHING,
        limit: int = 10,
    ) -> list[Hit]:
        text = as_text(text)[:MAX_TEXT]
        if not text and picture is None:
            raise UserError("There is nothing to search for: give some words or a picture.")
        if not 1 <= limit <= MAX_HITS:
            raise UserError(f"A search gives 1 to {MAX_HITS:,} results, not {limit}.")
        search = PostSearch(self._record, self._index, self._embedders, where)
        return search.run(text, None if picture is None else Picture.open(picture), limit)

    def count(self, where: Filter = EVERYTHING) -> int:
        return self._record.count(where)

    def counts(self, by: Facet, where: Filter = EVERYTHING) -> dict[str, int]:
        return self._record.counts(by, where)

    def label(self, labels: Mapping[str, Label | None], overrule: bool = False) -> None:
        with self._record.writing() as db:
            self._record.label(db, labels, overrule)

    @property
    def cases(self) -> Casebook:
        return Casebook(self._record)

    def note(self, name: str) -> Any:
        return self._record.note(name) if self._exists else None

    def keep_note(self, name: str, value: Any) -> None:
        self._record.keep_note(name, value)

    def places(self, event: str) -> dict[str, int]:
        return self.cases.counts("place", Filter(event=event)) if self._exists else {}

    def forget(self, author: str) -> Forgotten:
        if not (key := author_key(author)):
            raise UserError("Name the author to forget.")
        theirs = or_(table.c.author_key == key, table.c.retweeted_key == key)
        return self._forget(lambda store: store._record.matching(theirs), author)

    def erase(self, ids: Sequence[str], private: str = "") -> Forgotten:
        # Another desk may have a different post under the same id.
        folder = self.private(private)._folder if private else self._folder
        return self._forget(lambda store: store.get(ids) if store._folder == folder else [])

    def expire(self) -> Forgotten:
        if not (limit := self._kept_since):
            return Forgotten()
        age = case((table.c.time == UNDATED, table.c.added), else_=table.c.time)

        def old(store: SqlStore) -> list[Post]:
            return store._record.matching(age < micros(limit)) if store.keep_days else []

        return self._forget(old) if any(map(old, self._stores())) else Forgotten()

    @property
    def _kept_since(self) -> datetime | None:
        # By whole days, as erasing rewrites the store.
        midnight = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        return midnight - timedelta(self.keep_days) if self.keep_days else None

    def _forget(self, find: Callable[["SqlStore"], list[Post]], author: str = "") -> Forgotten:
        gone = {store._folder: find(store) for store in self._stores()}
        posts = [post for own in gone.values() for post in own]
        theirs = {(post.id, post.text) for post in posts}
        everyone = (post for store in self._stores() for post in store.posts())
        others = (post for post in everyone if (post.id, post.text) not in theirs)
        # What is found by way of the record goes before it, so a killed run can be run again.
        erased = scrub_conversations(self.checkpoints, author, posts, others)
        if posts or erased.conversations:
            clear_caches()
        for store in self._stores():
            if own := gone.get(store._folder):
                store._index.clear(store._record)
                erase(store._record, own)
                # A search in the meantime may have indexed their vectors again.
                store._drop_index()
            if own or author or store is self:
                store._record.scrub()
        return erased

    def _stores(self) -> Iterator["SqlStore"]:
        return chain([self], self._private_stores())

    def corrections(self) -> list[Post]:
        real = (each for each in self._private_stores() if not each._folder.name.startswith(DEMO))
        private = [post for store in real for post in store.corrections()]
        return [*super().corrections(), *private]

    def private(self, name: str) -> "SqlStore":
        if not (name.isascii() and name.isalnum()):
            raise UserError("A private store's name is letters and digits.")
        days = None if name.startswith(DEMO) else self.keep_days
        return self.replaced(
            folder=self._folder / "private" / name, url=None, chroma=None, keep_days=days
        )

    def drop_private(self, name: str) -> None:
        store = self.private(name)
        store.close()
        if store._folder.exists():
            shutil.rmtree(store._folder)

    def _private_stores(self) -> Iterator["SqlStore"]:
        for record in sorted(self._folder.glob("private/*/posts.sqlite")):
            with closing(self.private(record.parent.name)) as store:
                yield store

    def stats(self) -> dict[str, int]:
        return self._record.stats()

    def reindex(self, executor: Executor | None = None) -> int:
        for kind in self._spaces():
            spaces.move_to(self._record, self._embedders, kind, executor or LocalExecutor())
        self._drop_index()
        self._update_index()
        return self.count()

    def close(self) -> None:
        self._index.close()
        if record := vars(self).pop("_record", None):
            record.engine.dispose()

    def _spaces(self) -> dict[Kind, int]:
        with self._record.reading() as db:
            return spaces.active(db)

    def _update_index(self) -> None:
        for space in self._spaces().values():
            self._index.update(self._record, space)

    def _drop_index(self) -> None:
        self._record.outdate_indexes()
        self._index.clear(self._record)
