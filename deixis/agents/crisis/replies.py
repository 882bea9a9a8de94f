"""How replies write about posts. Square brackets hold a post's id and nothing else."""

import html
from collections.abc import Iterable, Sequence
from datetime import datetime

from deixis.core.post import Handling, Label, Post
from deixis.core.signals import URGENT, Signals
from deixis.core.text import printable
from deixis.language.english import listed, plural
from deixis.language.languages import language_name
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
    return (spoken(label.category) or "no label") + (
        ", unsure" if label.status == "unsure" else mark
    )


def standing(handling: Handling) -> str:
    """A case's state."""
    if handling.state == "assigned":
        return f"assigned to {inert(handling.assignee)}"
    return "a new case" if handling.state == "new" else handling.state


def read_as(signals: Signals | None) -> str:
    """What triage read beside the category, in a sentence."""
    if not signals:
        return ""
    asks = "tells of danger to life" if signals.urgency >= URGENT else "asks for help"
    parts = [
        signals.request and asks,
        signals.resolved and "calls off a plea",
        signals.needs and f"concerns {listed([*map(spoken, signals.needs)])}",
        signals.places
        and f"names {listed([inert(each.name) or 'a point' for each in signals.places])}",
        signals.language not in (None, "en") and f"is in {language_name(signals.language or '')}",
    ]
    said = [part for part in parts if isinstance(part, str)]
    return f" It {'; '.join(said)}." if said else ""


def cited(post: Post, repeats: Sequence[str] = (), length: int = 200) -> str:
    """A post on one line."""
    source = ", ".join(filter(None, [handle(post.author) if post.author else "", when(post.time)]))
    notes = [labelled(post.label)] if post.label else []
    notes += [state] if (state := standing(post.handling)) else []
    if repeats:
        how = "with" if post.handling.state else "repeated in"
        notes.append(f"{how} {counted(len(repeats), 'other post')}: {cite(repeats[:3])}")
    return (
        f"{cite([post.id])} {f'{source}: ' if source else ''}{quoted(post, length)}"
        f"{' (' + '; '.join(notes) + ')' if notes else ''}"
    )


def verdict(post: Post) -> str:
    """A post's label, with how sure it is and who gave it, and then its signals."""
    return _label_said(post) + read_as(post.signals)


def _label_said(post: Post) -> str:
    label, it = post.label, cite([post.id])
    if label is None:
        return f"{it} has no label: the classifier gave no answer."
    if not label.category:
        return f"I can't read {it}, so it has no label. A person should check it."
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
