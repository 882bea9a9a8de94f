"""Adding posts to the record, a batch to a transaction."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection, select

from deixis.core.errors import RunError, UserError
from deixis.core.execution import Executor
from deixis.core.post import Post
from deixis.memory.conditions import micros
from deixis.memory.contents import Content, Embedded, Embedders
from deixis.memory.post_ids import joined, problem_with, spare_id, under_own_id, with_id
from deixis.memory.record import Record, label_columns, post_columns
from deixis.memory.schema import contents, links, posts
from deixis.memory.spaces import add_vectors, checked_space, new_space
from deixis.memory.store import Added

BATCH_POSTS = 256
BATCH_PICTURES = 16


@dataclass
class Entry:
    """A post, with keys in place of its text and pictures."""

    post: Post
    keys: dict[str, str] = field(default_factory=dict)
    """The kind of each content, by its key."""
    unreadable: list[str] = field(default_factory=list)


@dataclass
class Batch:
    entries: list[Entry] = field(default_factory=list)
    new: dict[str, Content] = field(default_factory=dict)
    """The contents that the record lacked."""


def import_posts(
    record: Record, embedders: Embedders, incoming: Iterable[Post], executor: Executor, total: Added
) -> Iterator[None]:
    """Embed on the executor and write here. Yields after each commit, with `total` up to date."""
    batches = (_without_known(record, batch) for batch in _batches(incoming))
    for batch, embedded in executor.map(partial(_embed, embedders), batches):
        with record.writing() as db:
            _write(record, db, batch.entries, embedded, total)
        yield


def _embed(embedders: Embedders, batch: Batch) -> Embedded:
    return embedders.embed(list(batch.new.values()))


def _batches(incoming: Iterable[Post]) -> Iterator[Batch]:
    batch, pictures = Batch(), 0
    for post in incoming:
        entry = Entry(replace(with_id(post), images=()))
        found = [Content.of_text(post.text)] if post.text else []
        for image in post.images:
            try:
                found.append(Content.of_picture(image))
            except UserError as error:
                entry.unreadable.append(str(error))
        entry.keys = {content.key: content.kind for content in found}
        batch.entries.append(entry)
        batch.new |= {content.key: content for content in found}
        pictures += len(post.images)
        if len(batch.entries) >= BATCH_POSTS or pictures >= BATCH_PICTURES:
            yield batch
            batch, pictures = Batch(), 0
    if batch.entries:
        yield batch


def _without_known(record: Record, batch: Batch) -> Batch:
    with record.reading() as db:
        for key in db.scalars(select(contents.c.key).where(contents.c.key.in_(batch.new))).all():
            del batch.new[key]
    return batch


def _write(
    record: Record, db: Connection, entries: list[Entry], embedded: Embedded, total: Added
) -> None:
    ids = [id for entry in entries for id in (entry.post.id, spare_id(entry.post))]
    rows = db.execute(select(posts).where(posts.c.id.in_(ids))).all()
    stored = {post.id: post for post in record.load(db, rows)}
    merged, keys = dict(stored), dict[str, dict[str, str]]()
    from_files = set()
    for entry in entries:
        try:
            post = under_own_id(entry.post, merged)
        except UserError as taken:
            total.problems.append(taken)
            continue
        usable = {key: kind for key, kind in entry.keys.items() if key not in embedded.unreadable}
        faults = entry.unreadable + [embedded.unreadable[k] for k in entry.keys if k not in usable]
        earlier = merged.get(post.id)
        if not usable:
            total.problems.append(problem_with(post, [*faults, "it has no text or picture"][0]))
        else:
            total.warnings += [
                problem_with(post, f"{fault.rstrip('.')}; the post is kept without it")
                for fault in faults
            ]
            total.added += earlier is None
            total.known += earlier is not None
            merged[post.id] = joined(earlier, post) if earlier else post
            from_files |= {post.id} if post.origin else set()
            keys.setdefault(post.id, {}).update(usable)
    new = [post for id, post in merged.items() if id not in stored]
    if new:
        db.execute(posts.insert(), [_new_row(post) for post in new])
        _rejoin(db, [post for post in new if post.handling.state])
    for id, before in stored.items():
        if (values := post_columns(merged[id])) != post_columns(before):
            db.execute(posts.update().where(posts.c.id == id).values(values))
        label = merged[id].label
        # The label in an export is older than whatever has replaced it in the store.
        exported = label and before.label and label.source == before.label.source != "file"
        if label and label != before.label and not (exported and id in from_files):
            record.label(db, {id: label})
    _link(db, keys, embedded)


def _new_row(post: Post) -> dict[str, Any]:
    handling = post.handling
    own = {
        "case_id": post.id,
        "added": micros(datetime.now(UTC)),
        "corrected": dict(handling.corrected),
    }
    own |= {"state": handling.state, "assignee": handling.assignee}
    return post_columns(post) | label_columns(post.label) | own


def _rejoin(db: Connection, exported: list[Post]) -> None:
    """Put the posts of an export back in their cases."""
    for post in exported:
        lead = select(posts.c.id).where(
            posts.c.id == post.handling.case, posts.c.case_id == posts.c.id
        )
        lead = lead.where(posts.c.state == post.handling.state)
        if case := db.scalar(lead):
            db.execute(posts.update().where(posts.c.case_id == post.id).values(case_id=case))


def _link(db: Connection, keys: dict[str, dict[str, str]], embedded: Embedded) -> None:
    """Tie each post to its contents, writing those that are new along with their vectors."""
    wanted = dict.fromkeys(key for each in keys.values() for key in each)
    numbered = select(contents.c.key, contents.c.seq).where(contents.c.key.in_(wanted))
    known = set(db.scalars(numbered))
    if wanted.keys() - known - embedded.contents.keys():
        raise RunError("An author was forgotten during this import: run it again for the rest.")
    new = [embedded.contents[key] for key in wanted if key not in known]
    if new:
        db.execute(contents.insert(), [vars(content) for content in new])
    content_seq = {key: seq for key, seq in db.execute(numbered)}  # noqa: C416
    for probe in embedded.probes:
        space = checked_space(db, probe) or new_space(db, probe, active=True)
        ours = [content.key for content in new if content.kind == probe.kind]
        add_vectors(db, space, {content_seq[key]: embedded.vectors[key] for key in ours})
    post_seq = db.execute(select(posts.c.id, posts.c.seq).where(posts.c.id.in_(keys))).all()
    linked = select(links.c.post, links.c.content)
    there = set(map(tuple, db.execute(linked.where(links.c.post.in_([s for _, s in post_seq])))))
    rows = [
        {"post": seq, "content": content_seq[key], "kind": kind}
        for id, seq in post_seq
        for key, kind in keys[id].items()
        if (seq, content_seq[key]) not in there
    ]
    if rows:
        db.execute(links.insert(), rows)
