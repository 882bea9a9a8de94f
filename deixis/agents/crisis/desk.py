"""What the crisis assistant's tools work on: the store, and one conversation's own posts."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from time import monotonic
from typing import Any

from deixis.agents.crisis.finding import MAX_IDS, Finder
from deixis.agents.crisis.names import (
    authors_named,
    category_in,
    category_named,
    event_named,
    events_in,
)
from deixis.agents.crisis.periods import Period, period
from deixis.agents.crisis.replies import cite, counted, spoken, standing
from deixis.agents.crisis.report import span_of
from deixis.agents.crisis.selection import Selection
from deixis.core.errors import UserError
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture, PictureSource
from deixis.core.post import Label, Post, author_key
from deixis.core.progress import progress
from deixis.core.rows import column_key
from deixis.core.signals import Signals
from deixis.graphs.triage import Triage
from deixis.graphs.triage_many import triage_posts, triage_stored, untriaged, waiting
from deixis.language.languages import language_called, language_name
from deixis.language.lexicon import word_set
from deixis.memory.checkpoints import Checkpoints
from deixis.memory.contents import LONGEST_SIDE, Content
from deixis.memory.store import EVERYTHING, Filter, Store
from deixis.models.embedders import Embedder
from deixis.tools.triage.base import Classifier
from deixis.tools.triage.reading import EARLIEST, time_of

PASTED = "pasted-"
"""How the id of a post that came in a conversation begins."""
MAX_PASTED = 200
ONESELF = word_set(
    "i im ill me my mine myself we us our yo mi mis je moi mes ich mir meine eu mim meus comigo"
)
SAME_MEANING = 0.55
"""The least cosine between a name and other words for it."""


@dataclass(frozen=True)
class Desk:
    store: Store
    """The posts under discussion: the user's, or else the demo's."""
    own_store: Store
    """The user's, which is where a pasted post is saved."""
    triage: Triage
    checkpoints: Checkpoints
    thread: str
    memory: dict[str, Any]
    """The conversation's. `pasted`: its own posts. `attached`: the id of a photo that has not been
    talked about yet. `numbers`: the id at each number of the last list. `selection`: the last."""
    patience: float
    """Seconds that one request may spend on triaging stored posts."""
    topics: Embedder
    operator: str
    """Whom changes are recorded under."""

    @property
    def classifier(self) -> Classifier:
        return self.triage.classifier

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

    def store_of(self, id: str) -> Store:
        return self.own_store if id.startswith(PASTED) else self.store

    def change(self, post: Post, **wanted: Any) -> Post:
        """Change a post or its case, for `undo` to take back. A pasted post is saved first."""
        if not self.is_stored(post.id):
            self.save(post)
        if change := self.store_of(post.id).cases.change(post.id, self.operator, **wanted):
            self.memory["undo"][post.id] = change.number
        return self.get([post.id])[0]

    def undo(self) -> list[str]:
        """Take back this conversation's last changes, and say what came of each."""
        lines = []
        for id, number in self.memory.pop("undo", {}).items():
            store, change = self.store_of(id), None
            try:
                if isinstance(number, int):
                    change = store.cases.undo(number, self.operator)
                else:  # An older conversation kept the earlier label itself.
                    store.label({id: Label(**number) if number else None}, overrule=True)
            except UserError as error:
                lines.append(str(error))
                continue
            for post in self.get([id]):
                label = spoken(post.label.category) if post.label else ""
                state = f"back to {label}" if label else "without a label again"
                if change and "label" not in change.after:
                    state = f"{standing(post.handling) or 'in no case'} again"
                lines.append(f"{cite([id])} is {state}.")
        return lines

    def person(self, words: str) -> str:
        """Whom some words for an assignee mean."""
        name = re.sub(r"['\u2019](?:s|ll|m|ve)?$", "", words.strip())
        return self.operator if name.casefold() in ONESELF else name

    def labelled(self, posts: Sequence[Post]) -> list[Post]:
        """The posts, each triaged unless there is no time for it."""
        unread = [post for post in posts if post.label is None or post.signals is None]
        stored = [post for post in unread if not post.id.startswith(PASTED)]
        self._triage(sorted(stored, key=time_of))
        pasted = [post for post in unread if post not in stored]
        for post, outcome in triage_posts(self.triage, pasted, relabel=False):
            for entry in (each for each in self._entries if each["id"] == post.id):
                entry["label"] = asdict(outcome.kept) if outcome.kept else None
                entry["signals"] = outcome.signals.summary()
        return self.get(post.id for post in posts) if unread else list(posts)

    def label_all(self, where: Filter) -> list[str]:
        """Triage the posts that a request depends on. Returns a caveat, if any."""
        self._triage(untriaged(self.store, where))
        if left := self.store.count(waiting(where)):
            return [f"Not triaged yet: {counted(left)}. Ask again, or run deixis memory triage."]
        return []

    def _triage(self, posts: Iterable[Post]) -> None:
        started = None  # From the first result, which has to wait for the models to load.
        for _ in progress(triage_stored(self.triage, self.store, posts), "Triaging"):
            if monotonic() - (started := started or monotonic()) > self.patience:
                break

    def checked(self, selection: Selection) -> Selection:
        """A selection with the category and the event under their own names."""
        category, event = selection.category, selection.event
        names = {
            "category": category_named(category, self.categories) if category else None,
            "event": event_named(event, self.events) if event else None,
            "language": self._language(selection.language) if selection.language else None,
        }
        return selection.model_copy(update=names)

    def _language(self, words: str) -> str:
        if code := language_called(words):
            return code
        self.label_all(EVERYTHING)
        here = {language_name(code): code for code in self.store.counts("language") if code}
        return here.get(self._nearest(words, [*here]) or "", words)

    def _nearest(self, words: str, names: Sequence[str]) -> str | None:
        own, *others = self.topics.embed_texts([words, *map(spoken, names)])
        fit, name = max(
            zip((float(own @ each) for each in others), names, strict=True), default=(0, "")
        )
        return name if fit >= SAME_MEANING else None

    def category(self, words: str) -> str | None:
        """The category that some words name, in whatever language."""
        return category_in(words, self.categories) or self._nearest(words, self.categories)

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
            request={"asking": True, "offering": False, None: None}[selection.stance],
            urgent=selection.urgent,
            state=selection.state,
            assignee=selection.assignee,
            language=selection.language,
        )

    def narrowed(self, selection: Selection) -> tuple[Filter, list[str]]:
        """A filter for all that a selection means, and any caveats. Its `ids` come best first."""
        where = self.where(selection)
        notes = self.label_all(where) if selection.needs_labels else []
        where = replace(
            where, excluding=(*(e for w in selection.without for e in self._barred(w, where)),)
        )
        need = {column_key(each): each for each in self.triage.needs}.get(
            column_key(selection.topic)
        )
        if need and not selection.verbatim and (selection.of_cases or selection.stance == "asking"):
            # Triage has read every post for it, and the queue's own filter must agree.
            where, selection = replace(where, need=need), selection.model_copy(update={"topic": ""})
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
        spans = (span_of(self.store, replace(where, event=event)) for event in events)
        return sorted(filter(None, spans), reverse=True)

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
        list(triage_stored(self.triage, self.own_store, self.own_store.get([post.id])))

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
            signals=Signals.of(entry["signals"]) if "signals" in entry else None,
        )
