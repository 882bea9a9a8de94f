"""Reading users' tables as they really save them, and writing CSV that a spreadsheet can open."""

import csv
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from deixis.core import cells
from deixis.core.cells import Cells, Unreadable
from deixis.core.errors import UserError, suggest

MAX_COLUMNS = 2000
HEADER_WITHIN = 50
"""How many rows of titles and notes may stand above the header."""

SEPARATORS = ",\t;|"
# Nan and Nat are names, so letter case counts in those two.
PLACEHOLDER = re.compile(r"nan|NaN|NAN|NaT|\\N|-|(?i:null|none|#?n/a|<na>)")
FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")

OnError = Callable[[UserError], None]


@dataclass(frozen=True)
class Row:
    """One record. A method given a column that the file lacks treats it as empty."""

    path: Path
    line: int
    cells: dict[str, Any]
    """The recognised columns, under the caller's names for them. JSON and Excel keep types."""
    extra: dict[str, Any]
    """The other columns, under the file's own names, in the file's order."""

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.line}"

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
        text = re.sub(r'^="(.*)"$', r"\1", self.given(name))
        if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+|\d{16,}\.0", text):
            raise self.error(
                f"the {name} {text} has been rounded by a spreadsheet: export it again with that "
                "column as text"
            )
        return re.sub(r"^(\d+)\.0+$", r"\1", text)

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
    if isinstance(value, float) and value.is_integer() and abs(value) < 10**15:
        value = int(value)
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)
    text = text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n")
    return unicodedata.normalize("NFC", text.replace("\xa0", " ")).strip()


def _listed(text: str) -> list[Any] | None:
    from ast import literal_eval

    if text[:1] + text[-1:] == "[]":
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


@dataclass(frozen=True)
class _Wanted:
    """The columns that a caller looks for."""

    aliases: Mapping[str, Sequence[str]]
    required: Sequence[Sequence[str]]
    mapping: Mapping[str, str]

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """The place in `header` of each wanted column that it has. The first alias wins."""
        places = {column_key(name): at for at, name in reversed(list(enumerate(header)))}
        found = {}
        for name in dict.fromkeys([*self.mapping, *self.aliases]):
            names = [self.mapping[name]] if name in self.mapping else self.names(name)
            if key := next((key for key in map(column_key, names) if key in places), None):
                found[name] = places.pop(key)
        return found

    def names(self, name: str) -> list[str]:
        aliases = list(self.aliases[name])
        return aliases if name in aliases else [name, *aliases]

    def lacking(self, header: Sequence[str]) -> str | None:
        """What is wrong with a header, if anything."""
        found = self.find(header)
        shown = ", ".join(name[:40] for name in header[:30] if name) or "none"
        for name, column in self.mapping.items():
            if column and name not in found:
                return f'no column is named "{column}". Its columns: {shown}'
        for group in self.required:
            if not found.keys() & set(group):
                names = " or ".join(group)
                return f'no {names} column: name one "{group[0]}". Its columns: {shown}'
        return None

    def fit(self, row: Cells) -> tuple[bool, int, bool]:
        """How much a row looks like the header."""
        header = _header(row)
        return not self.lacking(header), len(self.find(header)), sum(map(bool, header)) > 1


def read_table(
    path: Path | str,
    columns: Mapping[str, Sequence[str]],
    required: Sequence[str | tuple[str, ...]] = (),
    mapping: Mapping[str, str] | None = None,
    on_error: OnError | None = None,
) -> Iterator[Row]:
    """The rows of a CSV, TSV, JSONL, JSON or Excel file, read as they are asked for.

    `columns` gives each wanted column's other usual names, best first; the wanted name itself
    comes first unless it is listed. In JSON, `a.b` names a key inside an object. `required`
    lists the columns that must be there, a tuple standing for any one of its names. `mapping` is
    the user's own `{wanted name: the file's name}`, in which "" reads no column. A row that cannot
    be read goes to `on_error`, and by default ends the reading, as a fault of the whole file does.
    """
    path = Path(path)
    for name in (mapping or {}).keys() - columns.keys():
        raise UserError(f'There is no field "{name}" to map a column to. {suggest(name, columns)}')
    if not path.is_file():
        raise UserError(f"{path} is a folder." if path.is_dir() else f"{path}: no such file.")
    groups = [(each,) if isinstance(each, str) else each for each in required]
    wanted = _Wanted(columns, groups, mapping or {})
    suffix = path.suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".numbers", ".parquet"):
        raise UserError(f"{path}: save it as .xlsx or CSV; {suffix} files cannot be read.")
    if suffix in (".xlsx", ".xlsm"):
        rows = _workbook(path, wanted)
    elif suffix in (".json", ".jsonl", ".ndjson"):
        rows = _objects(path, wanted)
    else:
        rows = _text(path, wanted)
    for row in rows:
        if isinstance(row, Row):
            yield row
        elif on_error:
            on_error(row)
        else:
            raise row


def _workbook(path: Path, wanted: _Wanted) -> Iterator[Row | UserError]:
    with cells.sheets(path) as sheets:
        yield from _best_reading(path, wanted, sheets)


def _text(path: Path, wanted: _Wanted) -> Iterator[Row | UserError]:
    def split(separator: str) -> Iterator[Cells]:
        for line, row in cells.delimited(cells.lines(path), separator):
            yield line, row if isinstance(row, Unreadable) else [_unguarded(cell) for cell in row]

    # A table of one column has no separator, so the first to be tried is one that no text holds.
    return _best_reading(path, wanted, [split(separator) for separator in "\x1f" + SEPARATORS])


def _best_reading(
    path: Path, wanted: _Wanted, readings: Sequence[Iterator[Cells]]
) -> Iterator[Row | UserError]:
    """Read on from the likeliest header in any sheet, or under any separator."""
    filled = [(row for row in rows if _filled(row)) for rows in readings]
    tops = [list(islice(rows, HEADER_WITHIN)) for rows in filled]
    places = [(which, at) for which, top in enumerate(tops) for at in range(len(top))]
    if not places:
        raise UserError(f"{path} is empty.")
    which, at = max(places, key=lambda p: (wanted.fit(tops[p[0]][p[1]]), -p[1]))
    line, header = tops[which][at][0], _header(tops[which][at])
    if len(header) > MAX_COLUMNS:
        raise UserError(f"{path} has over {MAX_COLUMNS:,} columns.")
    if problem := wanted.lacking(header):
        raise UserError(f"{path}: {problem}.")
    found, keys = wanted.find(header), [column_key(name) for name in header]
    for place in found.values():
        if keys.count(keys[place]) > 1:
            raise UserError(f'{path}, line {line}: two columns are named "{header[place]}".')
    others: dict[str, int] = {}
    for place, name in enumerate(header):
        if name and place not in found.values():
            others[f"{name} {place + 1}" if name in others else name] = place
    for line, row in chain(tops[which][at + 1 :], filled[which]):
        blank = Row(path, line, {}, {})
        if isinstance(row, Unreadable):
            yield blank.error(row)
        elif any(map(as_text, row[len(header) :])):
            yield blank.error(
                f"it has {len(row)} cells and the header {len(header)}: put quotes around a cell "
                "that holds the separator"
            )
        elif not _is_furniture(row, header):
            row = [*row, *[None] * (len(header) - len(row))]
            known = {name: row[place] for name, place in found.items()}
            yield Row(path, line, known, {name: row[place] for name, place in others.items()})


def _filled(row: Cells) -> bool:
    return isinstance(row[1], Unreadable) or any(map(as_text, row[1]))


def _header(row: Cells) -> list[str]:
    names = [] if isinstance(row[1], Unreadable) else [as_text(cell) for cell in row[1]]
    while names and not names[-1]:
        names.pop()
    return names


def _is_furniture(row: list[Any], header: list[str]) -> bool:
    """Whether a row is a row of totals, or the header again, as where two files were joined."""
    first = as_text(row[0]).lstrip("\ufeff")
    if first.lower() in ("total", "totals", "grand total") and len(header) > 1:
        return not any(re.search(r"[^\W\d]", as_text(cell)) for cell in row[1:])
    return first == header[0] and _header((0, [first, *row[1:]])) == header


def _objects(path: Path, wanted: _Wanted) -> Iterator[Row | UserError]:
    empty, unmapped, names = True, {k for k, v in wanted.mapping.items() if v}, list[str]()
    for line, value in cells.records(path):
        empty = False
        for record in _unwrapped(value, wanted):
            blank = Row(path, line, {}, {})
            if not isinstance(record, dict):
                unreadable = isinstance(record, Unreadable)
                yield blank.error(record if unreadable else "expected an object, in braces")
                continue
            flat = _flat(record)
            names = list(flat)
            # JSON leaves out what is empty, so a user's mapping may rightly miss in one record.
            found = {name: names[place] for name, place in wanted.find(names).items()}
            unmapped -= found.keys()
            if not all(found.keys() & set(group) for group in wanted.required):
                yield blank.error(str(wanted.lacking(names)))
                continue
            known = {name: flat[key] for name, key in found.items()}
            extra = {key: item for key, item in record.items() if key not in found.values()}
            yield Row(path, line, known, extra)
    if unmapped and names:
        raise UserError(f"{path}: {wanted.lacking(names)}.")
    if empty and not any(line.strip() for line in cells.lines(path)):
        raise UserError(f"{path} is empty.")


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    inner = {
        f"{key}.{name}": item
        for key, value in record.items()
        if isinstance(value, dict)
        for name, item in value.items()
    }
    return record | inner


def _unwrapped(value: Any, wanted: _Wanted) -> list[Any]:
    """The records in `{"data": [...]}`, as APIs send them, or else the value itself."""
    if not isinstance(value, dict):
        return [value]

    def fit(record: dict[str, Any]) -> tuple[bool, int, bool]:
        return wanted.fit((0, list(_flat(record))))

    lists = [v for v in value.values() if v and isinstance(v, list) and isinstance(v[0], dict)]
    best = max(lists, key=lambda records: fit(records[0]), default=None)
    return best if best and fit(best[0])[:2] > fit(value)[:2] else [value]


def spreadsheet_safe(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if value is None or isinstance(value, int | float):
        return value
    text = str(value)
    return f"'{text}" if FORMULA.match(text) else text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV in which no text can run as a formula. `read_table` gives the same text back.

    Open a file for it with `newline=""`, and with `encoding="utf-8-sig"` for Excel's sake.
    """
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for row in chain([header], rows):
        writer.writerow(map(spreadsheet_safe, row))
