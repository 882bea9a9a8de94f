"""Which letter each option is listed under, and which options may change places."""

import re
from collections.abc import Sequence

from deixis.language.lexicon import ENTRIES
from deixis.models.base import LETTERS

_LETTER = re.compile(r"\(?([A-Za-z])[.)]?")
_MENTION = re.compile(r"(?<![A-Za-z0-9°'.])[A-Z](?![A-Za-z0-9']|\.[A-Z])")
_POINTS_AT_THE_LIST = re.compile("|".join(ENTRIES["list_pointers"]), re.IGNORECASE)


def labels_for(options: Sequence[str]) -> list[str]:
    """A, B, C and so on. But where options are themselves letters, each stands under its own."""
    own = [found[1].upper() if (found := _LETTER.fullmatch(each)) else "" for each in options]
    letters = [letter for letter in own if letter]
    # Only a letter that is also a label can be mistaken for one.
    if len(set(letters)) < len(letters) or not {*letters} & {*LETTERS[: len(options)]}:
        return list(LETTERS[: len(options)])
    free = (letter for letter in LETTERS if letter not in letters)
    return [letter or next(free) for letter in own]


def rotations(options: Sequence[str], most: int) -> list[list[int]]:
    """Evenly spaced orders of the options, in none of which an option changes its meaning.

    "None of the above" stays in its place, and "both A and B" keeps every option in its own.
    """
    given, labels = list(range(len(options))), set(LETTERS[: len(options)])
    named = [{*_MENTION.findall(each)} & labels for each in options if not _LETTER.fullmatch(each)]
    mentions = [own for own in named if own]
    # "Sample A" beside "Sample B" names no option, and neither does a sentence's first word.
    alone = len(mentions) == 1 and not any(each.startswith("A ") for each in options)
    if alone or any(len(own) > 1 for own in mentions):
        return [given]
    free = next((at for at in given if _POINTS_AT_THE_LIST.search(options[at])), len(given))
    turns = max(min(free, most), 1)
    shifts = (turn * free // turns for turn in range(turns))
    return [given[shift:free] + given[:shift] + given[free:] for shift in shifts]
