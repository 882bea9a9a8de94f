"""Narrowing items down by a shopper's conditions and needs."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from deixis.agents.shopping.catalogue.products import COLOUR
from deixis.agents.shopping.conditions import Conditions
from deixis.agents.shopping.searching import suiting
from deixis.agents.shopping.selection import Selection
from deixis.agents.shopping.shop import SHORTLIST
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
        on_sale: bool = False
        only: Literal["", "cheap", "expensive", "best", "worst"] = Field(
            default="", description="Just the one that is most so."
        )

        @property
        def by_rating(self) -> bool:
            return bool(self.min_rating) or self.only in ("best", "worst")

        def described(self) -> str:
            stock = {True: " in stock", False: " that is sold out", None: ""}[self.in_stock]
            size = f" in {self.size}" * bool(self.size)
            return super().described() + size + " on sale" * self.on_sale + stock

    def offer(self, call: Call) -> str:
        return "just show what there is"

    def sifted(self, call: Call) -> tuple[Selection, str]:
        """The items that pass, and a sentence on whatever could not be checked."""
        shop, asked, caveats = call.context, call.arguments, []
        meant = Selection.of(shop, call.referents, call.phrases)
        items, catalogue = asked.passing(shop, meant), meant.catalogue
        if asked.in_stock is not None:
            items = items.where(catalogue.sold_out != asked.in_stock)
        if asked.on_sale:
            items = items.where(items.index.having("has", "regular price"))
        if asked.size and meant.where(meant.index.having("has", "sizes")):
            items = _in_size(items.where(catalogue.in_size(asked.size)), asked.size, call.phrases)
        elif asked.size:
            caveats.append("I have no sizes for these.")
        for quality in asked.qualities:
            if meant.having(quality):
                items = items.having(quality)
            elif not shop.has_catalogue:
                caveats.append(f'I can\'t tell whether "{quality}" applies.')
            elif passing := suiting(shop, items, quality, call.message):
                items, several = passing, len(passing) > 1
                closest = "Those are my closest matches" if several else "That is my closest match"
                caveats.append(f'{closest} for "{quality}".')
            elif len(meant) >= len(shop.goods):
                items = passing
            else:
                caveats.append(f'The catalogue doesn\'t say "{quality}" of any of these.')
        return _extreme(items, asked.only), "".join(f" {caveat}" for caveat in caveats)


def _in_size(items: Selection, size: str, words: Sequence[str]) -> Selection:
    """A product may be had in red, and in a size, and yet not in both."""
    passing = np.ones(len(items.index), bool)
    for row in items.where(items.index.having("several", COLOUR)).rows[:SHORTLIST].tolist():
        product = items.catalogue.product(row)
        if COLOUR in (picks := product.picked(words, size)):
            passing[row] = not all(each.sold_out for each in product.fitting(picks))
    return items.where(passing)


def _extreme(items: Selection, which: str) -> Selection:
    values = items.index.numbers("price" if which in ("cheap", "expensive") else "rating")
    known = values[items.where(~np.isnan(values)).rows]
    if not (which and len(known)):
        return items
    return items.where(values == (known.min() if which in ("cheap", "worst") else known.max()))
