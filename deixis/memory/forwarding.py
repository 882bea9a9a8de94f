"""Finding the plea that someone else passes on."""

from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, or_, select

from deixis.core.post import OPEN, Post
from deixis.core.signals import RECENT
from deixis.language.tokens import words
from deixis.memory.conditions import micros
from deixis.memory.duplicates import Gist, retweeted
from deixis.memory.record import Record
from deixis.memory.schema import links, posts

FORWARDED_WORDS = 8
"""Shorter pleas, such as "no water in Carrefour", are alike by chance."""


def original(record: Record, db: Connection, row: Row[Any], post: Post) -> Row[Any] | None:
    """The plea that a post passes on, as a retweet or a forwarded message does."""
    passed_on = retweeted(post.text)
    if not passed_on and not (
        post.signals and post.signals.places and words(post.text)[FORWARDED_WORDS - 1 :]
    ):
        return None
    text = select(links.c.content).where(links.c.post == row.seq, links.c.kind == "text")
    alike: ColumnElement[bool] = posts.c.seq.in_(
        select(links.c.post).where(links.c.content.in_(text))
    )
    alike = (
        or_(alike, posts.c.author_key == passed_on)
        if passed_on
        else and_(alike, posts.c.state.in_(OPEN))
    )
    since = micros(post.time - RECENT if post.time and post.time.year > 1 else None)
    query = select(posts).where(
        alike, posts.c.state != "", posts.c.event_key == row.event_key, posts.c.time >= since
    )
    rows = db.execute(query.order_by(posts.c.seq.desc()).limit(20)).all()
    gist = Gist.of(replace(post, images=()))
    for other, its in zip(rows, record.load(db, rows), strict=True):
        if (passed_on or its.place == post.place) and gist.repeats(
            Gist.of(replace(its, images=()))
        ):
            return other
    return None
