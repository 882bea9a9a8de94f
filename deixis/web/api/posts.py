"""Posts in and out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from tempfile import TemporaryFile
from typing import Annotated, Literal

from fastapi import Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from deixis.core.errors import UserError
from deixis.core.files import home
from deixis.core.picture import Picture
from deixis.core.times import parse_time
from deixis.graphs.triage_many import triage_stored
from deixis.memory import exporting
from deixis.memory.post_ids import stored_id, with_id
from deixis.memory.store import Filter
from deixis.tools.triage.reading import read_post, time_of
from deixis.web.api.desk_fields import AtDesk, Filters, StoredPost
from deixis.web.api.fields import Body, Count, Name, Shown
from deixis.web.api.graphs import NewPost
from deixis.web.api.routing import Here, Key, binary, first_time, router
from deixis.web.callers import DESK

MAX_POSTS = 1000
SIDES = {"small": 240, "large": 1600}
routes = router("Posts", DESK, "/posts")


class Batch(Body):
    posts: list[NewPost] = Field(min_length=1, max_length=MAX_POSTS)
    source: Name = "api"
    """The feed's name. Ids need only be unique within one."""


class Taken(Shown):
    posts: list[StoredPost]
    problems: list[str]
    """Why each post that was left out was."""


@routes.post("")
def add_posts(body: Batch, desk: AtDesk, site: Here) -> Taken:
    """Store and triage posts. One that the desk has already is not stored twice."""
    desk.seat.must_take_real_posts()
    store, posts, problems = desk.agent.store, [], []
    for number, each in enumerate(body.posts, 1):
        try:
            posts.append(with_id(replace(read_post(each.given()), source=body.source)))
        except UserError as error:
            problems.append(f"Post {each.id or number}: {error}")
    added = store.add(posts, site.parts.executor)
    ids = [*filter(None, (stored_id(store, post) for post in posts))]
    waiting = sorted(
        (post for post in store.get([*dict.fromkeys(ids)]) if not post.signals), key=time_of
    )
    for _ in triage_stored(desk.agent.triage, store, waiting, site.parts.executor):
        pass
    problems += map(str, (*added.problems, *added.warnings))
    return Taken(posts=[*map(StoredPost.of, store.get(ids))], problems=problems)


class Listing(Filters):
    author: Name = ""
    since: Name = ""
    before: Name = ""
    start: Count = 0
    limit: int = Field(200, ge=1, le=MAX_POSTS)


class Posts(Shown):
    posts: list[StoredPost]
    total: int


@routes.get("")
def list_posts(desk: AtDesk, asked: Annotated[Listing, Query()]) -> Posts:
    """The posts that pass the filters, newest first."""
    where = replace(within(asked.filter(), asked.since, asked.before), author=asked.author or None)
    found = islice(desk.agent.store.posts(where, asked.start + asked.limit), asked.start, None)
    return Posts(posts=[*map(StoredPost.of, found)], total=desk.agent.store.count(where))


def within(where: Filter, since: str, before: str) -> Filter:
    start, end = (parse_time(text) if text else None for text in (since, before))
    return replace(where, since=start, before=end)


@routes.delete("", status_code=204)
def erase_post(desk: AtDesk, site: Here, key: Key, id: Name) -> None:
    """Erase a post for good, from the store and from conversations."""
    with first_time(site, key, "erase", desk.seat, id) as new:
        if new:
            desk.desks.erase(desk.seat, id)


@routes.get("/picture", **binary("image/jpeg"))
def post_picture(
    desk: AtDesk, id: Name, number: Count = 0, size: Literal["small", "large"] = "small"
) -> Response:
    """One of a post's pictures, with no metadata."""
    images = [image for post in desk.agent.store.get([id]) for image in post.images][number:]
    if not images:
        raise UserError("This desk has no such picture.")
    return Response(Picture.open(images[0]).jpeg(SIDES[size]), media_type="image/jpeg")


class Export(Filters):
    format: Literal["csv", "xlsx", "geojson"] = "csv"
    phones: bool = Field(False, description="Leave phone numbers unmasked.")


@routes.get("/export", **binary(*exporting.MEDIA_TYPES.values()))
def export_posts(desk: AtDesk, asked: Annotated[Export, Query()]) -> Response:
    """All that pass the filters, as a file, most urgent first."""
    store, categories = desk.agent.store, desk.agent.triage.classifier.categories
    # Written out first, so that a failure is a sentence and never a file cut short.
    file = TemporaryFile(dir=home())  # noqa: SIM115
    exporting.export(file, asked.format, store, asked.filter(), categories, asked.phones)
    file.seek(0)

    def content() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(2**16), b"")

    named = {"content-disposition": f'attachment; filename="posts.{asked.format}"'}
    return StreamingResponse(content(), 200, named, exporting.MEDIA_TYPES[asked.format])
