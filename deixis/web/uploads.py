"""An uploaded table, and the pictures that came with it."""

import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from time import time
from typing import Self
from unicodedata import normalize

from starlette.datastructures import UploadFile

from deixis.core.errors import UserError
from deixis.core.files import write_atomically
from deixis.memory.post_files import SUFFIXES

NAMES = "names.json"


class Upload:
    """Files in a folder of their own. The names that they came with are only keys."""

    def __init__(self, folder: Path) -> None:
        self.folder, listing = folder, folder / NAMES
        named = json.loads(listing.read_bytes()) if listing.exists() else {}
        self._names: dict[Path, str] = {folder / saved: name for saved, name in named.items()}
        self._by_last_part: dict[str, list[Path]] = defaultdict(list)
        for path, name in self._names.items():
            self._by_last_part[_parts(name)[-1]].append(path)
        self.pictures = [path for path in self._names if path.suffix not in SUFFIXES]
        self.tables = [path for path in self._names if path.suffix in SUFFIXES]

    @classmethod
    def of(cls, files: Sequence[UploadFile], parent: Path, needs_table: bool = True) -> Self:
        parent.mkdir(parents=True, exist_ok=True)
        folder, names = Path(mkdtemp(dir=parent)), {}
        for number, file in enumerate(files):
            parts = _parts(str(file.filename))
            # A dropped folder brings along .DS_Store, and Excel's lock file.
            if parts and not parts[-1].startswith((".", "~$")):
                suffix = PurePosixPath(parts[-1]).suffix
                saved = (
                    f"{number}{suffix if re.fullmatch(r'[.][a-z0-9]{1,10}', suffix) else '.file'}"
                )
                with (folder / saved).open("wb") as copy:
                    shutil.copyfileobj(file.file, copy)
                names[saved] = str(file.filename)
        write_atomically(folder / NAMES, json.dumps(names))
        upload = cls(folder)
        if needs_table and not upload.tables:
            upload.discard()
            raise UserError("There is no table in that: give a CSV, TSV, JSON or Excel file.")
        return upload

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
        for earlier in set(self.folder.parent.glob("*/")) - {self.folder}:
            shutil.rmtree(earlier, ignore_errors=True)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def discard_older(parent: Path, days: int) -> None:
    """Delete every desk's uploads that nobody has gone on with."""
    for folder in parent.glob("*/*/"):
        with suppress(FileNotFoundError):
            if time() - folder.stat().st_mtime > days * 86_400:
                shutil.rmtree(folder, ignore_errors=True)


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(normalize("NFC", name).replace("\\", "/").casefold()).parts
