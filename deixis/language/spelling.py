"""Telling a slip of the finger from another word."""

from collections.abc import Collection
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA


@cache
def parts_of_speech() -> dict[str, str]:
    """TextBlob's English words. Its file is read directly, as importing it takes a second."""
    file = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    rows = (line.split() for line in file.read_text("utf-8").splitlines() if line[:3] != ";;;")
    return {row[0]: row[1] for row in rows if row[1:]}


def is_english(word: str) -> bool:
    return word in parts_of_speech()


def nearest_spelling(word: str, known: Collection[str]) -> str | None:
    """The known word that is one slip away, or two if the word is long."""
    if len(word) < 3 or not word.isalpha():
        return None
    slips = 1 if len(word) < 7 else 2
    found = process.extract(word, [*known], scorer=OSA.distance, score_cutoff=slips, limit=None)
    fitting = [
        (gap, each[0] != word[0], sorted(each) != sorted(word), each) for each, gap, _ in found
    ]
    # Few people mistype the first letter, and it is most of a short word.
    return min((each for each in fitting if not each[1] or len(word) > 5), default=[None])[-1]


def respelled(word: str, known: Collection[str]) -> str:
    """A word as it was meant. One that is English stays, however like a known one it is."""
    if word in known or not (near := nearest_spelling(word, known)):
        return word
    return word if is_english(word) else near
