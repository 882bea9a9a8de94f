"""Asking a model what it sees, with answers from closed lists that carry no news."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deixis.language.lexicon import BASIC_COLOURS
from deixis.models.base import Model, Prompt
from deixis.tools.perturbations.base import Original, said
from deixis.tools.perturbations.text import prose_words


class Query(NamedTuple):
    question: str
    answers: tuple[str, ...]

    def about(self, noun: str) -> "Query":
        return Query(self.question.format(noun), self.answers)


class Sighting(NamedTuple):
    word: str
    confidence: float


# The model spells as Americans do.
_COLOURS = tuple(name.replace("grey", "gray") for name in BASIC_COLOURS if name != "beige")
SEEN = Query("Does the picture show the {}?", ("yes", "no"))
COLOUR = Query("What color is the {}?", _COLOURS)
SHAPE = Query("What shape is the {}?", ("round", "square", "rectangular", "oval", "triangular"))
SIZE = Query("Is the {} large or small?", ("large", "small"))

WORDINGS = {"large": ("large", "big", "huge", "enormous"), "small": ("small", "tiny")}
ATTRIBUTES = frozenset(COLOUR.answers + SHAPE.answers + WORDINGS["large"] + WORDINGS["small"])


def ask(model: Model, original: Original, queries: Sequence[Query]) -> list[Sighting]:
    """The likeliest answer to each query about the first picture. None is asked twice."""
    notes = original.notes.setdefault(("attributes", id(model)), {})
    if new := [query for query in dict.fromkeys(queries) if query not in notes]:
        answer = _weighed if "likelihood" in model.abilities else _written
        notes.update(zip(new, answer(model, original, new), strict=True))
    return [notes[query] for query in queries]


def _weighed(model: Model, original: Original, queries: Sequence[Query]) -> list[Sighting]:
    pairs = [
        (Prompt.of(query.question, original.pictures[:1]), answer.title())
        for query in queries
        for answer in query.answers
    ]
    likelihoods = iter(model.likelihood(pairs))
    answers = []
    for query in queries:
        chances = np.exp([next(likelihoods).sum() for _ in query.answers])
        # Among two answers one must hold. A longer list may well lack the right one.
        chances /= chances.sum() if len(chances) == 2 else 1
        answers.append(Sighting(query.answers[chances.argmax()], float(chances.max())))
    return answers


def _written(model: Model, original: Original, queries: Sequence[Query]) -> list[Sighting]:
    prompts = [
        Prompt.of(
            f"{query.question} Reply with one word: {', '.join(query.answers)} or unknown.",
            original.pictures[:1],
        )
        for query in queries
    ]
    answers = []
    for query, reply in zip(queries, model.generate(prompts, 16), strict=True):
        spoken = [word.replace("grey", "gray") for word in prose_words(said(reply))]
        clear = len(spoken) == 1 and spoken[0] in query.answers
        answers.append(Sighting(spoken[0], 1.0) if clear else Sighting("", 0.0))
    return answers
