"""Users' text on its way out to a terminal or a file."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_DIRECTION_MARKS = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text without the characters by which it could rewrite a screen or reorder a line."""
    return _CONTROLS.sub("\ufffd", _DIRECTION_MARKS.sub("", re.sub("\r\n?", "\n", text)))
