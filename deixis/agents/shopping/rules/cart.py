"""Requests about the cart. A question or a doubt never changes it."""

import re

from deixis.agents.shopping.rules.clause import Clause, call, say
from deixis.graphs.turn import Request
from deixis.language.english import number_of, plural
from deixis.language.phrases.phrase import Phrase
from deixis.tools.clarifying import rejects

CHANGES = ("add_to_cart", "remove_from_cart", "change_cart_item")

_NOT = r"don't|dont|do not|won't|never|can't|shouldn't|not (to|going|ready|sure|yet)|^not|no need"
_UNSURE = "if|might|maybe|before|thinking|later|whether"
_EVERYTHING = r"(everything|it all|all( (of )?(the |my )?items)?)"
_EMPTY = (
    r"(empty|clear|reset|cancel)( out)?( the)? cart|start (over|again)$"
    rf"|(remove|delete|cancel|clear) {_EVERYTHING}(?=$| from| in| please)|take {_EVERYTHING} out"
)
_PAY = r"check ?out( now| please)?$|place (the )?(cart|order)|to pay$|^pay|i pay$"
_REMOVE = r"remove|delete|drop|cancel §|rid of|take (§.* )?(out|off|away)|put (§ )?back"
_ADD = r"add|buy|purchase|^order|(to|i|'ll) order|(put|throw|pop|stick|place) §.* in(to)?|§ to cart"
_TAKE = r"(i|we) ('ll|will) (take|have|get|go (with|for))|let 's (get|take|go with)"
_WISH = r"i ('d|would) like §|i want §|get me|(can|could|may) i (get|have|take)"
_SET = r"^(make (it|that|them|those)|change|set|update|(i )?(only|just))"
_AMOUNT = re.compile(
    r"\b(?:to|it|that|them|those|want|need|only|just) (\w+)"
    r"(?: of (?:them|those))?(?: please| instead)?\W*$",
    re.IGNORECASE,
)
_BARE_COUNT = r"\b(?:add|remove|take|buy|want) (\w+)(?=$| to| from| please| out)"
_INSTEAD = re.compile(
    r"\b(?:make (?:it|that)|(?:change|switch|swap)(?: it| that)? (?:to|for)"
    r"|i'd rather (?:have|take)|i(?:'d| would)? prefer) (the .+)",
    re.IGNORECASE,
)
_SHOW = (
    r"cart|my total|the total$|^total$|subtotal|i owe|so far|do i have$|did you add"
    r"|(have|did) i (got|add|added|buy|bought|pick|picked|spent)"
)


def whole_cart(clause: Clause) -> list[Request]:
    if clause.holds(_PAY) and not clause.holds(_NOT):
        return [call("show_cart"), *say("I can't take payment: please pay the shop.")]
    if clause.asks or clause.holds(_NOT):
        return []
    regret = clause.holds("changed my mind$") and clause.follows(*CHANGES)
    if regret or clause.holds("^undo|take that back|^revert|^cancel that$"):
        return [call("undo")]
    return [call("empty_cart")] if clause.holds(_EMPTY) else []


def correction(clause: Clause) -> list[Request]:
    """Another item in place of the one just added: "make it the red one"."""
    previous, found = clause.turn.previous, _INSTEAD.search(clause.text)
    if not (previous and found and clause.follows("add_to_cart")) or clause.turn.options:
        return []
    requests = clause.reworded(found[1]).about("add_to_cart", **previous.arguments)
    requests[0].corrects = previous.referents
    return [] if clause.asks else requests


def removal(clause: Clause) -> list[Request]:
    if clause.asks or clause.says(_UNSURE):
        return []
    if clause.says(rf"({_NOT})( \w+){{0,2}} (remove|delete|take|drop|empty|clear)"):
        return say("All right, I've left your cart as it is.")
    if swap := re.match(r"(?i)(?:replace|swap|switch) (.+?) (?:with|for) (.+)", clause.text):
        old, new = map(clause.reworded, swap.groups())
        return [*old.about("remove_from_cart"), *by_quantity("add_to_cart", new)]
    unwanted = clause.says("(don't|dont|do not|no longer) (want|need) §") and clause.sure
    if clause.says(_REMOVE) or (unwanted and clause.shop.cart.lines and not clause.turn.options):
        return by_quantity("remove_from_cart", clause)
    return []


def change(clause: Clause) -> list[Request]:
    if clause.asks or clause.turn.options or not clause.shop.cart.lines:
        return []
    amount = _AMOUNT.search(clause.text)
    quantity = number_of(amount[1].lower()) if amount else None
    if amount and quantity is not None and clause.holds(_SET):
        subject = clause.reworded(clause.text[: amount.start(1)])
        return subject.about("change_cart_item", quantity=quantity, size=clause.size)
    only_a_size = clause.follows(*CHANGES) and not clause.words.replace("please", "").strip()
    if clause.size and (clause.holds(_SET) or only_a_size):
        return clause.about("change_cart_item", size=clause.size)
    return []


def addition(clause: Clause) -> list[Request]:
    particular = any(not each.indefinite or each.number or each.other for each in clause.sure)
    # While a question is open, "I'll take the red one" only answers it.
    wished = (clause.says(_TAKE) or (clause.says(_WISH) and particular)) and not (
        clause.turn.options or clause.facets or clause.says("look|details|info|information|compare")
    )
    again = clause.holds(r"^(\w+ more|another( one)?)( please)?$") and clause.follows("add_to_cart")
    if clause.asks or not (clause.says(_ADD) or (wished and clause.sure) or again):
        return []
    if clause.says(_NOT):
        return say("All right, I've left your cart as it is.")
    browsing = clause.says("(want|like|looking|need|can i) (to )?(buy|order|purchase)")
    if clause.says(_UNSURE) or (browsing and not particular) or clause.says("add up"):
        return []
    requests = by_quantity("add_to_cart", clause)
    # "Sorry, can you add the hat?" replaces nothing, but "no, add the other one" does.
    other = any(each.other for each in clause.phrases) and rejects(clause.turn.message)
    replaces = other or clause.holds("instead|meant|rather")
    if clause.turn.previous and clause.follows("add_to_cart") and replaces:
        requests[0].corrects = clause.turn.previous.referents
    return requests


def contents(clause: Clause) -> list[Request]:
    # "How much is the hat in my cart?" is about the hat.
    return (
        [call("show_cart")] if clause.holds(_SHOW) and not (clause.sure and clause.facets) else []
    )


def by_quantity(tool: str, clause: Clause) -> list[Request]:
    """A request for each phrase, with "two red hats" read as a quantity of one item."""
    count, bare = None, re.search(_BARE_COUNT, clause.words)
    if times := re.search(r"(?i)(?<!\w)(?:x ?(\d{1,9})|(\d{1,9}) ?x|(twice))(?!\w)", clause.text):
        count, clause = int(times[1] or times[2] or 2), clause.without(times)
    elif bare and number_of(bare[1]) is not None and not any(each.names for each in clause.sure):
        count, clause = number_of(bare[1]), clause.reworded("")
    odd = re.search(r"(?<![\w.,])(-\d|0 |zero |\d+\.\d+ )", clause.text)
    if odd and not any(each.limits or each.names for each in clause.phrases):
        return say("Give the quantity as a whole number, from 1 up.")
    requests = []
    for phrase in clause.phrases or [Phrase(text="it")]:
        quantity, words = quantified(phrase)
        quantity = count if quantity is None else quantity
        requests.append(call(tool, [words], quantity=quantity, size=clause.size))
    return requests


def quantified(phrase: Phrase) -> tuple[int | None, str]:
    """A phrase as a quantity and the words for one item: 2 and "the red hat"."""
    first, _, rest = phrase.text.partition(" ")
    quantity = 1 if first.lower() == "another" else phrase.number
    if quantity is None or first.lower() in ("the", "both", "all", "those", "these"):
        return None, phrase.text
    rest = re.sub(
        r"(?i)^((more|extra|pairs?|\w+(?= of )|of|the|those|these|them|that|this)\b ?)+", "", rest
    )
    if phrase.noun:
        rest = re.sub(rf"(?i)\b{re.escape(plural(phrase.noun))}\b", phrase.noun, rest)
    rest = re.sub(r"(?i)\bones\b", "one", rest)
    return quantity, f"the {rest}" if rest not in ("", "one") else "it"
