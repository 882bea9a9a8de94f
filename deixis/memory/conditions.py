"""A `Filter` as SQL."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, Text, and_, cast, exists, func, select, true

from deixis.core.post import OPEN, author_key, in_utc
from deixis.core.rows import as_text, column_key
from deixis.core.signals import URGENT, name_key
from deixis.language.tokens import folded
from deixis.memory.schema import UNDATED, links, posts, tags
from deixis.memory.store import Filter

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MAX_WORDS = 50


def micros(time: datetime | None) -> int:
    return UNDATED if time is None else (in_utc(time) - EPOCH) // timedelta(microseconds=1)


def timed(micros: int) -> datetime | None:
    return None if micros == UNDATED else EPOCH + timedelta(microseconds=micros)


def conditions(where: Filter) -> list[ColumnElement[bool]]:
    column = posts.c
    equal = {
        column.author_key: None if where.author is None else author_key(where.author),
        column.event_key: None if where.event is None else column_key(where.event),
        column.category: None if where.category is None else as_text(where.category),
        column.informative: where.informative,
        column.status: where.status,
        column.labeller: where.source,
        column.request: where.request,
        column.language: where.language,
    }
    found: list[ColumnElement[bool]] = [k == v for k, v in equal.items() if v is not None]
    if where.state is not None:
        found.append(column.state.in_(OPEN if where.state == "open" else [where.state]))
    if where.assignee is not None:
        found.append(func.lower(column.assignee) == as_text(where.assignee).lower())
    if where.corrected:
        found.append(cast(column.corrected, Text) != "{}")
    if where.urgent:
        found.append(column.urgency >= URGENT)
    if where.triaged is not None:
        triaged = and_(column.signals.is_not(None), column.status != "")
        found.append(triaged if where.triaged else ~triaged)
    for kind, value in (("need", where.need), ("place", where.place)):
        if value is not None:
            tagged = select(tags.c.post).where(tags.c.kind == kind, tags.c.key == name_key(value))
            found.append(column.seq.in_(tagged.correlate(None)))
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
    for word in folded(as_text(where.words)).split()[:MAX_WORDS]:
        found.append(column.words.contains(word.strip("@[]") or word, autoescape=True))
    # A comparison with a missing label is null, and its negation would be too.
    found += [~func.coalesce(and_(true(), *conditions(each)), False) for each in where.excluding]
    return found
