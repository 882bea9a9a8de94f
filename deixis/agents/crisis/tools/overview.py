"""Tools that answer about many posts: search, count and summarise."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field

from deixis.agents.crisis.desk import Desk
from deixis.agents.crisis.replies import cite, cited, counted, when
from deixis.agents.crisis.report import MAX_ROWS, SAMPLE, Report, having, named, span_of
from deixis.agents.crisis.selection import Selection
from deixis.core.post import Post
from deixis.core.signals import Signals
from deixis.memory.duplicates import as_hit, groups
from deixis.memory.store import EVERYTHING, Filter, Hit
from deixis.tools.tool import Answer, Call, Tool

PAGE = 10
MAX_PAGE = 50
MAX_LISTED = 500
EXAMPLES = 3
"""The posts cited for each figure in a breakdown."""


class DeskTool(Tool):
    """A tool of the crisis assistant."""

    needs: ClassVar[Literal["nothing", "referents"]] = "nothing"

    def offer(self, call: Call) -> str:
        # A post's words stay out of a question.
        return super().offer(replace(call, referents=()))

    def run(self, call: Call) -> Answer:
        desk = replace(call.context, memory=call.memory)
        return self.answer(desk, call.arguments, desk.get(each.id for each in call.referents), call)

    @abstractmethod
    def answer(self, desk: Desk, asked: Any, posts: list[Post], call: Call) -> Answer:
        """The reply, given the call's arguments and the posts that it refers to."""


def numbered(
    desk: Desk, heading: str, hits: Sequence[Hit], notes: Sequence[str] = (), start: int = 1
) -> Answer:
    """A list that the next message can refer to by number."""
    repeats = {hit.post.id: hit.duplicates for hit in hits}
    posts = desk.labelled([hit.post for hit in hits])
    desk.number([post.id for post in posts], start)
    lines = [f"{at}. {cited(post, repeats[post.id])}" for at, post in enumerate(posts, start)]
    return Answer("\n".join([heading, *lines, *notes]), [post.id for post in posts])


def nothing(
    desk: Desk, selection: Selection, notes: Sequence[str], none: str = "I found no posts"
) -> Answer:
    """Say that no post fits, with whatever would help to ask again."""
    desk.number([])
    said = f"{none}{selection.described()}."
    if selection.since and (span := span_of(desk.store, EVERYTHING)):
        said += f" The store's posts run from {when(span[0])} to {when(span[1])}."
    return Answer("\n".join([said, *notes]))


def _recalled(desk: Desk, tool: str, asked: Selection) -> Any:
    selection = desk.checked(asked)
    desk.memory["selection"] = {"tool": tool, **selection.model_dump(mode="json")}
    return selection


class Listing(Selection):
    order: Literal["best", "newest", "oldest", "ranked"] = Field(
        default="best", description="ranked puts the most urgent first."
    )
    limit: int = Field(default=PAGE, ge=1, le=MAX_PAGE)
    skip: int = Field(default=0, ge=0, le=MAX_LISTED, description="How many are shown already.")


class SearchPosts(DeskTool):
    """List posts: those about a topic, those that meet conditions, or the latest."""

    called: ClassVar[str] = "search"
    examples: ClassVar[tuple[str, ...]] = ("Show me posts about flooded roads", "Who needs water?")
    Arguments: ClassVar[type[BaseModel]] = Listing

    def answer(self, desk: Desk, asked: Listing, posts: list[Post], call: Call) -> Answer:
        asked = _recalled(desk, "search", asked)
        end = asked.skip + asked.limit
        if asked.order == "ranked" or (asked.of_cases and asked.order == "best"):
            return self._queue(desk, asked)
        where, notes = desk.narrowed(asked)
        if not (total := desk.store.count(where)):
            # A call for blood donors answers "where can I give blood?", though it offers nothing.
            wider = asked.model_copy(update={"stance": None, "urgent": False})
            if wider != asked and asked.topic and desk.store.count(desk.narrowed(wider)[0]):
                others = self.answer(desk, wider, posts, call)
                return replace(
                    others, text=f"None is {asked.stance or 'urgent'}, but I found {others.text}"
                )
            return nothing(desk, asked, notes)
        if asked.urgent and asked.order == "best":
            found = list(desk.store.posts(where, MAX_LISTED + SAMPLE))
            order, found = (
                "most urgent",
                sorted(found, key=lambda p: -(p.signals or Signals()).urgency),
            )
        elif asked.by_meaning and asked.order == "best" and where.ids is not None:
            order, found = "closest", desk.store.get((where.ids or ())[: end + SAMPLE])
        else:
            order = "oldest" if asked.order == "oldest" else "newest"
            found = list(desk.store.posts(where, end + SAMPLE, oldest_first=order == "oldest"))
        hits = [as_hit(members) for members in groups(found, end)]
        if not hits[asked.skip :]:
            return Answer(f"There are no more posts{asked.described()}.")
        heading = counted(total) + asked.described() + (f", {order} first:" if total > 1 else ":")
        notes += _more(total - sum(1 + len(hit.duplicates) for hit in hits))
        return numbered(desk, heading, hits[asked.skip :], notes, asked.skip + 1)

    @staticmethod
    def _queue(desk: Desk, asked: Listing) -> Answer:
        """Cases, each under the post that opened it."""
        shown = asked if asked.of_cases else asked.model_copy(update={"state": "open"})
        (where, notes), book = desk.narrowed(shown), desk.store.cases
        if not (total := book.count(where)):
            return nothing(desk, shown, notes, "I found no cases")
        # "What is most urgent?" ends where the lives at risk do.
        whole = asked.of_cases or asked.skip or asked.limit != PAGE
        size = (
            asked.limit
            if whole
            else min(max(book.count(replace(where, urgent=True)), EXAMPLES), PAGE)
        )
        cases = book.queue(where, asked.skip + size)[asked.skip :]
        if not cases:
            return Answer(f"There are no more cases{shown.described()}.")
        hits = [Hit(case.posts[0], 0, tuple(p.id for p in case.posts[1:])) for case in cases]
        heading = f"{counted(total, 'case')}{shown.described()}, most urgent first:"
        return numbered(
            desk, heading, hits, notes + _more(total - asked.skip - len(hits)), asked.skip + 1
        )


def _more(left: int) -> list[str]:
    return [f'There {"is" if left == 1 else "are"} {left:,} more. Say "more" to go on.'] * (
        left > 0
    )


class Counting(Selection):
    by: Literal["category", "event", "author", "need", "place", "language", "state"] | None = Field(
        default=None, description="Give a count for each."
    )


class CountPosts(DeskTool):
    """Count posts or cases, in all or for each category, event, author, need, place and so on."""

    called: ClassVar[str] = "count"
    examples: ClassVar[tuple[str, ...]] = ("How many posts are there?",)
    Arguments: ClassVar[type[BaseModel]] = Counting

    def answer(self, desk: Desk, asked: Counting, posts: list[Post], call: Call) -> Answer:
        asked = _recalled(desk, "count", asked)
        if asked.by != "author" and (asked.of_cases or asked.by in ("need", "state")):
            return self._cases(desk, asked)
        where, notes = desk.narrowed(asked)
        if not (total := desk.store.count(where)):
            return nothing(desk, asked, notes, "0 posts")
        if asked.by_meaning:
            notes.append("That count goes by meaning, so check the posts.")
        heading = counted(total) + asked.described()
        if not asked.by:
            ids = [post.id for post in desk.store.posts(where, PAGE)]
            desk.number(ids)
            among = "" if total == len(ids) else f". The newest {len(ids)}"
            return Answer("\n".join([f"{heading}{among}: {cite(ids)}.", *notes]), ids)
        if asked.by in ("category", "place", "language") and not asked.needs_labels:
            notes += desk.label_all(where)
        counts = desk.store.counts(asked.by, where)
        kinds = counted(sum(map(bool, counts)), asked.by)
        lines, ids = [f"{heading}, {'by' if asked.by == 'author' else 'in'} {kinds}:"], []
        for value, count in list(counts.items())[:MAX_ROWS]:
            some = [post.id for post in desk.store.posts(having(where, asked.by, value), EXAMPLES)]
            such = "such as " if count > len(some) else ""
            lines.append(f"- {named(asked.by, value)}: {count:,} ({such}{cite(some)})")
            ids += some
        lines += [f"- and {len(counts) - MAX_ROWS:,} more"] if len(counts) > MAX_ROWS else []
        desk.number(ids)
        return Answer("\n".join([*lines, *notes]), ids)

    @staticmethod
    def _cases(desk: Desk, asked: Counting) -> Answer:
        if not asked.of_cases and asked.by == "need":
            asked = asked.model_copy(update={"state": "open"})
        (where, notes), book = desk.narrowed(asked), desk.store.cases
        notes += [] if asked.needs_labels else desk.label_all(where)
        counts = book.counts(asked.by, where) if asked.by and asked.by != "author" else {}
        total, ids = book.count(where) if asked.of_cases else sum(counts.values()), list[str]()
        if not total:
            return nothing(desk, asked, notes, "0 cases")

        def examples(count: int, some: Filter, most: int) -> str:
            own = [case.id for case in book.queue(some, most)]
            ids.extend(own)
            return f"{'such as ' * (count > most)}{cite(own)}"

        heading = counted(total, "case") + asked.described()
        lines = [
            f"{heading}, by {asked.by}:"
            if counts
            else f"{heading}: {examples(total, where, PAGE)}."
        ]
        for value, count in list(counts.items())[:MAX_ROWS]:
            some = examples(count, having(where, str(asked.by), value), EXAMPLES)
            lines.append(f"- {named(str(asked.by), value)}: {count:,} ({some})")
        lines += [f"- and {len(counts) - MAX_ROWS:,} more"] * (len(counts) > MAX_ROWS)
        desk.number(ids)
        return Answer("\n".join([*lines, *notes]), ids)


class Summary(Selection):
    by: Literal["category", "event"] | None = Field(default=None, description="Its headings.")
    report: bool = Field(default=False, description="Add open cases and changes, as a sitrep does.")


class Summarise(DeskTool):
    """Summarise posts by category and event, quoting the most repeated reports."""

    examples: ClassVar[tuple[str, ...]] = ("Summarise the situation",)
    Arguments: ClassVar[type[BaseModel]] = Summary

    def answer(self, desk: Desk, asked: Summary, posts: list[Post], call: Call) -> Answer:
        asked = _recalled(desk, "summarise", asked)
        where, notes = desk.narrowed(asked)
        # A quiet day's report still has the cases that are open.
        if not (total := desk.store.count(where)) and not (asked.report and desk.store.count()):
            return nothing(desk, asked, notes)
        notes += [] if asked.needs_labels else desk.label_all(where)
        several = asked.category and len(desk.store.counts("event", where)) > 1
        report = Report(desk.store, desk.classifier)
        report.lines.append(f"{counted(total)}{asked.described()}{report.span(where)}.")
        if asked.report:
            report.cases(where)
            report.lines.append("")
        report.digest(where, asked.by or ("event" if several else "category"))
        desk.number(report.quoted)
        return Answer("\n".join([*report.lines, *notes]), report.quoted)
