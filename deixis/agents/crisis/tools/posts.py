"""Tools that act on particular posts."""

from dataclasses import replace
from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from deixis.agents.crisis.desk import PASTED, Desk
from deixis.agents.crisis.names import category_named
from deixis.agents.crisis.replies import (
    cite,
    cited,
    counted,
    handle,
    inert,
    quoted,
    spoken,
    standing,
    verdict,
    when,
)
from deixis.agents.crisis.tools.overview import DeskTool, numbered
from deixis.core.post import Post, author_key
from deixis.memory.store import EVERYTHING, Filter, Hit
from deixis.tools.clarifying import Clarification
from deixis.tools.tool import Answer, Call

Needs = Literal["nothing", "referents"]
HISTORY, SIMILAR = 10, 5
SAME_SCENE = 0.7
"""The least cosine between pictures that are offered as alike."""


def _about(posts: list[Post], lines: list[str]) -> Answer:
    return Answer("\n".join(lines) or "That post is no longer in the store.", [p.id for p in posts])


class Pasted(BaseModel):
    text: str = Field(default="", description="The post, word for word. Empty for a photo alone.")
    author: str = ""


class TriagePost(DeskTool):
    """Say whether a pasted post or an attached photo is informative, and its category."""

    called: ClassVar[str] = "triage"
    Arguments: ClassVar[type[BaseModel]] = Pasted

    def answer(self, desk: Desk, asked: Pasted, posts: list[Post], call: Call) -> Answer:
        [post] = desk.labelled([desk.paste(asked.text, asked.author)])
        lines = [verdict(post)]
        if earlier := desk.store.history(post.author, limit=3):
            lines.append(f"{handle(post.author)} also wrote {cite(each.id for each in earlier)}.")
        return _about([post], lines)


class Aspect(BaseModel):
    aspect: Literal["all", "author", "time", "event", "label", "reason", "state"] = "all"


class Show(DeskTool):
    """Show a post in full, or its author, time, event, label or case, or why it has that label."""

    examples: ClassVar[tuple[str, ...]] = ("Show me that post", "Who posted it?")
    needs: ClassVar[Needs] = "referents"
    Arguments: ClassVar[type[BaseModel]] = Aspect

    def answer(self, desk: Desk, asked: Aspect, posts: list[Post], call: Call) -> Answer:
        if asked.aspect in ("all", "label", "reason", "state"):
            posts = desk.labelled(posts)
        if asked.aspect == "state":
            return _about(posts, [self._standing(desk, post) for post in posts])
        return _about(posts, [self._said(post, asked.aspect) for post in posts])

    @staticmethod
    def _standing(desk: Desk, post: Post) -> str:
        it, found = cite([post.id]), desk.store_of(post.id).cases.of([post.id])
        if not (found and found[0].state):
            return f"{it} is in no case: {quoted(post)}"
        others = cite(each.id for each in found[0].posts[:HISTORY] if each.id != post.id)
        lines = [
            f"{it} is {standing(post.handling)}{others and f', with {others}'}: {quoted(post)}"
        ]
        changes = found[0].changes[-HISTORY:]
        return "\n".join(
            lines + [f"- {when(c.time)}, {inert(c.who)}: {inert(c.described())}" for c in changes]
        )

    @staticmethod
    def _said(post: Post, aspect: str) -> str:
        it, label = cite([post.id]), post.label
        event = f"belongs to {spoken(post.event)}" if post.event else "names no event"
        if aspect == "author":
            return f"{it} is by {handle(post.author)}: {quoted(post)}"
        if aspect == "time":
            return f"{it} was posted on {when(post.time)}." if post.time else f"{it} has no time."
        if aspect == "event":
            return f"{it} {event}. It says: {quoted(post)}"
        if aspect == "label":
            return f"{verdict(post)}\nIt says: {quoted(post)}" if post.text else verdict(post)
        if aspect == "reason" and label and label.probabilities:
            ranked = sorted(label.probabilities.items(), key=lambda pair: -pair[1])
            shares = "; ".join(f"{spoken(name)} {share:.0%}" for name, share in ranked)
            return f"The classifier gives probabilities, not reasons. For {it}: {shares}."
        if aspect == "reason":
            return verdict(post)
        whole = cited(replace(post, label=None), length=2000)
        return f"{whole}\n{verdict(post)}{f' It {event}.' if post.event else ''}"


class Period(BaseModel):
    period: Literal["any", "earlier", "later"] = Field(
        default="any", description="Relative to the post that is referred to."
    )


class History(DeskTool):
    """List the other posts by the author of a post. `about` is the post, or "she", "he", "they"."""

    needs: ClassVar[Needs] = "referents"
    Arguments: ClassVar[type[BaseModel]] = Period

    def answer(self, desk: Desk, asked: Period, posts: list[Post], call: Call) -> Answer:
        lines, hits = [], list[Hit]()
        for post in {author_key(post.author): post for post in posts}.values():
            it, who = cite([post.id]), handle(post.author)
            if not post.author:
                lines.append(f"I don't know who wrote {it}.")
                continue
            period = asked.period if post.time else "any"
            where = Filter(
                author=post.author,
                before=post.time if period == "earlier" else None,
                since=post.time if period == "later" else None,
            )
            others = [each for each in desk.store.posts(where, HISTORY + 1) if each.id != post.id]
            total = desk.store.count(where) - desk.store.count(replace(where, ids=(post.id,)))
            latest = f" The latest {HISTORY} follow." if total > HISTORY else ""
            if period == "any":
                besides = f"{total:,} besides that one" if total else "only that one"
                lines.append(
                    f"{who} wrote {counted(total + desk.is_stored(post.id))}, {besides}.{latest}"
                )
            else:
                relation = "before" if period == "earlier" else "since"
                lines.append(f"{who} wrote {counted(total)} {relation} that one.{latest}")
            hits += [Hit(each, 0) for each in reversed(others[:HISTORY])]
        desk.memory.pop("selection", None)
        return numbered(desk, "\n".join(lines), hits) if hits else _about(posts, lines)


class Similar(DeskTool):
    """Find posts like a post or a photo, and those that repeat it."""

    needs: ClassVar[Needs] = "referents"

    def answer(self, desk: Desk, asked: BaseModel, posts: list[Post], call: Call) -> Answer:
        if not posts:
            return _about([], [])
        post = posts[0]
        if post.text:
            hits = desk.store.search(post.text, None, EVERYTHING, SIMILAR + 1)
            hits = [hit for hit in hits if hit.score >= 0.4]
        else:
            hits = desk.store.search("", post.images[0], EVERYTHING, SIMILAR + 1)
            hits = [hit for hit in hits if hit.score >= SAME_SCENE]
        own = next((hit for hit in hits if post.id in (hit.post.id, *hit.duplicates)), None)
        repeats = [id for id in (own.post.id, *own.duplicates) if id != post.id] if own else []
        others = [Hit(each, 0) for each in desk.get(repeats[:SIMILAR])]
        others += [hit for hit in hits if hit is not own][:SIMILAR]
        it = cite([post.id])
        if not others:
            return _about([post], [f"I found no other post like {it}."])
        same = f"{counted(len(repeats))} with the same words, listed first" if repeats else ""
        desk.memory.pop("selection", None)
        return numbered(desk, f"Posts like {it} ({same or 'none repeats it'}):", others)


class Correction(BaseModel):
    category: str = Field(default="", description="The right one. Empty if it was not given.")
    confirms: bool = Field(default=False, description="The present label is right.")


class Correct(DeskTool):
    """Store the category that the person says a post has. Never call it on a post's own words."""

    needs: ClassVar[Needs] = "referents"
    Arguments: ClassVar[type[BaseModel]] = Correction

    changes: ClassVar[bool] = True
    examples: ClassVar[tuple[str, ...]] = ("Mark it as not humanitarian",)

    def offer(self, call: Call) -> str:
        ids = cite(str(each.id) for each in call.referents)
        if call.arguments.category:
            return f"label {ids} as {spoken(call.arguments.category)}"
        return f"{'confirm' if call.arguments.confirms else 'change'} the label of {ids}"

    def lacks(self, call: Call) -> Clarification | None:
        if call.arguments.category or call.arguments.confirms or not call.referents:
            return None
        names, ids = [*map(spoken, call.context.categories)], [each.id for each in call.referents]
        text = f"Which category is right for {cite(map(str, ids))}: {'; '.join(names)}?"
        return Clarification.of_values(text, "category", names, ids)

    def answer(self, desk: Desk, asked: Correction, posts: list[Post], call: Call) -> Answer:
        posts = desk.labelled(posts) if asked.confirms else posts
        given = category_named(asked.category, desk.categories) if asked.category else None
        if posts and not (
            given or (asked.confirms and all(p.label and p.label.category for p in posts))
        ):
            return _about(posts, ["There is no label to confirm. Say which category is right."])
        lines = desk.undo() if set(call.corrects) & desk.memory.get("undo", {}).keys() else []
        desk.memory["undo"] = {}
        for post in posts:
            before = (post.label and post.label.category) or None
            category, it = given or str(before), cite([post.id])
            saved = "" if desk.is_stored(post.id) else ", and saved in your store"
            desk.change(post, label=desk.classifier.label_for(category))
            change = "confirmed as" if before == category else "now"
            was = f" (it was {spoken(before)})" if before not in (None, category) else ""
            lines.append(f"{it} is {change} {spoken(category)}{was}{saved}: {quoted(post, 80)}")
        if posts:
            real = not desk.is_demo or any(post.id.startswith(PASTED) for post in posts)
            use = "deixis desk learn will learn from that" if real else "No demo post is trained on"
            lines.append(f'{use}. Say "undo" to take it back.')
        return _about(posts, lines)


class Save(DeskTool):
    """Keep a pasted post in the store, so that searches and counts include it."""

    changes: ClassVar[bool] = True
    needs: ClassVar[Needs] = "referents"

    def offer(self, call: Call) -> str:
        return f"save {cite(str(each.id) for each in call.referents)}"

    def answer(self, desk: Desk, asked: BaseModel, posts: list[Post], call: Call) -> Answer:
        lines = []
        for post in desk.labelled(posts):
            if desk.is_stored(post.id):
                lines.append(f"{cite([post.id])} is stored already.")
            else:
                desk.save(post)
                lines.append(f"{cite([post.id])} is saved in your store.")
        return _about(posts, lines)
