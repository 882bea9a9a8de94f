"""What the Crisis desk page reads: the queue, the map, the report and exports."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from tempfile import TemporaryFile
from typing import Any

from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from deixis.agents.crisis.report import Report, named
from deixis.core.case import Case
from deixis.core.errors import UserError
from deixis.core.files import home
from deixis.core.picture import Picture
from deixis.core.post import OPEN, STATES, Post
from deixis.core.signals import URGENT
from deixis.core.times import parse_time
from deixis.memory import exporting
from deixis.memory.cases import Casebook
from deixis.memory.store import Facet, Filter
from deixis.tools.triage import geonames
from deixis.web.desks import Desks
from deixis.web.endpoints import Data, Endpoints
from deixis.web.imports import Imports
from deixis.web.visit import Visit

PAGE_SIZE = 25
MAX_TIMELINE = 200
MAX_MEMBERS, MAX_CHANGES = 20, 20
"""How many of a case's latest posts and changes the queue shows."""
MAX_MARKERS, MAX_TOWNS = 5000, 4000
SHOWN_PROBLEMS = 100
SIDES = {"small": 240, "large": 1600}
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


@dataclass(frozen=True)
class CrisisViews:
    desks: Desks

    def routes(self, endpoints: Endpoints) -> list[Route]:
        views = (self.pulse, self.queue, self.timeline, self.picture, self.problems)
        outputs = (self.markers, self.towns, self.report, self.export)
        return [endpoints.view(f"/api/crisis/{each.__name__}", each) for each in views + outputs]

    def pulse(self, visit: Visit) -> Data:
        """Asked every few seconds. The queue is fetched again when its `revision` moves."""
        # Read first, so that a run which is said to be over has all its labels in what follows.
        job = (intake := self.desks.intake(visit)) and intake.summary()
        return {"job": job, "revision": self.desks.agent(visit).store.cases.revision()}

    def queue(self, visit: Visit) -> Data:
        pulse, agent, where = self.pulse(visit), self.desks.agent(visit), _filter(visit)
        store, book = agent.store, agent.store.cases
        after = (visit.real("rank"), visit.text("after")) if visit.text("after") else None
        return pulse | {
            "cases": list(map(_shown_case, book.queue(where, PAGE_SIZE, after))),
            "held": {
                id: _shown_case(case)
                for id in visit.texts("held")[: 4 * PAGE_SIZE]
                for case in book.of([id])
            },
            "matching": book.count(where),
            "remaining": book.count(where, after),
            "total": store.count(),
            "shared": self.desks.shared_posts(),
            "untriaged": store.count(Filter(triaged=False)),
            "categories": agent.triage.classifier.categories,
            "needs": agent.triage.needs,
            "counts": _counts(book, visit),
            "imports": [
                asdict(each) | {"folder": bool(each.folder)} for each in Imports(store).all()
            ],
        }

    def problems(self, visit: Visit) -> Data | Response:
        found = Imports(self.desks.agent(visit).store).problems(visit.text("upload"))
        if visit.text("all"):
            return PlainTextResponse("\n".join(found), headers=_named("problems.txt"))
        return {"problems": found[:SHOWN_PROBLEMS], "total": len(found)}

    def timeline(self, visit: Visit) -> Data:
        store, author = self.desks.agent(visit).store, visit.text("author")
        posts = store.history(author, limit=MAX_TIMELINE)
        return {"posts": list(map(_shown, posts)), "total": store.count(Filter(author=author))}

    def picture(self, visit: Visit) -> Response:
        posts = self.desks.agent(visit).store.get([visit.text("id")])
        images = [image for post in posts for image in post.images][visit.number("number") :]
        if not images:
            raise UserError("This desk has no such picture.")
        side = SIDES.get(visit.text("size"), SIDES["small"])
        return Response(Picture.open(images[0]).jpeg(side), media_type="image/jpeg")

    def markers(self, visit: Visit) -> Data:
        """Unless the filters ask for them, closed cases and noise stay off the map."""
        book, where = self.desks.agent(visit).store.cases, _filter(visit)
        if not (where.state or where.ids):
            left_out = [Filter(state=each) for each in STATES if each not in OPEN]
            where = replace(where, excluding=(*left_out, Filter(informative=False, state="")))
        markers = [
            {"id": case.id, **vars(spot), "level": _level(case)}
            for case in book.queue(where, MAX_MARKERS)
            if (spot := case.spot)
        ]
        return {"markers": markers, "unplaced": book.count(where) - len(markers)}

    def towns(self, visit: Visit) -> Data:
        south, west, north, east = map(visit.real, ("south", "west", "north", "east"))
        found = geonames.towns(south, west, north, east, MAX_TOWNS)
        return {"towns": [(each.name, each.lat, each.lon) for each in found]}

    def report(self, visit: Visit) -> Data:
        agent = self.desks.agent(visit)
        since, before = (
            parse_time(text) if (text := visit.text(name)) else None for name in ("since", "before")
        )
        where = Filter(event=visit.text("event") or None, since=since, before=before)
        return {"report": Report(agent.store, agent.triage.classifier, citations=20).whole(where)}

    def export(self, visit: Visit) -> Response:
        agent, kind = self.desks.agent(visit), visit.text("format") or "csv"
        categories, phones = agent.triage.classifier.categories, visit.text("phones") == "true"
        # Written out first, so that a failure is a sentence and never a file cut short.
        file = TemporaryFile(dir=home())  # noqa: SIM115
        exporting.export(file, kind, agent.store, _filter(visit), categories, phones)
        file.seek(0)

        def content() -> Iterator[bytes]:
            with file:
                yield from iter(lambda: file.read(2**16), b"")

        media_type = exporting.MEDIA_TYPES[kind]
        return StreamingResponse(content(), headers=_named(f"posts.{kind}"), media_type=media_type)


def _named(name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{name}"'}


def _filter(visit: Visit, **instead: str) -> Filter:
    given = {name: visit.text(name).strip() for name in (*FACETS, "words", "review")} | instead
    where = REVIEWS.get(given.pop("review"), Filter())
    own: dict[str, Any] = {name: value for name, value in given.items() if value}
    return replace(where, ids=tuple(visit.texts("id")) or None, **own)


def _counts(book: Casebook, visit: Visit) -> dict[str, list[tuple[str, str, int]]]:
    """For each filter's values: how many would pass with it, and with the other filters."""
    counts = {by: book.counts(by, _filter(visit, **{by: ""})) for by in FACETS}
    states = {name: counts["state"].get(name, 0) for name in STATES}
    counts["state"] = {"open": sum(states[name] for name in OPEN), **states}
    reviews = {name: book.count(_filter(visit, review=name)) for name in REVIEWS}
    return {
        by: [(value, named(by, value), count) for value, count in own.items()]
        for by, own in (*counts.items(), ("review", reviews))
    }


def _level(case: Case) -> str:
    if case.urgency >= URGENT:
        return "danger"
    return "request" if case.state else "report"


def _shown_case(case: Case) -> Data:
    first, *later = case.posts
    return {
        **{
            name: getattr(case, name)
            for name in ("id", "state", "assignee", "needs", "rank", "version")
        },
        "level": _level(case),
        "places": [vars(place) for place in case.places],
        "posts": [_shown(post) for post in (first, *later[-MAX_MEMBERS:])],
        "size": len(case.posts),
        "changes": [change.summary() for change in case.changes[-MAX_CHANGES:]],
        "undoable": case.standing[-1].summary() if case.standing else None,
    }


def _shown(post: Post) -> Data:
    return exporting.with_label(post) | {
        "urgent": bool(post.signals and post.signals.urgency >= URGENT),
        "language": named("language", post.signals.language or "") if post.signals else "",
    }
