"""Excel workbooks: raw rows with each number as its cell shows it, and writing text as text."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, Self
from zipfile import ZipFile

from deixis.core.cells import Cells
from deixis.core.errors import UserError, first_line
from deixis.core.text import printable

MAX_WORKBOOK = 2_000_000_000
"""Bytes in a workbook once it is unzipped."""
MAX_CELL, MAX_ROWS = 32_767, 1_048_576
CUT = "… (cut short: the CSV export has all of it)"
# In a number format, as [$£-809], as "kr" or as a bare sign.
_CURRENCY = re.compile(r'\[\$([^\]-]+)|"\s*([^"\s\d-]{1,4})\s*"|(?<!\[)([$£€¥₹])')


class Shown(float):
    """A number whose text carries the percent sign or the unit that its cell's format adds."""

    text = ""

    def showing(self, text: str) -> Self:
        self.text = text
        return self


@contextmanager
def sheets(path: Path) -> Iterator[dict[str, Iterator[Cells]]]:
    """The rows of each visible sheet, by its name. A formula gives its last value."""
    import openpyxl

    with path.open("rb") as file:
        with _as_workbook(path), warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in ZipFile(file).infolist()) > MAX_WORKBOOK:
                raise UserError(f"{path} unzips to over 2 GB: save it as CSV.")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        visible = (each for each in book.worksheets if each.sheet_state == "visible")
        yield {each.title: _sheet(each, path) for each in visible}


def write_workbook(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text goes in text cells, which no spreadsheet rounds, runs or takes for a date."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Posts")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if not isinstance(value, str) or not value:
            return value if value != "" else None
        text = re.sub("[\ufffe\uffff]", "\ufffd", printable(value))
        made = WriteOnlyCell(
            sheet, text if len(text) <= MAX_CELL else text[: MAX_CELL - len(CUT)] + CUT
        )
        made.data_type, made.number_format = "s", "@"
        return made

    for number, row in enumerate(chain([header], rows), 1):
        if number > MAX_ROWS:
            raise UserError(f"A workbook holds {MAX_ROWS:,} rows: export CSV, or fewer posts.")
        sheet.append([*map(cell, row)])
    book.save(file)


def _sheet(sheet: Any, path: Path) -> Iterator[Cells]:
    # Some programs state a sheet's size wrongly, and rows past it would be lost.
    sheet.reset_dimensions()
    with _as_workbook(path):
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield number, [_value(cell) for cell in row]


def _value(cell: Any) -> Any:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, str):
        return unescape(value)
    if type(value) not in (int, float):
        return value
    # Excel keeps 15 digits and pads with zeros. As a float, such a number can't pass for an id.
    if isinstance(value, int) and value >= 10**15 and not str(value)[15:].strip("0"):
        return float(value)
    form = cell.number_format.split(";")[0]
    if re.fullmatch("00+", form) and isinstance(value, int):
        return f"{value:0{len(form)}}"
    if form.endswith("%"):
        return Shown(value).showing(f"{value * 100:.10g}%")
    if unit := _CURRENCY.search(form):
        sign, number = "".join(unit.groups("")), f"{value:.2f}" if "0.00" in form else f"{value}"
        in_front = not re.search("[0#]", form[: unit.start()])
        return Shown(value).showing(f"{sign}{number}" if in_front else f"{number} {sign}")
    return value


@contextmanager
def _as_workbook(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(
            f"{path} cannot be read as an Excel workbook ({first_line(error)})."
        ) from error
