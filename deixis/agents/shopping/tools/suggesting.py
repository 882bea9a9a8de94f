"""The tool that suggests other items, given one."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from pydantic import Field

from deixis.agents.shopping.conditions import Conditions
from deixis.agents.shopping.replies import agree, named, sentence, the, value_of
from deixis.agents.shopping.shop import number
from deixis.agents.shopping.tools.sifting import for_sale, merit
from deixis.core.reference import Referent
from deixis.language import kinds
from deixis.language.english import listed
from deixis.language.vocabulary import colour_words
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
        pool = asked.passing(
            shop, shop.matching(shop.sort(asked.wanted)) if asked.wanted else shop.items()
        )
        known = {(item.id, item.description) for item in given}
        pool = [item for item in for_sale(shop, pool) if (item.id, item.description) not in known]
        pool = [item for item in pool if _beats(item, given, asked.better)]
        anchor = given[0]
        closeness = _affinity if asked.relation == "goes_with" else _likeness
        scores = {item.id: closeness(item, anchor) for item in pool}
        names_kind = asked.wanted and shop.view.vocabulary.is_noun(shop.phrase(asked.wanted).noun)
        pool = [item for item in pool if scores[item.id] >= 1 or names_kind]
        if asked.relation == "like" and pool:
            nearest = int(max(scores[item.id] for item in pool))
            pool = [item for item in pool if scores[item.id] >= nearest]
        picks = sorted(pool, key=lambda item: (-scores[item.id], merit(item)))[:3]
        how = {"": "like", "cheap": "cheaper than", "expensive": "dearer than"}.get(
            asked.better, "better rated than"
        )
        how = f"{'to go with' if asked.relation == 'goes_with' else how} {the(anchor)}"
        if picks:
            verb = "are" if picks[1:] else agree(picks[0], "is", "are")
            return Answer(
                sentence(f"{how}, there {verb} {named(picks)}"), [each.id for each in picks]
            )
        colours = listed(colour_words(asked.wanted), "or")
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


def _beats(item: Referent, given: Sequence[Referent], better: str) -> bool:
    if not better:
        return True
    attribute = "rating" if better == "best" else "price"
    own, others = number(item, attribute), [number(each, attribute) for each in given]
    sign = -1 if better == "cheap" else 1
    return own is not None and all(at is not None and sign * own > sign * at for at in others)


def _family(item: Referent) -> str:
    kind = item.attributes.get("kind", "")
    return next((name for name in _GOES_WITH if kinds.fit(name, kind) == kinds.SAME), "")


def _likeness(item: Referent, anchor: Referent) -> float:
    """From 2 for the same kind, from 1 for a close one, plus a little for all else in common."""
    own, other = item.attributes, anchor.attributes
    shared = [name for name in other if own.get(name) == other[name] and name != "currency"]
    fit = kinds.fit(other.get("kind", ""), own.get("kind", ""))
    close = fit or "category" in shared or _family(item) == _family(anchor) in ("top", "bottoms")
    return (2 if fit == kinds.SAME else 1 if close else 0) + min(0.1 * len(shared), 0.9)


def _affinity(item: Referent, anchor: Referent) -> float:
    """From 1 for another kind that is used with it, plus a little for a colour that suits."""
    kind, partners = item.attributes.get("kind", ""), _GOES_WITH.get(_family(anchor))
    places = [at for at, name in enumerate(partners or ()) if kinds.fit(name, kind) == kinds.SAME]
    if kinds.fit(anchor.attributes.get("kind", ""), kind) or (partners and not places):
        return 0
    own, other = (set(colour_words(value_of(each, "colour"))) for each in (item, anchor))
    suits = bool(own & NEUTRALS) or other <= NEUTRALS
    return 1 + 0.5 * suits + (0.4 / (1 + places[0]) if places else 0)
