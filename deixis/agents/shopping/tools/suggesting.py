"""The tool that suggests other items, given one."""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from deixis.agents.shopping.catalogue.products import COLOUR
from deixis.agents.shopping.conditions import Conditions
from deixis.agents.shopping.replies import agree, named, sentence, the, value_of
from deixis.agents.shopping.selection import Selection
from deixis.agents.shopping.shop import number
from deixis.core.boxes import Floats
from deixis.core.choice import Mask
from deixis.core.reference import Referent
from deixis.language import kinds
from deixis.language.english import listed
from deixis.language.object_index import ObjectIndex
from deixis.language.object_words import colour_words
from deixis.tools.referring.matching import COLOUR_FIELDS
from deixis.tools.tool import Answer, Call, Tool

NEUTRALS = frozenset({"black", "white", "grey", "beige", "navy", "blue", "brown"})
# What is worn or used with something of each family.
_GOES_WITH = {
    "outerwear": ("bottoms", "top", "dress", "accessory", "shoes"),
    "top": ("bottoms", "outerwear", "accessory", "shoes"),
    "bottoms": ("top", "outerwear", "shoes"),
    "clothes": ("outerwear", "accessory", "shoes", "top", "dress"),
    "accessory": ("clothes",),
    "furniture": ("furniture",),
}


class Suggest(Tool):
    """Suggest other items that are like a given one, or that go with it."""

    examples: ClassVar[tuple[str, ...]] = ("Anything cheaper?", "What goes with it?")

    class Arguments(Conditions):
        relation: Literal["like", "goes_with"] = "like"
        wanted: str = Field(default="", description='What they must be: "blue ones", "shirts".')
        better: Literal["", "cheap", "expensive", "best"] = Field(
            default="", description="Cheaper, dearer or better rated than the given one."
        )

    def offer(self, call: Call) -> str:
        return "just suggest others"

    def run(self, call: Call) -> Answer:
        shop, given, asked = call.context, call.referents, call.arguments
        anchor, pool = given[0], Selection.everything(shop).for_sale(shop)
        index, colours = pool.index, listed(colour_words(asked.wanted), "or")
        if asked.relation == "like" and asked.wanted and not asked.better:
            product = shop.product(anchor)
            own = product.picked([asked.wanted]).get(COLOUR)
            if own and not all(each.sold_out for each in product.fitting({COLOUR: own})):
                return Answer(
                    sentence(f"{the(anchor)} {agree(anchor, 'comes', 'come')} in {own}"),
                    [anchor.id],
                )
        pool = asked.passing(shop, pool).where(_beats(index, given, asked.better))
        if asked.wanted:
            sort = shop.sort(asked.wanted)
            goods = [each for each in shop.matching(sort) if each.id in index.places]
            fitting = Selection.of(shop, goods, [sort])
            pool = pool.where(np.isin(np.arange(len(index)), fitting.rows))
        others = np.ones(len(index), bool)
        others[[index.places[each.id] for each in given if each.id in index.places]] = False
        scores = (_affinity if asked.relation == "goes_with" else _likeness)(index, anchor)
        names_kind = asked.wanted and shop.vocabulary.is_noun(shop.phrase(asked.wanted).noun)
        pool = pool.where(others & ((scores >= 1) | bool(names_kind)))
        if asked.relation == "like" and pool:
            pool = pool.where(scores >= int(scores[pool.rows].max()))
        picks = shop.referents(pool.by_merit(-scores).first(3).ids)
        how = {"": "like", "cheap": "cheaper than", "expensive": "dearer than"}.get(
            asked.better, "better rated than"
        )
        how = f"{'to go with' if asked.relation == 'goes_with' else how} {the(anchor)}"
        if picks:
            verb = "are" if picks[1:] else agree(picks[0], "is", "are")
            return Answer(
                sentence(f"{how}, there {verb} {named(picks)}"), [each.id for each in picks]
            )
        what = (
            f"nothing in {colours}"
            if colours
            else "nothing that fits"
            if asked.wanted
            else "nothing"
        )
        return Answer(
            f"I have {what} {how.replace('cheaper', 'similar that is cheaper')}.",
            [each.id for each in given],
        )


def _beats(index: ObjectIndex, given: Sequence[Referent], better: str) -> Mask:
    if not better:
        return np.ones(len(index), bool)
    attribute, sign = "rating" if better == "best" else "price", -1 if better == "cheap" else 1
    others = np.array([number(each, attribute) for each in given], float)
    return np.asarray(sign * index.numbers(attribute) > (sign * others).max())


@lru_cache(1 << 14)
def _family(kind: str) -> str:
    return next((name for name in _GOES_WITH if kinds.fit(name, kind) == kinds.SAME), "")


def _likeness(index: ObjectIndex, anchor: Referent) -> Floats:
    """From 2 for the same kind, from 1 for a close one, plus a little for all else in common."""
    kind, shared = anchor.attributes.get("kind", ""), {}
    for name, value in anchor.attributes.items():
        if isinstance(value, float):
            shared[name] = index.numbers(name) == value
        elif name not in ("currency", "sizes", "stock"):
            values = value if isinstance(value, list) else [value]
            shared[name] = index.having(f"={name}", *map(str, values[:1]))

    def closeness(own: str) -> float:
        fit, worn = kinds.fit(kind, own), _family(own) == _family(kind) in ("top", "bottoms")
        return 2 if fit == kinds.SAME else bool(fit or worn)

    near = np.maximum(index.best("=kind", closeness), shared.get("category", 0))
    return np.asarray(near + np.minimum(0.1 * np.sum([*shared.values()], axis=0), 0.9))


def _affinity(index: ObjectIndex, anchor: Referent) -> Floats:
    """From 1 for another kind that is used with it, plus a little for a colour that suits."""
    kind = anchor.attributes.get("kind", "")
    partners = _GOES_WITH.get(_family(kind), ())

    def partnership(own: str) -> float:
        places = [at for at, name in enumerate(partners) if kinds.fit(name, own) == kinds.SAME]
        if kinds.fit(kind, own) or (partners and not places):
            return 0
        return 1 + (0.4 / (1 + places[0]) if places else 0)

    suits = np.any([index.having(name, *NEUTRALS) for name in COLOUR_FIELDS], axis=0)
    suits |= {*colour_words(value_of(anchor, "colour"))} <= NEUTRALS
    fit = index.best("=kind", partnership)
    return np.asarray(fit + 0.5 * suits * (fit > 0))
