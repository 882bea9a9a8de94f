"""A product, and the variants in which it can be bought."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, model_validator

from deixis.agents.shopping.catalogue.cells import IN_STOCK, SOLD_OUT, Stock, stock_in
from deixis.core.scene import SceneObject
from deixis.language import lexicon
from deixis.language.closed_forms import size_among
from deixis.language.object_words import colour_words, terms
from deixis.language.tokens import plain_words

SIZE, COLOUR = "size", "colour"
SOLD_AT = "sold at"
"""The attribute of a product that only another site sells."""
_OWN = ("id", "description", "kind", "colours", "features")
Picks = Mapping[str, str]
"""The value chosen for each of some options."""


class Variant(BaseModel):
    """What has one price and one stock."""

    sku: str = ""
    id: str = ""
    """What the shop's system calls it, where a cart link needs that."""
    options: dict[str, list[str]] = {}
    """For each option, such as `size`, the values that it covers. That is mostly just one."""
    price: float | None = None
    """Without any sale."""
    sale_price: float | None = None
    sale_from: datetime | None = None
    sale_until: datetime | None = None
    stock: Stock = None
    shares_stock: bool = False
    """Whether its count is the whole product's."""
    most: int | None = None
    """How many one order may hold."""
    picture: str = ""

    def price_at(self, now: datetime) -> float | None:
        if self.sale_price is None or not (self.sale_from or now) <= now <= (
            self.sale_until or now
        ):
            return self.price
        return self.sale_price if self.price is None else min(self.price, self.sale_price)

    @property
    def sold_out(self) -> bool:
        return self.stock in (0, SOLD_OUT)

    def fits(self, picks: Picks) -> bool:
        return all(value in self.options.get(name, [value]) for name, value in picks.items())


class Product(SceneObject):
    """Its `attributes` hold what all its variants share, and only what shoppers may know."""

    variants: list[Variant] = []
    pictures: list[str] = []
    """The main one first. A reader gives paths or URLs, and `read_catalogue` leaves only files."""
    pictured: bool = False
    """Whether its catalogue names a picture of it, which may not be on this machine."""

    @model_validator(mode="after")
    def _has_a_variant(self) -> Self:
        """An object with none is sold as its attributes say."""
        if not self.variants:
            facts = self.attributes = dict(self.attributes)
            priced = isinstance(facts.get("price"), int | float)
            variant = Variant(
                price=facts.pop("price") if priced else None,
                stock=stock_in(facts.pop("stock", None)),
                options={SIZE: facts.pop("sizes")} if facts.get("sizes") else {},
            )
            self.variants = [variant]
            self.pictures = [facts.pop("image")] if "image" in facts else self.pictures
        return self

    @classmethod
    def of(cls, each: SceneObject) -> Self:
        return each if isinstance(each, cls) else cls(**dict(each))

    @cached_property
    def options(self) -> dict[str, list[str]]:
        return options_of(self.variants)

    def fitting(self, picks: Picks) -> list[Variant]:
        """The variants that have some values, each cut down to those."""
        return [
            each.model_copy(update={"options": each.options | {k: [picks[k]] for k in picks}})
            for each in self.variants
            if each.fits(picks)
        ]

    def picked(self, said: Iterable[str], size: str = "") -> dict[str, str]:
        """The values that some words name: "in navy", a SKU, or exactly "colour: Navy"."""
        picks: dict[str, str] = {}
        for text in said:
            name, _, value = text.partition(": ")
            picks |= {name: value} if value in self.options.get(name, ()) else self._named_in(text)
        for name in sorted(self.options, key=lambda name: name != SIZE) if size else ():
            if own := size_among(self.options[name], size):
                return picks | {name: own}
        return picks

    def _named_in(self, text: str) -> dict[str, str]:
        spaced = f" {' '.join(plain_words(text))} "
        for each in sorted(self.variants, key=lambda each: -len(each.sku)):
            if len(each.sku) > 2 and f" {' '.join(plain_words(each.sku))} " in spaced:
                return {name: own[0] for name, own in each.options.items() if not own[1:]}
        # The colour in "the Red Wing boot" is only its name.
        rest = spaced.split()
        for word in plain_words(str(self.attributes.get("name", ""))):
            if word in rest:
                rest.remove(word)
        found = {name: _value_in(name, own, " ".join(rest)) for name, own in self.options.items()}
        return {name: value for name, value in found.items() if value}

    def shown(self, now: datetime, picks: Picks | None = None) -> SceneObject:
        """As one object, with the price, options and stock of its variants, or of some of them."""
        variants = self.fitting(picks) if picks else self.variants
        options = options_of(variants) if picks else self.options
        facts: dict[str, Any] = dict(self.attributes)
        for name, values in options.items():
            facts["sizes" if name == SIZE else name] = (
                values if name == SIZE or values[1:] else values[0]
            )
        prices = [(at, each.price) for each in variants if (at := each.price_at(now)) is not None]
        if prices:
            facts["price"], highest = min(at for at, _ in prices), max(at for at, _ in prices)
            facts |= {"highest price": highest} if highest > facts["price"] else {}
        if reduced := [(at, before) for at, before in prices if before and before > at]:
            facts["regular price"] = min(reduced)[1]
        left = options_of([each for each in variants if not each.sold_out])
        gone = [size for size in options.get(SIZE, ()) if size not in left.get(SIZE, [size])]
        derived = {
            "stock": _stock_of(variants),
            "sold out sizes": gone,
            "sku": [each.sku for each in variants if each.sku and each.sku != str(self.id)],
            "image": next(iter([e.picture for e in variants if picks and e.picture]), "")
            or "".join(self.pictures[:1]),
        }
        facts |= {name: value for name, value in derived.items() if value}
        own = {name: getattr(self, name) for name in _OWN}
        return SceneObject(**own, attributes=facts)


def options_of(variants: Iterable[Variant]) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for variant in variants:
        for name, values in variant.options.items():
            found.setdefault(name, {}).update(dict.fromkeys(values))
    return {name: [*values] for name, values in found.items()}


def _stock_of(variants: list[Variant]) -> str:
    left = [each for each in variants if not each.sold_out]
    if not left:
        return str(variants[0].stock) if variants else ""
    counts = [each.stock for each in left if isinstance(each.stock, int)]
    if len(counts) == len(left):
        return str(counts[0] if all(each.shares_stock for each in left) else sum(counts))
    states = {each.stock for each in left}
    return IN_STOCK if len(states) > 1 else str(states.pop() or "")


def _value_in(option: str, values: list[str], text: str) -> str | None:
    """The one value that some words name: in whole, or else in part, or else by its hue."""
    if option == SIZE:  # A bare letter or figure is a size only where the reader marks it as one.
        spelled = [each for each in values if len(each) > 1 and not each.isdigit()]
        found = [each for each in spelled if f" {' '.join(plain_words(each))} " in f" {text} "]
        return found[0] if len(found) == 1 else None
    said, words = _terms(text), {each: _terms(each) for each in values}
    whole = [each for each in values if words[each] and words[each] <= said]
    hues = {lexicon.COLOURS[word] for word in colour_words(text) if word in lexicon.BASIC_COLOURS}
    tiers = (
        [each for each in whole if not any(words[each] < words[other] for other in whole)],
        [each for each in values if words[each] & said],
        [each for each in values if hues & {lexicon.COLOURS[word] for word in colour_words(each)}],
    )
    found = next(filter(None, tiers), [])
    return found[0] if len(found) == 1 else None


def _terms(text: str) -> frozenset[str]:
    return (terms(text) | {*colour_words(text)}) - {"gray"}
