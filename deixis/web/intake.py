"""Adding posts to a store and triaging them, in the background, so that a page can watch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from threading import Event

from deixis.agents.crisis.replies import counted
from deixis.core.errors import UserError
from deixis.core.execution import Executor
from deixis.core.post import Post
from deixis.core.times import Order
from deixis.graphs.triage import Triage
from deixis.graphs.triage_many import triage_posts
from deixis.memory.post_files import ASK_ORDER, PostFile
from deixis.memory.record import chunks
from deixis.memory.store import Added, Filter, Store
from deixis.web.endpoints import Data, sentence
from deixis.web.uploads import Upload

UNTRIAGED = Filter(status="")
BATCH = 64
MAX_NOTES = 100


class _Stopped(Exception):
    pass


@dataclass
class Intake:
    """One run. Each post and label is saved as it comes, so another run picks up the rest."""

    store: Store
    triage: Triage
    executor: Executor
    upload: Upload | None = None
    date_order: Order | None = None
    posts: Iterable[Post] = ()
    """Added as well as those of `upload`."""
    stopping: Event = field(default_factory=Event)
    running: bool = True
    failed: bool = False
    asks_date_order: bool = False
    text: str = "Waiting for another desk's triage to finish…"
    done: int = 0
    total: int = 0
    problems: int = 0
    notes: list[str] = field(default_factory=list)

    def summary(self) -> Data:
        names = ("running", "failed", "asks_date_order", "text", "done", "total", "problems")
        return {name: getattr(self, name) for name in names} | {"notes": list(self.notes)}

    def run(self) -> None:
        try:
            added = self._add() if self.upload or self.posts else []
            self.text = " ".join([*added, *self._triage()])
        except _Stopped:
            self.text = "Stopped."
        except Exception as error:
            self.failed, self.text = True, self._in_own_words(sentence(error))
        finally:
            if self.upload:
                self.upload.discard()
            self.running = False

    def _add(self) -> list[str]:
        def heard(added: Added) -> None:
            self.text = f"Reading: {counted(added.added + added.known)} so far…"

        self.text = "Reading the posts… The first time, this also downloads the models."
        added = self.store.add(self._until_stopped(self._read()), self.executor, heard)
        for problem in (*added.problems, *added.warnings):
            self._note(problem)
        if not added.added + added.known:
            raise UserError(self.notes[0] if self.notes else "The file has no posts.")
        known = [f"Already here: {counted(added.known)}."] if added.known else []
        return [f"Added {counted(added.added)}.", *known]

    def _read(self) -> Iterator[Post]:
        yield from self.posts
        if not self.upload:
            return
        note = self._note
        for table in self.upload.tables:
            try:
                yield from PostFile(
                    table,
                    None,
                    self.date_order,
                    note,
                    note,
                    self.upload.locate,
                    self.upload.name_of(table),
                )
            except UserError as error:
                # A dropped folder may hold other tables than posts.
                if len(self.upload.tables) == 1:
                    raise
                note(error)

    def _triage(self) -> list[str]:
        self.total, labelled = self.store.count(UNTRIAGED), 0
        self.text = f"Triaging {counted(self.total)}…"
        for batch in chunks(self.store.posts(UNTRIAGED), BATCH):
            for post, outcome in triage_posts(self.triage, batch, self.executor):
                if outcome.label:
                    self.store.label({post.id: outcome.label})
                    labelled += 1
                if outcome.detail:
                    self._note(f"Post {post.id}: {outcome.detail}")
                self.done += 1
                self.text = f"Triaging: {self.done:,} of {counted(self.total)}…"
                self._check()
        return [f"Triaged {counted(labelled)}."] if self.total else []

    def _until_stopped(self, posts: Iterable[Post]) -> Iterator[Post]:
        for post in posts:
            self._check()
            yield post

    def _check(self) -> None:
        if self.stopping.is_set():
            raise _Stopped

    def _note(self, problem: object) -> None:
        self.problems += 1
        if len(self.notes) < MAX_NOTES:
            self.notes.append(self._in_own_words(problem))

    def _in_own_words(self, message: object) -> str:
        text = self.upload.in_own_words(message) if self.upload else str(message)
        # The reader's advice names flags, and the page has buttons for them.
        self.asks_date_order |= ASK_ORDER in text
        return text.replace(ASK_ORDER, "say which it is")
