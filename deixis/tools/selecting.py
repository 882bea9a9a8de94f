"""Choosing among tools that no model was trained on, by their triggers, docstrings and examples."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from deixis.tools.reading import Reader, survivors
from deixis.tools.tool import Tool

UNRELATED = 0.52
"""The likeness under which no tool is meant. It is fitted by benchmarks/new_tools.py."""
TEMPERATURE = 0.06
CUTOFF, SURE = 0.35, 0.9


class Selected(NamedTuple):
    tool: Tool
    rest: str
    """The message without the trigger."""
    sure: bool = True


def selected(
    text: str,
    tools: Sequence[Tool],
    reader: Reader,
    others: Sequence[str] = (),
    general: Callable[[str], str] = str,
) -> list[Selected]:
    """The tools that some words may ask for, the likeliest first.

    `others` are messages that ask for something else. `general` takes the things that they name
    out of words, so that "the hat" makes no two messages alike.
    """
    if matches := [(found, tool) for tool in tools if (found := tool.triggered(text))]:
        found, tool = max(matches, key=lambda match: len(match[0][0]))
        return [Selected(tool, f"{text[: found.start()]} , {text[found.end() :]}")]
    if not tools:
        return []
    groups = [[tool.description.splitlines()[0], *map(general, tool.examples)] for tool in tools]
    *alike, other = likeness(general(text), [*groups, [*map(general, others)]], reader)
    odds = softmax(np.array([*alike, max(other, UNRELATED)]) / TEMPERATURE)
    named = {tool.name: tool for tool in tools}
    scores = dict(zip([*named, ""], odds.tolist(), strict=True))
    left = survivors(scores, CUTOFF, reader.cutoff)
    return [Selected(named[name], text, scores[name] >= SURE) for name in left if name and left[0]]


def likeness(text: str, groups: Sequence[Sequence[str]], reader: Reader) -> list[float]:
    """How alike a text is to each group: to its nearest member and to its centre, evenly."""
    own, scores = reader.encoder.embed_texts([text.lower()])[0], []
    for group in groups:
        vectors = reader.encoder.embed_texts([each.lower() for each in group])
        centre = vectors.sum(0) / (np.linalg.norm(vectors.sum(0)) or 1)
        scores.append(float((vectors @ own).max(initial=0) + centre @ own) / 2)
    return scores
