"""What a desk does: changing cases, and importing files in the background."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Any, Literal

from pydantic import Field

from deixis.agents.crisis.correcting import corrections
from deixis.agents.crisis.demo import demo_posts
from deixis.agents.crisis.names import category_named
from deixis.core.errors import UserError
from deixis.memory.sql import DEMO
from deixis.web.api.desk_fields import AtDesk, OpenDesk
from deixis.web.api.fields import Body, Count, File, Name
from deixis.web.api.routing import Calling, Here, Key, Site, first_time, router
from deixis.web.callers import DESK
from deixis.web.imports import Import, Imports
from deixis.web.uploads import Upload

ORDERS = {"day": "dmy", "month": "mdy", "year": "ymd", None: None}
routes = router("Desk", DESK, "/desk")


def action(act: Callable[..., None]) -> Callable[..., None]:
    """A route under the function's name, which a retry with the same key does not run again."""

    @wraps(act)
    def once(site: Site, key: str, **given: Any) -> None:
        body = given["body"].model_dump(exclude={"files"}) if "body" in given else None
        with first_time(site, key, act.__name__, given["desk"].seat, body) as new:
            if new:
                act(**given)

    more = [
        Parameter(n, Parameter.KEYWORD_ONLY, annotation=a)
        for n, a in (("site", Here), ("key", Key))
    ]
    own = signature(act)
    vars(once)["__signature__"] = own.replace(parameters=[*own.parameters.values(), *more])
    return routes.post(f"/{act.__name__}", status_code=204)(once)


class Signed(Body):
    name: Name = ""
    """Who does it. A caller's own login or key overrules this."""


class Edit(Signed):
    id: Name
    """A post's."""
    seen: Name = ""
    """Its case's `version`, as the person saw it."""
    state: Literal["new", "assigned", "done", "rejected"] | None = None
    assignee: Name = ""
    category: Name = ""
    request: bool | None = None
    urgent: bool | None = None
    needs: list[Name] | None = Field(None, max_length=100)
    place: Name | None = None
    apart: bool = False
    """Make the post a case of its own."""


@action
def change(body: Edit, desk: AtDesk, caller: Calling) -> None:
    """Assign or close a case, or correct what triage made of a post."""
    agent, who = desk.agent, caller.who(body.name)
    classifier = agent.triage.classifier
    agent.store.cases.change(
        *(body.id, who, body.seen),
        state=body.state,
        assignee=body.assignee or who if body.state == "assigned" else "",
        label=classifier.label_for(category_named(body.category, classifier.categories))
        if body.category
        else None,
        corrected=corrections(
            agent.triage, agent.store, body.id, body.request, body.urgent, body.needs, body.place
        ),
        apart=body.apart,
    )


class Undoing(Signed):
    change: Count
    """Its `number`."""


@action
def undo(body: Undoing, desk: AtDesk, caller: Calling) -> None:
    """Take a change back."""
    desk.agent.store.cases.undo(body.change, caller.who(body.name))


class Dated(Body):
    dates: Literal["day", "month", "year"] | None = None
    """What the files' dates start with, where that can't be told."""


class Files(Dated):
    files: list[File] = Field(min_length=1)
    """Tables or exports of posts, with any pictures that they name."""


@action
def add(body: Files, desk: AtDesk) -> None:
    """Import and triage files in the background. The pulse shows how far it is."""
    desk.seat.must_take_real_posts()
    upload = Upload.of(body.files, desk.desks.uploads(desk.seat))
    names = ", ".join(map(upload.name_of, upload.tables))[:200]
    try:
        desk.desks.start(desk.seat, imports=[Import(names, upload.folder.name, ORDERS[body.dates])])
    except BaseException:
        upload.discard()
        raise


class Unfinished(Dated):
    upload: Name = ""
    """An import's id."""

    def entries(self, desk: OpenDesk) -> list[Import]:
        return [each for each in Imports(desk.agent.store).unfinished() if each.id == self.upload]


@action
def resume(body: Unfinished, desk: AtDesk) -> None:
    """Go on with an import that was cut short, if one is named, and triage what waits."""
    for entry in (entries := body.entries(desk)):
        entry.date_order = ORDERS[body.dates] or entry.date_order
    desk.desks.start(desk.seat, imports=entries)


@action
def discard(body: Unfinished, desk: AtDesk) -> None:
    """Give up the rest of an import."""
    desk.desks.discard(desk.seat, body.entries(desk))


@action
def demo(desk: AtDesk) -> None:
    """Fill the demo desk with invented posts."""
    if desk.seat.desk != DEMO:
        raise UserError("The demo's posts are invented, so they stay on the demo desk.")
    desk.desks.start(desk.seat, posts=demo_posts())


@action
def learn(desk: AtDesk) -> None:
    """Learn from the desk's corrections, and triage every post again, in the background."""
    desk.desks.start(desk.seat, learns=True)


@action
def stop(desk: AtDesk) -> None:
    """Stop what runs in the background."""
    if intake := desk.desks.intake(desk.seat):
        intake.stopping.set()


@action
def clear(desk: AtDesk) -> None:
    """Delete a private desk's posts, and the conversations about them."""
    desk.desks.clear(desk.seat)
