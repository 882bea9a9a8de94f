"""From what the reader found in a message to requests for the desk's tools."""

import re
from dataclasses import dataclass
from typing import Any

from deixis.agents.crisis.desk import Desk
from deixis.agents.crisis.names import category_in
from deixis.agents.crisis.referring import places
from deixis.agents.crisis.replies import spoken
from deixis.agents.crisis.selecting import selections
from deixis.agents.crisis.selection import Selection
from deixis.agents.crisis.tools.overview import MAX_PAGE, PAGE
from deixis.graphs.turn import Request, Turn
from deixis.language.closed_forms import whole_number
from deixis.language.readings import Reading
from deixis.language.wording import glossed

MAX_ALTERNATIVES = 4
"""The most events or authors that one request is answered for, one after another."""
STATES = {"assign": "assigned", "finish": "done", "reject": "rejected", "reopen": "new"}
NOT_DONE_HERE = {
    "delete": "I delete nothing. Run deixis memory erase ID, or deixis memory forget AUTHOR",
    "import": "To import a file of posts, run: deixis memory add FILE",
    "export": "For Excel, CSV or GeoJSON, use Export in the browser, or: deixis desk export FILE",
    "contact": "I can't contact anyone or send help. I only keep track of posts and cases.",
}


@dataclass
class Asked:
    """One reading at its desk and in its dialogue. Each act has a method of its name."""

    reading: Reading
    desk: Desk
    turn: Turn

    def requests(self) -> list[Request]:
        if self.reading.act in NOT_DONE_HERE:
            return [Request(says=NOT_DONE_HERE[self.reading.act])]
        if self.reading.act in STATES:
            return [self._handle(STATES[self.reading.act])]
        made: Request | list[Request] = getattr(self, f"_{self.reading.act}", list)()
        return made if isinstance(made, list) else [made]

    @property
    def posts(self) -> list[str]:
        return [glossed(each) for each in dict.fromkeys(self.reading.said("post"))] or ["it"]

    @property
    def last(self) -> dict[str, Any]:
        """The last search, count or summary, with its `tool`."""
        return dict(self.desk.memory.get("selection", {}))

    def _search(self) -> list[Request]:
        reading = self.reading
        order = "".join(reading.flagged("ranked", "oldest", "newest")[:1])
        limit = whole_number(reading.joined("limit")) or ("one" in reading.flags and order and 1)
        if reading.act == "refine" and not limit and self.last.get("limit", PAGE) < PAGE:
            limit, order = self.last["limit"], order or self.last["order"]  # "And the latest?"
        limit = limit or ("all" in reading.flags and MAX_PAGE)
        own = {"order": order, "limit": min(limit or 0, MAX_PAGE)}
        return self._selecting("search", {key: value for key, value in own.items() if value})

    def _count(self, tool: str = "count") -> list[Request]:
        counted = ("by_author", "by_need", "by_place", "by_language", "by_state")
        facets = ("by_category", "by_event", *counted * (tool == "count"))
        by = {"by": flag.removeprefix("by_") for flag in self.reading.flagged(*facets)[:1]}  # noqa: B035
        return self._selecting(tool, by)

    def _summarise(self) -> list[Request]:
        report = self.reading.flagged("report", "by_need", "by_place", "by_state", "open")
        return [
            each.but(arguments=each.arguments | {"report": True}) if report and each.tool else each
            for each in self._count("summarise")
        ]

    def _refine(self) -> list[Request]:
        tool = self.last.get("tool", "search")
        ranks = self.reading.flagged("ranked", "newest", "oldest", "one") or self.reading.said(
            "limit"
        )
        return self._search() if tool == "search" or ranks else self._count(tool)

    def _more(self) -> Request:
        last = self.last
        if (tool := last.pop("tool", None)) is None:
            return Request(says="There is no list to go on with. What shall I look for?")
        if tool == "search":
            return Request(
                tool=tool, arguments=last | {"skip": len(self.desk.numbers), "limit": PAGE}
            )
        return Request(tool="search", arguments=Selection(**last).conditions())

    def _selecting(self, tool: str, own: dict[str, Any]) -> list[Request]:
        found = selections(self.reading, self.desk, self.turn)
        requests = [Request(tool=tool, arguments=each | own) for each in found[:MAX_ALTERNATIVES]]
        more = Request(says=f"That is the first {MAX_ALTERNATIVES}: ask again for the others.")
        return requests + [more] * (len(found) > MAX_ALTERNATIVES)

    def _show(self) -> list[Request]:
        aspects = self.reading.flagged("author", "time", "event", "label", "reason", "state")
        aspect = aspects[0] if len(aspects) == 1 else "all"
        return [Request(tool="show", arguments={"aspect": aspect}, phrases=self.posts)]

    def _history(self) -> Request | list[Request]:
        if self.reading.said("author") and not self.reading.said("post"):
            return self._search()
        when = {"period": "".join(self.reading.flagged("earlier", "later")[:1]) or "any"}
        return Request(tool="history", arguments=when, phrases=self.posts[:1])

    def _similar(self) -> Request:
        return Request(tool="similar", phrases=self.posts[:1])

    def _correct(self) -> Request:
        request, desk = Request(tool="correct", phrases=self.posts), self.desk
        named = [each for each in self.reading.spans if each.role == "category"]
        for _, words, start in named[-1:]:
            if words.lower().startswith("t "):  # The mark began in the middle of "isn't".
                words, start = words[2:], start + 2
            if re.search(r"(?i)(\bnot|n['\u2019]?t)( an?)? $", self.reading.text[:start]):
                # "It isn't damage" names no category, but "it isn't informative" does.
                category = category_in(f"not {words}", desk.categories)
            else:
                category = desk.category(words) or words
                request.unsure = category in desk.categories and not category_in(
                    words, desk.categories
                )
            request.arguments = {"category": category} if category else {}
        return request

    def _confirm(self) -> Request:
        return Request(tool="correct", arguments={"confirms": True}, phrases=self.posts)

    def _handle(self, state: str) -> Request:
        assignee = self.desk.person(self.reading.joined("who")) if state == "assigned" else ""
        return Request(
            tool="handle", arguments={"state": state, "assignee": assignee}, phrases=self.posts
        )

    def _save(self) -> Request:
        return Request(tool="save", phrases=self.posts)

    def _undo(self) -> Request:
        return Request(tool="undo")

    def _categories(self) -> Request:
        return Request(says=f"The categories: {'; '.join(map(spoken, self.desk.categories))}.")

    def _point(self) -> Request | list[Request]:
        """Words with no verb: the last request for another post, or with another category."""
        reading, last = self.reading, self.turn.previous
        corrected = last and last.tool in ("correct", "handle") and "instead" in reading.flags
        if not (reading.said("post") or "all" in reading.flags):
            if last and last.tool == "correct" and corrected and reading.said("category"):
                return self._correct().but(phrases=[], referents=last.referents)
            return self._refine() if reading.spans else []
        end = {1: "oldest", -1: "newest"}.get([*places(self.posts[0]), 0][0])
        if end and self.last.get("limit") == 1 and last and last.tool == "search":
            # After "the latest post", "the first" is the oldest, not the only one listed.
            return Request(tool="search", arguments=last.arguments | {"order": end})
        phrases = self.posts if reading.said("post") else ["them"]
        if last and (corrected or (last.tool in ("show", "history", "similar") and reading.flags)):
            corrects = last.referents if corrected else []
            return Request(
                tool=last.tool, arguments=last.arguments, phrases=phrases, corrects=corrects
            )
        return Request(tool="show", arguments={"aspect": "all"}, phrases=phrases)
