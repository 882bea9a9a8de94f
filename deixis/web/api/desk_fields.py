"""A desk, its filters, and its posts and cases as the API gives them."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from fastapi import Depends, Query
from pydantic import BaseModel, Field

from deixis.agents.crisis.agent import CrisisAssistant
from deixis.agents.crisis.report import named
from deixis.core.case import Case
from deixis.core.post import Post
from deixis.core.signals import URGENT, Place
from deixis.memory import exporting
from deixis.memory.store import Facet, Filter
from deixis.web.api.fields import Name, Shown
from deixis.web.api.routing import Calling, Here
from deixis.web.desks import DeskName, Desks, Seat

MAX_MEMBERS, MAX_CHANGES = 20, 20
"""How many of a case's latest posts and changes are given."""
FACETS: tuple[Facet, ...] = ("state", "need", "place", "language", "category", "event")
REVIEWS = {
    "lives_at_risk": Filter(urgent=True),
    "unsure": Filter(status="unsure"),
    "reviewed": Filter(source="person"),
    "informative": Filter(informative=True),
    "set_aside": Filter(informative=False),
    "with_pictures": Filter(pictured=True),
    "not_triaged": Filter(triaged=False),
}
Level = Literal["danger", "request", "report"]


@dataclass(frozen=True)
class OpenDesk:
    desks: Desks
    seat: Seat
    agent: CrisisAssistant


def _desk(
    site: Here,
    caller: Calling,
    desk: Annotated[DeskName | None, Query(description="By default the shared one.")] = None,
) -> OpenDesk:
    seat = Seat.of(caller, desk)
    return OpenDesk(site.desks, seat, site.desks.agent(seat))


AtDesk = Annotated[OpenDesk, Depends(_desk)]


class Filters(BaseModel):
    state: Name = ""
    need: Name = ""
    place: Name = ""
    language: Name = ""
    category: Name = ""
    event: Name = ""
    words: Name = ""
    review: Name = Field("", description=f"One of {', '.join(REVIEWS)}.")
    id: list[Name] = Field([], max_length=1000)

    def filter(self, **instead: str) -> Filter:
        given = {name: getattr(self, name) for name in (*FACETS, "words", "review")} | instead
        where = REVIEWS.get(given.pop("review"), Filter())
        own: dict[str, Any] = {name: value for name, value in given.items() if value}
        return replace(where, ids=tuple(self.id) or None, **own)


class StoredPost(Shown):
    id: str
    author: str
    time: str | None
    text: str
    event: str
    feed: str
    extra: dict[str, str]
    pictures: int
    category: str | None
    probabilities: dict[str, float]
    informative: bool | None
    status: str
    source: str
    """Who gave the label: `triage`, `file` or `person`."""
    urgency: float | None = None
    urgent: bool
    """Whether a life is at risk."""
    request: bool | None = None
    needs: list[str] = []
    places: list[Place] = []
    language: str | None = None
    language_name: str

    @classmethod
    def of(cls, post: Post) -> Self:
        said = post.signals
        urgent, name = (
            bool(said and said.urgency >= URGENT),
            named("language", said.language or "") if said else "",
        )
        return cls(**exporting.with_label(post), urgent=urgent, language_name=name)


class Change(Shown):
    number: int
    post: str
    who: str
    time: str
    what: str
    undoes: int | None


class ShownCase(Shown):
    id: str
    state: str
    assignee: str
    needs: list[str]
    places: list[Place]
    rank: float
    version: str
    """Send it as `seen`, and a change is refused if someone else's came first."""
    level: Level
    posts: list[StoredPost]
    size: int
    changes: list[Change]
    undoable: Change | None

    @classmethod
    def of(cls, case: Case) -> Self:
        first, *later = case.posts
        own = ("id", "state", "assignee", "needs", "places", "rank", "version")
        return cls(
            **{name: getattr(case, name) for name in own},
            level=level_of(case),
            posts=[StoredPost.of(post) for post in (first, *later[-MAX_MEMBERS:])],
            size=len(case.posts),
            changes=[Change(**change.summary()) for change in case.changes[-MAX_CHANGES:]],
            undoable=Change(**case.standing[-1].summary()) if case.standing else None,
        )


def level_of(case: Case) -> Level:
    if case.urgency >= URGENT:
        return "danger"
    return "request" if case.state else "report"
