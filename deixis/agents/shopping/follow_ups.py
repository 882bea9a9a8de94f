"""Words with no verb, such as "and the hat" or "no, in L": the last request, with a difference."""

from deixis.agents.shopping.requests import (
    ADD,
    CHANGE,
    LISTINGS,
    MATCH_PHOTO,
    REMOVE,
    SWAP,
    Asked,
    call,
)
from deixis.agents.shopping.shop import size_among
from deixis.graphs.turn import Request

_ACTS = {ADD: "add", SWAP: "add", REMOVE: "remove", CHANGE: "change"}


def follow_up(asked: Asked) -> list[Request]:
    reading, turn, last = asked.reading, asked.turn, asked.turn.previous
    implied = "the other one" if "other" in reading.flags else "both" * ("all" in reading.flags)
    named = reading.joined("item") or implied
    if not (named or asked.size or asked.quantity or reading.said("not")):
        return []
    asked_at, unsized = turn.memory.get("unsized", (None, {}))
    if asked.size and not named and asked_at == len(turn.history) - 1:
        arguments = unsized["arguments"] | {"size": asked.size}
        return [Request(tool=ADD, arguments=arguments, referents=unsized["referents"])]
    if implied and not reading.said("item"):
        asked = Asked(reading.naming(implied), asked.shop, turn)
    if last and last.tool in _ACTS:
        if "about" not in reading.flags and (requests := _after_a_change(asked, last)):
            return requests
    elif asked.quantity and "about" not in reading.flags:
        return [each.but(unsure=True) for each in asked.taken_as("add")]
    elif (
        last
        and last.tool == MATCH_PHOTO
        and asked.phrase.colours
        and not asked.phrase.noun
        and _names_a_sort(asked)
    ):
        return [call(MATCH_PHOTO, **last.arguments | {"wanted": named})]
    elif last and last.tool in LISTINGS and (not named or _names_a_sort(asked)):
        return [_listed_again(asked, last)]
    elif (
        last
        and last.referents
        and (named or last.tool == "look_up")
        and last.tool not in (*LISTINGS, "compare", "keep_only")
    ):
        size = {"size": asked.size} if asked.size and last.tool == "look_up" else {}
        return [call(last.tool, asked.items or ["it"], **last.arguments | size)]
    return asked.taken_as("find" if _names_a_sort(asked) or reading.said("not") else "look_up")


def _names_a_sort(asked: Asked) -> bool:
    phrase = asked.phrase
    particular = phrase.determiner or phrase.pronoun or phrase.noun or phrase.names
    return phrase.indefinite or not particular


def _listed_again(asked: Asked, last: Request) -> Request:
    [again] = asked.taken_as("find")
    kinds = {each.attributes.get("kind") for each in asked.shop.referents(last.referents)}
    if not asked.phrase.noun and len(kinds) == 1:
        again.phrases = [f"any {kinds.pop()} {asked.reading.joined('item')}".strip()]
    kept = {key: value for key, value in last.arguments.items() if key != "qualities"}
    return again.but(tool=last.tool, arguments=kept | again.arguments)


def _after_a_change(asked: Asked, last: Request) -> list[Request]:
    flags, memory, act = asked.reading.flags, asked.turn.memory, _ACTS[last.tool]
    named, adding = bool(asked.reading.said("item")), act == "add"
    refused = bool(last.says) or memory.get("last_change", {}).get("before") == memory.get(
        "cart", []
    )
    if "also" in flags:
        return asked.taken_as(act)
    said = asked.reading.joined("quantity")
    if (
        refused
        and not asked.size
        and any(size_among(each, said) for each in asked.shop.referents(last.referents))
    ):
        # After "not in 20cm", a bare "24" is a size.
        return [call(last.tool, ["it"], **last.arguments | {"size": said})]
    if not named and not (refused and adding):
        return asked.taken_as("change") if act != "remove" and not asked.reading.said("not") else []
    if not (refused or asked.quantity or flags & {"instead", "other"}):
        return []
    [request] = asked.taken_as(act, *["instead"] * (adding and not refused))
    # Another item keeps the quantity. Whether it keeps the size depends on the sizes that it has.
    kept = {k: v for k, v in last.arguments.items() if k == "quantity" or not (adding and named)}
    # "The red one" may be a second try or only a question, and "two bags" more or a replacement.
    unsure = named and not flags and not (refused and (asked.size or asked.quantity))
    corrects = [] if adding else last.referents
    return [request.but(arguments=kept | request.arguments, corrects=corrects, unsure=unsure)]
