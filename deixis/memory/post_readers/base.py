"""What a reader of one kind of export does, and finding the one for a file."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self
from zipfile import BadZipFile, ZipFile

from deixis.core import cells, registry, workbooks
from deixis.core.cells import Unreadable
from deixis.core.errors import UserError
from deixis.core.plugin import Plugin
from deixis.core.post import Post
from deixis.core.rows import as_text, column_key
from deixis.core.tables import HEADER_WITHIN, JSON, SEPARATORS, OnError, read_table

Record = dict[str, Any]
Records = Iterator[tuple[int, Record | Unreadable]]
"""Each after the number of its line."""
HEAD = 200_000


@dataclass(frozen=True)
class Glimpse:
    """The start of a file."""

    path: Path
    text: str
    """For a zip file, the names in it."""
    rows: list[list[str]]
    """The first rows of a table. JSON gives one, of its keys at any depth."""

    @classmethod
    def of(cls, path: Path) -> Self:
        suffix = path.suffix.lower()
        if suffix in (".xlsx", ".xlsm"):
            with workbooks.sheets(path) as sheets:
                tops = (row for each in sheets.values() for _, row in islice(each, HEADER_WITHIN))
                return cls(path, "", [list(map(as_text, row)) for row in tops])
        if suffix == ".zip":
            try:
                with ZipFile(path) as archive:
                    return cls(path, "\n".join(archive.namelist()), [])
            except BadZipFile:
                raise UserError(f"{path} is not a whole zip file.") from None
        text = ""
        for line in cells.lines(path):
            if len(text := text + line[:HEAD]) >= HEAD:
                break
        if suffix in (*JSON, ".js"):
            return cls(path, text, [re.findall(r'(?<!\\)"([\w$#.@/-]+)"\s*:', text)])
        lines = filter(str.strip, text.splitlines())
        rows = (re.split(f"[{SEPARATORS}]", line) for line in islice(lines, HEADER_WITHIN))
        return cls(path, text, [[cell.strip('" ') for cell in row] for row in rows])

    @property
    def is_json(self) -> bool:
        return self.path.suffix.lower() in (*JSON, ".js")

    def has(self, *names: str) -> bool:
        """Whether one row has all these columns or keys. A name may be several, between bars."""
        wanted = [set(map(column_key, name.split("|"))) for name in names]
        return any(
            all(each & keys for each in wanted)
            for keys in ({*map(column_key, row)} for row in self.rows)
        )


class PostReader(Plugin):
    """Turns one system's export into records with the plain table's columns."""

    kind: ClassVar[str] = "post_reader"
    priority: ClassVar[int] = 0
    """Of several readers that recognise a file, the highest reads it."""

    @abstractmethod
    def recognises(self, file: Glimpse) -> bool: ...

    @abstractmethod
    def records(self, file: Glimpse, on_warning: OnError) -> Records:
        """`id`, `author`, `created_at`, `text`, `images`, `latitude`, `longitude` and `location`
        are understood, and `feed` names a part of the file with ids of its own. Any other key is
        kept as a further column."""

    def finished(self, post: Post) -> Post:
        """The post that a record gave, with anything that no column can say."""
        return post


def reader_for(file: Glimpse) -> PostReader | None:
    readers = [registry.find(PostReader.kind, name)() for name in registry.names(PostReader.kind)]
    fitting = (each for each in readers if each.recognises(file))
    return max(fitting, key=lambda each: each.priority, default=None)


def table(file: Glimpse, column: str, on_warning: OnError) -> Records:
    """The rows under the header that has some column, which may be several names between bars."""
    keys = set(map(column_key, column.split("|")))
    name = next(cell for row in file.rows for cell in row if column_key(cell) in keys)
    bad: list[UserError] = []
    for row in read_table(file.path, {name: []}, [name], None, bad.append, on_warning):
        yield from _unreadable(bad)
        yield row.line, {**row.extra, **row.cells, **({"feed": row.sheet} if row.sheet else {})}
    yield from _unreadable(bad)


def _unreadable(bad: list[UserError]) -> Records:
    while bad:
        line, problem = re.findall(r"(?s), line (\d+): (.*)", str(bad.pop(0)))[0]
        yield int(line), Unreadable(problem)


def taken(record: Record, names: str) -> Any:
    """Remove and return the first of some columns, between bars, that a record has filled."""
    own = {column_key(key): key for key in record if as_text(record[key])}
    return next(
        (record.pop(own[key]) for key in map(column_key, names.split("|")) if key in own), None
    )


def dig(value: Any, *path: str | int) -> Any:
    """What lies at a path in JSON, or None."""
    for step in path:
        try:
            value = None if isinstance(value, str) else value[step]
        except (LookupError, TypeError):
            return None
    return value


def items(value: Any, *path: str) -> list[Record]:
    """The objects in the list at a path."""
    found = dig(value, *path)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []
