"""Tools that answer about many posts: search, count and summarise."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field

from deixis.agents.crisis.desk import Desk
from deixis.agents.crisis.replies import cite, cited, counted, handle, spoken, when
from deixis.agents.crisis.selection import Selection
from deixis.core.post import Post
from deixis.language.english import capitalised, listed
from deixis.memory.duplicates import as_hit, groups
from deixis.memory.store import EVERYTHING, Facet, Filter, Hit
from deixis.tools.tool import Answer, Call, Tool

PAGE = 10
MAX_PAGE = 50
MAX_LISTED = 500
EXAMPLES = 3
"""The posts cited for each figure in a breakdown."""
MAX_ROWS = 12
SAMPLE = 200
"""The newest posts of a category that a summary picks from."""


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
    if selection.since and (span := desk.span(EVERYTHING)):
        said += f" The store's posts run from {when(span[0])} to {when(span[1])}."
    return Answer("\n".join([said, *notes]))


def _recalled(desk: Desk, tool: str, asked: Selection) -> Any:
    selection = desk.checked(asked)
    desk.memory["selection"] = {"tool": tool, **selection.model_dump(mode="json")}
    return selection


class Listing(Selection):
    order: Literal["best", "newest", "oldest"] = "best"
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
        where, notes = desk.narrowed(asked)
        if not (total := desk.store.count(where)):
            # A call for blood donors answers "where can I give blood?", though it offers nothing.
            wider = asked.model_copy(update={"stance": None})
            if asked.stance and asked.topic and desk.store.count(desk.narrowed(wider)[0]):
                others = self.answer(desk, wider, posts, call)
                return replace(others, text=f"None is {asked.stance}, but I found {others.text}")
            return nothing(desk, asked, notes)
        if asked.by_meaning and asked.order == "best":
            order, found = "closest", desk.store.get((where.ids or ())[: end + SAMPLE])
        else:
            order = "oldest" if asked.order == "oldest" else "newest"
            found = list(desk.store.posts(where, end + SAMPLE, oldest_first=order == "oldest"))
        hits = [as_hit(members) for members in groups(found, end)]
        if not hits[asked.skip :]:
            return Answer(f"There are no more posts{asked.described()}.")
        heading = counted(total) + asked.described() + (f", {order} first:" if total > 1 else ":")
        if (left := total - sum(1 + len(hit.duplicates) for hit in hits)) > 0:
            notes.append(
                f'There {"is" if left == 1 else "are"} {left:,} more. Say "more" to go on.'
            )
        return numbered(desk, heading, hits[asked.skip :], notes, asked.skip + 1)


class Counting(Selection):
    by: Literal["category", "event", "author"] | None = Field(
        default=None, description="Give a count for each."
    )


class CountPosts(DeskTool):
    """Count posts, in all or for each category, event or author."""

    called: ClassVar[str] = "count"
    examples: ClassVar[tuple[str, ...]] = ("How many posts are there?",)
    Arguments: ClassVar[type[BaseModel]] = Counting

    def answer(self, desk: Desk, asked: Counting, posts: list[Post], call: Call) -> Answer:
        asked = _recalled(desk, "count", asked)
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
        if asked.by == "category" and not asked.needs_labels:
            notes += desk.label_all(where)
        counts = desk.store.counts(asked.by, where)
        kinds = counted(sum(map(bool, counts)), asked.by)
        lines, ids = [f"{heading}, {'by' if asked.by == 'author' else 'in'} {kinds}:"], []
        for value, count in list(counts.items())[:MAX_ROWS]:
            some = [post.id for post in desk.store.posts(_with(where, asked.by, value), EXAMPLES)]
            such = "such as " if count > len(some) else ""
            lines.append(f"- {_named(asked.by, value)}: {count:,} ({such}{cite(some)})")
            ids += some
        lines += [f"- and {len(counts) - MAX_ROWS:,} more"] if len(counts) > MAX_ROWS else []
        desk.number(ids)
        return Answer("\n".join([*lines, *notes]), ids)


class Summary(Selection):
    by: Literal["category", "event"] | None = Field(default=None, description="Its headings.")


class Summarise(DeskTool):
    """Summarise posts by category and event, quoting the most repeated reports."""

    examples: ClassVar[tuple[str, ...]] = ("Summarise the situation",)
    Arguments: ClassVar[type[BaseModel]] = Summary

    def answer(self, desk: Desk, asked: Summary, posts: list[Post], call: Call) -> Answer:
        asked = _recalled(desk, "summarise", asked)
        where, notes = desk.narrowed(asked)
        if not (total := desk.store.count(where)):
            return nothing(desk, asked, notes)
        notes += [] if asked.needs_labels else desk.label_all(where)
        events = desk.store.counts("event", where)
        by: Facet = asked.by or ("event" if asked.category and len(events) > 1 else "category")
        lines = [f"{counted(total)}{asked.described()}{_span(desk, where)}."]
        if by == "category" and len(events) > 1:
            each = [f"{_named('event', name)} ({count:,})" for name, count in events.items()]
            lines.append(f"Events: {listed(each[:MAX_ROWS])}.")
        counts = desk.store.counts(by, where)
        order = {name: at for at, name in enumerate(desk.categories)}
        values = sorted(counts, key=lambda name: order.get(name, len(order)))[:MAX_ROWS]
        ids: list[str] = []
        for value in values:
            lines.append(f"{capitalised(_named(by, value))}: {counted(counts[value])}")
            noise = by == "category" and not (value and desk.label_for(value).informative)
            shown = PAGE // 2 if len(values) == 1 else 1 if noise else 2
            for hit in _telling(desk, _with(where, by, value))[:shown]:
                ids.append(hit.post.id)
                post = _bare(hit.post) if by == "category" or asked.category else hit.post
                lines.append(f"  {len(ids)}. {cited(post, hit.duplicates)}")
        doubtful = replace(where, status="unsure")
        if not asked.unsure and (unsure := desk.store.count(doubtful)):
            some = cite(post.id for post in desk.store.posts(doubtful, EXAMPLES))
            such = ", such as" if unsure > EXAMPLES else ":"
            lines.append(
                f"Unsure, and counted under the best guess: {counted(unsure)}{such} {some}."
            )
        desk.number(ids)
        return Answer("\n".join([*lines, *notes]), ids)


def _with(where: Filter, facet: str, value: str) -> Filter:
    changes: dict[str, Any] = {facet: value}
    return replace(where, **changes)


def _named(facet: str, value: str) -> str:
    if facet == "author":
        return handle(value)
    return spoken(value) or ("no event" if facet == "event" else "not triaged")


def _span(desk: Desk, where: Filter) -> str:
    ends = [*map(when, desk.span(where) or ())]
    return f", from {ends[0]} to {ends[1]}" if len(set(ends)) > 1 else ""


def _telling(desk: Desk, where: Filter) -> list[Hit]:
    """Reports with their repeats: the informative and sure first, then the most repeated."""

    def rank(hit: Hit) -> tuple[bool, bool, int]:
        noise = hit.post.label is not None and hit.post.label.informative is False
        return noise, _is_unsure(hit.post), -len(hit.duplicates)

    return sorted(map(as_hit, groups(list(desk.store.posts(where, SAMPLE)), SAMPLE)), key=rank)


def _is_unsure(post: Post) -> bool:
    return post.label is not None and post.label.status == "unsure"


def _bare(post: Post) -> Post:
    """Without the label that its heading gives already."""
    return post if _is_unsure(post) else replace(post, label=None)
