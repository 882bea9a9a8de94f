"""An uploaded table, and the pictures that came with it."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from unicodedata import normalize

from starlette.datastructures import UploadFile

from deixis.core.errors import UserError

TABLES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm")
# The table reader has a sentence for each of these.
UNREADABLE_TABLES = (".xls", ".xlsb", ".ods", ".numbers", ".parquet")


class Upload:
    """Files in a new folder under `parent`. The names that they came with are only keys."""

    def __init__(self, files: Sequence[UploadFile], parent: Path) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        self.folder = Path(mkdtemp(dir=parent))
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
            path = self.folder / f"{number}{suffix if is_table else '.picture'}"
            with path.open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
            self._names[path] = name
            self._by_last_part[parts[-1]].append(path)
            (self.tables if is_table else self.pictures).append(path)
        # Beside a real table, a text file is a folder's notes.
        self.tables = [path for path in self.tables if path.suffix != ".txt"] or self.tables
        if not self.tables:
            self.discard()
            raise UserError("There is no table in that: give a CSV, TSV, JSON or Excel file.")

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

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(normalize("NFC", name).replace("\\", "/").casefold()).parts
