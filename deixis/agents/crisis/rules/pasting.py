"""Telling a pasted post from a request, so that its words are never read as one."""

import re

from deixis.agents.crisis.rules.phrasing import (
    PICTURES,
    POLITE,
    POSTS,
    find,
    is_request,
    readings,
    whole,
)
from deixis.memory.duplicates import RETWEET

_TRIAGE = r"(?:triage|classify|categori[sz]e|assess|analy[sz]e|evaluate)"
_THING = rf"(?:{POSTS}|text|one|{PICTURES}|caption)"
_QUOTED = r"""["\u201c'](?P<text>.{8,})["\u201d']"""
_STOP = r"\W{0,4}"
_SAYS = r"(?:just )?(?:says|said|wrote|writes|posted|tweeted|sent)"
_SOURCE = r"(?: (?:from|by) @?(?P<author>[\w.-]+(?: [\w.-]+)?))?"
_LEAD = (
    rf"{POLITE}(?:{_TRIAGE}|(?:label|check|look at) (?:this|the following)"
    rf"|(?:(?:an? )?new |another |incoming )?(?:{_THING}|paste|label|check)(?= ?:| from| by| -)"
    r"|(?:is|was) (?:this|it|that)|wh(?:at|ich) (?:category|label|kind|type|class)"
    r"|what(?:'s| is) (?:this|the (?:category|label))|(?:what|how) about (?:this|that)"
    rf"|what do you (?:make|think)|how (?:would|do|should) (?:you|i) (?:label|{_TRIAGE})"
    r"|here(?:'s| is)|(?:(?:we|i)(?:'ve| have)? )?(?:just )?(?:got|received|saw|found)"
    rf"|some(?:one|body) {_SAYS})\b[^:\"\u201c]{{0,60}}?"
)
_INTRODUCED = [
    rf"{_LEAD}{_SOURCE}(?: ?:(?!//|\d\d\b)| [-\u2013\u2014] ) ?(?P<text>.+)",
    rf"{POLITE}(?:is|was) {_QUOTED} (?:an? )?(?:informative|useful|relevant|humanitarian|about).*",
    rf"{_LEAD}{_SOURCE} {_QUOTED}{_STOP}",
    rf"{POLITE}(?:is|was) this(?: {_THING})? \w+\? (?P<text>.+)",
    rf"@(?P<author>[\w.-]+)(?: ?:| {_SAYS}:?) (?P<text>.+)",
    rf"(?P<author>[\w.-]+) {_SAYS}: (?P<text>.+)",
    rf"{_QUOTED}{_STOP}(?:{_LEAD})?",
]
_OF_A_SENTENCE = (
    r" (?:is|are|was|were|has|have|will|can|can't|needs?|just|down|today|tonight|now)\b|^need\b"
    r"|^(?:it|there)'s"
    r"|(?<= )\w+ed(?: (?:on|in|at|by|near|under|after|for|the|an?)\b|$)|\w[,.:!](?: |$)"
)
_OF_THE_DESK = rf"\b(?:{POSTS}(?! of\b)|summary|categor(?:y|ies)|label\w*|informative|unsure)\b"


def introduced(message: str) -> dict[str, str] | None:
    """The text and author of a post that a message marks as one: "triage: ...", quotes, RT."""
    if RETWEET.match(message):
        return {"text": message}
    for found in readings(_INTRODUCED, message):
        author = found.groupdict().get("author") or ""
        if not author and (signed := whole(r"@([\w.-]+): (.+)", found["text"])):
            return {"text": signed[2], "author": signed[1]}
        text = (whole(rf"{_QUOTED}{_STOP}", found["text"]) or found)["text"]
        return {"text": text, "author": author} if author else {"text": text}
    return None


def after_triage(message: str) -> str | None:
    """What follows the word triage, which may be a post or a reference to one."""
    lead = rf"{POLITE}{_TRIAGE}\b(?: (?:this|the following)(?: {_THING})?\b)?"
    found = whole(rf"{lead}[.,?]? ?(.*)", message)
    return found[1].strip() if found else None


def reads_like_a_post(message: str) -> bool:
    """Whether a message with no introduction has the marks of a post, and not of a request."""
    words = len(message.split())
    if find(r"https?://", message) and words > 1:
        return True
    of_the_desk = find(_OF_THE_DESK, message)
    if is_request(message):
        loud = message.endswith("!") and words > 7 and not find(r"\bme\b", message)
        return not of_the_desk and (loud or words >= 20)
    body = re.sub(rf"(?i)^{POLITE}", "", message)
    marks = [
        words > 3 and find(r"(?<!\w)#[^\W\d]|\w!", body),
        words > 4 and find(r"\b(?:my|our|we're|we are|we need|i'm|i am|us)\b", body),
        words > 7 and re.search(r"\w\w[.!?]+ +[A-Z]", body),
        words >= 18,
    ]
    return any(marks) and not (of_the_desk and words < 12)


def is_statement(message: str) -> bool:
    """Whether a message that nothing else explains is a sentence, and not words to search for."""
    asks = is_request(message) or message.endswith("?") or find(_OF_THE_DESK, message)
    words = len(message.split())
    return not asks and (words >= 8 or (words >= 4 and bool(find(_OF_A_SENTENCE, message))))
