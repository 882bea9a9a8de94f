"""Hiding phone numbers in what leaves the desk."""

import re
from dataclasses import replace
from hashlib import blake2s
from secrets import token_bytes

from deixis.core.post import MAX_NAME, Post

MASK = "\N{BULLET}"
_FIGURES = re.compile(
    # Links, dates, times and coordinates come first, so that they are passed over.
    r"(?:https?|at)://(?!wa\.me|api\.whatsapp)\S+"
    r"|(?<![\d+.-])(?:(?:19|20)\d\d[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](?:19|20)\d\d)(?![\d]|[.-]\d)"
    r"|(?<![\d.])-?(?:1[0-7]\d|[1-9]?\d)\.\d{4,}(?![\d]|\.\d)"
    r"|(?P<number>\d(?:[\s.()\u2010-\u2015/-]{0,3}\d)+)"
)
FEWEST_DIGITS = 7


def masked(text: str) -> str:
    """Text with a dot for each digit of anything that may be a phone number."""

    def hidden(found: re.Match[str]) -> str:
        is_phone = sum(map(str.isdigit, found["number"] or "")) >= FEWEST_DIGITS
        return re.sub(r"\d", MASK, found[0]) if is_phone else found[0]

    return _FIGURES.sub(hidden, text)


class Masking:
    """For one export. A number that is an author gets an alias, so that authors stay apart."""

    def __init__(self) -> None:
        self._secret = token_bytes(16)

    def __call__(self, post: Post) -> Post:
        author = masked(post.author)
        if author != post.author:
            author += (
                " " + blake2s(post.author.encode(), digest_size=5, key=self._secret).hexdigest()
            )
        extra = {name: masked(value) for name, value in post.extra.items()}
        handling = replace(post.handling, assignee=masked(post.handling.assignee))
        places = (
            tuple(replace(each, name=masked(each.name)) for each in post.signals.places)
            if post.signals
            else ()
        )
        signals = post.signals and replace(post.signals, places=places)
        return replace(
            post,
            signals=signals,
            author=author[-MAX_NAME:],
            text=masked(post.text),
            source=masked(post.source),
            extra=extra,
            handling=handling,
        )
