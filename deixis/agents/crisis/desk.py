"""What the crisis assistant's tools work on: the store, and one conversation's own posts."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from deixis.agents.crisis.finding import MAX_IDS, Finder
from deixis.agents.crisis.labelling import Triager, label_posts, unlabelled
from deixis.agents.crisis.names import (
    authors_named,
    category_in,
    category_named,
    event_named,
    events_in,
)
from deixis.agents.crisis.periods import Period, period
from deixis.agents.crisis.replies import counted, spoken
from deixis.agents.crisis.selection import Selection
from deixis.core.errors import UserError
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture, PictureSource
from deixis.core.post import Label, Post, author_key
from deixis.memory.checkpoints import Checkpoints
from deixis.memory.contents import LONGEST_SIDE, Content
from deixis.memory.store import Filter, Store
from deixis.models.embedders import Embedder
from deixis.tools.triage.base import Classifier

PASTED = "pasted-"
"""How the id of a post that came in a conversation begins."""
MAX_PASTED = 200
EARLIEST = datetime.min.replace(tzinfo=UTC)
SAME_CATEGORY = 0.55
"""The least cosine between a category's name and other words for it."""


@dataclass(frozen=True)
class Desk:
    store: Store
    """The posts under discussion: the user's, or else the demo's."""
    own_store: Store
    """The user's, which is where a pasted post is saved."""
    triage: Triager
    classifier: Classifier
    checkpoints: Checkpoints
    thread: str
    memory: dict[str, Any]
    """The conversation's. `pasted`: its own posts. `attached`: the id of a photo that has not been
    talked about yet. `numbers`: the id at each number of the last list. `selection`: the last."""
    patience: float
    """Seconds that one request may spend on triaging stored posts."""
    topics: Embedder

    @property
    def is_demo(self) -> bool:
        return self.store is not self.own_store

    @property
    def categories(self) -> tuple[str, ...]:
        return tuple(self.classifier.categories)

    @cached_property
    def events(self) -> list[str]:
        return [event for event in self.store.counts("event") if event]

    @cached_property
    def authors(self) -> list[str]:
        """The most prolific first."""
        return [author for author in self.store.counts("author") if author]

    def label_for(self, category: str) -> Label:
        informative = category not in self.classifier.uninformative_categories
        return Label(category=category, informative=informative, source="person")

    def get(self, ids: Iterable[Any]) -> list[Post]:
        """Posts by id, whether stored or pasted. One that is gone is left out."""
        wanted = [str(id) for id in ids]
        found = {e["id"]: self._pasted(e) for e in self._entries if e["id"] in wanted}
        found |= {post.id: post for post in self.store.get(wanted)}
        if self.is_demo:
            found |= {post.id: post for post in self.own_store.get(wanted)}
        return [found[id] for id in wanted if id in found]

    def is_stored(self, id: str) -> bool:
        return not id.startswith(PASTED) or bool(self.own_store.get([id]))

    def set_label(self, id: str, label: Label | None) -> None:
        for entry in self._entries:
            if entry["id"] == id:
                entry["label"] = asdict(label) if label else None
        store = self.own_store if id.startswith(PASTED) else self.store
        store.label({id: label}, overrule=label is None or label.source != "person")

    def labelled(self, posts: Sequence[Post]) -> list[Post]:
        """The posts, each with a label unless the classifier gives none in time."""
        waiting = [post for post in posts if post.label is None]
        stored = [post for post in waiting if not post.id.startswith(PASTED)]
        label_posts(self.store, stored, self.triage, self.patience)
        for post, outcome in self.triage([post for post in waiting if post not in stored]):
            self.set_label(post.id, outcome.label)
        return self.get(post.id for post in posts) if waiting else list(posts)

    def label_all(self, where: Filter) -> list[str]:
        """Triage the posts that a request by category depends on. Returns a caveat, if any."""
        waiting = unlabelled(where)
        label_posts(self.store, self.store.posts(waiting), self.triage, self.patience)
        if left := self.store.count(waiting):
            return [f"Not triaged yet: {counted(left)}. Ask again, or run deixis memory triage."]
        return []

    def checked(self, selection: Selection) -> Selection:
        """A selection with the category and the event under their own names."""
        category, event = selection.category, selection.event
        names = {
            "category": category_named(category, self.categories) if category else None,
            "event": event_named(event, self.events) if event else None,
        }
        return selection.model_copy(update=names)

    def category(self, words: str) -> str | None:
        """The category that some words name, in whatever language."""
        if category := category_in(words, self.categories):
            return category
        own, *names = self.topics.embed_texts([words, *map(spoken, self.categories)])
        fit, category = max(
            zip((float(own @ each) for each in names), self.categories, strict=True)
        )
        return category if fit >= SAME_CATEGORY else None

    @property
    def finder(self) -> Finder:
        return Finder(self.store, self.topics)

    def where(self, selection: Selection) -> Filter:
        """The conditions of a selection that the store itself can check."""
        return Filter(
            author=selection.author or None,
            event=selection.event,
            category=selection.category,
            since=selection.since,
            before=selection.before,
            informative=selection.informative,
            pictured=selection.pictured,
            status="unsure" if selection.unsure else None,
            source="person" if selection.corrected else None,
            ids=tuple(selection.among) or None,
        )

    def narrowed(self, selection: Selection) -> tuple[Filter, list[str]]:
        """A filter for all that a selection means, and any caveats. Its `ids` come best first."""
        where = self.where(selection)
        notes = self.label_all(where) if selection.needs_labels else []
        where = replace(
            where, excluding=(*(e for w in selection.without for e in self._barred(w, where)),)
        )
        found = self.finder.narrowed(where, selection)
        return found.where, notes + found.notes

    def ids_of(self, selection: Selection) -> list[str]:
        return [post.id for post in self.store.posts(self.narrowed(selection)[0], MAX_IDS)]

    def spans(self, selection: Selection) -> list[Period]:
        """The first and last time of each event that a selection may concern, the latest first."""
        where = Filter(event=selection.event, author=selection.author, since=EARLIEST)
        named = self.finder.narrowed(where, Selection(place=selection.place)).where
        where = named if self.store.count(named) else where
        events = list(self.store.counts("event", where))[:50]
        spans = (self.span(replace(where, event=event)) for event in events)
        return sorted(filter(None, spans), reverse=True)

    def span(self, where: Filter) -> Period | None:
        dated = replace(where, since=where.since or EARLIEST)
        ends = [p.time for up in (True, False) for p in self.store.posts(dated, 1, up) if p.time]
        return (ends[0], ends[1]) if ends else None

    def _barred(self, words: str, where: Filter) -> list[Filter]:
        """What "except Harvey", "not from @ana" or "no spam" leaves out."""
        if events := events_in(words, self.events)[0]:
            return [Filter(event=event) for event in events]
        named = self.finder.narrowed(where, Selection(place=words)).where
        if (
            (dated := re.search(r"\d.*?(?= ones?$|$)", words))
            and not named.ids
            and author_key(words) not in map(author_key, self.authors)
        ):
            with suppress(UserError):
                since, before = period(
                    dated[0] if len(dated[0]) == 4 else words, self.spans(Selection())
                )
                return [Filter(since=since, before=before)]
        authors = authors_named(words, self.authors)
        if authors and (not named.ids or author_key(words) in map(author_key, authors)):
            return [Filter(author=author) for author in authors]
        if named.ids and not words.islower():
            return [Filter(ids=named.ids)]
        if category := category_in(words, self.categories, loosely=False):
            self.label_all(where)
            return [Filter(category=category)]
        return [Filter(ids=self.finder.narrowed(where, Selection(topic=words)).where.ids)]

    def number(self, ids: Sequence[str], start: int = 1) -> None:
        """Note the numbers that a reply gives to posts, which "the second one" then refers to."""
        kept = self.memory.get("numbers", {}) if start > 1 else {}
        self.memory["numbers"] = kept | {str(at): id for at, id in enumerate(ids, start)}

    @property
    def numbers(self) -> dict[int, str]:
        return {int(at): id for at, id in self.memory.get("numbers", {}).items()}

    @property
    def pasted_ids(self) -> list[str]:
        return [entry["id"] for entry in self._entries]

    def attach(self, image: PictureSource) -> None:
        """Take in a photo as a post of its own, until some text is pasted to go with it."""
        picture, key = Picture.open(image), Content.of_picture(image).key
        self.checkpoints.keep(self.thread, key, lambda: picture.jpeg(LONGEST_SIDE, 92))
        self.memory["attached"] = self._note("", "", key)

    def paste(self, text: str, author: str = "") -> Post:
        """Take in a post, with the photo that was just attached, if there is one."""
        photo = next((e for e in self._entries if e["id"] == self.memory.get("attached")), None)
        if not text and not photo:
            raise UserError("Paste the post's text after the word triage, or attach its photo.")
        key = photo["picture"] if photo else None
        if photo:
            self._entries.remove(photo)
        return self.get([self._note(text, author, key)])[0]

    def save(self, post: Post) -> None:
        """Put a pasted post in the user's store."""
        for problem in self.own_store.add([post]).problems:
            raise problem

    @property
    def _entries(self) -> list[dict[str, Any]]:
        entries: list[dict[str, Any]] = self.memory.get("pasted", [])
        return entries

    def _note(self, text: str, author: str, picture: str | None) -> str:
        id = PASTED + fingerprint([text, author_key(author), picture])[:8]
        entry = {"id": id, "text": text, "author": author, "picture": picture, "label": None}
        others = [each for each in self._entries if each["id"] != id]
        self.memory["pasted"] = [*others, entry][-MAX_PASTED:]
        return id

    def _pasted(self, entry: dict[str, Any]) -> Post:
        picture = self.checkpoints.fetch(entry["picture"]) if entry["picture"] else None
        return Post(
            id=entry["id"],
            text=entry["text"],
            author=entry["author"],
            images=(picture,) if picture else (),
            label=Label(**entry["label"]) if entry["label"] else None,
        )
