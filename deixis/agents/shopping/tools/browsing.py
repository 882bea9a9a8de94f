"""The tools that list, count and recommend."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import BaseModel, Field

from deixis.agents.shopping.replies import named, sentence, the, value_of, with_price
from deixis.agents.shopping.selection import Selection
from deixis.agents.shopping.shop import Shop, in_stock, number
from deixis.agents.shopping.tools.facts import facts, where
from deixis.agents.shopping.tools.photo_matching import for_sale_in_photo
from deixis.agents.shopping.tools.sifting import EXTREMES, Sifting
from deixis.core.reference import Referent
from deixis.language.english import listed, plural, with_article
from deixis.language.lexicon import PAIRS
from deixis.tools.tool import Answer, Call, Tool

MAX_KINDS = 15


def counted(kind: str, count: int) -> str:
    """ "a chair", "3 chairs", "a pair of jeans"."""
    if plural(kind).split()[-1] in PAIRS - {"shelves", "curtains", "drawers"}:
        return f"a pair of {plural(kind)}" if count == 1 else f"{count:,} pairs of {plural(kind)}"
    head, link, rest = kind.partition(" in ")  # "2 people in blue".
    return with_article(kind) if count == 1 else f"{count:,} {plural(head)}{link}{rest}"


def described(items: Sequence[Referent]) -> str:
    """Objects that have no names, as "2 brown chairs and a red chair"."""
    return _grouped(Counter(item.description for item in items))


def _tally(items: Sequence[Referent]) -> str:
    return _grouped(Counter(item.attributes.get("kind", "") for item in items))


def _grouped(counts: Mapping[str, int]) -> str:
    common = Counter(counts).most_common()
    rest = sum(count for _, count in common[MAX_KINDS:])
    named = [counted(kind or "item", count) for kind, count in common[:MAX_KINDS]]
    return listed(named + [f"{rest:,} more"] * (rest > 0))


def _apart(shop: Shop, items: Selection) -> tuple[list[Referent], Selection]:
    """Those in view, and the rest."""
    places, hidden = items.index.places, np.ones(len(items.index), bool)
    hidden[[places[e.id] for e in shop.view.scene.objects if e.box and e.id in places]] = False
    return shop.referents(items.where(~hidden).ids), items.where(hidden)


class Overview(Tool):
    """Say what is in the picture and the catalogue, or which brands or colours there are."""

    needs: ClassVar[Literal["nothing", "referents"]] = "nothing"

    class Arguments(BaseModel):
        attribute: str = Field(default="", description="One whose values to list, such as brand.")

    def run(self, call: Call) -> str | Answer:
        shop: Shop = call.context
        if call.arguments.attribute:
            return _values(shop, call.arguments.attribute)
        if not shop.has_shoppers_photo:
            return survey(shop)
        found = for_sale_in_photo(shop)
        return found if found.mentioned else f"{found.text} {survey(shop)}"


def survey(shop: Shop) -> str:
    shown, rest = _apart(shop, Selection.everything(shop))
    unseen = _grouped(rest.counts("kind"))
    if not shown:
        return f"The catalogue has {unseen}." if rest else "I can't make out any objects."
    return f"I can see {_tally(shown)}." + f" The catalogue also has {unseen}." * bool(rest)


def _values(shop: Shop, attribute: str) -> str:
    attribute = shop.vocabulary.facets.get(attribute.lower(), attribute)
    items = Selection.everything(shop)
    numbers = items.index.numbers(attribute)
    if not np.isnan(numbers).all():
        ends = shop.referents([items.index.ids[at(numbers)] for at in (np.nanargmin, np.nanargmax)])
        low, high = (f"{value_of(item, attribute)} ({the(item)})" for item in ends)
        return sentence(f"{plural(attribute)} run from {low} to {high}")
    values = [*items.counts(attribute)] or [*items.index.counts("colour")] * (attribute == "colour")
    if not values:
        return f"I have no {attribute} for anything here."
    more = [f"{len(values) - MAX_KINDS:,} more"] * (len(values) > MAX_KINDS)
    return sentence(f"{plural(attribute)} here: {listed([*values[:MAX_KINDS], *more])}")


class Find(Sifting):
    """List the items that fit a description, such as "jackets under $80" or "the cheapest hat"."""

    examples: ClassVar[tuple[str, ...]] = (
        "Show me jackets under $80",
        "Do you have it?",
        "I need something warm",
    )

    def run(self, call: Call) -> Answer:
        shop: Shop = call.context
        found, caveats = self.sifted(call)
        items = shop.referents(found.ids)
        if not items:
            return Answer(f"I have nothing{call.arguments.described()}.")
        if len(items) == 1:
            item = items[0]
            asked: list[str] = [name for name in ("price", "rating") if name in item.attributes]
            asked = [name for name in asked if name == "price" or call.arguments.by_rating]
            asked += ["stock"] * (in_stock(item) == 0)
            seen = sentence(f"I can see {the(item)}{where(item, shop)}")
            text = facts(item, asked) if asked else seen if item.box else f"There is {the(item)}."
        elif any(map(shop.is_listed, items)):
            text = f"There are {len(found):,}: {named(items, len(found))}."
        else:
            text = f"I can see {described(items)}."
        return Answer(text + caveats, found.ids)


class Count(Sifting):
    """Count the items that fit a description."""

    def run(self, call: Call) -> Answer:
        found, caveats = self.sifted(call)
        items, (shown, unseen) = call.context.referents(found.ids[:2]), _apart(call.context, found)
        if not items:
            text = "There are none."
        elif not items[1:] and in_stock(items[0]) is not None:
            text = f"There is one. {facts(items[0], ['stock'])}"
        elif not shown:
            text = f"The catalogue has {_grouped(found.counts('kind'))}."
        else:
            also = f", and the catalogue has {len(unseen):,} more" if unseen else ""
            in_all = f": {len(shown)} in all" if " and " in _tally(shown) else ""
            text = f"I can see {_tally(shown)}{in_all}{also}."
        return Answer(text + caveats, found.ids)


class Recommend(Sifting):
    """Recommend the best rated of the items that fit a description, such as "a jacket"."""

    def run(self, call: Call) -> Answer:
        items, caveats = self.sifted(call)
        items = items.for_sale(call.context)
        items = items if items.ranked else items.by_merit()
        ranked = call.context.referents(items.ids)
        if not ranked:
            return Answer(f"I have nothing in stock{call.arguments.described()}.")
        best = ranked[0]
        if call.arguments.only:
            reason = f"the {EXTREMES[call.arguments.only]} that fits"
        elif not ranked[1:]:
            reason = "the only one that fits"
        elif items.ranked:
            return Answer(f"I'd suggest {named(ranked)}.{caveats}", items.ids)
        elif number(best, "rating") is not None:
            reason = f"the best rated of {len(items):,}, at {value_of(best, 'rating')}"
        elif number(best, "price") is not None:
            reason = f"the cheapest of {len(items):,}"
        else:
            text = f"I have no prices or ratings to go by. There are {named(ranked, len(items))}."
            return Answer(text + caveats, items.ids)
        return Answer(f"I'd suggest {with_price(best)}, {reason}.{caveats}", [best.id])
