"""Adding posts to a store and triaging them, in the background, so that a page can watch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

from deixis.agents.crisis.replies import counted
from deixis.core.errors import SetupError, UserError
from deixis.core.execution import Executor
from deixis.core.post import Post
from deixis.core.tables import OnError
from deixis.graphs.triage import Triage
from deixis.graphs.triage_learning import learn
from deixis.graphs.triage_many import triage_stored
from deixis.memory.post_files import ASK_ORDER, PostFile
from deixis.memory.store import Added, Filter, Store
from deixis.web.faults import sentence
from deixis.web.imports import Import, Imports
from deixis.web.uploads import Upload


class _Stopped(Exception):
    pass


@dataclass
class Intake:
    """One run. Each post and label is saved as it comes, so another run picks up the rest."""

    store: Store
    triage: Triage
    executor: Executor
    uploads: Path
    imports: Sequence[Import] = ()
    posts: Iterable[Post] = ()
    """Added as well as those of `imports`."""
    learns: bool = False
    """Whether to learn from corrections, and then triage every post again."""
    stopping: Event = field(default_factory=Event)
    running: bool = True
    failed: bool = False
    text: str = "Waiting for another desk's triage to finish…"
    done: int = 0
    total: int = 0

    def run(self) -> None:
        try:
            self.text = "Reading the posts… The first time, this also downloads the models."
            said = [_added(self.store.add(self.posts, self.executor))] if self.posts else []
            said += map(self._import, self.imports)
            if self.learns:
                self.text = "Learning from the corrections…"
                said.append(
                    f"Learned from {counted(learn(self.triage, self.store), 'correction')}."
                )
            self.text = " ".join([*said, *self._triage()])
        except _Stopped:
            self.text = "Stopped."
        except Exception as error:
            self.failed, self.text = True, sentence(error)
        finally:
            self.running = False

    def _import(self, entry: Import) -> str:
        record, upload, problems = (
            Imports(self.store),
            Upload(self.uploads / entry.folder),
            list[str](),
        )

        def note(problem: object) -> None:
            problems.append(upload.in_own_words(problem))

        def heard(added: Added) -> None:
            self.done = entry.stored = added.added + added.known
            self.text = f"Storing: {self.done:,} of {counted(self.total)}…"
            record.save(entry)

        try:
            # A first reading is quick. It gives the total, and settles what is wrong with the file.
            self.total = entry.total = sum(1 for _ in self._read(upload, entry, note))
            entry.asks_date_order = False
            record.save(entry, problems)
            added = self.store.add(self._read(upload, entry, lambda _: None), self.executor, heard)
            for problem in (*added.problems, *added.warnings):
                note(problem)
            if not added.added + added.known + added.expired:
                raise UserError(problems[0] if problems else "The file has no posts.")
            entry.folder = ""
        except UserError as error:
            # The reader's advice names flags, and the page has buttons for them.
            entry.asks_date_order = ASK_ORDER in str(error)
            entry.folder *= entry.asks_date_order or isinstance(error, SetupError)
            raise UserError(
                upload.in_own_words(error).replace(ASK_ORDER, "say which it is")
            ) from None
        finally:
            record.save(entry, problems)
            if not entry.folder:
                upload.discard()
        return _added(added)

    def _read(self, upload: Upload, entry: Import, note: OnError) -> Iterator[Post]:
        if not upload.tables:
            raise UserError(f"{entry.files} is no longer on the server: add it again.")
        order: Any = entry.date_order
        for table in upload.tables:
            try:
                for post in PostFile(
                    table, None, order, note, note, upload.locate, upload.name_of(table)
                ):
                    self._check()
                    yield post
            except UserError as error:
                # A dropped folder may hold other tables than posts.
                if len(upload.tables) == 1 or ASK_ORDER in str(error):
                    raise
                note(error)

    def _triage(self) -> list[str]:
        where = Filter() if self.learns else Filter(triaged=False)
        self.done, self.total, problems = 0, self.store.count(where), []
        self.text = f"Triaging {counted(self.total)}…"
        waiting = self.store.posts(where, oldest_first=True)
        for post, outcome in triage_stored(
            self.triage, self.store, waiting, self.executor, self.learns
        ):
            problems += [] if outcome.kept else [f"Post {post.id}: {outcome.detail}"]
            self.done += 1
            self.text = f"Triaging: {self.done:,} of {counted(self.total)}…"
            self._check()
        if problems:
            Imports(self.store).save(Import("Triage"), problems)
        return [f"Triaged {counted(self.done - len(problems))}."] if self.total else []

    def _check(self) -> None:
        if self.stopping.is_set():
            raise _Stopped


def _added(added: Added) -> str:
    others = {"Already here": added.known, "Too old to keep": added.expired}
    said = (f" {words}: {counted(count)}." for words, count in others.items() if count)
    return f"Added {counted(added.added)}.{''.join(said)}"
