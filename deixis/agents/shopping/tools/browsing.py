"""The tools that list, count and recommend."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from deixis.agents.shopping.replies import agree, named, sentence, the, value_of, with_price
from deixis.agents.shopping.shop import Shop, in_stock, number, size_among
from deixis.agents.shopping.tools.facts import facts, where
from deixis.core.reference import Referent
from deixis.language import kinds
from deixis.language.english import listed, plural, with_article
from deixis.language.lexicon import PAIRS
from deixis.language.vocabulary import colour_words, words_of
from deixis.tools.tool import Answer, Call, Tool

MAX_KINDS = 15
_ASKS_IF = re.compile(r"(?i)(is there|are there|do you|have you|can you see|(got )?any)\b")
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


class Sifting(Tool):
    """A tool whose phrases say which items to consider, and so may fit any number."""

    class Arguments(BaseModel):
        size: str = Field(default="", max_length=40, description="Only items in this size.")
        qualities: list[str] = Field(default=[], description="Words that must apply: waterproof.")
        order: Literal["", "price", "rating"] = Field(default="", description="Best first.")

    def sifted(self, call: Call) -> tuple[list[Referent], str]:
        """The referents that pass, and a sentence on whatever could not be checked."""
        shop: Shop = call.context
        places = {id_: at for at, id_ in enumerate(shop.view.objects)}
        items = sorted(call.referents, key=lambda item: places.get(item.id, 0))
        size, caveats = call.arguments.size, []
        if call.arguments.order:
            by_price = call.arguments.order == "price"
            items.sort(key=lambda item: _merit(item)[::-1] if by_price else _merit(item))
        for quality in call.arguments.qualities:
            if passing := [item for item in items if has_quality(shop, item, quality)]:
                items = passing
            elif shop.has_catalogue:
                caveats.append(f'The catalogue doesn\'t say "{quality}" of any of these.')
            else:
                caveats.append(f'I can\'t tell whether "{quality}" applies.')
        if size and any("sizes" in item.attributes for item in items):
            items = [item for item in items if size_among(item, size)]
        elif size:
            caveats.append("I have no sizes for these.")
        return items, "".join(f" {caveat}" for caveat in caveats)


def has_quality(shop: Shop, item: Referent, quality: str) -> bool:
    """Whether an item's words include one, or a column of that name says yes."""
    if quality in ("stock", "in stock"):
        return in_stock(item) != 0
    if quality in item.attributes:
        return str(item.attributes[quality]).lower() not in ("no", "n", "false", "0")
    known = shop.view.objects.get(item.id)
    named_so = any(quality in name.split() for name in item.attributes)  # "Long sleeve".
    return named_so or bool(known and words_of(known).has(quality))


class Find(Sifting):
    """List the items that fit a description, such as "jackets under $80" or "the cheapest hat"."""

    def run(self, call: Call) -> Answer:
        shop: Shop = call.context
        items, caveats = self.sifted(call)
        if not items:
            text = f"None of those comes in size {call.arguments.size}."
        elif len(items) == 1:
            item = items[0]
            asked: list[str] = [name for name in ("price", "rating") if name in item.attributes]
            asked += ["stock"] * (in_stock(item) == 0)
            seen = sentence(f"I can see {the(item)}{where(item, shop)}")
            text = facts(item, asked) if asked else seen if item.box else f"There is {the(item)}."
        elif any(map(shop.is_listed, items)):
            text = f"There are {len(items)}: {named(items)}."
        else:
            text = f"I can see {described(items)}."
        yes = items and not caveats and _ASKS_IF.match(call.message)
        return Answer(("Yes. " if yes else "") + text + caveats, _ids(items))


class Count(Sifting):
    """Count the items that fit a description."""

    def run(self, call: Call) -> Answer:
        items, caveats = self.sifted(call)
        shown = [item for item in items if item.box]
        if not items:
            text = "There are none."
        elif not shown:
            text = f"The catalogue has {_tally(items)}."
        else:
            unseen = len(items) - len(shown)
            also = f", and the catalogue has {unseen} more" if unseen else ""
            in_all = f": {len(shown)} in all" if " and " in _tally(shown) else ""
            text = f"I can see {_tally(shown)}{in_all}{also}."
        return Answer(text + caveats, _ids(items))


def _merit(item: Referent) -> tuple[float, float]:
    price = number(item, "price")
    return -(number(item, "rating") or 0), math.inf if price is None else price


def _for_sale(shop: Shop, items: Sequence[Referent]) -> list[Referent]:
    listed_or_all = (item for item in items if shop.is_listed(item) or not shop.has_catalogue)
    return [item for item in listed_or_all if in_stock(item) != 0]


class Recommend(Sifting):
    """Recommend the best rated of the items that fit a description, such as "a jacket"."""

    def run(self, call: Call) -> Answer:
        items, caveats = self.sifted(call)
        ranked = sorted(_for_sale(call.context, items), key=_merit)
        if not ranked:
            return Answer("Nothing that fits is in stock.")
        best = ranked[0]
        if not ranked[1:]:
            reason = "the only one that fits"
        elif number(best, "rating") is not None:
            reason = f"the best rated of {len(ranked)}, at {value_of(best, 'rating')}"
        elif number(best, "price") is not None:
            reason = f"the cheapest of {len(ranked)}"
        else:
            text = f"I have no prices or ratings to go by. There are {named(ranked)}."
            return Answer(text + caveats, _ids(ranked))
        return Answer(f"I'd suggest {with_price(best)}, {reason}.{caveats}", [best.id])


class Suggest(Tool):
    """Suggest other items that are like a given one, or that go with it."""

    class Arguments(BaseModel):
        relation: Literal["like", "goes_with"] = "like"
        wanted: str = Field(default="", description='What they must be: "blue ones", "shirts".')
        better: Literal["", "cheap", "expensive", "best"] = Field(
            default="", description="Cheaper, dearer or better rated than the given one."
        )

    def run(self, call: Call) -> Answer:
        shop, given, asked = call.context, call.referents, call.arguments
        pool = shop.matching(asked.wanted) if asked.wanted else shop.items()
        known = {(item.id, item.description) for item in given}
        pool = [item for item in _for_sale(shop, pool) if (item.id, item.description) not in known]
        pool = [item for item in pool if _beats(item, given, asked.better)]
        anchor = given[0]
        closeness = _affinity if asked.relation == "goes_with" else _likeness
        scores = {item.id: closeness(item, anchor) for item in pool}
        names_kind = any(kinds.NOUNS & {word, word[:-1]} for word in asked.wanted.lower().split())
        pool = [item for item in pool if scores[item.id] >= 1 or names_kind]
        if asked.relation == "like" and pool:
            nearest = int(max(scores[item.id] for item in pool))
            pool = [item for item in pool if scores[item.id] >= nearest]
        picks = sorted(pool, key=lambda item: (-scores[item.id], _merit(item)))[:3]
        how = {"": "like", "cheap": "cheaper than", "expensive": "dearer than"}.get(
            asked.better, "better rated than"
        )
        how = f"{'to go with' if asked.relation == 'goes_with' else how} {the(anchor)}"
        if picks:
            verb = "are" if picks[1:] else agree(picks[0], "is", "are")
            return Answer(sentence(f"{how}, there {verb} {named(picks)}"), _ids(picks))
        colours = listed(colour_words(asked.wanted), "or")
        what = (
            f"nothing in {colours}"
            if colours
            else "nothing that fits"
            if asked.wanted
            else "nothing"
        )
        return Answer(
            f"I have {what} {how.replace('cheaper', 'similar that is cheaper')}.", _ids(given)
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
