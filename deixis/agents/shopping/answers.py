"""What a shopper's words add to a request that waits on a question."""

from deixis.agents.shopping.catalogue.products import SIZE
from deixis.agents.shopping.requests import ADD, CHANGE, REMOVE, SWAP, Asked
from deixis.graphs.turn import Request
from deixis.language.closed_forms import size_among
from deixis.language.tokens import plain_words

_ACTS = {ADD: ("add", "change"), SWAP: ("add", "change"), REMOVE: ("remove",), CHANGE: ("change",)}
"""The acts that, said while a tool's request waits, go on about that request."""


def amended(asked: Asked) -> Request | None:
    """The request that waits on a question, with what a reading adds to it."""
    reading, shop, turn = asked.reading, asked.shop, asked.turn
    waiting, question = turn.previous, turn.question
    assert waiting and question
    size = asked.size
    if question.about == "argument" and (answer := _with_options(asked, waiting)):
        return answer
    if question.about == "argument" and not size and reading.act in ("point", "other", "remark"):
        said = [reading.text, *reading.said("item", "quantity"), *plain_words(reading.text)]
        sizes = {
            size_among(question.choices, each)
            for each in said
            if len(each) > 1 or each == reading.text
        } - {None}
        if len(sizes) == 1:
            return with_value(waiting, question.attribute, str(sizes.pop()))
        if "all" in reading.flags and waiting.tool == REMOVE:
            return waiting.but(arguments=waiting.arguments | {"every_size": True})
    if reading.act not in ("point", *_ACTS.get(waiting.tool, ())) or "about" in reading.flags:
        return None
    name = "line" if question.attribute == "line" else "size"
    given = {name: size or reading.joined("line"), "quantity": asked.quantity}
    request = waiting.but(arguments=waiting.arguments | {k: v for k, v in given.items() if v})
    if question.about == "reading":
        request = request.but(unsure=reading.act == "point" and not any(given.values()), rival=None)
    phrase = asked.phrase
    if "other" in reading.flags and not phrase.describes:
        phrase = shop.phrase("the other one")
    options = shop.matching(shop.sort(phrase.noun), question.options) if phrase.noun else None
    elsewhere = options == [] and shop.vocabulary.is_noun(phrase.noun)
    if elsewhere and reading.act != "point" and "instead" not in reading.flags:
        return None
    if question.about == "referent":
        if elsewhere:
            return request.but(phrases=[phrase.text, *request.phrases[1:]], among=[])
        if phrase.describes or phrase.other or phrase.number:
            return request.answered_by(phrase.text, question.options)
        return request.answered_by("", question.options) if any(given.values()) else None
    names_another = phrase.other or (
        phrase.describes and not shop.matching(phrase.text, question.options)
    )
    if names_another and not (size and not phrase.noun and not phrase.colours):
        if reading.act != "point" and "instead" not in reading.flags:
            return None
        others = {k: v for k, v in request.arguments.items() if k != "options"}
        return request.but(
            phrases=[phrase.text], referents=request.referents[:-1], arguments=others
        )
    return request


def with_value(request: Request, option: str, value: str) -> Request:
    """A request, with the answer to a question on one of its arguments or its item's options."""
    if option in ("size", "line"):
        return request.but(arguments=request.arguments | {option: value})
    options = [*request.arguments.get("options", ()), f"{option}: {value}"]
    return request.but(arguments=request.arguments | {"options": options})


def _with_options(asked: Asked, waiting: Request) -> Request | None:
    """ "Navy, in a medium" settles every option that it names, whichever was asked for."""
    reading, shop, question = asked.reading, asked.shop, asked.turn.question
    assert question
    if reading.act == "yes" and len(question.choices) == 1:
        return with_value(waiting, question.attribute, question.choices[0])
    items, phrase = shop.referents(question.options), asked.phrase
    answers = reading.act in ("point", "other", "remark", "yes", "no", *_ACTS.get(waiting.tool, ()))
    if not items or not answers or reading.said("not") or "about" in reading.flags:
        return None
    names = phrase.names or shop.vocabulary.is_noun(phrase.noun)
    if names and not shop.matching(phrase.text, question.options):
        return None
    picks = shop.product(items[0]).picked([reading.text, phrase.text])
    if reading.act in ("yes", "no") and (own := size_among(question.choices, reading.act)):
        picks[question.attribute] = own
    if not (picks := {name: value for name, value in picks.items() if name != SIZE}):
        return None
    if waiting.tool == REMOVE or question.attribute == "line":
        words = [*(f"{name}: {value}" for name, value in picks.items()), asked.size]
        return with_value(waiting, question.attribute, ", ".join(filter(None, words)))
    for name, value in picks.items():
        waiting = with_value(waiting, name, value)
    given = {"size": asked.size, "quantity": asked.quantity}
    return waiting.but(arguments=waiting.arguments | {k: v for k, v in given.items() if v})
