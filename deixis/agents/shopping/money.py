"""Prices as catalogues write them, and as replies give them."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

_CODES = (
    "USD|EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|KRW|SGD|HKD|TRY|kr|zł"
)
_CURRENCY = re.compile(rf"[A-Z]{{0,2}}\$|[€£¥₹₩₺₽]|(?<![^\W\d_])(?i:{_CODES})(?![^\W\d_])")
_SYMBOLS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "INR": "₹"}


def currency_in(text: str) -> str:
    """The currency that a cell or a column's name gives, or nothing."""
    found = _CURRENCY.search(text)
    return _SYMBOLS.get(found[0].upper(), found[0].upper()) if found else ""


def _digits(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    bare = re.sub(r"[\s'\u2019]|[.,]-+$", "", _CURRENCY.sub("", text)).lstrip("+")
    bare = re.sub(r"^\((.*)\)$|^\u2212(.*)$|^(.*\d)-$", r"-\1\2\3", bare)
    return bare if re.fullmatch(r"-?[\d.,]{0,24}\d\.?", bare, re.ASCII) else ""


def decimal_mark(cells: Iterable[Any]) -> str:
    """The mark that a column's own cells show it to use, or nothing if they leave that open."""
    texts = [_digits(cell) for cell in cells if isinstance(cell, str)]
    marks = {found[1] for text in texts if (found := re.search(r"([.,])(\d\d?|\d{4,})$", text))}
    return marks.pop() if len(marks) == 1 else ""


def amount_in(cell: Any, mark: str = "") -> float | None:
    """The number in "$1,299.50" or "19,99 €". None if it holds none, as "on request" does."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell)
    text = _digits(str(cell))
    if not text:
        return float(cell) if re.fullmatch(r"\d(\.\d+)?[eE][+-]?\d\d?", str(cell)) else None
    grouped = re.fullmatch(r"-?[1-9]\d{0,2}(?:,\d\d)*([.,])\d{3}(\1\d{3})*", text)
    if grouped and (grouped[2] or grouped[1] != mark):
        if grouped[1] == "." and not (mark or grouped[2]):
            raise ValueError(f'"{cell}" could be whole or decimal: write it with two decimals')
        return float(text.replace(grouped[1], "").replace(",", ""))
    whole, fraction = re.fullmatch(r"(.*?)(?:[.,](\d*))?", text).groups("")  # type: ignore[union-attr]
    return float(f"{re.sub('[.,]', '', whole)}.{fraction}0")


def exactly(amount: float) -> Decimal:
    """A price with no binary rounding, for adding up."""
    return Decimal(str(amount))


def shown(amount: float | Decimal, currency: str = "") -> str:
    number = f"{amount:,.2f}" if amount >= 10_000 else f"{amount:.2f}"
    return f"{number} {currency}" if currency.isalpha() else currency + number
