"""What a shopper may require of an item, checked exactly against the catalogue."""

import math
from collections.abc import Sequence

from pydantic import BaseModel, Field

from deixis.agents.shopping.shop import Shop, number
from deixis.core.reference import Id, Referent
from deixis.language.english import listed
from deixis.language.vocabulary import terms, words_of


class Conditions(BaseModel):
    max_price: float | None = None
    min_price: float | None = None
    min_rating: float | None = None
    without: list[str] = Field(default=[], description='What it must not be: "wool", a brand.')

    def passing(self, shop: Shop, items: Sequence[Referent]) -> list[Referent]:
        barred = {id_ for words in self.without for id_ in excluded(shop, words)}
        return [each for each in items if each.id not in barred and not self.failed(each)]

    def failed(self, item: Referent) -> str:
        """The attribute that is outside its limits or unknown, if one is."""
        limits = {"price": (self.min_price, self.max_price), "rating": (self.min_rating, None)}
        for name, (low, high) in limits.items():
            value = number(item, name)
            within = value is not None and (low or 0) <= value <= (
                math.inf if high is None else high
            )
            if (low, high) != (None, None) and not within:
                return name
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


def excluded(shop: Shop, words: str) -> set[Id]:
    """The items that "not wool", "no boots" or "except the red one" rules out."""
    phrase = shop.phrase(words)
    said = terms(phrase.text)
    # Someone who can't wear wool can't wear what only mentions it either.
    objects = shop.view.objects.values()
    worded = {each.id for each in objects if said and all(map(words_of(each).has, said))}
    worded |= {
        e.id for e in objects if words.lower() in (str(v).lower() for v in e.attributes.values())
    }
    if worded or not (phrase.colours or shop.view.vocabulary.knows(phrase.noun or "-")):
        return worded
    return {each.id for each in shop.matching(shop.sort(words))}
