"""Questions about particular items, and about the picture."""

import re

from deixis.agents.shopping.rules.cart import CHANGES, by_quantity, quantified
from deixis.agents.shopping.rules.clause import Clause, call
from deixis.graphs.turn import Request
from deixis.language.english import plural
from deixis.tools.clarifying import rejects

_ABOUT = (
    r"(tell|know|say)( me)?( more| something)? about|describe|details?|info|information"
    r"|tell me more|^(what|who|whats) ('s |is |are )?§$|looks? like"
)
_THE_PICTURE = "picture|photo|image|scene|room"
# An "it" that stands for no thing, whatever was mentioned before.
_EMPTY_IT = re.compile(
    r"\bit(?:'s)? (?:(?:rain|snow)ing|sunny|cloudy|foggy|windy|stormy|overcast|crowded"
    r"|(?:day|night)(?: ?time)?|morning|evening|(?:dark|light|cold|warm) out(?:side)?)\b"
    r"|\b(?:time|time of \w+|season|weather) is it\b",
    re.IGNORECASE,
)
_BARE = re.compile(
    r"((no|nope|not|sorry|oops|wait|actually|i|mean|meant|said|what|how|about|and|or|for|of|§|too|instead"
    r"|as|well|please|then|plus)( |$))+"
)


def look_up(clause: Clause) -> list[Request]:
    facets = clause.facets
    if clause.sure and clause.says("total|together|altogether") and not facets:
        facets = ["price"]
    if not (facets or clause.size):
        return []
    unlisted = {"material", "pattern"} - clause.shop.view.attributes
    if clause.shop.picture and facets and set(facets) <= unlisted:
        return visual(clause)
    # An unknown word is the subject in "how much are kayaks?", but not in "price again?".
    named = clause.says("(is|are|for|of|does|do) §") or not clause.last
    phrases = clause.phrases if named else clause.sure
    phrases = [each for each in phrases if clause.is_familiar(each)] or phrases[:1]
    texts = [each.text for each in phrases] or ["it"]
    quantity = None
    if facets == ["price"] and len(phrases) == 1:
        quantity, texts[0] = quantified(phrases[0])
    total = clause.says("total|together|altogether|for §") and "price" in facets
    arguments = {"attributes": facets, "size": clause.size, "quantity": quantity}
    return [call("look_up", texts, total=total or None, **arguments)]


def place(clause: Clause) -> list[Request]:
    if clause.says("where|locate|point (to|at|out)") and not clause.holds("made|from$|taken"):
        return clause.about("locate") if clause.phrases else []
    return []


def description(clause: Clause) -> list[Request]:
    if not (clause.says(_ABOUT) or clause.holds("^tell me more")):
        return []
    looks = clause.says("looks? like") or (
        clause.says("describe") and not clause.shop.has_catalogue
    )
    if (looks and clause.shop.picture) or (not clause.sure and clause.says(_THE_PICTURE)):
        return _look(clause)
    return clause.about("look_up")


def visual(clause: Clause) -> list[Request]:
    """Any other question."""
    asked = clause.asks or clause.says("^read") or clause.holds("^how many")
    return _look(clause) if asked and not clause.says("^(what|how) about") else []


def _look(clause: Clause) -> list[Request]:
    shop = clause.shop
    subjects = [each for each in clause.sure if not each.indefinite]
    subjects += [each for phrase in clause.sure for _, near in phrase.relations for each in near]
    subject = next(filter(clause.is_familiar, subjects), subjects[0] if subjects else None)
    if shop.picture and _EMPTY_IT.search(clause.text):
        return [call("look_around", question=clause.text)]
    if subject and subject.pronoun and not (subject.noun or clause.last or shop.has_catalogue):
        subject = None  # Nothing has been mentioned, so "it" is the picture.
    if subject:
        # The model is shown the item alone, where "on the left" would mislead it.
        placed = subject.places or subject.relations or subject.ordinal or subject.ranking
        short = f"the {subject.noun}" if subject.noun else "it"
        question = clause.text.replace(subject.text, short) if placed else clause.text
        return [call("look_at", [subject.text], question=question)]
    if shop.picture and (not shop.has_catalogue or clause.says(_THE_PICTURE)):
        return [call("look_around", question=clause.text)]
    return []


def follow_up(clause: Clause) -> list[Request]:
    """A phrase alone: an answer to the open question, or the last request about something else."""
    previous, bare = clause.turn.previous, bool(_BARE.fullmatch(clause.sentence.frame))
    if clause.turn.options:
        nouns = [each.noun for each in clause.sure if clause.vocabulary.is_noun(each.noun)]
        options = clause.turn.options
        if not nouns or any(clause.shop.matching(f"any {plural(noun)}", options) for noun in nouns):
            return []
    elif not any(
        (clause.is_familiar(each) and not each.guessed) or (bare and each.determiner)
        for each in clause.phrases
    ):
        known = any(clause.shop.matching(each.text) for each in clause.phrases)
        return clause.about("look_up") if known else []
    if previous and bare and (again := _again(previous, clause)):
        return again
    if any(each.indefinite for each in clause.phrases):
        return [call("find", [each.text]) for each in clause.phrases]
    return clause.about("look_up")


def _again(previous: Request, clause: Clause) -> list[Request]:
    corrects = rejects(clause.turn.message)
    if previous.tool in CHANGES and (clause.says("about") or "?" in clause.original):
        return []
    if previous.tool in CHANGES and not corrects:
        # Only a plain "and the hat" changes the cart again.
        more = re.match(r"(?i)\W*(and|also|plus)\b", clause.original) or clause.says("too|as well")
        return by_quantity(previous.tool, clause) if more else []
    listing = previous.tool in ("find", "count", "recommend")
    if listing and not all(each.indefinite for each in clause.phrases):
        return []
    if previous.tool == "compare" or not (previous.phrases or previous.referents):
        return []
    arguments = {k: v for k, v in previous.arguments.items() if k != "qualities"}
    if previous.tool == "look_at":
        asked = clause.reworded(arguments.get("question") or previous.message)
        named = [each.text for each in asked.sure if not each.indefinite]
        arguments["question"] = asked.text.replace(named[0], "it") if named else asked.text
    (request,) = clause.about(previous.tool, **arguments)
    request.corrects = previous.referents if corrects else []
    return [request]
