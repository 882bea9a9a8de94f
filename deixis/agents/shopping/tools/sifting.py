"""Narrowing items down by a shopper's conditions and needs."""

import math
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from deixis.agents.shopping.conditions import Conditions
from deixis.agents.shopping.shop import Shop, in_stock, number, size_among
from deixis.core.reference import Referent
from deixis.tools.tool import Call, Tool

EXTREMES = {
    "cheap": "cheapest",
    "expensive": "dearest",
    "best": "best rated",
    "worst": "lowest rated",
}


class Sifting(Tool):
    """A tool whose phrases say which items to consider, and so may fit any number."""

    class Arguments(Conditions):
        size: str = Field(default="", max_length=40, description="Only items in this size.")
        qualities: list[str] = Field(
            default=[], description='What it must be or do: "waterproof", "to keep the sun off".'
        )
        in_stock: bool | None = Field(default=None, description="False for what is sold out.")
        only: Literal["", "cheap", "expensive", "best", "worst"] = Field(
            default="", description="Just the one that is most so."
        )

        @property
        def by_rating(self) -> bool:
            return bool(self.min_rating) or self.only in ("best", "worst")

        def described(self) -> str:
            stock = {True: " in stock", False: " that is sold out", None: ""}[self.in_stock]
            return super().described() + f" in {self.size}" * bool(self.size) + stock

    def offer(self, call: Call) -> str:
        return "just show what there is"

    def sifted(self, call: Call) -> tuple[list[Referent], str]:
        """The referents that pass, and a sentence on whatever could not be checked."""
        shop, asked, caveats = call.context, call.arguments, []
        places = {id_: at for at, id_ in enumerate(shop.view.objects)}
        items = sorted(call.referents, key=lambda item: places.get(item.id, 0))
        for quality in asked.qualities:
            if passing := [item for item in items if shop.has(item, quality)]:
                items = passing
            elif not shop.has_catalogue:
                caveats.append(f'I can\'t tell whether "{quality}" applies.')
            elif passing := shop.meanings.suiting(quality, asked.passing(shop, items)):
                items = passing
                caveats.append(f'That is my closest match for "{quality}".')
            elif len(items) == len(shop.items()):
                items = []
            else:
                caveats.append(f'The catalogue doesn\'t say "{quality}" of any of these.')
        items = asked.passing(shop, items)
        if asked.in_stock is not None:
            items = [item for item in items if (in_stock(item) != 0) == asked.in_stock]
        if asked.size and any("sizes" in item.attributes for item in call.referents):
            items = [item for item in items if size_among(item, asked.size)]
        elif asked.size:
            caveats.append("I have no sizes for these.")
        return _extreme(items, asked.only), "".join(f" {caveat}" for caveat in caveats)


def _extreme(items: list[Referent], which: str) -> list[Referent]:
    attribute = "price" if which in ("cheap", "expensive") else "rating"
    values = [value for item in items if (value := number(item, attribute)) is not None]
    if not (which and values):
        return items
    extreme = min(values) if which in ("cheap", "worst") else max(values)
    return [item for item in items if number(item, attribute) == extreme]


def merit(item: Referent) -> tuple[float, float]:
    price = number(item, "price")
    return -(number(item, "rating") or 0), math.inf if price is None else price


def for_sale(shop: Shop, items: Sequence[Referent]) -> list[Referent]:
    listed_or_all = (item for item in items if shop.is_listed(item) or not shop.has_catalogue)
    return [item for item in listed_or_all if in_stock(item) != 0]
