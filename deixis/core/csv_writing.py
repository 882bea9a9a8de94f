"""Writing CSV that a spreadsheet can safely open."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO, Any

from deixis.core.text import printable

FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def spreadsheet_safe(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if value is None or isinstance(value, int | float):
        return value
    text = printable(str(value))
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    """The reverse of `spreadsheet_safe`."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV in which no text can run as a formula. `read_table` gives its printable text back.

    Open a file for it with `newline=""`, and with `encoding="utf-8-sig"` for Excel's sake.
    """
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for row in chain([header], rows):
        writer.writerow(map(spreadsheet_safe, row))
