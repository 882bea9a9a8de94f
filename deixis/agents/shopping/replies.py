"""How replies write about a shop's items."""

import re
from collections.abc import Sequence
from typing import Any

from deixis.agents.shopping import money
from deixis.agents.shopping.shop import in_stock
from deixis.core.reference import Referent
from deixis.language.english import capitalised, listed, singular, with_the
from deixis.language.lexicon import PAIRS
from deixis.language.tokens import plain_words

MAX_LISTED = 8
"""The most items that a reply names."""


def the(item: Referent) -> str:
    return with_the(item.description)


def agree(item: Referent, one: str, several: str) -> str:
    """The form of a verb that goes with an item: "the jeans are"."""
    name = re.split(r"[,(]| with | for | in ", item.description)[0]
    last = "".join(plain_words(name)[-1:])
    return several if last in PAIRS or singular(last) != last else one


def value_of(item: Referent, attribute: str) -> str:
    """An attribute as a reply gives it. Empty if it is not known."""
    value: Any = item.attributes.get(attribute, "")
    if attribute.endswith("price") and not isinstance(value, str):
        return money.shown(value, item.attributes.get("currency", ""))
    return (
        listed(value)
        if isinstance(value, list)
        else f"{value:g}"
        if isinstance(value, float)
        else str(value)
    )


def with_price(item: Referent) -> str:
    price = "from " * ("highest price" in item.attributes) + value_of(item, "price")
    was = f"was {was}" if (was := value_of(item, "regular price")) else ""
    sale = "on sale" if was and "highest price" in item.attributes else was
    notes = [*filter(None, [price, sale]), *(["out of stock"] if in_stock(item) == 0 else [])]
    return f"{the(item)} ({', '.join(notes)})" if notes else the(item)


def named(items: Sequence[Referent], total: int = 0) -> str:
    """The first few items with their prices, and how many more there are, of them or a `total`."""
    rest = max(len(items), total) - MAX_LISTED
    more = [f"{rest:,} more"] if rest > 0 else []
    return listed([*map(with_price, items[:MAX_LISTED]), *more])


def sentence(text: str) -> str:
    return capitalised(text) + ("" if text.endswith((".", "!", "?")) else ".")
