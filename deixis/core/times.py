"""Times as people and programs spell them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any, Literal, get_args

from deixis.core.errors import UserError
from deixis.core.post import in_utc
from deixis.core.rows import as_text

Order = Literal["dmy", "mdy", "ymd"]
IN_FIGURES = re.compile(r"(?<![\d/.:-])(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# Names that mean one offset the world over. CST, IST, AST and BST do not.
ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "MDT": -6, "PDT": -7, "PST": -8}
ZONES |= {"CDT": -5, "MST": -7, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}


class AmbiguousDate(UserError):
    """A date such as 01/02/2024, which is in January for some and in February for others."""


def orders_in(texts: Iterable[str]) -> set[Order]:
    """The orders of day, month and year that fit every date of a column."""
    orders, years = set[Order](get_args(Order)), defaultdict[Order, set[int]](set)
    for readings in filter(None, map(_likely_readings, texts)):
        orders &= readings.keys()
        for order, day in readings.items():
            years[order].add(day.year)
    # Read year first, a week of 1/3/24 to 7/3/24 would be seven years.
    if any(len(years[order]) < len(years["ymd"]) for order in orders):
        orders.discard("ymd")
    return orders


def parse_time(value: Any, orders: Collection[Order] = ()) -> datetime:
    """Read a date or a time, in words, figures, Unix time or Excel's days, into UTC.

    `orders` settles a date in figures that could be read in several ways.
    """
    text = as_text(value)
    try:
        return in_utc(value if isinstance(value, datetime) else _parse(text, orders))
    except UserError:
        raise
    except (ValueError, ArithmeticError, OSError):
        raise UserError(
            f'"{text[:60]}" cannot be read as a time: write it like 2017-08-27 14:30.'
        ) from None


def _readings(text: str) -> dict[Order, date]:
    readings: dict[Order, date] = {}
    if found := IN_FIGURES.search(text):
        for order in get_args(Order):
            parts = dict(zip(order, found.group(1, 3, 4), strict=True))
            form = "%Y %m %d" if len(parts["y"]) == 4 else "%y %m %d"
            with suppress(ValueError):
                readings[order] = datetime.strptime("{y} {m} {d}".format(**parts), form).date()
    return readings


def _likely_readings(text: str) -> dict[Order, date]:
    readings = _readings(text)
    if readings.keys() - {"mdy"} and "." in "".join(IN_FIGURES.findall(text)[0]):
        readings.pop("mdy", None)  # Nobody puts the month first with dots.
    if readings.keys() - {"ymd"} and readings.get("ymd", date.min) > date.today() + timedelta(1):
        del readings["ymd"]  # No post is from the future.
    return readings


def _parse(text: str, orders: Collection[Order]) -> datetime:
    if len(text) > 80:
        raise ValueError(text)
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    # As Unix time, 2024030109 would be in 2034.
    if re.fullmatch(r"(19|20)\d\d(\d\d){2,5}", text):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}(\.0)?", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if IN_FIGURES.search(text):
        days = {day for order, day in _readings(text).items() if order in orders}
        days = days or set(_likely_readings(text).values())
        if not days:
            raise ValueError(text)
        if len(days) > 1:
            either = " or ".join(f"{day.day} {day:%B %Y}" for day in sorted(days))
            raise AmbiguousDate(f'"{text}" could be {either}: write YYYY-MM-DD.')
        text = IN_FIGURES.sub(days.pop().isoformat(), text, count=1)
        text = re.sub(r"(?<= \d\d)\.(?=\d\d\b)", ":", text)
    # The parsers read GMT+2 as POSIX does, two hours west.
    return _in_words(re.sub(r"\s*\b(?:GMT|UTC)\s*(?=[+-]\d)", " ", text))


@lru_cache(1024)
def _in_words(text: str) -> datetime:
    from dateutil import parser

    with suppress(parser.ParserError):
        # The parser fills gaps from a default, so two defaults reveal a date that is incomplete.
        one, other = (
            parser.parse(text, default=default, tzinfos=_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        if one != other:
            raise ValueError(text)
        return one
    if not re.search(r"(19|20)\d\d", text):
        raise ValueError(text)
    # This one reads 200 languages, but is too slow for every row of a large file.
    import dateparser

    time = dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    if time is None:
        raise ValueError(text)
    if (name := time.tzname() or "").isalpha():
        _zone(name, None)
    return time


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in ZONES:
        raise UserError(f'The time zone "{name}" is not known: give an offset, such as +05:30.')
    return ZONES[name] * 3600
