"""The SQL record: posts, their labels and their pictures. Everything else is built from it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image
from sqlalchemy import ColumnElement, Connection, Row, Select, func, select, tuple_
from sqlalchemy.exc import DBAPIError

from deixis.core.errors import RunError, UserError, first_line
from deixis.core.picture import Picture
from deixis.core.post import LABELLERS, OPEN, TEXT_FIELDS, Handling, Label, Post, author_key
from deixis.core.rows import as_text, column_key
from deixis.core.signals import Signals
from deixis.language.tokens import folded
from deixis.memory.conditions import conditions, micros, timed
from deixis.memory.duplicates import retweeted
from deixis.memory.schema import TABLES, about, connect, contents, links, notes, posts, tags
from deixis.memory.store import Facet, Filter

PAGE = 1000
Item = TypeVar("Item")


def chunks(items: Iterable[Item], size: int = PAGE) -> Iterator[list[Item]]:
    waiting = iter(items)
    while chunk := list(islice(waiting, size)):
        yield chunk


class StoredPicture(Picture):
    """A picture that stays in the database until something looks at it."""

    sketch: bytes
    _load: Callable[[], bytes]

    def __init__(self, load: Callable[[], bytes], sketch: bytes) -> None:
        vars(self).update(_load=load, sketch=sketch)

    @cached_property
    def image(self) -> Image.Image:  # type: ignore[override]
        return Picture.open(self._load()).image

    def __repr__(self) -> str:
        return "StoredPicture()"

    def __reduce__(self) -> tuple[Any, ...]:
        return Picture, (self.image,)


def post_columns(post: Post) -> dict[str, Any]:
    return {
        **{name: getattr(post, name) for name in TEXT_FIELDS},
        "time": micros(post.time),
        "extra": dict(post.extra),
        "author_key": author_key(post.author),
        "retweeted_key": retweeted(post.text),
        "event_key": column_key(post.event),
        "words": folded(" ".join([post.id, post.author, post.text, *post.extra.values()])),
    }


def label_columns(label: Label | None) -> dict[str, Any]:
    if label is None:
        return dict(category="", informative=None, status="", labeller="", probabilities=None)  # noqa: C408
    return {
        "category": as_text(label.category),
        "informative": label.informative,
        "status": label.status,
        "labeller": label.source,
        "probabilities": {str(name): float(p) for name, p in label.probabilities.items()},
    }


def counting(by: str, count: Any) -> Select[Any, Any]:
    """Each value of a facet, with some count of the posts that have it."""
    if by in ("need", "place"):
        query = select(func.min(tags.c.value), count).join_from(
            tags, posts, tags.c.post == posts.c.seq
        )
        return query.where(tags.c.kind == by, tags.c.key != "").group_by(tags.c.key)
    key = posts.c[f"{by}_key" if by in ("author", "event") else by]
    return select(func.min(posts.c[by]), count).group_by(key)


class Record:
    def __init__(self, url: str | None, folder: Path) -> None:
        self._place = "PostgreSQL" if url else str(folder / "posts.sqlite")
        with self._explained():
            self.engine = connect(url, folder)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = first_line(error.orig or error)
            raise RunError(f"The store in {self._place} cannot be used ({cause}).") from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self.engine.connect() as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction. Only one runs at a time, so rows become visible in the order of `seq`."""
        with self._explained(), self.engine.begin() as db:
            db.execute(about.update().values(revision=about.c.revision + 1))
            yield db

    def load(self, db: Connection, rows: Sequence[Row[Any]]) -> list[Post]:
        """Rows of the posts table as posts."""
        pictures = defaultdict(list)
        for chunk in chunks(row.seq for row in rows):
            for post, content, sketch in db.execute(
                select(links.c.post, links.c.content, contents.c.sketch)
                .join_from(links, contents, links.c.content == contents.c.seq)
                .where(links.c.post.in_(chunk), links.c.kind == "picture")
                .order_by(links.c.seq)
            ):
                pictures[post].append(StoredPicture(partial(self._picture, content), sketch))
        return [
            Post(
                **{name: getattr(row, name) for name in TEXT_FIELDS},
                time=timed(row.time),
                images=tuple(pictures[row.seq]),
                extra=row.extra or {},
                label=label_of(row),
                signals=_signals(row),
                handling=Handling(row.case_id, row.state, row.assignee, row.corrected or {}),
            )
            for row in rows
        ]

    def _picture(self, content: int) -> bytes:
        with self.reading() as db:
            data: bytes | None = db.scalar(select(contents.c.data).where(contents.c.seq == content))
        if data is None:
            raise UserError("The picture is no longer in the store.")
        return data

    def get(self, ids: Sequence[str]) -> list[Post]:
        wanted = [as_text(id) for id in ids]
        with self.reading() as db:
            queries = (select(posts).where(posts.c.id.in_(chunk)) for chunk in chunks(wanted))
            rows = [row for query in queries for row in db.execute(query)]
            found = {post.id: post for post in self.load(db, rows)}
        return [found[id] for id in wanted if id in found]

    def in_order(self, where: Filter, limit: int | None, oldest_first: bool) -> Iterator[Post]:
        """By the page, so that no read stays open while the caller works."""
        key = (posts.c.time, posts.c.seq)
        order = key if oldest_first else [column.desc() for column in key]
        page = query = select(posts).where(*conditions(where)).order_by(*order)
        while (size := PAGE if limit is None else min(limit, PAGE)) > 0:
            with self.reading() as db:
                rows = db.execute(page.limit(size)).all()
                found = self.load(db, rows)
            yield from found
            if len(rows) < size:
                return
            limit = None if limit is None else limit - size
            reached = (rows[-1].time, rows[-1].seq)
            page = query.where(tuple_(*key) > reached if oldest_first else tuple_(*key) < reached)

    def count(self, where: Filter, at_most: int | None = None) -> int:
        passing = select(posts.c.seq).where(*conditions(where)).limit(at_most).subquery()
        with self.reading() as db:
            return db.scalar(select(func.count()).select_from(passing)) or 0

    def counts(self, by: Facet, where: Filter) -> dict[str, int]:
        query = counting(by, func.count()).where(*conditions(where))
        with self.reading() as db:
            rows = sorted(db.execute(query), key=lambda row: (-row[1], row[0]))
        return {row[0]: row[1] for row in rows}

    def stats(self) -> dict[str, int]:
        def distinct(column: Any) -> Any:
            return select(func.count(column.distinct())).where(column != "")

        counted = select(func.count())
        queries = {
            "posts": counted.select_from(posts),
            "authors": distinct(posts.c.author_key),
            "events": distinct(posts.c.event_key),
            "pictures": counted.where(links.c.kind == "picture"),
            "labelled": counted.where(posts.c.status != ""),
            "unsure": counted.where(posts.c.status == "unsure"),
            "open_cases": counted.where(posts.c.id == posts.c.case_id, posts.c.state.in_(OPEN)),
            "corrected": counted.where(posts.c.labeller == "person"),
        }
        with self.reading() as db:
            return {name: db.scalar(query) or 0 for name, query in queries.items()}

    @staticmethod
    def label(db: Connection, labels: Mapping[str, Label | None], overrule: bool = False) -> None:
        for id, label in labels.items():
            overruling = LABELLERS[LABELLERS.index(label.source) + 1 :] if label else LABELLERS
            db.execute(
                posts.update()
                .where(
                    posts.c.id == as_text(id),
                    posts.c.labeller.not_in(() if overrule else overruling),
                )
                .values(label_columns(label))
            )

    def matching(self, condition: ColumnElement[bool]) -> list[Post]:
        with self.reading() as db:
            return self.load(db, db.execute(select(posts).where(condition)).all())

    def note(self, name: str) -> Any:
        with self.reading() as db:
            return db.scalar(select(notes.c.value).where(notes.c.name == name))

    def keep_note(self, name: str, value: Any) -> None:
        with self.writing() as db:
            db.execute(notes.delete().where(notes.c.name == name))
            if value is not None:
                db.execute(notes.insert().values(name=name, value=value))

    def outdate_indexes(self) -> None:
        with self.writing() as db:
            db.execute(about.update().values(generation=about.c.generation + 1))

    def scrub(self) -> None:
        """Write the database's files anew, since deleted rows linger in them."""
        with self.reading() as db:
            db.execution_options(isolation_level="AUTOCOMMIT")
            if self.engine.name == "postgresql":
                db.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(TABLES.tables)}")
                return
            db.exec_driver_sql("VACUUM")
            if db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise RunError(f"Another program is reading {self._place}: close it and try again.")


def _signals(row: Row[Any]) -> Signals | None:
    return Signals.of(row.signals).corrected(row.corrected or {}) if row.signals else None


def label_of(row: Row[Any]) -> Label | None:
    if not row.labeller:
        return None
    return Label(
        category=row.category,
        informative=row.informative,
        status=row.status,
        probabilities=row.probabilities or {},
        source=row.labeller,
    )
