"""The tools that tell what the catalogue and the boxes say about given items."""

import re
from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import BaseModel, Field

from deixis.agents.shopping import money
from deixis.agents.shopping.cart import Cart
from deixis.agents.shopping.replies import MAX_LISTED, agree, named, sentence, the, value_of
from deixis.agents.shopping.shop import Shop, in_stock, line_of, number, size_among
from deixis.core.reference import Referent
from deixis.language import lexicon
from deixis.language.english import listed
from deixis.tools.referring import geometry
from deixis.tools.tool import Answer, Call, Tool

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
    value = value_of(item, attribute)
    if attribute == "stock":
        count = in_stock(item)
        left = f" ({count} left)" if count else ""
        plainly = count is not None or value.lower() in ("yes", "y", "true", "1", "in stock")
        state = "out of stock" if count == 0 else f"in stock{left}" if plainly else f'"{value}"'
        return f"{agree(item, 'is', 'are')} {state}"
    if attribute == "price" and number(item, "price") is None:
        return f'{agree(item, "is", "are")} priced "{value}"'
    one, several, rest = _CLAUSES[attribute]
    return f"{agree(item, one, several)} {rest.format(value)}"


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
        quantity: int = Field(default=1, ge=1, le=10**6, description="To price, of each item.")
        total: bool = Field(default=False, description="Whether to add up the prices.")

    def offer(self, call: Call) -> str:
        asked = call.arguments.attributes
        return f"just give its {listed(asked)}" if asked else "just tell you about it"

    def run(self, call: Call) -> Answer:
        shop: Shop = call.context
        facets = shop.view.vocabulary.facets
        asked = [facets.get(name.lower(), name.lower()) for name in call.arguments.attributes]
        texts = [
            self._about(item, list(dict.fromkeys(asked)), call.arguments.size, shop)
            for item in call.referents[:MAX_LISTED]
        ]
        quantity, prices = call.arguments.quantity, [number(i, "price") for i in call.referents]
        if (quantity > 1 or (call.arguments.total and prices[1:])) and None not in prices:
            basket = Cart({})
            basket.lines = [line_of(item, quantity) for item in call.referents]
            texts.append(f"That makes {basket.total} for {basket.count()}.")
        return _about_some(texts, call.referents)

    def _about(self, item: Referent, asked: list[str], size: str, shop: Shop) -> str:
        said = []
        if size and "sizes" in item.attributes:
            fits = size_among(item, size) and in_stock(item) != 0
            stock = ["stock"] * (in_stock(item) == 0)
            said.append(f"{'Yes' if fits else 'No'}. {facts(item, ['sizes', *stock])}")
            asked = [name for name in asked if name not in ("sizes", "stock")]
        elif size:
            asked = list(dict.fromkeys([*asked, "sizes"]))
        elif not asked and not shop.is_listed(item):
            return sentence(f"that is {the(item)}{where(item, shop)}")
        elif not asked:
            return _introduced(item)
        if asked == ["colour"] and not shop.is_listed(item) and "colour" in item.attributes:
            subject = f"the {item.attributes.get('kind', 'one')}{where(item, shop, briefly=True)}"
            wears = "dressed in " * (item.attributes.get("kind") == "person")
            return sentence(
                f"{subject} {agree(item, 'is', 'are')} {wears}{value_of(item, 'colour')}"
            )
        if known := [name for name in asked if name in item.attributes]:
            said.append(facts(item, known))
        if unknown := listed([name for name in asked if name not in known], "or"):
            said.append(_not_known(item, unknown, shop))
        return " ".join(said)


def _introduced(item: Referent) -> str:
    """What a shop assistant would say first. The rest can be asked for."""
    asked: list[str] = [name for name in ("price", "material") if name in item.attributes]
    asked += (
        ["stock"] if in_stock(item) == 0 else ["sizes"] * bool(item.attributes.get("sizes", ())[1:])
    )
    if not asked:
        return sentence(f"that is {the(item)}")
    prose = re.split(r"(?<=[.!?]) ", value_of(item, "description"))[0]
    return " ".join([facts(item, asked), *([sentence(prose)] if prose else [])])


def _not_known(item: Referent, what: str, shop: Shop) -> str:
    if shop.is_listed(item):
        return f"The catalogue gives no {what} for {the(item)}."
    if not shop.has_catalogue:
        return f"I can see {the(item)}, but without a catalogue I have no {what} to give."
    alike = [
        each for each in shop.items() if each.attributes.get("kind") == item.attributes.get("kind")
    ]
    offer = f" The catalogue has {named(alike)}." if alike else ""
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
    others = [each for each in shop.scene.objects if each.box and each.id != item.id]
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
    size = shop.scene.size or boxes[:, 2:].max(0)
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
