"""The Crisis desk page: a queue of triaged posts, and a conversation beside it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from io import TextIOWrapper
from itertools import islice
from tempfile import TemporaryFile

from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from deixis.agents.conversation import Conversation
from deixis.agents.crisis.demo import demo_posts
from deixis.agents.crisis.names import category_named
from deixis.core.csv_writing import write_csv
from deixis.core.errors import UserError
from deixis.core.files import home
from deixis.core.picture import Picture
from deixis.core.post import Label, Post, extra_columns
from deixis.memory.store import Filter, Store
from deixis.web.chat import chat_state, say
from deixis.web.desks import DEMO, Desks, desk_of
from deixis.web.endpoints import Data, Endpoints
from deixis.web.intake import UNTRIAGED
from deixis.web.uploads import Upload
from deixis.web.visit import Visit

PAGE_SIZE = 25
MAX_TIMELINE = 200
MAX_EVENTS = 200
SIDES = {"small": 240, "large": 1600}
REVIEWS = {
    "unsure": Filter(status="unsure"),
    "reviewed": Filter(source="person"),
    "informative": Filter(informative=True),
    "with_pictures": Filter(pictured=True),
    "not_triaged": UNTRIAGED,
}
EXPORTED = ("id", "author", "time", "event", "text", "category", "informative", "status", "source")


@dataclass(frozen=True)
class CrisisPage:
    desks: Desks

    def routes(self, endpoints: Endpoints) -> list[Route]:
        views = (self.queue, self.timeline, self.picture, self.export)
        actions = (self.open, self.say, self.restart, self.correct)
        intakes = (self.add, self.demo, self.triage, self.stop, self.clear)
        return [
            *(endpoints.view(f"/api/crisis/{each.__name__}", each) for each in views),
            *(endpoints.action(f"/api/crisis/{each.__name__}", each) for each in actions + intakes),
        ]

    def queue(self, visit: Visit) -> Data:
        # Read first, so that a run which is said to be over has all its labels in what follows.
        job = (intake := self.desks.intake(visit)) and intake.summary()
        agent, where = self.desks.agent(visit), _filter(visit)
        store = agent.store
        groups = _unsure_first(store, where)
        matching = sum(groups.values())
        page = min(visit.number("page"), max(matching - 1, 0) // PAGE_SIZE)
        reviews = {name: store.count(each) for name, each in REVIEWS.items()}
        events = islice(store.counts("event").items(), MAX_EVENTS)
        return {
            "posts": list(map(_shown, _page(store, groups, page * PAGE_SIZE))),
            "page": page,
            "start": page * PAGE_SIZE,
            "matching": matching,
            "total": store.count(),
            "shared": self.desks.shared_posts(),
            "untriaged": reviews["not_triaged"],
            "categories": agent.triage.classifier.categories,
            "counts": {
                "review": reviews,
                "category": {name: n for name, n in store.counts("category").items() if name},
                "event": {name: n for name, n in events if name},
            },
            "job": job,
        }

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

    def export(self, visit: Visit) -> Response:
        """The posts that pass the filters, in the queue's order."""
        agent = self.desks.agent(visit)
        categories = agent.triage.classifier.categories
        groups = _unsure_first(agent.store, _filter(visit))
        header = [*EXPORTED, *(f"p_{name}" for name in categories), "feed"]
        further = extra_columns(agent.store.posts(_filter(visit)), header)
        shown = (_shown(post) for where in groups for post in agent.store.posts(where))
        rows = (
            [
                *(post[name] for name in EXPORTED),
                *map(post["probabilities"].get, categories),
                post["feed"],
                *map(post["extra"].get, further),
            ]
            for post in shown
        )
        # Written out first, so that a failure is a sentence and never a file cut short.
        text = TextIOWrapper(TemporaryFile(dir=home()), "utf-8-sig", newline="")  # noqa: SIM115
        write_csv(text, [*header, *further.values()], rows)
        text.seek(0)

        def content() -> Iterator[bytes]:
            with text:
                yield from iter(lambda: text.buffer.read(2**16), b"")

        named = {"content-disposition": 'attachment; filename="posts.csv"'}
        return StreamingResponse(content(), headers=named, media_type="text/csv")

    def correct(self, visit: Visit) -> Iterator[Data]:
        agent = self.desks.agent(visit)
        classifier = agent.triage.classifier
        category = category_named(visit.text("category"), classifier.categories)
        informative = category not in classifier.uninformative_categories
        yield {"post": _shown(agent.store.correct(visit.text("id"), category, informative))}

    def add(self, visit: Visit) -> Iterator[Data]:
        if desk_of(visit) == DEMO:
            raise UserError("This is the demo: add your own posts under My desk.")
        upload = Upload(visit.files("files"), self.desks.uploads)
        order = {"day": "dmy", "month": "mdy", "year": "ymd"}.get(visit.text("dates"))
        try:
            self.desks.start(visit, upload=upload, date_order=order)
        except BaseException:
            upload.discard()
            raise
        yield {}

    def demo(self, visit: Visit) -> Iterator[Data]:
        if desk_of(visit) != DEMO:
            raise UserError("The demo's posts are invented, so they stay on the demo desk.")
        self.desks.start(visit, posts=demo_posts())
        yield {}

    def triage(self, visit: Visit) -> Iterator[Data]:
        self.desks.start(visit)
        yield {}

    def stop(self, visit: Visit) -> Iterator[Data]:
        if intake := self.desks.intake(visit):
            intake.stopping.set()
        yield {}

    def clear(self, visit: Visit) -> Iterator[Data]:
        self.desks.clear(visit)
        yield {}

    def open(self, visit: Visit) -> Iterator[Data]:
        yield self._state(visit, self.desks.conversation(visit))

    def say(self, visit: Visit) -> Iterator[Data]:
        conversation = self.desks.conversation(visit)
        yield from say(conversation, visit, image=visit.picture("picture"))
        yield self._state(visit, conversation)

    def restart(self, visit: Visit) -> Iterator[Data]:
        self.desks.conversation(visit).delete()
        yield from self.open(visit)

    def _state(self, visit: Visit, conversation: Conversation) -> Data:
        chat = chat_state(conversation)
        ids = [str(each["id"]) for each in chat["referents"] + chat["candidates"]]
        posts = self.desks.agent(visit).store.get(ids[:PAGE_SIZE])
        return {"chat": chat | {"posts": [post.id for post in posts]}}


def _filter(visit: Visit) -> Filter:
    named = {name: visit.text(name).strip() or None for name in ("category", "event", "containing")}
    where = REVIEWS.get(visit.text("review"), Filter())
    return replace(where, ids=tuple(visit.texts("id")) or None, **named)  # type: ignore[arg-type]


def _unsure_first(store: Store, where: Filter) -> dict[Filter, int]:
    """The queue's runs, each with its length: unsure posts, settled ones, and the untriaged."""
    counts = store.counts("status", where)
    order = sorted(counts, key=lambda status: (status != "unsure", not status, status))
    return {replace(where, status=status): counts[status] for status in order}


def _page(store: Store, groups: dict[Filter, int], start: int) -> list[Post]:
    posts: list[Post] = []
    for where, count in groups.items():
        if start < count:
            posts += islice(store.posts(where, start + PAGE_SIZE - len(posts)), start, None)
        start = max(start - count, 0)
    return posts


def _shown(post: Post) -> Data:
    label = post.label or Label(category="", status="")
    return post.summary() | {
        "informative": label.informative,
        "status": label.status,
        "feed": post.source,
        "source": label.source if post.label else "",
        "probabilities": {name: round(each, 4) for name, each in label.probabilities.items()},
    }
