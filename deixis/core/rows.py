"""One row of a user's table, and its cells as text."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from deixis.core.errors import UserError
from deixis.core.workbooks import Shown

# "Nan" and "Nat" are people's names, so NaN and NaT are matched in their exact case.
PLACEHOLDER = re.compile(r"nan|NaN|NAN|NaT|\\N|-|(?i:null|none|#?n/a|<na>)")
_PRINTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d[\d.]*""")


@dataclass(frozen=True)
class Row:
    """One record. A method given a column that the file lacks treats it as empty."""

    path: Path
    line: int
    cells: dict[str, Any]
    """The recognised columns, under the caller's names for them. JSON and Excel keep types."""
    extra: dict[str, Any]
    """The other columns, under the file's own names, in the file's order."""
    sheet: str = ""
    """Its sheet's name, where several of a workbook's are read."""
    names: Mapping[str, str] = field(default_factory=dict)
    """The file's own name for each of `cells`."""

    @property
    def place(self) -> str:
        return f"{self.path}, {f'sheet {self.sheet}, ' if self.sheet else ''}line {self.line}"

    def error(self, problem: str) -> UserError:
        """An error that gives this row's place. `problem` is a clause with no full stop."""
        return UserError(f"{self.place}: {problem.rstrip('.')}.")

    def text(self, name: str) -> str:
        return as_text(self.cells.get(name))

    def given(self, name: str) -> str:
        """Like `text`, but what programs write for a missing value (nan, NULL, n/a) is empty."""
        text = self.text(name)
        return "" if PLACEHOLDER.fullmatch(text) else text

    def id(self, name: str) -> str:
        """An identifier, digit for digit. One that a spreadsheet has rounded is an error."""
        try:
            return as_id(self.given(name), name)
        except ValueError as error:
            raise self.error(str(error)) from None

    def items(self, name: str, separators: str = "|;\n") -> list[str]:
        """A list: a JSON or Python one, or else text split at the first of `separators` in it."""
        value = self.cells.get(name)
        if not isinstance(value, list):
            text = self.given(name)
            value = _listed(text)
            if value is None:
                value = text.split(next((each for each in separators if each in text), "\0"))
        return [text for text in map(as_text, value) if text]


def as_text(value: Any) -> str:
    """A cell of any type as trimmed text, in one Unicode form, that any database can hold."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, Shown):
        value = value.text
    if isinstance(value, float) and value.is_integer() and abs(value) < 10**15:
        value = int(value)
    text = value
    if not isinstance(value, str):
        listed = isinstance(value, list | dict)
        text = json.dumps(value, ensure_ascii=False, default=str) if listed else str(value)
    text = text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n")
    return unicodedata.normalize("NFC", text.replace("\xa0", " ")).strip()


def as_id(text: str, name: str) -> str:
    text = re.sub(r'^="(.*)"$', r"\1", text)
    if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+|\d{16,}\.0", text):
        raise ValueError(
            f"the {name} {text} has been rounded by a spreadsheet: export it again with that "
            "column as text"
        )
    return re.sub(r"^(\d+)\.0+$", r"\1", text)


def _listed(text: str) -> list[Any] | None:
    from ast import literal_eval

    if text[:1] + text[-1:] == "[]":
        # NumPy prints no commas, and Python would join the strings.
        items = _PRINTED.findall(text)
        text = text if _PRINTED.sub("", text[1:-1]).strip() else f"[{', '.join(items)}]"
        for parse in (json.loads, literal_eval):
            try:
                return list(parse(text))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return None


@lru_cache(4096)
def column_key(name: str) -> str:
    """A column's name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())
