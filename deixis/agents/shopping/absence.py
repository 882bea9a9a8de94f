"""What to say when a phrase fits nothing."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from deixis.agents.shopping.replies import named
from deixis.agents.shopping.shop import Shop
from deixis.agents.shopping.tools.browsing import described
from deixis.core.reference import Referent
from deixis.language import kinds, lexicon
from deixis.language.english import plural, with_article
from deixis.language.phrases.phrase import Phrase

_DETERMINERS = "|".join(sorted(lexicon.DEFINITE | lexicon.INDEFINITE))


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
    if not shop.picture:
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
    people = any(each.kind == "person" for each in shop.scene.objects)
    if kinds.is_clothing(phrase.noun):
        return people
    return phrase.noun not in kinds.NOUNS or kinds.canonical(phrase.noun) in kinds.EASILY_MISSED
