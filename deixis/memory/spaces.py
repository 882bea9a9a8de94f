"""The record's vectors. Each belongs to the space of the embedder that made it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import numpy as np
from sqlalchemy import Connection, exists, select

from deixis.core.errors import SetupError
from deixis.core.execution import Executor
from deixis.core.progress import progress
from deixis.memory.contents import Content, Embedders, Kind, Probe
from deixis.memory.record import Record
from deixis.memory.schema import contents, spaces, vectors
from deixis.models.embedders import Vectors


def pack(vector: Vectors) -> bytes:
    return np.asarray(vector).astype("<f2").tobytes()


def unpack(blobs: Sequence[bytes]) -> Vectors:
    return np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1).astype(np.float32)


def active(db: Connection) -> dict[Kind, int]:
    """The space in use for each kind of content that the store has."""
    return {row.kind: row.seq for row in db.execute(select(spaces).where(spaces.c.active))}


def checked_space(db: Connection, probe: Probe) -> int | None:
    """The space in use for the probe's kind, which must be the probed embedder's."""
    row = db.execute(select(spaces).where(spaces.c.kind == probe.kind, spaces.c.active)).first()
    if row and not probe.matches(unpack([row.probe])[0]):
        raise SetupError(
            f"The store's {probe.kind} vectors were made by {row.embedder}, and {probe.embedder} "
            "gives others: go back to that embedder, or run deixis memory reindex with this one."
        )
    return row.seq if row else None


def new_space(db: Connection, probe: Probe, active: bool) -> int:
    values = {"kind": probe.kind, "embedder": probe.embedder, "probe": pack(probe.vector)}
    made = db.scalar(spaces.insert().values(active=active, **values).returning(spaces.c.seq))
    return cast(int, made)


def add_vectors(db: Connection, space: int, found: Mapping[int, Vectors]) -> None:
    rows = [{"space": space, "content": seq, "vector": pack(each)} for seq, each in found.items()]
    if rows:
        db.execute(vectors.insert(), rows)


def move_to(record: Record, embedders: Embedders, kind: Kind, executor: Executor) -> None:
    """Give every content of one kind a vector from the present embedder, then drop the others.

    The old space serves searches until the new one is whole, and a killed run resumes.
    """
    [(_, probe)] = executor.map(embedders.probe, [kind])
    with record.writing() as db:
        known = db.execute(select(spaces).where(spaces.c.kind == kind).order_by(spaces.c.seq)).all()
        same = (row.seq for row in known if probe.matches(unpack([row.probe])[0]))
        space = next(same, None) or new_space(db, probe, active=False)
    done = exists().where(vectors.c.content == contents.c.seq, vectors.c.space == space)
    lacking = select(contents).where(contents.c.kind == kind, ~done).order_by(contents.c.seq)

    def batches() -> Iterator[list[Content]]:
        after = 0
        while True:
            with record.reading() as db:
                page = lacking.where(contents.c.seq > after).limit(256 if kind == "text" else 16)
                rows = db.execute(page).all()
            if not rows:
                return
            after = rows[-1].seq
            yield [Content(row.key, kind, row.data, row.sketch) for row in rows]

    while True:
        with record.writing() as db:
            if db.execute(lacking.limit(1)).first() is None:
                others = select(spaces.c.seq).where(spaces.c.kind == kind, spaces.c.seq != space)
                db.execute(vectors.delete().where(vectors.c.space.in_(others)))
                db.execute(spaces.delete().where(spaces.c.kind == kind, spaces.c.seq != space))
                if not db.execute(
                    spaces.update().where(spaces.c.seq == space).values(active=True)
                ).rowcount:
                    raise SetupError("Another reindex has moved the store to another embedder.")
                return
        with progress(None, f"Embedding each {kind}") as bar:
            for batch, embedded in executor.map(embedders.embed, batches()):
                with record.writing() as db:
                    # Asked again, because some may have been forgotten in the meantime.
                    rows = db.execute(lacking.where(contents.c.key.in_(embedded.vectors)))
                    add_vectors(db, space, {row.seq: embedded.vectors[row.key] for row in rows})
                bar.update(len(batch))
