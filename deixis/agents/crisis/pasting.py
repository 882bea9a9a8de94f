"""The marks of a pasted post that need no model, so that its words are never read as a request."""

import re

from deixis.memory.duplicates import LINK, RETWEET

_INTRODUCED = re.compile(
    r"(?i)(?:triage|classify)(?: this)?(?: from @?(?P<author>[\w.-]+))? ?: ?(?P<text>.+)"
)
_SIGNED = re.compile(r"@(?P<author>[\w.-]+): (?P<text>.+)")
_QUOTED = re.compile(r"""["\u201c'](?P<text>[^"\u201c\u201d]{8,})["\u201d']\W{0,4}""")


def marked_post(message: str) -> dict[str, str] | None:
    """The text and author of a post: after "triage:", quoted, signed, retweeted or with a link."""
    post, marked = {"text": message}, False
    for pattern in (_INTRODUCED, _SIGNED, _QUOTED):
        if found := pattern.fullmatch(post["text"]):
            post, marked = post | {k: v for k, v in found.groupdict().items() if v}, True
    linked = LINK.search(message) and " " in message
    return post if marked or linked or RETWEET.match(message) else None


def is_question(message: str) -> bool:
    """Whether a message is one sentence, and ends in a question mark."""
    return bool(re.fullmatch(r"(?:[^.!?]|\.\S)*\?+", message))
