"""Telling which system wrote a file, and reaching into its JSON."""

import re
from abc import abstractmethod
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self
from zipfile import BadZipFile, ZipFile

from deixis.core import cells, registry, workbooks
from deixis.core.errors import UserError
from deixis.core.plugin import Plugin
from deixis.core.rows import as_text, column_key
from deixis.core.tables import HEADER_WITHIN, JSON, SEPARATORS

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


class ExportReader(Plugin):
    """Reads what one system exports."""

    priority: ClassVar[int] = 0
    """Of several readers that recognise a file, the highest reads it."""

    @abstractmethod
    def recognises(self, file: Glimpse) -> bool: ...

    @classmethod
    def suiting(cls, file: Glimpse) -> Self | None:
        """The installed reader of this kind that is to read a file."""
        readers = [registry.find(cls.kind, name)() for name in registry.names(cls.kind)]
        fitting = (each for each in readers if each.recognises(file))
        return max(fitting, key=lambda each: each.priority, default=None)


def dig(value: Any, *path: str | int) -> Any:
    """What lies at a path in JSON, or None."""
    for step in path:
        try:
            value = None if isinstance(value, str) else value[step]
        except (LookupError, TypeError):
            return None
    return value


def items(value: Any, *path: str) -> list[dict[str, Any]]:
    """The objects in the list at a path."""
    found = dig(value, *path)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []
