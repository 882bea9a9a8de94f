"""What a store of posts can do."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from deixis.core.errors import SetupError, UserError
from deixis.core.execution import Executor
from deixis.core.picture import PictureSource
from deixis.core.plugin import Plugin
from deixis.core.post import Label, Labeller, Post

if TYPE_CHECKING:
    from deixis.memory.cases import Casebook
    from deixis.memory.retriever import PostRetriever

Facet = Literal["category", "event", "author", "status", "need", "place", "language", "state"]


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Which posts. Every condition that is given must hold."""

    author: str | None = None
    event: str | None = None
    category: str | None = None
    since: datetime | None = None
    """At this time or later."""
    before: datetime | None = None
    """Strictly earlier than this."""
    informative: bool | None = None
    status: str | None = None
    """The label's status: `unsure` gives the queue for a person, and "" posts with no label."""
    source: Labeller | None = None
    """Who gave the label that counts: `person` gives the corrections."""
    pictured: bool | None = None
    containing: str | None = None
    """Letters that the text holds, in any letter case."""
    words: str | None = None
    """Pieces that its id, author, text or further columns hold, in any order, case or accents."""
    triaged: bool | None = None
    """Whether it has both a label and signals."""
    corrected: bool = False
    """Only posts with a signal that a person has set."""
    request: bool | None = None
    urgent: bool = False
    """Only posts that tell of danger to life."""
    need: str | None = None
    place: str | None = None
    language: str | None = None
    state: str | None = None
    """Its case's. `open` is `new` or `assigned`, and "" gives the posts that are in no case."""
    assignee: str | None = None
    ids: tuple[str, ...] | None = None
    excluding: tuple["Filter", ...] = ()
    """A post that passes any of these is left out."""


EVERYTHING = Filter()


@dataclass(frozen=True)
class Hit:
    """A post that a search found, standing for its retweets and near-duplicates too."""

    post: Post
    score: float
    """Higher is nearer. For text, about 0.3 is related and 0.6 is close."""
    duplicates: tuple[str, ...] = ()
    """The ids of the others in its group that the search came across."""

    def summary(self) -> dict[str, Any]:
        return self.post.summary() | {"score": self.score, "duplicates": list(self.duplicates)}


@dataclass
class Added:
    """What an import has done so far. All of it is on disk."""

    added: int = 0
    known: int = 0
    """Posts that the store already had."""
    expired: int = 0
    """Posts that were left out as too old to keep."""
    problems: list[UserError] = field(default_factory=list)
    """Why each post that was left out was."""
    warnings: list[UserError] = field(default_factory=list)
    """The pictures that could not be read, of posts that were kept without them."""


class Forgotten(list[str]):
    """The ids of the posts that `forget` erased, and counts of what went from conversations."""

    def __init__(
        self, ids: Iterable[str] = (), pasted: int = 0, turns: int = 0, conversations: int = 0
    ) -> None:
        super().__init__(ids)
        self.pasted, self.turns, self.conversations = pasted, turns, conversations


class Store(Plugin):
    """Posts, their labels, and an index to search them by. Safe to share between threads."""

    kind: ClassVar[str] = "store"

    @abstractmethod
    def add(
        self,
        posts: Iterable[Post],
        executor: Executor | None = None,
        on_batch: Callable[[Added], None] | None = None,
    ) -> Added:
        """Keep posts, with copies of their pictures. `on_batch` hears of each batch once safe."""

    @abstractmethod
    def get(self, ids: Sequence[str]) -> list[Post]:
        """The posts with these ids, in this order. An unknown id is left out."""

    @abstractmethod
    def history(
        self, author: str, before: datetime | None = None, limit: int | None = None
    ) -> list[Post]:
        """An author's last `limit` posts from strictly before a time, oldest first."""

    @abstractmethod
    def posts(
        self, where: Filter = EVERYTHING, limit: int | None = None, oldest_first: bool = False
    ) -> Iterator[Post]:
        """The posts that pass a filter, newest first. One with no time counts as the oldest."""

    @abstractmethod
    def search(
        self,
        text: str = "",
        picture: "PictureSource | None" = None,
        where: Filter = EVERYTHING,
        limit: int = 10,
    ) -> list[Hit]:
        """The posts nearest to some words, a picture or both, best first, one for each group."""

    @abstractmethod
    def count(self, where: Filter = EVERYTHING) -> int:
        """How many posts pass a filter."""

    @abstractmethod
    def counts(self, by: Facet, where: Filter = EVERYTHING) -> dict[str, int]:
        """How many posts have each value, most first. "" counts those that have none."""

    @abstractmethod
    def label(self, labels: Mapping[str, Label | None], overrule: bool = False) -> None:
        """Keep a label for each post's id. A person's outranks a file's, and that triage's."""

    @abstractmethod
    def forget(self, author: str) -> list[str]:
        """Erase an author's posts from every file of the store, and return their ids."""

    @abstractmethod
    def stats(self) -> dict[str, int]:
        """Counts, among them `posts` and `authors`."""

    @abstractmethod
    def reindex(self, executor: Executor | None = None) -> int:
        """Build the index anew from the record, and return the number of posts."""

    @property
    def cases(self) -> "Casebook":
        """The queue of cases, and their changes."""
        raise SetupError(f'The store "{self.spec()["use"]}" keeps no cases.')

    def erase(self, ids: Sequence[str], private: str = "") -> list[str]:
        """Like `forget`, for some posts of this store or of one of its private ones."""
        raise SetupError(f'The store "{self.spec()["use"]}" cannot erase single posts.')

    def expire(self) -> list[str]:
        """Erase the posts that are too old to keep, and return their ids."""
        return []

    def note(self, name: str) -> Any:
        """A JSON value that is kept with the posts, or None."""

    def keep_note(self, name: str, value: Any) -> None:
        """None deletes it."""
        raise SetupError(f'The store "{self.spec()["use"]}" keeps no notes.')

    def places(self, event: str) -> dict[str, int]:
        """The names that an event's posts give most, each with its count."""
        return {}

    def private(self, name: str) -> "Store":
        """A separate store for one visitor's uploads. `forget` and `corrections` here cover it."""
        raise SetupError(f'The store "{self.spec()["use"]}" cannot keep private uploads.')

    def drop_private(self, name: str) -> None:
        """Delete a private store, if there is one of that name."""

    def close(self) -> None:
        """Free connections and memory. The next use opens them again."""

    def correct(self, id: str, category: str, informative: bool | None = None) -> Post:
        """Keep a person's label for a post. `informative` follows the category unless given."""
        if not self.get([id]):
            raise UserError(f'The store has no post "{id}".')
        if informative is None:
            informative = category != "not_humanitarian"
        self.label({id: Label(category=category, informative=informative, source="person")})
        return self.get([id])[0]

    def corrections(self) -> list[Post]:
        """The posts that a person has labelled, for training."""
        return list(self.posts(Filter(source="person")))

    def as_retriever(self, k: int = 4, where: Filter = EVERYTHING) -> "PostRetriever":
        """This store's `search` as a LangChain retriever."""
        from deixis.memory.retriever import PostRetriever

        return PostRetriever(store=self, k=k, where=where)
