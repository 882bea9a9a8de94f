"""The tables of the record, and connecting to the database that holds them."""

from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock
from sqlalchemy import (
    JSON,
    URL,
    BigInteger,
    Boolean,
    Column,
    Double,
    Engine,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
)

from deixis.core.errors import require
from deixis.memory.migrations import STORE

UNDATED = -(2**62)
"""The `time` of a post that has none. It sorts first under every database, as NULL does not."""

TABLES = MetaData()


def _table(name: str, *columns: Any) -> Table:
    # A number is never used twice, so an index can tell how far it has got.
    seq = Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    return Table(f"deixis_{name}", TABLES, seq, *columns, sqlite_autoincrement=True)


about = _table(
    "about",
    Column("format", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("generation", Integer, nullable=False, doc="Raised to put every index out of date."),
    Column("revision", BigInteger, nullable=False, server_default="0", doc="Raised by any write."),
)
posts = _table(
    "posts",
    Column("id", Text, nullable=False, unique=True),
    Column("author", Text, nullable=False),
    Column("author_key", Text, nullable=False),
    Column("retweeted_key", Text, nullable=False, index=True),
    Column("time", BigInteger, nullable=False, doc="Microseconds since 1970, in UTC."),
    Column("text", Text, nullable=False),
    Column("event", Text, nullable=False),
    Column("event_key", Text, nullable=False),
    Column("category", Text, nullable=False, default=""),
    Column("informative", Boolean),
    Column("status", Text, nullable=False, default=""),
    Column("labeller", Text, nullable=False, default=""),
    Column("probabilities", JSON),
    Column("source", Text, nullable=False, server_default=""),
    Column("extra", JSON),
    Column("words", Text, nullable=False, doc="Its id, author, text and further cells, folded."),
    Column("added", BigInteger, nullable=False, doc="When it was stored, as `time`."),
    Column("signals", JSON(none_as_null=True), doc="Triage's."),
    Column("corrected", JSON, doc="A person's, which overrule those."),
    Column("case_id", Text, nullable=False),
    Column("state", Text, nullable=False, default="", doc="Its case's, like the next two."),
    Column("assignee", Text, nullable=False, default=""),
    Column("rank", Double, nullable=False, default=0),
    # These three and the tags repeat the signals, for filters.
    Column("urgency", Double, nullable=False, default=0),
    Column("request", Boolean),
    Column("language", Text, nullable=False, default=""),
    Index("deixis_by_case", "case_id"),
    Index("deixis_by_rank", "rank", "case_id"),
    Index("deixis_by_labeller", "labeller"),
    Index("deixis_by_time", "time", "seq"),
    *(
        Index(f"deixis_by_{name}", name, "time", "seq")
        for name in ("author_key", "event_key", "category", "status", "state")
    ),
)
tags = _table(
    "tags",
    Column("post", BigInteger, nullable=False, index=True),
    Column("kind", Text, nullable=False, doc="need or place."),
    Column("key", Text, nullable=False),
    Column("value", Text, nullable=False),
    Index("deixis_by_tag", "kind", "key"),
)
changes = _table(
    "changes",
    Column("post", Text, nullable=False, index=True),
    Column("time", BigInteger, nullable=False),
    Column("who", Text, nullable=False),
    Column("before", JSON),
    Column("after", JSON),
    Column("undoes", BigInteger),
)
notes = _table("notes", Column("name", Text, nullable=False, unique=True), Column("value", JSON))
# A text or a picture is held and embedded once, however many posts repeat it.
contents = _table(
    "contents",
    Column("key", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("sketch", LargeBinary, nullable=False, doc="A picture in a few pixels."),
    Column("data", LargeBinary, nullable=False, doc="The words that are embedded, or a JPEG."),
)
links = _table(
    "links",
    Column("post", BigInteger, nullable=False, index=True),
    Column("content", BigInteger, nullable=False, index=True),
    Column("kind", Text, nullable=False),
)
spaces = _table(
    "spaces",
    Column("kind", Text, nullable=False),
    Column("embedder", Text, nullable=False),
    Column("probe", LargeBinary, nullable=False, doc="The embedder's vector for a fixed input."),
    Column("active", Boolean, nullable=False),
)
vectors = _table(
    "vectors",
    Column("space", BigInteger, nullable=False),
    Column("content", BigInteger, nullable=False),
    Column("vector", LargeBinary, nullable=False, doc="Little-endian float16."),
    Index("deixis_by_content", "content", "space", unique=True),
    Index("deixis_by_space", "space", "seq"),
)


def connect(url: str | None, folder: Path) -> Engine:
    """The database, with its tables made if it is new."""
    if url:
        require("psycopg", "postgres")
        address = make_url(url).set(drivername="postgresql+psycopg")
        engine = create_engine(
            address, pool_pre_ping=True, hide_parameters=True, connect_args={"connect_timeout": 10}
        )
        _prepare(engine)
        return engine
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    address = URL.create("sqlite", database=str(folder / "posts.sqlite"))
    engine = create_engine(address, hide_parameters=True, connect_args={"timeout": 600})
    event.listen(engine, "connect", _tune_sqlite)
    with FileLock(folder / "record.lock"):
        _prepare(engine)
    return engine


def _tune_sqlite(connection: Any, _: Any) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
    # SQLite's own lower() knows only ASCII.
    connection.create_function("lower", 1, str.lower, deterministic=True)


def _prepare(engine: Engine) -> None:
    with engine.begin() as db:
        if engine.name == "postgresql":
            db.execute(select(func.pg_advisory_xact_lock(0x646569786973)))
        else:
            db.exec_driver_sql("BEGIN")  # SQLite's driver begins none for CREATE or ALTER.
        found = db.scalar(select(about.c.format)) if inspect(db).has_table(about.name) else None
        if found is None:
            TABLES.create_all(db)
            name = uuid4().hex[:12]
            db.execute(about.insert().values(format=STORE.version, name=name, generation=0))
        elif found != STORE.version:
            STORE.upgraded(db, found, "The store").execute(
                about.update().values(format=STORE.version)
            )
