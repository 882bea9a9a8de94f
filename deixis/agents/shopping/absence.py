"""What to say when a phrase fits nothing."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from deixis.agents.shopping.replies import named
from deixis.agents.shopping.requests import ADD, CHANGE, LISTINGS, REMOVE, SWAP, call
from deixis.agents.shopping.shop import Shop
from deixis.agents.shopping.tools.browsing import described
from deixis.core.reference import Referent
from deixis.graphs.turn import Request
from deixis.language import kinds, lexicon
from deixis.language.english import plural, with_article
from deixis.language.phrases.phrase import Phrase

IN_THE_CART = (REMOVE, CHANGE, "keep_only")
"""The tools whose phrases mean something in the cart."""
_DETERMINERS = "|".join(sorted(lexicon.DEFINITE | lexicon.INDEFINITE))


def instead(shop: Shop, words: str, request: Request, in_focus: Sequence[Referent]) -> Request:
    """What to do in place of a request whose first phrase fits nothing."""
    said = shop.phrase(words)
    if request.tool in IN_THE_CART or (request.tool == SWAP and not request.referents):
        wanted = request.tool == SWAP or (
            request.tool == CHANGE and request.arguments.get("quantity")
        )
        if wanted and said.describes and shop.matching(shop.sort(request.phrases[-1])):
            kept = {k: v for k, v in request.arguments.items() if k in ("quantity", "size")}
            return request.but(tool=ADD, phrases=request.phrases[-1:], arguments=kept, unsure=True)
        absent = "I can't find that in your cart. " if shop.cart.lines else ""
        return Request(says=absent + shop.cart.summary())
    alike = shop.matching(f"any {plural(said.noun)}") if said.noun else []
    alike = [each for each in alike if shop.is_listed(each)] or alike
    alike = alike or ([] if said.noun or not said.describes or in_focus[1:] else list(in_focus))
    # A catalogue that gives no colour can't say that its one sweater isn't the red one.
    unsaid = len(alike) == 1 and not (said.colours and "colour" in alike[0].attributes)
    if request.tool == ADD and unsaid and shop.is_listed(alike[0]) and not said.limits:
        return _to_confirm(request, alike[0])
    if not alike and may_be_undetected(said, request.tool, request.arguments, shop):
        return call("look_around", question=request.message, about_unseen=thing(said))
    unknown = said.noun and not shop.vocabulary.knows(said.noun)
    if unknown and request.tool in LISTINGS and "description" in shop.vocabulary.attributes:
        need = re.sub(rf"(?i)^(({_DETERMINERS}|anything) )+", "", said.text)
        qualities = [" ".join([need, *request.arguments.get("qualities", ())])]
        return request.but(
            phrases=["anything"], arguments=request.arguments | {"qualities": qualities}
        )
    if not alike and shop.has_catalogue and (near := _by_meaning(shop, said)):
        if request.tool in (ADD, SWAP) and not near[1:]:
            return _to_confirm(request, near[0])
        says = f"{not_there(said, [], shop)} The closest I have: {named(near)}."
        return request.but(says=says, phrases=[], referents=[each.id for each in near])
    if request.tool in LISTINGS and (request.referents or request.phrases[1:]):
        return request.but(phrases=request.phrases[1:])
    # The request stays on record, so that "the first one, then" can take it up.
    ids = [each.id for each in alike]
    return request.but(says=not_there(said, alike, shop), phrases=[], referents=ids)


def _to_confirm(request: Request, item: Referent) -> Request:
    request = request.but(unsure=True)
    request.settle([item.id])
    return request


def _by_meaning(shop: Shop, said: Phrase) -> list[Referent]:
    unknown = said.noun and not shop.vocabulary.knows(said.noun)
    name = unknown and shop.meanings.name(f"the {said.noun}", shop.vocabulary)
    return shop.matching(f"any {name}") if name else []


def thing(phrase: Phrase) -> str:
    """A phrase as something that is not there: "a green jacket", "any hats under $5"."""
    if not (phrase.noun or phrase.names) or phrase.ordinal or phrase.ranking or phrase.number:
        return "anything like that"
    if phrase.pronoun or phrase.text.lower() in lexicon.SOMETHING:
        return with_article(phrase.noun)
    words = re.sub(rf"(?i)^(({_DETERMINERS}|other) )+", "", phrase.text)
    several = phrase.plural or plural(phrase.noun) in words.lower().split()
    if phrase.other:
        return f"any other {words}"
    return f"any {words}" if several else with_article(words)


def not_there(phrase: Phrase, alike: Sequence[Referent], shop: Shop) -> str:
    """`alike` are the things of the phrase's kind that are there."""
    if not phrase.describes:
        return "There is no other one." if phrase.other else "I can't tell which item you mean."
    if not shop.picture or shop.has_shoppers_photo:
        absent, present = f"I can't find {thing(phrase)}.", "I do have"
    else:
        where = "here" if shop.has_catalogue else "in the picture"
        absent, present = f"I don't see {thing(phrase)} {where}.", "I do see"
    if not alike:
        return absent
    return f"{absent} {present} {named(alike) if shop.is_listed(alike[0]) else described(alike)}."


def may_be_undetected(phrase: Phrase, tool: str, arguments: Mapping[str, Any], shop: Shop) -> bool:
    """Whether a thing that the describer didn't report could be in the picture all the same."""
    visual = tool == "look_at" or arguments.get("attributes") == ["colour"]
    asks_if_there = tool in ("find", "count", "locate", "look_up")
    if not (shop.picture and phrase.noun and not shop.is_demo):
        return False
    if not (visual or (asks_if_there and not shop.has_catalogue)):
        return False
    if tool == "look_up" and not visual and arguments.get("attributes"):
        return False  # A picture cannot show a price, so the model is not asked for one.
    people = any(each.kind == "person" for each in shop.view.scene.objects)
    if kinds.is_clothing(phrase.noun):
        return people
    return phrase.noun not in kinds.NOUNS or kinds.canonical(phrase.noun) in kinds.EASILY_MISSED
