"""Reading a search, a count or a summary, which may build on the last one."""

from typing import Any, NamedTuple

from deixis.agents.crisis.desk import Desk
from deixis.agents.crisis.rules.conditions import Conditions
from deixis.agents.crisis.rules.phrasing import (
    NUMBER,
    POSTS,
    THOSE,
    cut,
    find,
    is_request,
    whole,
    without,
)
from deixis.agents.crisis.selection import Selection
from deixis.agents.crisis.tools.overview import MAX_PAGE, PAGE
from deixis.graphs.turn import Request
from deixis.language.english import number_of

URGENT = "people trapped, injured or missing who urgently need help"

_URGENCY = (
    r"(?:(?:most|top|highest|high|urgent\w*|priorit\w+|critical|serious|important|attention|need\w*"
    r"|help|first|cases?) ?)+"
)
_SUMMARY = (
    r"\b(?:summar\w+|overview|recap|brief\w*|digest|sitrep|rundown|sum (?:it )?up|catch me up"
    r"|situation|what(?:'s| is| has)? (?:going on|happen\w+)|compare)\b"
)
_FACETS = {
    "category": r"categor(?:y|ies)|labels?|class(?:es)?|(?:kinds?|types?) of (?:aid|help|posts?)",
    "event": r"events?|disasters?|cris[ei]s",
    "author": r"authors?|users?|accounts?|posters?",
}
_EACH = (
    r"(?:by|per|each|every|across|which|what|how many|number of|list|count|top|most \w+|all)"
    r"(?: (?:the|of|different|distinct|unique|are))*"
)
_WHO_POSTS = (
    r"\bwho(?:'s| is| has)? (?:(?:post|tweet|wr)\w* (?:the )?most|posting$)"
    r"|\bhow many people (?:have )?(?:post|tweet)\w*"
)
_OF_A_BREAKDOWN = (
    r"\b(?:break\w*|down|broken|split|group\w*|most|common|biggest|largest|counts?|numbers|cover\w*"
    r"|distribution|active|busiest|people|need\w*)\b"
)
# "How many people are missing?" asks what the posts say, and not how many there are.
_OF_POSTS = (
    rf"\b(?:{POSTS}|data|store)\b|^count|^total$"
    r"|how many(?: (?:of|are|were|is|in|from|by|about|do|did|have|has|with|for|mention|need)\b|$)"
)
_END = (
    r"\b(?P<end>latest|newest|(?:most )?recent(?:ly)?|new|last|oldest|earliest|first|top)\b"
    r"(?! (?:\w+ ?)?(?:min|hour|h\b|day|week|month)| (?:aid|responder|seen|night|priorit))"
    r"(?!(?-i: [A-Z]))"
)
_MORE = (
    rf"(?:(?:show|give|see|list|load|me|some|any|the|are there|is there) )*"
    rf"(?:(?P<count>{NUMBER}) )?(?:more|next|others|rest)(?: (?:page|{POSTS}|{NUMBER}))?"
    r"|continue|go on|keep going|(?:what|anything) else"
)
_THE_LIST = (
    r"(?:show|list|see|display|read)(?: me)?(?: all(?: of)?)? (?:them|those|these)"
    rf"(?: all| {POSTS})?|which(?: ones| {POSTS})?(?: are (?:they|those))?|what are they"
)


class Purpose(NamedTuple):
    tool: str
    """Empty if the message names none."""
    arguments: dict[str, Any]
    rest: str
    """The message without the words for those."""


def purpose(text: str) -> Purpose:
    summary = find(_SUMMARY, text)
    for facet, nouns in _FACETS.items():
        found = find(rf"\b{_EACH} (?:{nouns})\b(?! @?\w*[\d_])", text)
        if found := found or (find(_WHO_POSTS, text) if facet == "author" else None):
            rest = without(f"{_OF_A_BREAKDOWN}|{_SUMMARY}", cut(found), " ")
            tool = "summarise" if summary and facet != "author" else "count"
            return Purpose(tool, {"by": facet}, rest)
    if found := find(r"\b(?:break(?: it| them| that)? ?down|stats|statistics)\b", text):
        return Purpose("count", {"by": "category"}, cut(found))
    if found := find(r"\b(?:how many|^count|number of|^total|tally|how much data)\b", text):
        return Purpose("count" if find(_OF_POSTS, text) else "search", {}, cut(found))
    if summary:
        return Purpose("summarise", {}, cut(summary))
    if found := find(rf"(?:\b(?P<before>{NUMBER}) )?{_END}(?: (?P<after>{NUMBER})\b)?", text):
        ends = {"top": "best", "oldest": "oldest", "earliest": "oldest", "first": "oldest"}
        single = "1" if find(r"\b(?:post|report|tweet|message)\b", text) else None
        order = ends.get(found["end"].lower(), "newest")
        size = _size(found["before"] or found["after"] or single)
        return Purpose("search", {"order": order, "limit": size}, cut(found))
    if found := find(rf"(?:^|\b(?:me|show|list|find|get) )({NUMBER})(?= (?:\w+ )?{POSTS})", text):
        return Purpose("search", {"limit": _size(found[1])}, cut(found))
    return Purpose("", {}, text)


def _size(word: str | None) -> int:
    return min(number_of((word or "").lower()) or PAGE, MAX_PAGE)


def _last(desk: Desk) -> tuple[dict[str, Any], dict[str, Any]]:
    """The last search, count or summary, and its conditions alone."""
    last = desk.memory.get("selection", {})
    return last, Selection.model_validate(last).conditions()


def continuation(text: str, desk: Desk) -> Request | None:
    """The next page of the last list, or the list behind the last count."""
    last, conditions = _last(desk)
    conditions["order"] = last.get("order", "best")
    if last and whole(_THE_LIST, text):
        size = MAX_PAGE if last["tool"] == "search" else 2 * PAGE
        return Request(tool="search", arguments=conditions | {"limit": size})
    if not (found := whole(_MORE, text)):
        return None
    if not last:
        return Request(says="There is no list to go on with. What shall I search for?")
    shown = max(desk.numbers, default=0) if last["tool"] == "search" else 0
    page = {"skip": shown, "limit": _size(found["count"])}
    return Request(tool="search", arguments=conditions | page)


def about_many(text: str, follows: bool, desk: Desk) -> list[Request]:
    """`follows` says that the message opened like "and ..." or "what about ..."."""
    facet = f"(?:{'|'.join(_FACETS.values())})"
    if both := whole(
        rf"(.*\b(?:by|per) )({facet}) and (?:by |per )?({facet})((?!.* and ).*)", text
    ):
        texts = [f"{both[1]}{each}{both[4]}" for each in (both[2], both[3])]
        return [request for each in texts for request in about_many(each, follows, desk)]
    tool, arguments, rest = purpose(text)
    last, carried = _last(desk)
    narrows = bool(find(rf"{THOSE}|^(?:only|just) ", text))
    fragment = not tool and not is_request(without(r"^(?:(?:what|how) about|only) ", text))
    bare = whole(r"how many(?: are there)?|(?:by|per) \w+", text)
    if not (narrows or bare or (follows and fragment)):
        carried = {}
    elif last and fragment:
        tool = last["tool"]
        arguments = {name: last[name] for name in ("by", "order") if last.get(name)}
    requests = []
    for found in Conditions(rest, desk, counting=tool in ("count", "summarise")).selections():
        if not (found or tool or find(rf"\b(?:{POSTS}|all|everything|news|have|got)\b", text)):
            return []
        if whole(_URGENCY, found.get("topic", "")):
            found["topic"] = URGENT
        # "And rescue?" takes the place of the last subject, where "only rescue" adds to it.
        replaced = found.keys() & {"topic", "category"} and not narrows
        dropped = ("topic", "verbatim", "category") if replaced else ()
        kept = {name: value for name, value in carried.items() if name not in dropped}
        overview = "topic" not in found and find(r"\b(?:know|tell me) about\b", text)
        chosen = tool or ("summarise" if overview else "search")
        requests.append(Request(tool=chosen, arguments=kept | found | arguments))
    return requests
