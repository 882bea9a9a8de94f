"""How replies write about posts. Square brackets hold a post's id and nothing else."""

import html
from collections.abc import Iterable, Sequence
from datetime import datetime

from deixis.core.post import Label, Post
from deixis.core.text import printable
from deixis.language.english import plural
from deixis.memory.duplicates import LINK

_NO_MARKS = str.maketrans('[]"', "()'")


def inert(text: str, length: int = 200) -> str:
    """Someone's words on one line, unable to pass for a citation or to close their quotes."""
    text = printable(" ".join(text.translate(_NO_MARKS).split()))
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"


def spoken(name: str) -> str:
    """A category's or an event's name, with spaces for underscores."""
    return inert(name.replace("_", " "))


def counted(count: int, noun: str = "post") -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def cite(ids: Iterable[str]) -> str:
    return " ".join(f"[{' '.join(id.split())}]" for id in ids)


def handle(author: str) -> str:
    name = inert(author.removeprefix("@"))
    return "an unknown author" if not name else name if " " in name else f"@{name}"


def when(time: datetime | None) -> str:
    return f"{time.day} {time:%b %Y %H:%M} UTC" if time else ""


def quoted(post: Post, length: int = 200) -> str:
    text = html.unescape(post.text)
    short = inert(text if length > 200 else LINK.sub("", text) or text, length)
    pictures = counted(len(post.images), "picture") if post.images else ""
    return (
        f'"{short}"{f" with {pictures}" if pictures else ""}' if short else f"{pictures}, no text"
    )


def labelled(label: Label) -> str:
    mark = {"person": ", set by a person"}.get(label.source, "")
    return spoken(label.category) + (", unsure" if label.status == "unsure" else mark)


def cited(post: Post, repeats: Sequence[str] = (), length: int = 200) -> str:
    """A post on one line."""
    source = ", ".join(filter(None, [handle(post.author) if post.author else "", when(post.time)]))
    notes = [labelled(post.label)] if post.label else []
    notes += (
        [f"repeated in {counted(len(repeats), 'other post')}: {cite(repeats[:3])}"]
        if repeats
        else []
    )
    return (
        f"{cite([post.id])} {f'{source}: ' if source else ''}{quoted(post, length)}"
        f"{' (' + '; '.join(notes) + ')' if notes else ''}"
    )


def verdict(post: Post) -> str:
    """A post's label in a sentence, with how sure it is and who gave it."""
    label, it = post.label, cite([post.id])
    if label is None:
        return f"{it} has no label: the classifier gave no answer."
    use = {True: "informative: ", False: "not informative: ", None: ""}[label.informative]
    if label.source != "triage":
        giver = "a person" if label.source == "person" else "the file that it came in"
        return f"{it} is {use}{spoken(label.category)}, as labelled by {giver}."
    ranked = sorted(label.probabilities, key=lambda name: -label.probabilities[name])
    best, *others = [
        f"{spoken(name)} ({min(label.probabilities.get(name, 0), 0.99):.0%})"
        for name in dict.fromkeys([label.category, *ranked])
    ]
    if label.status == "unsure":
        rival = f" or {others[0]}" if others else ""
        return f"I'm unsure about {it}: it could be {best}{rival}. A person should check it."
    return f"{it} is {use}{best}."
