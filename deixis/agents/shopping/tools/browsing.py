"""The tools that list, count and recommend."""

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from deixis.agents.shopping.replies import named, sentence, the, value_of, with_price
from deixis.agents.shopping.shop import Shop, in_stock, number
from deixis.agents.shopping.tools.facts import facts, where
from deixis.agents.shopping.tools.sifting import EXTREMES, Sifting, for_sale, merit
from deixis.core.reference import Referent
from deixis.language.english import listed, plural, with_article
from deixis.language.lexicon import PAIRS
from deixis.tools.tool import Answer, Call, Tool

MAX_KINDS = 15


def counted(kind: str, count: int) -> str:
    """ "a chair", "3 chairs", "a pair of jeans"."""
    if plural(kind).split()[-1] in PAIRS - {"shelves", "curtains", "drawers"}:
        return f"a pair of {plural(kind)}" if count == 1 else f"{count} pairs of {plural(kind)}"
    head, link, rest = kind.partition(" in ")  # "2 people in blue".
    return with_article(kind) if count == 1 else f"{count} {plural(head)}{link}{rest}"


def described(items: Sequence[Referent]) -> str:
    """Objects that have no names, as "2 brown chairs and a red chair"."""
    return _grouped([item.description for item in items])


def _tally(items: Sequence[Referent]) -> str:
    return _grouped([item.attributes.get("kind") or "item" for item in items])


def _grouped(names: list[str]) -> str:
    counts = Counter(names).most_common()
    rest = sum(count for _, count in counts[MAX_KINDS:])
    return listed([counted(*each) for each in counts[:MAX_KINDS]] + [f"{rest} more"] * (rest > 0))


def _ids(items: Sequence[Referent]) -> list[int | str]:
    return [item.id for item in items]


class Overview(Tool):
    """Say what is in the picture and the catalogue, or which brands or colours there are."""

    needs: ClassVar[Literal["nothing", "referents"]] = "nothing"

    class Arguments(BaseModel):
        attribute: str = Field(default="", description="One whose values to list, such as brand.")

    def run(self, call: Call) -> str:
        shop: Shop = call.context
        return _values(shop, call.arguments.attribute) if call.arguments.attribute else survey(shop)


def survey(shop: Shop) -> str:
    everything = shop.items()
    shown, unseen = ([each for each in everything if bool(each.box) == at] for at in (True, False))
    shown = shown or shop.referents([each.id for each in shop.scene.objects if each.box])
    if not shown:
        return f"The catalogue has {_tally(unseen)}." if unseen else "I can't make out any objects."
    also = f" The catalogue also has {_tally(unseen)}." if unseen else ""
    return f"I can see {_tally(shown)}.{also}"


def _values(shop: Shop, attribute: str) -> str:
    attribute = shop.view.vocabulary.facets.get(attribute.lower(), attribute)
    items = [item for item in shop.items() if attribute in item.attributes]
    if not items:
        return f"I have no {attribute} for anything here."
    ranked = [item for item in items if number(item, attribute) is not None]
    if ranked:
        low, high = (
            pick(ranked, key=lambda item: item.attributes[attribute]) for pick in (min, max)
        )
        ends = [f"{value_of(item, attribute)} ({the(item)})" for item in (low, high)]
        return sentence(f"{plural(attribute)} run from {ends[0]} to {ends[1]}")
    cells = (item.attributes[attribute] for item in items)
    values = Counter(
        value for cell in cells for value in (cell if isinstance(cell, list) else [cell])
    )
    more = [f"{len(values) - MAX_KINDS} more"] * (len(values) > MAX_KINDS)
    common = [value for value, _ in values.most_common(MAX_KINDS)]
    return sentence(f"{plural(attribute)} here: {listed([*common, *more])}")


class Find(Sifting):
    """List the items that fit a description, such as "jackets under $80" or "the cheapest hat"."""

    examples: ClassVar[tuple[str, ...]] = (
        "Show me jackets under $80",
        "Do you have it?",
        "I need something warm",
    )

    def run(self, call: Call) -> Answer:
        shop: Shop = call.context
        items, caveats = self.sifted(call)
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
            text = f"There are {len(items)}: {named(items)}."
        else:
            text = f"I can see {described(items)}."
        return Answer(text + caveats, _ids(items))


class Count(Sifting):
    """Count the items that fit a description."""

    def run(self, call: Call) -> Answer:
        items, caveats = self.sifted(call)
        shown = [item for item in items if item.box]
        if not items:
            text = "There are none."
        elif not items[1:] and in_stock(items[0]) is not None:
            text = f"There is one. {facts(items[0], ['stock'])}"
        elif not shown:
            text = f"The catalogue has {_tally(items)}."
        else:
            unseen = len(items) - len(shown)
            also = f", and the catalogue has {unseen} more" if unseen else ""
            in_all = f": {len(shown)} in all" if " and " in _tally(shown) else ""
            text = f"I can see {_tally(shown)}{in_all}{also}."
        return Answer(text + caveats, _ids(items))


class Recommend(Sifting):
    """Recommend the best rated of the items that fit a description, such as "a jacket"."""

    def run(self, call: Call) -> Answer:
        items, caveats = self.sifted(call)
        ranked = sorted(for_sale(call.context, items), key=merit)
        if not ranked:
            return Answer(f"I have nothing in stock{call.arguments.described()}.")
        best = ranked[0]
        if call.arguments.only:
            reason = f"the {EXTREMES[call.arguments.only]} that fits"
        elif not ranked[1:]:
            reason = "the only one that fits"
        elif number(best, "rating") is not None:
            reason = f"the best rated of {len(ranked)}, at {value_of(best, 'rating')}"
        elif number(best, "price") is not None:
            reason = f"the cheapest of {len(ranked)}"
        else:
            text = f"I have no prices or ratings to go by. There are {named(ranked)}."
            return Answer(text + caveats, _ids(ranked))
        return Answer(f"I'd suggest {with_price(best)}, {reason}.{caveats}", [best.id])
