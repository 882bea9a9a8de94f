"""What a desk reads: the queue, the map and the report."""

from dataclasses import replace
from typing import Annotated

from fastapi import Query
from pydantic import Field

from deixis.agents.crisis.report import Report, named
from deixis.core.post import OPEN, STATES
from deixis.core.signals import Place
from deixis.memory.cases import Casebook
from deixis.memory.store import Filter
from deixis.tools.triage import geonames
from deixis.web.api.desk_fields import FACETS, REVIEWS, AtDesk, Filters, Level, ShownCase, level_of
from deixis.web.api.fields import Name, Shown
from deixis.web.api.posts import within
from deixis.web.api.routing import router
from deixis.web.callers import DESK
from deixis.web.imports import Import, Imports

PAGE_SIZE = 25
MAX_MARKERS, MAX_TOWNS = 5000, 4000
Degrees = Annotated[float, Query(ge=-10_000, le=10_000)]
routes = router("Desk", DESK, "/desk")


class Job(Shown):
    running: bool
    failed: bool
    text: str
    done: int
    total: int


class Pulse(Shown):
    job: Job | None
    """The latest import or triage that this process has run."""
    revision: int
    """Grows with every change to the desk."""


@routes.get("/pulse")
def pulse(desk: AtDesk) -> Pulse:
    """Cheap enough to ask every few seconds."""
    # Read first, so that a run which is said to be over has all its labels in what follows.
    job = (intake := desk.desks.intake(desk.seat)) and Job.model_validate(intake)
    return Pulse(job=job, revision=desk.agent.store.cases.revision())


class Page(Filters):
    after: Name = Field("", description="The id of the last case of the page before.")
    rank: float = Field(0, allow_inf_nan=False, description="That case's rank.")
    held: list[Name] = Field([], max_length=4 * PAGE_SIZE, description="Cases to give as well.")


class Facet(Shown):
    value: str
    text: str
    count: int


class Queue(Pulse):
    cases: list[ShownCase]
    held: dict[str, ShownCase]
    matching: int
    remaining: int
    total: int
    shared: int
    untriaged: int
    categories: list[str]
    needs: list[str]
    counts: dict[str, list[Facet]]
    """For each filter: its values, their names, and how many would pass with each."""
    imports: list[Import]
    """One that has a `folder` is unfinished."""


@routes.get("/queue")
def queue(desk: AtDesk, asked: Annotated[Page, Query()]) -> Queue:
    """A page of cases, most urgent first."""
    now, store, where = pulse(desk), desk.agent.store, asked.filter()
    book, after = store.cases, (asked.rank, asked.after) if asked.after else None
    return Queue(
        **dict(now),
        cases=[*map(ShownCase.of, book.queue(where, PAGE_SIZE, after))],
        held={id: ShownCase.of(case) for id in asked.held for case in book.of([id])},
        matching=book.count(where),
        remaining=book.count(where, after),
        total=store.count(),
        shared=desk.desks.shared_posts(),
        untriaged=store.count(Filter(triaged=False)),
        categories=[*desk.agent.triage.classifier.categories],
        needs=[*desk.agent.triage.needs],
        counts=_counts(book, asked),
        imports=Imports(store).all(),
    )


@routes.get("/problems")
def import_problems(desk: AtDesk, upload: Name) -> list[str]:
    """What was wrong with each row of an import that could not be read."""
    return Imports(desk.agent.store).problems(upload)


class Marker(Shown):
    id: str
    name: str
    lat: float
    lon: float
    level: Level


class Markers(Shown):
    markers: list[Marker]
    unplaced: int


@routes.get("/markers")
def markers(desk: AtDesk, asked: Annotated[Filters, Query()]) -> Markers:
    """The cases on a map. Unless the filters ask for them, closed cases and noise stay off it."""
    book, where = desk.agent.store.cases, asked.filter()
    if not (where.state or where.ids):
        left_out = [Filter(state=each) for each in STATES if each not in OPEN]
        where = replace(where, excluding=(*left_out, Filter(informative=False, state="")))
    found = [
        Marker(id=case.id, **vars(spot), level=level_of(case))
        for case in book.queue(where, MAX_MARKERS)
        if (spot := case.spot)
    ]
    return Markers(markers=found, unplaced=book.count(where) - len(found))


@routes.get("/towns")
def towns(south: Degrees, west: Degrees, north: Degrees, east: Degrees) -> list[Place]:
    """The largest towns in an area."""
    return [
        Place(e.name, e.lat, e.lon) for e in geonames.towns(south, west, north, east, MAX_TOWNS)
    ]


@routes.get("/report")
def situation_report(desk: AtDesk, event: Name = "", since: Name = "", before: Name = "") -> str:
    """A situation report, which cites posts by their ids."""
    where = within(Filter(event=event or None), since, before)
    return Report(desk.agent.store, desk.agent.triage.classifier, citations=20).whole(where)


def _counts(book: Casebook, asked: Filters) -> dict[str, list[Facet]]:
    counts = {by: book.counts(by, asked.filter(**{by: ""})) for by in FACETS}
    states = {name: counts["state"].get(name, 0) for name in STATES}
    counts["state"] = {"open": sum(states[name] for name in OPEN), **states}
    reviews = {name: book.count(asked.filter(review=name)) for name in REVIEWS}
    return {
        by: [Facet(value=value, text=named(by, value), count=count) for value, count in own.items()]
        for by, own in (*counts.items(), ("review", reviews))
    }
