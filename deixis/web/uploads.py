"""An uploaded table, and the pictures that came with it."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from unicodedata import normalize

from filelock import FileLock, Timeout
from starlette.datastructures import UploadFile

from deixis.core.errors import UserError

TABLES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm")
# The table reader has a sentence for each of these.
UNREADABLE_TABLES = (".xls", ".xlsb", ".ods", ".numbers", ".parquet")

IN_USE = "in-use.lock"


class Upload:
    """Files in a new folder under `parent`. The names that they came with are only keys."""

    def __init__(self, files: Sequence[UploadFile], parent: Path, needs_table: bool = True) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        self.folder = Path(mkdtemp(dir=parent))
        self._in_use = FileLock(self.folder / IN_USE, thread_local=False)
        self._in_use.acquire()
        self._names: dict[Path, str] = {}
        self._by_last_part: dict[str, list[Path]] = defaultdict(list)
        self.tables: list[Path] = []
        self.pictures: list[Path] = []
        for number, file in enumerate(files):
            name = str(file.filename)
            parts = _parts(name)
            # A dropped folder brings along .DS_Store, and Excel's lock file.
            if not parts or parts[-1].startswith((".", "~$")):
                continue
            suffix = PurePosixPath(parts[-1]).suffix
            is_table = suffix in TABLES + UNREADABLE_TABLES
            plain = re.fullmatch(r"\.[a-z0-9]{1,10}", suffix)
            path = self.folder / f"{number}{suffix if plain else '.file'}"
            with path.open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
            self._names[path] = name
            self._by_last_part[parts[-1]].append(path)
            (self.tables if is_table else self.pictures).append(path)
        # Beside a real table, a text file is a folder's notes.
        self.tables = [path for path in self.tables if path.suffix != ".txt"] or self.tables
        if needs_table and not self.tables:
            self.discard()
            raise UserError("There is no table in that: give a CSV, TSV, JSON or Excel file.")

    def only_file(self) -> Path:
        if not self._names:
            raise UserError("That file is a hidden one: give another.")
        return next(iter(self._names))

    def name_of(self, path: Path) -> str:
        """The name that a file came with, without its folders."""
        return PurePosixPath(self._names[path].replace("\\", "/")).name

    def locate(self, name: str) -> Path | None:
        """The uploaded file that a cell names: the one whose path ends most like it."""
        wanted = _parts(name)
        if not wanted or "://" in name:
            return None
        fitting = []
        for path in self._by_last_part.get(wanted[-1], ()):
            parts = _parts(self._names[path])
            # The two start from different folders, so they need agree only as far as both go.
            if all(a == b for a, b in zip(parts[:0:-1], wanted[::-1], strict=False)):
                shared = sum(a == b for a, b in zip(parts[::-1], wanted[::-1], strict=False))
                fitting.append(((shared, -len(parts)), path))
        fitting.sort(reverse=True)
        tied = len(fitting) > 1 and fitting[0][0] == fitting[1][0]
        return fitting[0][1] if fitting and not tied else None

    def in_own_words(self, message: object) -> str:
        """A message with the files' own names in place of where the server put them."""
        saved = re.escape(f"{self.folder}{os.sep}") + r"\d+\.\w+"
        return re.sub(saved, lambda path: self._names.get(Path(path[0]), ""), str(message))

    @contextmanager
    def replacing_earlier(self) -> Iterator[None]:
        """Keep this upload in place of the others beside it, unless the block fails."""
        try:
            yield
        except BaseException as error:
            self.discard()
            if isinstance(error, UserError):
                raise UserError(self.in_own_words(error)) from error
            raise
        discard_unused(self.folder.parent)
        self._in_use.release()

    def discard(self) -> None:
        self._in_use.release()
        shutil.rmtree(self.folder, ignore_errors=True)


def discard_unused(parent: Path) -> None:
    """Delete the uploads that no running server is reading, such as one cut off by a restart."""
    for folder in parent.glob("*/"):
        with suppress(Timeout, FileNotFoundError):
            with FileLock(folder / IN_USE, timeout=0):
                pass
            shutil.rmtree(folder, ignore_errors=True)


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(normalize("NFC", name).replace("\\", "/").casefold()).parts
