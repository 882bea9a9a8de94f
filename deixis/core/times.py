"""Times as people and programs spell them."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Any

from deixis.core.errors import UserError
from deixis.core.post import in_utc
from deixis.core.tables import as_text

DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# Names that mean one offset the world over. CST, IST, AST and BST do not.
ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "MDT": -6, "PDT": -7, "PST": -8}
ZONES |= {"CDT": -5, "MST": -7, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}


class AmbiguousDate(UserError):
    """A date such as 01/02/2024, which is in January for some and in February for others."""


def day_comes_first(value: Any) -> bool | None:
    """What a date such as 25/08/2017 shows about the order of day and month, if anything."""
    if found := DAY_AND_MONTH.search(as_text(value)):
        first, second = int(found[1]), int(found[3])
        if (first > 12) != (second > 12):
            return first > 12
    return None


def parse_time(value: Any, day_first: bool | None = None) -> datetime:
    """Read a date or a time, in words, figures, Unix time or Excel's days, into UTC."""
    if isinstance(value, date) and not isinstance(value, datetime):
        value = value.isoformat()
    text = as_text(value)
    try:
        return in_utc(value if isinstance(value, datetime) else _parse(text, day_first))
    except UserError:
        raise
    except (ValueError, ArithmeticError, OSError):
        raise UserError(
            f'"{text[:60]}" cannot be read as a time: write it like 2017-08-27 14:30.'
        ) from None


def _parse(text: str, day_first: bool | None) -> datetime:
    from dateutil import parser

    if len(text) > 80:
        raise ValueError(text)
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}(\.0)?", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    found = DAY_AND_MONTH.search(text)
    shown = day_comes_first(text)
    if found and shown is None and day_first is None and int(found[1]) != int(found[3]):
        if found[2] != ".":
            raise AmbiguousDate(f'"{text}" could be day first or month first: write YYYY-MM-DD.')
        day_first = True  # Nobody puts the month first with dots.
    # The parser reads GMT+2 as POSIX does, two hours west.
    text = re.sub(r"\s*\b(?:GMT|UTC)\s*(?=[+-]\d)", " ", text)
    dayfirst = bool(found and (day_first if shown is None else shown))
    # The parser fills gaps from a default, so two defaults reveal a date that is incomplete.
    one, other = (
        parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in ZONES:
        raise UserError(f'The time zone "{name}" is not known: give an offset, such as +05:30.')
    return ZONES[name] * 3600
