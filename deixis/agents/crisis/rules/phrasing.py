"""Pieces of English that the crisis assistant's rules share. Letter case never counts."""

import re
from collections.abc import Iterator

POSTS = r"(?:posts?|reports?|tweets?|messages?|ones|items?|entries|results?|updates|stuff)"
PICTURES = r"(?:photo(?:graph)?s?|pictures?|pics?|images?)"
WROTE = r"(?:post|sa[iy]|writ|wrote|tweet|report|sen[dt]|shar)\w*"
NUMBER = r"(?:\d{1,3}|one|two|three|four|five|six|seven|eight|nine|ten|twelve)"
THOSE = r"\b(?:those|these|them|(?:which|only|just)(?: the)? ones)\b"
POLITE = (
    r"(?:(?:please|pls|ok(?:ay)?|so|now|and|then|also|just|hi|hello|hey|thanks|thank you|great|good"
    r"|right|actually|well|hmm+|oh|sorry|wait|(?:can|could|would|will) (?:you|u)|let'?s"
    r"|(?:can|could|may) (?:i|we)(?: (?:get|have))?|do you know"
    r"|(?:i|we)(?: want|'d like| would like| need)(?: you)? to)\b[,.!]? +)*+"
)
_OPENS_A_REQUEST = (
    r"(?:search|find|show|list|count|summari[sz]e|(?:give|tell|get) me|look (?:for|up)|pull up"
    r"|display|compare|break ?down|more|only|know|see|check|i'?m looking for|how|what(?! an? )"
    r"|whats|which|who|when|where|why|any|anything|is|are|was|were|do|does|did|has|have)\b"
)


def find(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.IGNORECASE)


def whole(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE)


def readings(patterns: list[str], text: str) -> Iterator[re.Match[str]]:
    """The matches of each pattern that accounts for the whole text."""
    return filter(None, (whole(pattern, text) for pattern in patterns))


def without(pattern: str, text: str, gap: str = "") -> str:
    return re.sub(pattern, gap, text, flags=re.IGNORECASE)


def cut(found: re.Match[str]) -> str:
    """The searched text less a match. A comma keeps the words on its two sides apart."""
    return f"{found.string[: found.start()]} , {found.string[found.end() :]}"


def is_request(message: str) -> bool:
    """Whether a message opens as a command or a question does."""
    return bool(find(rf"^{POLITE}{_OPENS_A_REQUEST}", message))
