"""The tool that finds products by a shopper's photo."""

from functools import partial
from typing import ClassVar, Literal

from pydantic import Field

from deixis.agents.shopping.conditions import Conditions
from deixis.agents.shopping.replies import named, with_price
from deixis.agents.shopping.searching import looking_like, pictured_in
from deixis.agents.shopping.selection import Selection
from deixis.agents.shopping.shop import Shop
from deixis.core.boxes import area
from deixis.core.picture import Picture
from deixis.core.reference import Id
from deixis.core.scene import SceneObject
from deixis.language import kinds
from deixis.language.english import plural
from deixis.language.phrases.phrase import Phrase
from deixis.tools.describers.looking import pointed
from deixis.tools.tool import Answer, Call, Tool

MAX_ALIKE, MAX_THINGS = 5, 4
FILLS = 0.3
"""The share of a photo from which an object is what the whole photo is of."""


class MatchPhoto(Tool):
    """Find the products that look like something in the shopper's own photo."""

    needs: ClassVar[Literal["nothing", "referents"]] = "nothing"
    examples: ClassVar[tuple[str, ...]] = ("Do you have something like this photo?",)

    class Arguments(Conditions):
        thing: str = Field(
            default="", description='Which part of the photo: "the lamp", "her bag".'
        )
        wanted: str = Field(default="", description='What they must be besides: "blue".')
        cheapest: bool = False

    def offer(self, call: Call) -> str:
        return "just look for something like your photo"

    def run(self, call: Call) -> Answer | str:
        shop, asked = call.context, call.arguments
        if not (shop.picture and shop.catalogue):
            return (
                "Send me a photo, and I'll look for something like it."
                if shop.catalogue
                else "I have no catalogue to look in."
            )
        phrase, everything = shop.phrase(asked.thing or "it"), Selection.everything(shop)
        items = asked.passing(shop, everything.for_sale(shop))
        if asked.wanted:
            items = items.where(shop.fitting(shop.sort(asked.wanted)))
        sort = phrase.noun * (kinds.fit("person", phrase.noun) != kinds.SAME)
        if sort and (of_sort := shop.fitting(f"any {sort}")).any():
            items = items.where(of_sort)
        elif sort in kinds.NOUNS:
            return f"I have no {plural(sort)} in the catalogue."
        same = pictured_in(shop, everything, shop.picture)
        same = same.where(shop.fitting(f"any {sort}")) if sort else same
        same = same.first(0) if shop.at else same
        alike, close = looking_like(shop, items, _part(shop, phrase))
        alike = alike.first(MAX_ALIKE)
        alike = alike.ordered(alike.index.numbers("price")) if asked.cheapest else alike
        others = shop.referents([each for each in alike.ids if each not in same.ids])
        if same and not (asked.wanted or asked.cheapest):
            [item] = shop.referents(same.ids)
            more = f" I also have {named(others)}." * bool(others)
            return Answer(f"That is {with_price(item)}.{more}", [item.id, *(e.id for e in others)])
        if not others:
            return f"I have nothing{asked.described()}."
        lead = (
            "The closest I have to your photo"
            if close
            else "I have nothing much like that. The closest"
        )
        return Answer(f"{lead}: {named(others)}.", [each.id for each in others])


def _part(shop: Shop, phrase: Phrase) -> Picture:
    """What a phrase points at in the photo: a thing, or whoever wears it, or else all of it."""
    photo, seen = shop.picture, _things(shop)
    assert photo
    if shop.at and area(shop.at)[0]:
        return photo.crop(shop.at)
    if shop.at and (under := pointed(seen, shop.at)) and under[0].box:
        return photo.crop(under[0].box)
    ids = [each.id for each in seen]
    found = [e.id for e in shop.matching(phrase.text, ids)] if phrase.describes and ids else []
    if not found and phrase.describes and (not phrase.noun or kinds.is_clothing(phrase.noun)):
        people = [each.id for each in seen if each.kind == "person"]
        placed = " ".join(["the person", *phrase.places])
        found = [each.id for each in shop.matching(placed, people)] if people else []
    box = next((each.box for each in seen if each.id in found), None)
    return photo.crop(box) if box and area(box)[0] < FILLS * area((0, 0, *photo.size))[0] else photo


def _things(shop: Shop) -> list[SceneObject]:
    """The photo's objects, the largest first."""
    return sorted(shop.view.scene.in_sight, key=lambda each: -area(each.box or (0, 0, 0, 0))[0])


def _is_sold_as(seen: str, kind: str) -> bool:
    if seen == "person":
        return kinds.is_clothing(kind) and kinds.is_particular(kind)
    return kinds.SAME in (kinds.fit(seen, kind), kinds.fit(kind, seen))


def for_sale_in_photo(shop: Shop) -> Answer:
    """What the shop sells that is like the things in a shopper's photo."""
    photo, items = shop.picture, Selection.everything(shop).for_sale(shop)
    assert photo
    if same := pictured_in(shop, Selection.everything(shop), photo):
        return Answer(f"That is {named(shop.referents(same.ids))}.", same.ids)
    lines: dict[str, str] = {}
    ids: list[Id] = []
    for each in _things(shop):
        worn = each.kind == "person"
        own = items.where(items.index.best("kind", partial(_is_sold_as, each.kind)) > 0)
        if own and each.box and each.kind not in lines and len(lines) < MAX_THINGS:
            alike = looking_like(shop, own, photo.crop(each.box))[0].first(2).ids
            what = "what the person wears" if worn else f"the {each.description}"
            lines[each.kind] = f"Like {what}: {named(shop.referents(alike))}."
            ids += alike
    if not lines:
        return Answer("I see nothing in your photo that the shop sells.")
    return Answer(
        "\n".join(
            ["I can't tell that any of it is ours, but I have similar things.", *lines.values()]
        ),
        [*dict.fromkeys(ids)],
    )
