"""Prices as catalogues write them, and as replies give them."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from price_parser import Price
from price_parser.parser import CURRENCY_CODES

from deixis.language.tokens import words

_SYMBOLS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "INR": "₹"}
_PUNCTUATION = re.compile(r"[\d\s.,'\u2019+()\u2212-]")


@lru_cache(1 << 16)
def currency_in(text: str) -> str:
    """The currency that a price, a cell or a column's name gives, or nothing."""
    codes = [word.upper() for word in words(re.sub(r"\d", " ", text))]
    found = next((code for code in codes if code in CURRENCY_CODES), None)
    found = found or Price.fromstring(text).currency or ""
    return _SYMBOLS.get(found, found)


@lru_cache(1 << 16)
def _number_in(cell: str) -> str:
    """The figures of a cell that holds one price and nothing else, as against "2 for 10"."""
    text = unicodedata.normalize("NFKC", cell).replace("\u2019", "'")
    price = Price.fromstring(text)
    number = price.amount_text or ""
    only_one = re.sub(r"\D", "", number) == re.sub(r"\D", "", text)
    rest = _PUNCTUATION.sub("", text.replace(price.currency or "", "", 1))
    return number if only_one and (not rest or rest.upper() in CURRENCY_CODES) else ""


def decimal_mark(cells: Iterable[Any]) -> str:
    """The mark that a column's own cells show it to use, or nothing if they leave that open."""
    texts = [_number_in(cell) for cell in cells if isinstance(cell, str)]
    marks = {found[1] for text in texts if (found := re.search(r"([.,])(\d\d?|\d{4,})$", text))}
    return marks.pop() if len(marks) == 1 else ""


def amount_in(cell: Any, mark: str = "") -> float | None:
    """The number in "$1,299.50" or "19,99 €". None if it holds none, as "on request" does."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell)
    if re.fullmatch(r"[0-9]+(\.[0-9][0-9]?)?", str(cell)):
        return float(cell)
    if not (number := _number_in(str(cell))):
        return float(cell) if re.fullmatch(r"\d(\.\d+)?[eE][+-]?\d\d?", str(cell)) else None
    # The library takes any mark before three last digits for a thousands separator.
    decimal = None
    if last := re.fullmatch(r"(\d*)([.,])\d{3}", number):
        if last[2] == mark or not re.fullmatch(r"[1-9]\d{0,2}", last[1]):
            decimal = last[2]
        elif last[2] == "." and not mark:
            raise ValueError(f'"{cell}" could be whole or decimal: write it with two decimals')
    amount = Price.fromstring(number, decimal_separator=decimal).amount_float
    negative = re.search(r"^\D*[-\u2212(]\D*\d|\d-$", str(cell).strip())
    return -amount if amount and negative else amount


def exactly(amount: float) -> Decimal:
    """A price with no binary rounding, for adding up."""
    return Decimal(str(amount))


def shown(amount: float | Decimal, currency: str = "") -> str:
    number = f"{amount:,.2f}" if amount >= 10_000 else f"{amount:.2f}"
    return f"{number} {currency}" if currency.isalpha() else currency + number
