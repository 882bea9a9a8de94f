"""The tools that tell what the catalogue and the boxes say about given items."""

import re
from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import BaseModel, Field

from deixis.agents.shopping import money, variant_facts
from deixis.agents.shopping.cart import Cart, Line, label
from deixis.agents.shopping.catalogue.cells import IN_STOCK, ON_ORDER
from deixis.agents.shopping.catalogue.products import COLOUR, SIZE, Picks, Product
from deixis.agents.shopping.replies import MAX_LISTED, agree, named, sentence, the, value_of
from deixis.agents.shopping.selection import Selection
from deixis.agents.shopping.shop import Shop, in_stock, number
from deixis.core.reference import Referent
from deixis.language import lexicon
from deixis.language.english import listed
from deixis.tools.referring import geometry
from deixis.tools.tool import Answer, Call, Tool

SALE = "regular price"
"""The attribute of a product that is on sale."""
HEADLINE = ("price", "brand", "rating", "sizes", "material")
# The verb for one and for several, and what follows it.
_CLAUSES = {
    "price": ("costs", "cost", "{}"),
    "brand": ("is", "are", "by {}"),
    "rating": ("is", "are", "rated {}"),
    "sizes": ("comes", "come", "in {}"),
    "material": ("is", "are", "made of {}"),
    "colour": ("is", "are", "{}"),
}


def clause(item: Referent, attribute: str) -> str:
    """One fact, to follow the item's name: "costs $20.00"."""
    value, is_ = value_of(item, attribute), agree(item, "is", "are")
    if attribute == "stock":
        count, states = in_stock(item), {IN_STOCK: "in stock", ON_ORDER: "on backorder"}
        counted = f"in stock ({count:,} left)" if count else "out of stock"
        return f"{is_} " + (states.get(value, f'"{value}"') if count is None else counted)
    if attribute == "price" and number(item, "price") is None:
        return f'{is_} priced "{value}"'
    if attribute == "price" and (highest := value_of(item, "highest price")):
        value = f"from {value} to {highest}" + " (some are on sale)" * (SALE in item.attributes)
    elif attribute == "price" and (was := value_of(item, SALE)):
        value += f" (on sale, was {was})"
    elif attribute == "sizes" and (gone := value_of(item, "sold out sizes")):
        value += f" ({gone} sold out)"
    several = attribute == "colour" and isinstance(item.attributes[attribute], list)
    one, more, rest = _CLAUSES["sizes" if several else attribute]
    return f"{agree(item, one, more)} {rest.format(value)}"


def facts(item: Referent, attributes: Sequence[str]) -> str:
    """Sentences that give the attributes, all of which the item has."""
    spoken = [name for name in attributes if name in _CLAUSES or name == "stock"]
    spoken.sort(
        key=lambda name: name == "sizes"
    )  # A list holds an "and" of its own, so it goes last.
    others = [f"{name}: {value_of(item, name)}" for name in attributes if name not in spoken]
    if not spoken:
        return sentence(f"for {the(item)}, the catalogue gives {'; '.join(others)}")
    first = f"{the(item)} {listed([clause(item, name) for name in spoken])}"
    return " ".join(map(sentence, [first, *others]))


def _about_some(texts: list[str], items: Sequence[Referent]) -> Answer:
    more = [f"There are {len(items) - MAX_LISTED} more."] if len(items) > MAX_LISTED else []
    joiner = "\n" if len(texts) > 2 else " "
    return Answer(joiner.join([*texts, *more]), [item.id for item in items])


class LookUp(Tool):
    """Give items' price, sizes, brand, rating, colour, material, stock or any other attribute."""

    examples: ClassVar[tuple[str, ...]] = (
        "How much is it?",
        "What is it made of?",
        "Tell me about it",
        "Is it in stock?",
        "Who makes it?",
        "What sizes does it come in?",
    )

    class Arguments(BaseModel):
        attributes: list[str] = Field(default=[], description="All that is known, if empty.")
        size: str = Field(default="", max_length=40, description="A size to check for.")
        options: list[str] = Field(default=[], description="A colour or the like to check for.")
        quantity: int = Field(default=1, ge=1, le=10**6, description="To price, of each item.")
        total: bool = Field(default=False, description="Whether to add up the prices.")

    def offer(self, call: Call) -> str:
        asked = call.arguments.attributes
        return f"just give its {listed(asked)}" if asked else "just tell you about it"

    def run(self, call: Call) -> Answer:
        shop: Shop = call.context
        facets = shop.vocabulary.facets
        names = [name.lower() for name in call.arguments.attributes]
        asked = [name if name == "sale" else facets.get(name, name) for name in names]
        # Of several items, it is not clear which of the words go with which.
        words = [*call.phrases, call.message] * (not call.referents[1:]) + call.arguments.options
        size, quantity = call.arguments.size, call.arguments.quantity
        picks = {item.id: shop.product(item).picked(words, size) for item in call.referents}
        texts = [
            self._about(item, list(dict.fromkeys(asked)), size, picks[item.id], shop)
            for item in call.referents[:MAX_LISTED]
        ]
        priced = [narrowed(item, picks[item.id], shop) for item in call.referents]
        prices = [number(each, "price") for each in priced]
        if (quantity > 1 or (call.arguments.total and prices[1:])) and None not in prices:
            basket = Cart({})
            basket.lines = [
                Line(
                    id=e.id,
                    description="",
                    quantity=quantity,
                    price=price,
                    currency=value_of(e, "currency"),
                )
                for e, price in zip(priced, prices, strict=True)
            ]
            least = "at least " * any("highest price" in each.attributes for each in priced)
            texts.append(f"That makes {least}{basket.total} for {basket.count()}.")
        return _about_some(texts, call.referents)

    def _about(self, item: Referent, asked: list[str], size: str, picks: Picks, shop: Shop) -> str:
        said, product = [], shop.product(item)
        exact = narrowed(item, picks, shop)
        left = [each for each in product.fitting(picks) if not each.sold_out]
        if "sale" in asked:
            said.append("Yes." if SALE in exact.attributes else "No, there is no sale on that.")
            asked = [*dict.fromkeys("price" if name == "sale" else name for name in asked)]
        chosen = [name for name in picks if name != SIZE and product.options[name][1:]]
        if asked == ["price"] and left and SIZE in picks and product.variants[1:]:
            pass  # The reply names the size.
        elif chosen and not size and asked and {*asked} <= {"colour", "sizes"}:
            said.append(
                f"{'Yes' if left else 'No'}. {facts(item, chosen)}"
            )  # "Have you it in red?"
            asked = [name for name in asked if name == "sizes" and SIZE in product.options]
            asked += ["stock"] * (not left)
        elif size and "sizes" in item.attributes:
            others = narrowed(item, {k: v for k, v in picks.items() if k != SIZE}, shop)
            stock = ["stock"] * (in_stock(others) == 0)
            said.append(f"{'Yes' if left and product.picked([], size) else 'No'}.")
            said.append(facts(others, ["sizes", *stock]))
            counts = "stock" in asked and SIZE in picks and left and product.variants[1:]
            asked = [each for each in asked if each != "sizes" and (each != "stock" or counts)]
        elif size and not picks:
            asked = list(dict.fromkeys([*asked, "sizes"]))
        elif not asked and not shop.is_listed(item):
            return sentence(f"that is {the(item)}{where(item, shop)}")
        elif not asked:
            return _introduced(exact, product)
        if picks and not product.fitting(picks):
            return sentence(f"{the(item)} {agree(item, 'does', 'do')}n't come in {label(picks)}")
        if {"sizes", "colour"} & {*asked} and not chosen:  # So that no option goes unsaid.
            options = [name for name in product.options if name not in (SIZE, COLOUR)]
            own = [name for name in asked if name in item.attributes]
            asked = [*dict.fromkeys([*(own if options else asked), *options])]
        if asked == ["colour"] and not shop.is_listed(item) and "colour" in item.attributes:
            subject = f"the {item.attributes.get('kind', 'one')}{where(item, shop, briefly=True)}"
            wears = "dressed in " * (item.attributes.get("kind") == "person")
            return sentence(
                f"{subject} {agree(item, 'is', 'are')} {wears}{value_of(item, 'colour')}"
            )
        if known := [name for name in asked if name in item.attributes]:
            said.append(facts(exact, known))
        if "price" in known:
            said.append(variant_facts.prices(product, picks, shop.goods.now))
        if "stock" in known:
            said.append(variant_facts.stocks(product, picks))
        if unknown := listed([name for name in asked if name not in known], "or"):
            said.append(_not_known(item, unknown, shop))
        return " ".join(filter(None, said))


def narrowed(item: Referent, picks: Picks, shop: Shop) -> Referent:
    """An item as it is in some of its options: their price, and their stock."""
    product = shop.product(item)
    if not (picks and product.variants[1:] and product.fitting(picks)):
        return item
    varied = {name: value for name, value in picks.items() if product.options[name][1:]}
    description = item.description + f" in {label(varied)}" * bool(varied)
    shown = product.shown(shop.goods.now, picks)
    return item.model_copy(update={"description": description, "attributes": shown.attributes})


def _introduced(item: Referent, product: Product) -> str:
    """What a shop assistant would say first. The rest can be asked for."""
    asked: list[str] = [name for name in ("price", "material") if name in item.attributes]
    options = ("sizes" if name == SIZE else name for name in product.options)
    choices = [
        name for name in options if isinstance(own := item.attributes[name], list) and own[1:]
    ]
    asked += ["stock"] if in_stock(item) == 0 else [e for e in choices if e not in asked]
    if not asked:
        return sentence(f"that is {the(item)}")
    prose = re.split(r"(?<=[.!?]) ", value_of(item, "description"))[0]
    return " ".join([facts(item, asked), *([sentence(prose)] if prose else [])])


def _not_known(item: Referent, what: str, shop: Shop) -> str:
    if shop.is_listed(item):
        return f"The catalogue gives no {what} for {the(item)}."
    if not shop.has_catalogue:
        return f"I can see {the(item)}, but without a catalogue I have no {what} to give."
    goods = Selection.everything(shop)
    alike = goods.where(goods.index.having("=kind", value_of(item, "kind")))
    offer = f" The catalogue has {named(shop.referents(alike.ids), len(alike))}." if alike else ""
    return f"I can see {the(item)}, but can't find that one in the catalogue.{offer}"


class Compare(Tool):
    """Set two or more items side by side, or say which is cheaper, better rated or bigger."""

    examples: ClassVar[tuple[str, ...]] = ("Compare them", "Which is cheaper?")

    class Arguments(BaseModel):
        attributes: list[str] = Field(default=[], description="The main ones, if empty.")
        which: Literal["", "cheap", "expensive", "best", "worst", "big", "small"] = Field(
            default="", description="What the person wants to know which one is."
        )

    def run(self, call: Call) -> Answer | str:
        items, which, shop = call.referents, call.arguments.which, call.context
        if len(items) < 2:
            return f"I have only {named(items)} to go on. Name two items to compare."
        if which in ("big", "small"):
            return _by_area(items, which)
        asked = [lexicon.FACETS.get(name, name) for name in call.arguments.attributes]
        if which:
            asked = ["price" if which in ("cheap", "expensive") else "rating", *asked]
        asked = list(dict.fromkeys(asked or HEADLINE))
        if not any(name in item.attributes for item in items for name in asked):
            what = listed(asked, "or") if asked != list(HEADLINE) else "other details"
            return f"I can see {named(items)}, but I have no {what} to compare."
        lines = []
        for item in items[:MAX_LISTED]:
            known = [name for name in asked if name in item.attributes]
            lines.append(facts(item, known) if known else _not_known(item, asked[0], shop))
        verdicts = [
            _verdict(items, name, which in ("expensive", "worst"))
            for name in ("price", "rating")
            if name in asked
        ]
        answer = _about_some(lines, items)
        return Answer(" ".join([answer.text, *filter(None, verdicts)]), answer.mentioned)


def _verdict(items: Sequence[Referent], attribute: str, reverse: bool) -> str:
    values = [value for item in items if (value := number(item, attribute)) is not None]
    currencies = {item.attributes.get("currency", "") for item in items}
    if len(values) < len(items) or (attribute == "price" and len(currencies) > 1):
        return ""
    if len(set(values)) == 1:
        return f"They have the same {attribute}."
    extreme = (min if (attribute == "price") != reverse else max)(values)
    leaders = [item for item, value in zip(items, values, strict=True) if value == extreme]
    words = {
        ("price", False): ("cheaper", "the cheapest"),
        ("price", True): ("more expensive", "the most expensive"),
        ("rating", False): ("better rated", "the best rated"),
        ("rating", True): ("lower rated", "the lowest rated"),
    }[attribute, reverse][len(items) > 2]
    if attribute == "price" and len(items) == 2:
        words += f" by {money.shown(abs(values[0] - values[1]), currencies.pop())}"
    verb = "are" if leaders[1:] else agree(leaders[0], "is", "are")
    return sentence(f"{listed([the(item) for item in leaders[:MAX_LISTED]])} {verb} {words}")


def _by_area(items: Sequence[Referent], which: str) -> Answer | str:
    if not all(item.box for item in items):
        return "I can only judge size from the picture, and not all of those are in it."
    areas = geometry.sides(np.array([item.box for item in items])).prod(1)
    item = items[areas.argmax() if which == "big" else areas.argmin()]
    looks = f"{agree(item, 'looks', 'look')} {'bigger' if which == 'big' else 'smaller'}"
    return Answer(f"In the picture, {the(item)} {looks}.", [item.id])


class Locate(Tool):
    """Say where items are in the picture."""

    examples: ClassVar[tuple[str, ...]] = ("Where is it?",)

    def run(self, call: Call) -> Answer:
        texts = [
            sentence(
                f"{the(item)} {agree(item, 'is', 'are')}"
                + (where(item, call.context) or " in the catalogue, but not in view")
            )
            for item in call.referents[:MAX_LISTED]
        ]
        return _about_some(texts, call.referents)


def where(item: Referent, shop: Shop, briefly: bool = False) -> str:
    """An item's place, after a space: " on the left, next to the blue jeans". Empty if unseen."""
    others = [each for each in shop.view.scene.in_sight if each.id != item.id]
    if not item.box:
        return ""
    if briefly:
        rivals = [
            each.box[0] for each in others if each.box and each.kind == item.attributes.get("kind")
        ]
        if rivals and not min(rivals) < item.box[0] < max(rivals):
            return " on the left" if item.box[0] <= min(rivals) else " on the right"
        return ""
    boxes = np.array([item.box, *(each.box for each in others)], float)
    size = shop.view.scene.size or boxes[:, 2:].max(0)
    column, row = (3 * geometry.centres(boxes)[0] / size).clip(0, 2).astype(int)
    place = (
        ("at the top left", "at the top", "at the top right"),
        ("on the left", "in the middle", "on the right"),
        ("at the bottom left", "at the bottom", "at the bottom right"),
    )[row][column]
    if not others:
        return f" {place}"
    nearest = others[geometry.distances(boxes[:1], boxes[1:]).argmin()]
    same = nearest.description == item.description
    return f" {place}, near {'another' if same else 'the'} {nearest.description}"
