"""The SQL record: posts, their labels and their pictures. Everything else is built from it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image
from sqlalchemy import ColumnElement, Connection, Row, and_, exists, func, or_, select, true, tuple_
from sqlalchemy.exc import DBAPIError

from deixis.core.errors import RunError, UserError, first_line
from deixis.core.picture import Picture
from deixis.core.post import LABELLERS, TEXT_FIELDS, Label, Post, author_key, in_utc
from deixis.core.rows import as_text, column_key
from deixis.memory.duplicates import retweeted
from deixis.memory.schema import TABLES, UNDATED, about, connect, contents, links, posts, vectors
from deixis.memory.store import Facet, Filter

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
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


def micros(time: datetime | None) -> int:
    return UNDATED if time is None else (in_utc(time) - EPOCH) // timedelta(microseconds=1)


def post_columns(post: Post) -> dict[str, Any]:
    return {
        **{name: getattr(post, name) for name in TEXT_FIELDS},
        "time": micros(post.time),
        "extra": dict(post.extra),
        "author_key": author_key(post.author),
        "retweeted_key": retweeted(post.text),
        "event_key": column_key(post.event),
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


def conditions(where: Filter) -> list[ColumnElement[bool]]:
    column = posts.c
    equal = {
        column.author_key: None if where.author is None else author_key(where.author),
        column.event_key: None if where.event is None else column_key(where.event),
        column.category: None if where.category is None else as_text(where.category),
        column.informative: where.informative,
        column.status: where.status,
        column.labeller: where.source,
    }
    found: list[ColumnElement[bool]] = [k == v for k, v in equal.items() if v is not None]
    if where.since:
        found.append(column.time >= micros(where.since))
    if where.before:
        found += [column.time < micros(where.before), column.time > UNDATED]
    if where.pictured is not None:
        own = links.alias()
        pictured = exists().where(own.c.post == column.seq, own.c.kind == "picture")
        found.append(pictured if where.pictured else ~pictured)
    if where.ids is not None:
        found.append(column.id.in_(where.ids))
    if where.containing:
        found.append(column.text.icontains(as_text(where.containing), autoescape=True))
    # A comparison with a missing label is null, and its negation would be too.
    found += [~func.coalesce(and_(true(), *conditions(each)), False) for each in where.excluding]
    return found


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
            db.execute(about.update().values(generation=about.c.generation))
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
                time=None if row.time == UNDATED else EPOCH + timedelta(microseconds=row.time),
                images=tuple(pictures[row.seq]),
                extra=row.extra or {},
                label=_label(row),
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
        key = posts.c[f"{by}_key" if by in ("author", "event") else by]
        query = select(func.min(posts.c[by]), func.count()).where(*conditions(where)).group_by(key)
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

    def traces(self, author: str) -> list[Post]:
        """An author's posts, with the retweets that repeat them."""
        with self.reading() as db:
            return self.load(db, db.execute(select(posts).where(_of(author))).all())

    def outdate_indexes(self) -> None:
        with self.writing() as db:
            db.execute(about.update().values(generation=about.c.generation + 1))

    def erase(self, author: str) -> None:
        """Delete an author's traces, and every text, picture and vector that only they had."""
        with self.writing() as db:
            theirs = links.c.post.in_(select(posts.c.seq).where(_of(author)))
            used = db.scalars(select(links.c.content).where(theirs).distinct()).all()
            db.execute(links.delete().where(theirs))
            db.execute(posts.delete().where(_of(author)))
            for chunk in chunks(used):
                shared = db.scalars(select(links.c.content).where(links.c.content.in_(chunk)))
                unused = set(chunk) - set(shared)
                db.execute(vectors.delete().where(vectors.c.content.in_(unused)))
                db.execute(contents.delete().where(contents.c.seq.in_(unused)))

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


def _of(author: str) -> ColumnElement[bool]:
    key = author_key(author)
    return or_(posts.c.author_key == key, posts.c.retweeted_key == key)


def _label(row: Row[Any]) -> Label | None:
    if not row.labeller:
        return None
    return Label(
        category=row.category,
        informative=row.informative,
        status=row.status,
        probabilities=row.probabilities or {},
        source=row.labeller,
    )
