"""What a shopper may require of an item, checked exactly against the catalogue."""

import math

import numpy as np
from pydantic import BaseModel, Field

from deixis.agents.shopping.selection import Selection
from deixis.agents.shopping.shop import Shop, number
from deixis.core.choice import Mask
from deixis.core.reference import Referent
from deixis.language.english import listed
from deixis.language.object_words import as_name, terms
from deixis.language.phrases.lexemes import Limit
from deixis.tools.referring.matching import within


class Conditions(BaseModel):
    max_price: float | None = None
    min_price: float | None = None
    min_rating: float | None = None
    without: list[str] = Field(default=[], description='What it must not be: "wool", a brand.')

    def _limits(self) -> list[Limit]:
        given = {"price": (self.min_price, self.max_price), "rating": (self.min_rating, None)}
        return [
            Limit(name, low or 0, math.inf if high is None else high)
            for name, (low, high) in given.items()
            if (low, high) != (None, None)
        ]

    def passing(self, shop: Shop, items: Selection) -> Selection:
        for limit in self._limits():
            items = items.where(within(items.index, limit))
        for words in self.without:
            items = items.where(~excluded(shop, items, words))
        return items

    def failed(self, item: Referent) -> str:
        """The attribute that is outside its limits or unknown, if one is."""
        for limit in self._limits():
            value = number(item, limit.attribute)
            if value is None or not limit.low <= value <= limit.high:
                return limit.attribute
        return ""

    def described(self) -> str:
        """The words that follow "nothing" in a reply, so that a misreading shows at once."""
        parts = [
            f"from {self.min_price:g}" if self.min_price else "",
            f"for up to {self.max_price:g}" if self.max_price is not None else "",
            f"rated {self.min_rating:g} or more" if self.min_rating else "",
            f"that isn't {listed(self.without, 'or')}" if self.without else "",
        ]
        return " like that" + "".join(f" {part}" for part in parts if part)


def excluded(shop: Shop, items: Selection, words: str) -> Mask:
    """What "not wool", "no boots" or "except the red one" rules out of some items' catalogue."""
    index, phrase = items.index, shop.phrase(words)
    said, barred = terms(phrase.text), index.having("name", as_name(words))
    # Someone who can't wear wool can't wear what only mentions it either.
    barred |= np.all([*map(index.mentioning, said)], axis=0) & bool(said)
    if not barred.any() and (phrase.colours or shop.vocabulary.knows(phrase.noun or "-")):
        picks = phrase.places or phrase.relations or phrase.ranking or phrase.ordinal
        if items.catalogue is shop.catalogue and not picks:
            barred = shop.fitting(shop.sort(words))
        else:
            ids = (each.id for each in shop.matching(shop.sort(words)))
            barred[[index.places[id_] for id_ in ids if id_ in index.places]] = True
    # What also comes in other colours can still be had.
    return barred & ~(index.having("several", "colour") & bool(phrase.colours and not phrase.noun))
