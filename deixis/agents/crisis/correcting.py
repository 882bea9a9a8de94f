"""What a person says of a post, as corrections to its signals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from deixis.agents.crisis.names import need_named
from deixis.core.errors import UserError
from deixis.core.post import MAX_NAME
from deixis.core.signals import URGENT, Signals
from deixis.graphs.triage import Triage
from deixis.memory.store import Store
from deixis.tools.triage.assessing import placed

PLEA, REPORT = 0.55, 0.05
"""The urgency that triage gives a plain call for help, and a report."""


def corrections(
    graph: Triage,
    store: Store,
    id: str,
    request: bool | None = None,
    urgent: bool | None = None,
    needs: Sequence[str] | None = None,
    place: str | None = None,
) -> dict[str, Any]:
    """For `Casebook.change`. None leaves a signal as it is."""
    if not (posts := store.get([id])):
        raise UserError(f'The store has no post "{id}".')
    post, found = posts[0], dict[str, Any]()
    now = post.signals or Signals()
    request = True if urgent and request is None else request
    if request is not None and request != now.request:
        found |= {"request": request, "urgency": PLEA if request else REPORT}
    if (
        urgent is not None
        and urgent != (found.get("urgency", now.urgency) >= URGENT)
        and request is not False
    ):
        found["urgency"] = 1.0 if urgent else PLEA
    if needs is not None:
        named = {need_named(each, graph.needs) for each in needs if each.strip()}
        if named != set(now.needs):
            found["needs"] = [each for each in graph.needs if each in named]
    if place is not None:
        told = replace(post, extra={"location": place[:MAX_NAME]})
        places = placed(told, Signals(), graph.gazetteer, store.places(post.event)).places
        found["places"] = [vars(each) for each in places]
    return found
