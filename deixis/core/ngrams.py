"""Runs of neighbouring words."""

from collections.abc import Sequence


def ngrams(words: Sequence[str], length: int) -> list[tuple[str, ...]]:
    return [tuple(words[at : at + length]) for at in range(len(words) - length + 1)]
