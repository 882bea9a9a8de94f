"""Deleting posts from the record, with all that came from them."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from deixis.core.post import Post, author_key
from deixis.memory.cases import Casebook
from deixis.memory.record import Record, chunks
from deixis.memory.schema import changes, contents, links, notes, posts, tags, vectors

PROBLEMS = "problems of "
"""How the name of a note begins that lists an import's problems, which may quote posts."""


def erase(record: Record, gone: Sequence[Post]) -> None:
    """Delete posts, and every text, picture and vector that only they had."""
    with record.writing() as db:
        for chunk in chunks(post.id for post in gone):
            own = select(posts.c.seq).where(posts.c.id.in_(chunk))
            used = db.scalars(select(links.c.content).where(links.c.post.in_(own)).distinct()).all()
            for table in (links, tags):
                db.execute(table.delete().where(table.c.post.in_(own)))
            db.execute(changes.delete().where(changes.c.post.in_(chunk)))
            db.execute(posts.delete().where(posts.c.id.in_(chunk)))
            for some in chunks(used):
                shared = db.scalars(select(links.c.content).where(links.c.content.in_(some)))
                unused = set(some) - set(shared)
                db.execute(vectors.delete().where(vectors.c.content.in_(unused)))
                db.execute(contents.delete().where(contents.c.seq.in_(unused)))
        db.execute(notes.delete().where(notes.c.name.startswith(PROBLEMS)))
        Casebook(record).refresh(db, [*_new_leads(db, gone), *_without_places(record, db, gone)])


def _new_leads(db: Connection, gone: Sequence[Post]) -> list[str]:
    """Hand each case that lost a post to the first post that it has left."""
    leads = []
    for case in {post.handling.case for post in gone if post.handling.state}:
        left = posts.c.case_id == case
        first = (
            select(posts.c.id).where(left).order_by(posts.c.id != case, posts.c.time, posts.c.seq)
        )
        if lead := db.scalar(first.limit(1)):
            db.execute(posts.update().where(left).values(case_id=lead))
            leads.append(lead)
    return leads


def _without_places(record: Record, db: Connection, gone: Sequence[Post]) -> list[str]:
    """A follow-up must not keep the address that it took from an erased post."""
    erased = {(author_key(p.author), each) for p in gone if p.signals for each in p.signals.places}
    changed = []
    for chunk in chunks({author for author, _ in erased if author}):
        rows = db.execute(select(posts).where(posts.c.author_key.in_(chunk))).all()
        for row, post in zip(rows, record.load(db, rows), strict=True):
            places = post.signals.places if post.signals and not post.place else ()
            if any(
                (row.author_key, each) in erased and not (each.name and each.name in post.text)
                for each in places
            ):
                db.execute(
                    posts.update()
                    .where(posts.c.seq == row.seq)
                    .values(signals=row.signals | {"places": []})
                )
                changed.append(post.id)
    return changed
