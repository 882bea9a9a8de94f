"""Reading users' tables as they really save them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from deixis.core import cells, workbooks
from deixis.core.cells import Cells, Unreadable
from deixis.core.csv_writing import unguarded
from deixis.core.errors import UserError, log, suggest
from deixis.core.rows import Row, as_text, column_key
from deixis.core.text import printable

MAX_COLUMNS = 2000
HEADER_WITHIN = 50
"""How many rows of titles and notes may stand above the header."""

UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers")
JSON = (".json", ".jsonl", ".ndjson")
SEPARATORS = ",\t;|"
OnError = Callable[[UserError], None]


class LeftOut(UserError):
    """A part of a file that is not read, though the rest is."""

    def __init__(self, sentence: str, what: Literal["pictures", "times", "sheets"]) -> None:
        super().__init__(sentence)
        self.what = what


def logged(problem: UserError) -> None:
    log.warning(printable(str(problem)))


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
    on_warning: OnError = logged,
    records: Iterable[tuple[int, Any]] | None = None,
) -> Iterator[Row]:
    """The rows of a CSV, TSV, JSONL, JSON, parquet or Excel file, read as they are asked for.

    `columns` gives each wanted column's other usual names, best first; the wanted name itself
    comes first unless it is listed. In JSON, `a.b` names a key inside an object. `required`
    lists the columns that must be there, a tuple standing for any one of its names. `mapping` is
    the user's own `{wanted name: the file's name}`, in which "" reads no column. A row that cannot
    be read goes to `on_error`, and by default ends the reading, as a fault of the whole file does.
    `on_warning` hears of each sheet that holds another table than the rest, and is not read.
    `records` are the file's, each after its line's number, if the caller has parsed it.
    """
    path = Path(path)
    for name in (mapping or {}).keys() - columns.keys():
        raise UserError(f'There is no field "{name}" to map a column to. {suggest(name, columns)}')
    if not path.is_file():
        raise UserError(f"{path} is a folder." if path.is_dir() else f"{path}: no such file.")
    groups = [(each,) if isinstance(each, str) else each for each in required]
    wanted = _Wanted(columns, groups, mapping or {})
    suffix = path.suffix.lower()
    if suffix in UNREADABLE:
        raise UserError(f"{path}: save it as .xlsx or CSV; {suffix} files cannot be read.")
    if records is not None:
        rows = _objects(path, wanted, records)
    elif suffix in (".xlsx", ".xlsm"):
        rows = _workbook(path, wanted, on_warning)
    elif suffix == ".parquet":
        rows = _objects(path, wanted, cells.parquet(path))
    elif suffix in JSON:
        values = cells.records(path)
        rows = _objects(path, wanted, ((n, e) for n, v in values for e in _unwrapped(v, wanted)))
    else:
        rows = _text(path, wanted)
    for row in rows:
        if isinstance(row, Row):
            yield row
        elif on_error:
            on_error(row)
        else:
            raise row


def _workbook(path: Path, wanted: _Wanted, on_warning: OnError) -> Iterator[Row | UserError]:
    with workbooks.sheets(path) as sheets:
        tables = {k: t for k, rows in sheets.items() if (t := _Table.under_header(rows, wanted))}
        best = _likeliest(list(tables.values()), path)
        alike = [name for name, table in tables.items() if table is best or table.is_like(best)]
        for name, table in tables.items():
            if name in alike:
                yield from table.read(path, name if alike[1:] else "")
            else:
                problem = f'{path}: the sheet "{name}" has other columns, and is not read.'
                on_warning(LeftOut(problem, "sheets"))


def _text(path: Path, wanted: _Wanted) -> Iterator[Row | UserError]:
    def split(separator: str) -> Iterator[Cells]:
        for line, row in cells.delimited(cells.lines(path), separator):
            yield line, row if isinstance(row, Unreadable) else [unguarded(cell) for cell in row]

    # A table of one column has no separator, so the first to be tried is one that no text holds.
    readings = (_Table.under_header(split(mark), wanted) for mark in "\x1f" + SEPARATORS)
    return _likeliest(list(filter(None, readings)), path).read(path)


@dataclass(frozen=True)
class _Table:
    """A sheet, or a file under one separator, from its likeliest header on."""

    wanted: _Wanted
    header: list[str]
    line: int
    fit: tuple[Any, ...]
    rows: Iterator[Cells]

    @classmethod
    def under_header(cls, rows: Iterator[Cells], wanted: _Wanted) -> "_Table | None":
        filled = filter(_filled, rows)
        if not (top := list(islice(filled, HEADER_WITHIN))):
            return None
        fit, at = max(((wanted.fit(row), -at), at) for at, row in enumerate(top))
        return cls(wanted, _header(top[at]), top[at][0], fit, chain(top[at + 1 :], filled))

    def is_like(self, other: "_Table") -> bool:
        """Whether it has what is required, and at least half of the two tables' columns."""
        mine, theirs = self._columns(), other._columns()
        return not self.wanted.lacking(self.header) and 2 * len(mine & theirs) >= len(mine | theirs)

    def _columns(self) -> set[str]:
        known = {at: name for name, at in self.wanted.find(self.header).items()}
        return {known.get(at) or column_key(name) for at, name in enumerate(self.header) if name}

    def read(self, path: Path, sheet: str = "") -> Iterator[Row | UserError]:
        header = self.header
        found, keys = self.wanted.find(header), [column_key(name) for name in header]
        for place in found.values():
            if keys.count(keys[place]) > 1:
                problem = f'two columns are named "{header[place]}"'
                raise Row(path, self.line, {}, {}, sheet).error(problem)
        names = {name: header[place] for name, place in found.items()}
        others: dict[str, int] = {}
        for place, name in enumerate(header):
            if name and place not in found.values():
                others[f"{name} {place + 1}" if name in others else name] = place
        for line, row in self.rows:
            blank = Row(path, line, {}, {}, sheet)
            if isinstance(row, Unreadable):
                yield blank.error(row)
            elif any(map(as_text, row[len(header) :])):
                yield blank.error(
                    f"it has {len(row)} cells and the header {len(header)}: put quotes around a "
                    "cell that holds the separator"
                )
            elif not _is_total_or_header(row, header):
                row = [*row, *[None] * (len(header) - len(row))]
                known = {name: row[place] for name, place in found.items()}
                extra = {name: row[place] for name, place in others.items()}
                yield Row(path, line, known, extra, sheet, names)


def _likeliest(tables: Sequence[_Table], path: Path) -> _Table:
    if not tables:
        raise UserError(f"{path} is empty.")
    best = max(tables, key=lambda table: table.fit)
    if len(best.header) > MAX_COLUMNS:
        raise UserError(f"{path} has over {MAX_COLUMNS:,} columns.")
    if problem := best.wanted.lacking(best.header):
        raise UserError(f"{path}: {problem}.")
    return best


def _filled(row: Cells) -> bool:
    return isinstance(row[1], Unreadable) or any(map(as_text, row[1]))


def _header(row: Cells) -> list[str]:
    names = [] if isinstance(row[1], Unreadable) else [as_text(cell) for cell in row[1]]
    while names and not names[-1]:
        names.pop()
    return names


def _is_total_or_header(row: list[Any], header: list[str]) -> bool:
    """Whether a row is a row of totals, or the header again, as where two files were joined."""
    first = as_text(row[0]).lstrip("\ufeff")
    if first.lower() in ("total", "totals", "grand total") and len(header) > 1:
        return not any(re.search(r"[^\W\d]", as_text(cell)) for cell in row[1:])
    return first == header[0] and _header((0, [first, *row[1:]])) == header


def _objects(
    path: Path, wanted: _Wanted, records: Iterable[tuple[int, Any]]
) -> Iterator[Row | UserError]:
    empty, unmapped, names = True, {k for k, v in wanted.mapping.items() if v}, list[str]()
    for line, record in records:
        empty, blank = False, Row(path, line, {}, {})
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
        yield Row(path, line, known, extra, names=found)
    if unmapped and names:
        raise UserError(f"{path}: {wanted.lacking(names)}.")
    if (
        empty
        and path.suffix.lower() in JSON
        and not any(line.strip() for line in cells.lines(path))
    ):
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
