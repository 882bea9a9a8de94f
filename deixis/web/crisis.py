"""The Crisis desk page's actions: taking posts in, changing cases, and the conversation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from starlette.routing import Route

from deixis.agents.conversation import Conversation
from deixis.agents.crisis.correcting import corrections
from deixis.agents.crisis.demo import demo_posts
from deixis.agents.crisis.names import category_named
from deixis.core.errors import UserError
from deixis.memory.sql import DEMO
from deixis.web.chat import chat_state, say
from deixis.web.crisis_views import PAGE_SIZE, CrisisViews
from deixis.web.desks import Desks, desk_of
from deixis.web.endpoints import Data, Endpoints
from deixis.web.imports import Import, Imports
from deixis.web.uploads import Upload
from deixis.web.visit import Visit

ORDERS = {"day": "dmy", "month": "mdy", "year": "ymd"}


@dataclass(frozen=True)
class CrisisPage:
    desks: Desks

    def routes(self, endpoints: Endpoints) -> list[Route]:
        chat = (self.open, self.say, self.restart)
        cases = (self.change, self.undo, self.erase)
        intakes = (
            self.add,
            self.demo,
            self.resume,
            self.discard,
            self.learn,
            self.stop,
            self.clear,
        )
        return [
            *CrisisViews(self.desks).routes(endpoints),
            *(endpoints.action(f"/api/crisis/{e.__name__}", e) for e in chat + cases + intakes),
        ]

    def change(self, visit: Visit) -> Iterator[Data]:
        agent, id = self.desks.agent(visit), visit.text("id")
        classifier = agent.triage.classifier
        wanted: dict[str, Any] = {"apart": bool(visit.text("apart"))}
        if state := visit.text("state"):
            assignee = visit.text("assignee").strip() or _who(visit)
            wanted |= {"state": state, "assignee": assignee if state == "assigned" else ""}
        if words := visit.text("category"):
            wanted["label"] = classifier.label_for(category_named(words, classifier.categories))
        if visit.text("request"):
            asks, urgent = (visit.text(name) == "true" for name in ("request", "urgent"))
            said = (asks, urgent, visit.texts("need"), next(iter(visit.texts("place")), None))
            wanted["corrected"] = corrections(agent.triage, agent.store, id, *said)
        agent.store.cases.change(id, _who(visit), visit.text("seen"), **wanted)
        yield {}

    def undo(self, visit: Visit) -> Iterator[Data]:
        self.desks.agent(visit).store.cases.undo(visit.number("change"), _who(visit))
        yield {}

    def erase(self, visit: Visit) -> Iterator[Data]:
        self.desks.erase(visit, visit.text("id"))
        yield {}

    def add(self, visit: Visit) -> Iterator[Data]:
        if desk_of(visit) == DEMO:
            raise UserError("This is the demo: add your own posts under My desk.")
        upload = Upload.of(visit.files("files"), self.desks.uploads(visit))
        names = ", ".join(map(upload.name_of, upload.tables))[:200]
        entry = Import(names, upload.folder.name, ORDERS.get(visit.text("dates")))
        try:
            self.desks.start(visit, imports=[entry])
        except BaseException:
            upload.discard()
            raise
        yield {}

    def demo(self, visit: Visit) -> Iterator[Data]:
        if desk_of(visit) != DEMO:
            raise UserError("The demo's posts are invented, so they stay on the demo desk.")
        self.desks.start(visit, posts=demo_posts())
        yield {}

    def resume(self, visit: Visit) -> Iterator[Data]:
        """Go on with an upload that was cut short, if one is named, and triage what waits."""
        entries = self._unfinished(visit)
        for entry in entries:
            entry.date_order = ORDERS.get(visit.text("dates"), entry.date_order)
        self.desks.start(visit, imports=entries)
        yield {}

    def discard(self, visit: Visit) -> Iterator[Data]:
        self.desks.discard(visit, self._unfinished(visit))
        yield {}

    def _unfinished(self, visit: Visit) -> list[Import]:
        entries = Imports(self.desks.agent(visit).store).unfinished()
        return [each for each in entries if each.id == visit.text("upload")]

    def learn(self, visit: Visit) -> Iterator[Data]:
        self.desks.start(visit, learns=True)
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
        yield from say(conversation, visit, image=visit.picture("picture"), operator=_who(visit))
        yield self._state(visit, conversation)

    def restart(self, visit: Visit) -> Iterator[Data]:
        self.desks.conversation(visit).delete()
        yield from self.open(visit)

    def _state(self, visit: Visit, conversation: Conversation) -> Data:
        chat = chat_state(conversation)
        ids = [str(each["id"]) for each in chat["referents"] + chat["candidates"]]
        posts = self.desks.agent(visit).store.get(ids[:PAGE_SIZE])
        return {"chat": chat | {"posts": [post.id for post in posts]}}


def _who(visit: Visit) -> str:
    return " ".join(visit.text("name").split())[:100] or f"browser {visit.visitor[:4]}"
