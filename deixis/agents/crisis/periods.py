"""The stretch of time that some words name: "17 January", "Monday", "the last 24 hours"."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from dateutil.relativedelta import relativedelta

from deixis.core.errors import UserError
from deixis.core.times import IN_FIGURES, parse_time
from deixis.language.closed_forms import glossary, looked_up, whole_number
from deixis.language.tokens import folded

Period = tuple[datetime, datetime]
LANGUAGES = ["en", "es", "fr", "de", "pt"]
_WORDS = glossary("times")
_HOURS = {"minute": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 720}


def period(words: str, events: Sequence[Period]) -> Period:
    """When it starts and ends.

    "Today" and the like go by the clock. A missing year, month or day is that of whichever of
    `events`, the spans of the posts in question, the time then falls nearest to.
    """
    parts = re.findall(r"\d+|[^\W\d]+", folded(words))
    known = [word for word, found in looked_up(parts, _WORDS) if found]
    now = datetime.now(UTC)
    if unit := next((word for word in known if word in _HOURS), None):
        return now - timedelta(hours=_HOURS[unit] * min(whole_number(words) or 1, 9999)), now
    if {"today", "yesterday"} & {*known}:
        day = now - timedelta(days="yesterday" in known)
        clock = re.search(r"\d\d?(:\d\d| ?[ap]m)+", words.lower())
        return _parsed(f"{day:%Y-%m-%d} {clock[0] if clock else ''}", now)
    if IN_FIGURES.search(words):
        words = f"{parse_time(words):%Y-%m-%d}"
    readings = [(_parsed(words, last), first, last) for first, last in events or [(now, now)]]

    def gap(reading: tuple[Period, datetime, datetime]) -> timedelta:
        (start, end), first, last = reading
        return max(first - end, start - last, timedelta(0))

    return min(readings, key=gap)[0]


def _parsed(words: str, base: datetime) -> Period:
    from dateparser.date import DateDataParser

    text = re.sub(r"^(the |el |le |dem |am |dia )+", "", words.strip().lower())
    if day := re.fullmatch(r"(\d\d?)(st|nd|rd|th|er|\.)?", text):
        text = f"{day[1]} {base:%B}"
    settings = {
        "RELATIVE_BASE": base.replace(tzinfo=None, hour=0, minute=0, second=0, microsecond=0),
        "RETURN_TIME_AS_PERIOD": True,
        "PREFER_DAY_OF_MONTH": "first",
        "PREFER_MONTH_OF_YEAR": "first" if re.fullmatch(r"\d{4}", text) else "current",
        "PARSERS": ["absolute-time"],
    }
    found = DateDataParser(LANGUAGES, settings=settings).get_date_data(text)
    if found.date_obj is None:
        raise UserError(f'I can\'t read "{words[:60]}" as a time: write it like 2017-08-27 14:30.')
    start = found.date_obj.replace(tzinfo=found.date_obj.tzinfo or UTC)
    if start > base + timedelta(days=180) and not re.search(r"\d{4}", text):
        start -= relativedelta(years=1)
    lengths = {
        "time": relativedelta(),
        "month": relativedelta(months=1),
        "year": relativedelta(years=1),
    }
    return start, start + lengths.get(found.period, relativedelta(days=1))
