"""Some of a catalogue's products, however many, narrowed and ordered through its index."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from deixis.agents.shopping.catalogue.cells import NO
from deixis.agents.shopping.catalogue.index import Catalogue
from deixis.agents.shopping.shop import SHORTLIST, Shop
from deixis.core.boxes import Floats
from deixis.core.choice import Mask
from deixis.core.reference import Id, Referent
from deixis.language.object_index import ObjectIndex, Rows
from deixis.language.object_words import terms


@dataclass(frozen=True)
class Selection:
    catalogue: Catalogue
    rows: Rows
    ranked: bool = False
    """Whether they are in the order of how well they suit a need."""

    @classmethod
    def of(cls, shop: Shop, items: Sequence[Referent], words: Sequence[str] = ()) -> Self:
        """Some items, or if they fill the shortlist for some words, all that fit those."""
        goods = shop.goods
        places = goods.index.places
        if not all(item.id in places for item in items):
            order = {id_: at for at, id_ in enumerate(shop.view.objects)}
            ids = sorted((item.id for item in items), key=lambda id_: order.get(id_, 0))
            own = Catalogue.of([*filter(None, map(shop.object, ids))])
            return cls(own, np.arange(len(own)))
        rows = np.array(sorted(places[item.id] for item in items), int)
        for text in words if len(rows) >= SHORTLIST and len(goods) > SHORTLIST else ():
            phrase, fitting = shop.phrase(text), shop.fitting(text)
            if not (
                phrase.noun or phrase.names or phrase.generic or phrase.determiner in ("any", "all")
            ):
                kinds = goods.index.codes(
                    "kind"
                )  # "The red ones" are of the kind under discussion.
                fitting &= np.isin(kinds, kinds[rows]) & phrase.describes
            rows = np.union1d(rows, np.flatnonzero(fitting))
        return cls(goods, rows)

    @classmethod
    def everything(cls, shop: Shop) -> Self:
        return cls(shop.goods, np.arange(len(shop.goods)))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def index(self) -> ObjectIndex:
        return self.catalogue.index

    @property
    def ids(self) -> list[Id]:
        """Of as many as a reply can be about."""
        return [self.index.ids[row] for row in self.rows[:SHORTLIST].tolist()]

    def where(self, passing: Mask) -> Self:
        """`passing` has a place for each product of the catalogue, as do `ordered`'s keys."""
        return replace(self, rows=self.rows[passing[self.rows]])

    def ordered(self, *keys: Floats) -> Self:
        """Lowest first, by the first key and then by the next. NaN comes last."""
        order = np.lexsort([key[self.rows] for key in reversed(keys)])
        return replace(self, rows=self.rows[order])

    def by_merit(self, *keys: Floats) -> Self:
        """The best rated first, and of those the cheapest."""
        ratings = np.nan_to_num(self.index.numbers("rating"))
        return self.ordered(*keys, -ratings, self.index.numbers("price"))

    def first(self, count: int) -> Self:
        return replace(self, rows=self.rows[:count])

    def for_sale(self, shop: Shop) -> Self:
        listed = self.index.having("has", *self.index.values("has")) | (not shop.has_catalogue)
        return self.where(listed & ~self.catalogue.sold_out)

    def having(self, quality: str) -> Self:
        """Those whose words include all of a quality's, or whose column of that name says yes."""
        index, said = self.index, terms(quality)
        worded = np.all([*map(index.mentioning, said)], axis=0) if said else False
        denied = [each for each in index.values(f"={quality}") if each.lower() in NO]
        stated = ~index.having(f"={quality}", *denied)
        return self.where(np.where(index.having("has", quality), stated, worded))

    def counts(self, attribute: str) -> dict[str, int]:
        among = np.zeros(len(self.index), bool)
        among[self.rows] = True
        return self.index.counts(f"={attribute}", among)
