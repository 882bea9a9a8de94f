"""The rows of a catalogue file, as its reader gets them."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from typing import Any, Literal

from deixis.agents.shopping import money
from deixis.agents.shopping.catalogue.cells import stock_in
from deixis.agents.shopping.catalogue.report import Report
from deixis.core.errors import UserError
from deixis.core.glimpses import Glimpse
from deixis.core.rows import PLACEHOLDER, Row, as_id, as_text, column_key
from deixis.core.tables import read_table
from deixis.core.times import Order, orders_in, parse_time

MAX_ROWS = 500_000
Use = Literal["shown", "used"]

_ERROR = re.compile(r"#(DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!)")
"""What a spreadsheet writes where its formula failed."""


class NotForSale(Exception):
    """Leaves a sound row out. Its message is the reason, as a clause."""


@dataclass
class Export:
    """A catalogue file while it is read."""

    file: Glimpse
    shows: Collection[str] = ()
    """The further columns that the owner lets shoppers see."""
    report: Report = field(default_factory=Report)
    columns: dict[str, str] = field(default_factory=dict)
    """Each column's name, by its `column_key`."""
    uses: dict[str, Use] = field(default_factory=dict)
    records: list["Record"] = field(default_factory=list)

    def rows(self, columns: Mapping[str, Sequence[str]], required: str) -> Iterator[Row]:
        """The rows under the header that has the most of some columns."""

        def unreadable(error: UserError) -> None:
            self.report.skipped.append(self._placed(error))

        def unread(error: UserError) -> None:
            self.report.notes.append(self._placed(error))

        return read_table(self.file.path, columns, [required], None, unreadable, unread)

    def table(self, *names: str) -> list["Record"]:
        """The records under the header that has a column, by any of its names."""
        rows = self.rows({names[0]: names}, names[0])
        return [self.record(cells_of(row), row.line, row.sheet) for row in rows]

    def record(
        self, cells: Mapping[str, Any], line: int, sheet: str = "", unit: str = "line"
    ) -> "Record":
        if len(self.records) >= MAX_ROWS:
            raise UserError(f"{self.file.path} has over {MAX_ROWS:,} rows: split it by department.")
        self.records.append(record := Record(self, line, sheet, unit))
        record.add(cells)
        return record

    def has(self, names: str) -> bool:
        return any(key in self.columns for key in _keys(names))

    @cached_property
    def decimal_mark(self) -> str:
        return money.decimal_mark(self._texts("price|cost|rrp|preis|prix|precio|preço"))

    @cached_property
    def date_orders(self) -> set[Order]:
        return orders_in(self._texts("date|start|end|from|until|to$|at$"))

    def _texts(self, columns: str) -> set[str]:
        keys = [key for key in self.columns if re.search(columns, key)]
        cells = (each.cells.get(key) for each in self.records for key in keys)
        return {cell for cell in cells if isinstance(cell, str)}

    def _placed(self, error: UserError) -> str:
        text = str(error).removeprefix(str(self.file.path)).lstrip(",: ")
        return text[:1].upper() + text[1:]


def cells_of(row: Row) -> dict[str, Any]:
    return {row.names[name]: cell for name, cell in row.cells.items()} | row.extra


@dataclass(eq=False, slots=True)
class Record:
    """One row. A method takes a column's names between bars, in any case, and reads the first
    that is filled. The report lists that column as shown, unless the method says otherwise."""

    export: Export
    line: int
    sheet: str = ""
    unit: str = "line"
    """What `line` counts."""
    cells: dict[str, Any] = field(default_factory=dict)
    """Those that are filled, by `column_key`."""
    currency: str = ""
    """The one that its prices gave."""

    def add(self, cells: Mapping[str, Any]) -> None:
        for name, cell in cells.items():
            self.export.columns.setdefault(key := column_key(name), name)
            text = "" if cell in ("", None) else as_text(cell)
            if text not in ("", "[]", "{}") and not (
                PLACEHOLDER.fullmatch(text) or _ERROR.fullmatch(text)
            ):
                self.cells.setdefault(key, text if isinstance(cell, str) else cell)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A `ValueError` or `NotForSale` in the block costs this row alone, and is reported."""
        try:
            yield
        except (ValueError, NotForSale) as error:
            report, sheet = self.export.report, f"sheet {self.sheet}, " * bool(self.sheet)
            text = f"{sheet}{self.unit} {self.line}: {str(error)[:300].rstrip('.')}."
            listing = report.left_out if isinstance(error, NotForSale) else report.skipped
            listing.append(text[0].upper() + text[1:])

    def cell(self, names: str, use: Use = "shown") -> Any:
        found = None
        for key in _keys(names):
            if self.export.uses.get(key) != "shown":
                self.export.uses[key] = use
            found = self.cells.get(key) if found is None else found
        return found

    def text(self, names: str, use: Use = "shown") -> str:
        cell = self.cell(names, use)
        return cell if isinstance(cell, str) else as_text(cell)

    def setting(self, names: str) -> str:
        """In lower case, and not shown. A flag that was saved as 1.0 is 1."""
        return re.sub(r"^(-?\d)\.0$", r"\1", self.text(names, "used").lower())

    def code(self, names: str, use: Use = "shown") -> str:
        """An id or a SKU, without the apostrophe that keeps a spreadsheet from rounding it."""
        text = self.text(names, use)
        return text and as_id(text, names.split("|")[0]).removeprefix("'")

    def count(self, names: str, use: Use = "shown") -> int | None:
        """Less than none is none."""
        count = stock_in(self.cell(names, use))
        if isinstance(count, str):
            raise ValueError(f'the quantity "{self.text(names, use)}" is not a number')
        return count

    def price(self, names: str) -> float | None:
        if (cell := self.cell(names)) is None:
            return None
        text = as_text(cell)
        amount = money.amount_in(
            cell if isinstance(cell, float) else text, self.export.decimal_mark
        )
        if amount is None or not 0 <= amount < math.inf:
            raise ValueError(f'the price "{text}" is not a number, of zero or more')
        self.currency = self.currency or money.currency_in(text)
        return amount

    def time(self, cell: Any, end: bool = False, order: Order | None = None) -> datetime | None:
        """An `end` with no time of day takes in its day. `order` settles what the file doesn't."""
        if cell in ("", None):
            return None
        orders = self.export.date_orders
        time = parse_time(cell, [order] if order and order in orders else orders)
        whole_day = end and time.timetz().isoformat() == "00:00:00+00:00"
        return time + timedelta(days=1, microseconds=-1) if whole_day else time


@lru_cache(4096)
def _keys(names: str) -> list[str]:
    return [column_key(name) for name in names.split("|") if name]


def grouped(records: Iterable[Record], key: Callable[[Record], Any]) -> dict[Any, list[Record]]:
    """Records by what `key` gives for each. One for which it raises is reported."""
    groups: dict[Any, list[Record]] = {}
    for record in records:
        with record.reading():
            groups.setdefault(key(record), []).append(record)
    return groups
