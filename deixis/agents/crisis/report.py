"""A situation report. Every figure is counted, and every statement cites its posts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from deixis.agents.crisis.replies import cite, cited, counted, handle, inert, spoken, when
from deixis.core.case import TRIAGE, Case
from deixis.core.post import Post
from deixis.core.signals import URGENT, name_key
from deixis.language.english import capitalised, listed
from deixis.language.languages import language_name
from deixis.memory.duplicates import as_hit, groups
from deixis.memory.phones import Masking
from deixis.memory.store import Facet, Filter, Hit, Store
from deixis.tools.triage.base import Classifier
from deixis.tools.triage.reading import EARLIEST, time_of

MOVES = {"new": "Reopened", "assigned": "Assigned", "done": "Done", "rejected": "Rejected"}
MAX_ROWS = 12
SAMPLE = 200
"""The newest posts of a category that a digest picks from."""


@dataclass
class Report:
    store: Store
    classifier: Classifier
    citations: int = 10
    """The most posts that one statement cites."""
    lines: list[str] = field(default_factory=list)
    quoted: list[str] = field(default_factory=list)
    """The ids of the posts that it quotes, in the order of their numbers."""
    masking: Masking | None = None

    def whole(self, where: Filter) -> str:
        """For the period of a filter's `since` and `before`. It is passed on, so has no phones."""
        self.masking = Masking()
        since, before = (
            when(where.since) or "the first post",
            when(where.before or datetime.now(UTC)),
        )
        event = f" on {spoken(where.event)}" if where.event else ""
        self.lines.append(f"Situation report{event}, from {since} to {before}")
        self.cases(where)
        if total := self.store.count(where):
            self.lines += ["", f"Received: {counted(total)}{self.span(where)}."]
            self.digest(where)
        return "\n".join(self.lines)

    def cases(self, where: Filter) -> None:
        """The cases that are open now, even from before the period, and what changed in it."""
        waiting = self.store.cases.queue(replace(where, since=None, state="open"))
        self.lines += ["", self._statement("Open", waiting)]
        if urgent := [case for case in waiting if case.urgency >= URGENT]:
            self.lines.append(self._statement("Of those, with lives at risk", urgent))
            for case in urgent[: self.citations // 2]:
                self._quote(
                    next(p for p in case.posts if p.signals and p.signals.urgency == case.urgency)
                )
        if unassigned := [case for case in waiting if case.state == "new"]:
            self.lines.append(self._statement("Not assigned", unassigned))
        self._breakdown("need", waiting, lambda case: case.needs or ["none named"])
        self._breakdown(
            "place",
            waiting,
            lambda case: [p.name or f"{p.lat}, {p.lon}" for p in case.places] or ["none named"],
        )
        said = [
            f"- {self._statement(name, own)}" for name, own in self._moved(where).items() if own
        ]
        self.lines += ["", "What changed:", *said] if said else ["", "No case changed."]

    def _moved(self, where: Filter) -> dict[str, list[Case]]:
        """The cases that came in within a period, and those whose state last changed to each."""
        book, start = self.store.cases, where.since or EARLIEST
        asked = book.each(replace(where, request=True))
        moved = {"Came in": [c for c in asked if c.state and time_of(c.posts[0]) >= start]}
        timeless = replace(where, since=None, before=None)
        within = {
            each.number: each.post for each in book.changes(timeless, where.since, where.before)
        }
        for case in book.of([*within.values()]):
            own = [c for c in case.standing if c.number in within and c.after.get("state")]
            if own and (own[-1].before["state"] or own[-1].after["state"] != "new"):
                name = MOVES[own[-1].after["state"]]
                name = (
                    "Called off by the author" if (name, own[-1].who) == ("Done", TRIAGE) else name
                )
                moved.setdefault(name, []).append(case)
        return moved

    def _breakdown(
        self, by: str, cases: Sequence[Case], values: Callable[[Case], Iterable[str]]
    ) -> None:
        having, names = defaultdict(list), dict[str, str]()
        for case in cases:
            for value in values(case):
                having[names.setdefault(name_key(value), value)].append(case)
        ranked = sorted(having, key=lambda value: -len(having[value]))
        rest = {case.id: case for value in ranked[MAX_ROWS:] for case in having[value]}
        self.lines += [f"Open cases by {by}:"] * bool(cases)
        self.lines += [f"- {self._statement(spoken(v), having[v])}" for v in ranked[:MAX_ROWS]]
        self.lines += [f"- {self._statement('elsewhere', [*rest.values()])}"] * bool(rest)

    def _statement(self, heading: str, cases: Sequence[Case]) -> str:
        more = f" and {len(cases) - self.citations:,} more" if cases[self.citations :] else ""
        ids = cite(case.id for case in cases[: self.citations])
        return f"{inert(heading)}: {counted(len(cases), 'case')} {ids}".rstrip() + more

    def digest(self, where: Filter, by: Facet = "category") -> None:
        """Counts by category or event, each with its most repeated reports."""
        events = self.store.counts("event", where)
        if by == "category" and len(events) > 1:
            each = [f"{named('event', name)} ({count:,})" for name, count in events.items()]
            self.lines.append(f"Events: {listed(each[:MAX_ROWS])}.")
        counts = self.store.counts(by, where)
        order = {name: at for at, name in enumerate(self.classifier.categories)}
        values = sorted(counts, key=lambda name: order.get(name, len(order)))[:MAX_ROWS]
        for value in values:
            self.lines.append(f"{capitalised(named(by, value))}: {counted(counts[value])}")
            noise = by == "category" and value in ("", *self.classifier.uninformative_categories)
            shown = 5 if len(values) == 1 else 1 if noise else 2
            for hit in self._telling(having(where, by, value))[:shown]:
                # Its heading gives its label already.
                bare = (by == "category" or where.category) and not _is_unsure(hit.post)
                self._quote(replace(hit.post, label=None) if bare else hit.post, hit.duplicates)
        doubtful = replace(where, status="unsure")
        if not where.status and (unsure := self.store.count(doubtful)):
            some = cite(post.id for post in self.store.posts(doubtful, 3))
            such = ", such as" if unsure > 3 else ":"
            self.lines.append(
                f"Unsure, and counted under the best guess: {counted(unsure)}{such} {some}."
            )

    def span(self, where: Filter) -> str:
        ends = [*map(when, span_of(self.store, where) or ())]
        return f", from {ends[0]} to {ends[1]}" if len(set(ends)) > 1 else ""

    def _quote(self, post: Post, repeats: Sequence[str] = ()) -> None:
        self.quoted.append(post.id)
        post = self.masking(post) if self.masking else post
        self.lines.append(f"  {len(self.quoted)}. {cited(post, repeats)}")

    def _telling(self, where: Filter) -> list[Hit]:
        """Reports with their repeats: the informative and sure first, then the most repeated."""

        def rank(hit: Hit) -> tuple[bool, bool, int]:
            noise = hit.post.label is not None and hit.post.label.informative is False
            return noise, _is_unsure(hit.post), -len(hit.duplicates)

        return sorted(map(as_hit, groups(list(self.store.posts(where, SAMPLE)), SAMPLE)), key=rank)


def span_of(store: Store, where: Filter) -> tuple[datetime, datetime] | None:
    dated = replace(where, since=where.since or EARLIEST)
    ends = [p.time for up in (True, False) for p in store.posts(dated, 1, up) if p.time]
    return (ends[0], ends[1]) if ends else None


def having(where: Filter, facet: str, value: str) -> Filter:
    changes: dict[str, Any] = {facet: value}
    return replace(where, **changes)


def named(facet: str, value: str) -> str:
    if facet == "author":
        return handle(value)
    if facet == "language":
        return language_name(value)
    return spoken(value) or ("no event" if facet == "event" else "no label")


def _is_unsure(post: Post) -> bool:
    return post.label is not None and post.label.status == "unsure"
