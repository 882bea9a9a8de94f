"""What a reader of one kind of export does."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from deixis.core.cells import Unreadable
from deixis.core.errors import UserError
from deixis.core.glimpses import ExportReader, Glimpse
from deixis.core.post import Post
from deixis.core.rows import as_text, column_key
from deixis.core.tables import OnError, read_table

Record = dict[str, Any]
Records = Iterator[tuple[int, Record | Unreadable]]
"""Each after the number of its line."""


class PostReader(ExportReader):
    """Turns one system's export into records with the plain table's columns."""

    kind: ClassVar[str] = "post_reader"

    @abstractmethod
    def records(self, file: Glimpse, on_warning: OnError) -> Records:
        """`id`, `author`, `created_at`, `text`, `images`, `latitude`, `longitude` and `location`
        are understood, and `feed` names a part of the file with ids of its own. Any other key is
        kept as a further column."""

    def finished(self, post: Post) -> Post:
        """The post that a record gave, with anything that no column can say."""
        return post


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
