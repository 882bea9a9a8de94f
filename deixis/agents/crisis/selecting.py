"""Which posts a reading is about: its words, checked against the store's own names."""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import product
from typing import Any

from deixis.agents.crisis import referring
from deixis.agents.crisis.desk import Desk
from deixis.agents.crisis.names import authors_named, category_in, event_words, events_in
from deixis.agents.crisis.periods import period
from deixis.agents.crisis.selection import EITHER, Selection
from deixis.core.post import STATES, author_key
from deixis.graphs.turn import Turn
from deixis.language.lexicon import word_set
from deixis.language.readings import Reading
from deixis.language.spelling import is_english
from deixis.language.tokens import Whole, plain_words, words
from deixis.language.wording import glossed
from deixis.memory.store import Filter

TIMES = ("on", "since", "after", "before", "until")
_OR = word_set("or and o y ou et oder und e")
_FLAGS: dict[str, dict[str, Any]] = {
    "asking": {"stance": "asking"},
    "offering": {"stance": "offering"},
    "urgent": {"urgent": True},
    "pictured": {"pictured": True},
    "unpictured": {"pictured": False},
    "unsure": {"unsure": True},
    "corrected": {"corrected": True},
    "informative": {"informative": True},
    "uninformative": {"informative": False},
    **{state: {"state": state} for state in ("open", *STATES)},
}


@dataclass
class Named:
    """What the marked words turn out to be. The reader can't know that "Harvey" is an event."""

    events: list[str] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    category: str | None = None


def selections(reading: Reading, desk: Desk, turn: Turn) -> list[dict[str, Any]]:
    """The arguments of a `Selection`, for each event and author that is named."""
    named = _named(reading, desk, turn)
    found = {key: value for flag in reading.flagged(*_FLAGS) for key, value in _FLAGS[flag].items()}
    exact = [each.strip("\"'") for each in reading.said("word")]
    found |= {
        "topic": EITHER.join(exact or named.topics),
        "verbatim": bool(exact),
        "category": named.category,
        "place": EITHER.join(named.places),
        "without": reading.said("not"),
        "language": reading.joined("language"),
        "assignee": desk.person(reading.joined("who")),
    }
    found = {
        key: value for key, value in found.items() if value or key in ("pictured", "informative")
    }
    found = _with_the_last(found, reading, named, desk)
    pairs = product(dict.fromkeys(named.events) or [None], dict.fromkeys(named.authors) or [None])
    each = [found | {k: v for k, v in (("event", e), ("author", a)) if v} for e, a in pairs]
    return [selection | _times(reading, selection, desk) for selection in each]


def _named(reading: Reading, desk: Desk, turn: Turn) -> Named:
    named, handles = Named(), {author_key(each): each for each in desk.authors}
    end = 0
    for role, text, start in reading.spans:
        gap, end = reading.text[end:start], start + len(text)
        if role == "place":  # The whole of "Saint-Aubin".
            text = (
                "".join(re.findall(r"(?:\w+-)+$", reading.text[:start]))
                + text
                + "".join(re.findall(r"^(?:-\w+)+", reading.text[end:]))
            )
        events = events_in(text, desk.events)[0] if role in ("place", "author", "topic") else []
        if role == "topic" and not _names_an_event(text, events, gap):
            events = []
        if role in ("post", "place", "author") and not referring.description(glossed(text)):
            cited = {post.author for post in desk.get(turn.in_focus) if post.author}
            named.authors += cited if role != "place" and len(cited) == 1 else ()
        elif role in ("place", "topic") and author_key(text) in handles and not events:
            named.authors.append(handles[author_key(text)])
        elif role == "author" and (
            authors := authors_named(text, desk.authors) or [text] * text.startswith("@")
        ):
            named.authors += authors
        elif events:
            named.events += events
        elif role in ("place", "author") or (role == "topic" and _is_a_name(text, start, desk)):
            named.places.append(text.removesuffix("'s"))
        elif (
            role == "category"
            and not reading.said("topic")
            and (name := category_in(text, desk.categories, loosely=False))
        ):
            named.category = name
        elif role in ("topic", "category"):
            apart = "," in gap or "/" in gap or not _OR.isdisjoint(plain_words(gap))
            named.topics.append(
                text if apart or not named.topics else f"{named.topics.pop()} {text}"
            )
    # A handle or an event's own name is a condition, even where the reader passed over it.
    for word in words(reading.unmarked, Whole.TAGS):
        if author_key(word) in handles and not word.isalpha():
            named.authors.append(handles[author_key(word)])
        elif (
            len(own := [e for e in desk.events if word in event_words(e)[0]]) == 1
            and word.title() in reading.text
        ):
            named.events += own
    return named


def _names_an_event(text: str, events: list[str], before: str) -> bool:
    """ "Harvey" and "the flood" do. "Flooding" is a topic, even where an event is a flood."""
    own = any(event_words(text)[0] & event_words(each)[0] for each in events)
    return own or "the" in (*plain_words(before)[-1:], *plain_words(text)[:1])


def _is_a_name(text: str, start: int, desk: Desk) -> bool:
    """Whether some words are capitalised as a place's name is, and posts hold them."""
    capitals = all(word[0].isupper() or word[0].isdigit() for word in text.split())
    if not capitals or text.isupper() or (not start and all(map(is_english, plain_words(text)))):
        return False
    return any(text in post.text for post in desk.store.posts(Filter(containing=text), 5))


def _with_the_last(
    found: dict[str, Any], reading: Reading, named: Named, desk: Desk
) -> dict[str, Any]:
    """A follow-up keeps the last selection's conditions, unless it gives others in their place."""
    those, last = "those" in reading.flags, desk.memory.get("selection")
    if not (those or reading.act == "refine"):
        return found
    if not last:
        return found | ({"among": [*desk.numbers.values()]} if those and desk.numbers else {})
    kept = Selection(**last).conditions()
    if those and kept.keys() & found.keys() & {"topic", "place"}:
        return found | {"among": desk.ids_of(Selection(**kept)) or [""]}
    stale: set[str] = set()
    if not those:
        stale |= {"topic", "category", "verbatim"} if named.topics or named.category else set()
        stale |= {"place", "event", "since", "before"} if named.events else set()
        stale |= {"event"} if named.places else set()
        stale |= {"since", "before"} if reading.said(*TIMES) else set()
    again = {*map(author_key, (*named.authors, *reading.said("place", "topic")))}
    without = [
        *(e for e in kept.pop("without", ()) if author_key(e) not in again),
        *found.get("without", ()),
    ]
    kept = {key: value for key, value in kept.items() if key not in stale}
    return kept | found | ({"without": without} if without else {})


def _times(reading: Reading, selection: dict[str, Any], desk: Desk) -> dict[str, str]:
    said, times = [span for span in reading.spans if span.role in TIMES], dict[str, Any]()
    spans = desk.spans(Selection(**selection)) if said else []
    for at, (role, text, _) in enumerate(said):
        if (
            re.fullmatch(r"\d\d?(st|nd|rd|th|\.)?", text) and said[at + 1 :]
        ):  # "Between 3 and 5 May".
            text = re.sub(r"\d\d?", text.strip("stndrh."), said[at + 1].text, count=1)
        day = [(times["since"],) * 2] if "since" in times and ":" in text else []  # "After 10:00".
        start, end = period(text, day or spans)
        times |= {
            "on": {
                "since": min(start, times.get("since", start)),
                "before": max(end, start + timedelta(hours=1)),
            },
            "since": {"since": start},
            "after": {"since": end},
            "before": {"before": start},
            "until": {"before": end},
        }[role]
    return {name: time.isoformat() for name, time in times.items()}
