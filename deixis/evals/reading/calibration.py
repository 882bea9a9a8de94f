"""Fitting the reader's cut-offs on held-out messages, and measuring it there."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from deixis.evals.reading.examples import Example
from deixis.evals.statistics import proportion_interval
from deixis.language.readings import Reading
from deixis.memory.record import chunks
from deixis.models.tagger import Tagger
from deixis.tools.reading import tag

COVERAGE = 0.93
"""The share of requests whose right act is to survive elimination."""
HIGHEST_CUTOFF = 0.3
"""However good the reader is, a reading as likely as this is worth a question."""
WRONG_CHANGES = 0.04
"""The share of changes made with no question that may be ones that nobody asked for. The held-out
messages are rich in traps, so in a real dialogue the share is lower."""
LEAST_SURE = 0.7


def read_all(tagger: Tagger, examples: Sequence[Example]) -> list[list[Reading]]:
    first = tagger.labels.contexts[0]
    return [
        readings
        for batch in chunks(examples, 32)
        for readings in tag(tagger, [e.text for e in batch], [e.context or first for e in batch])
    ]


def asked_for(example: Example, readings: Sequence[Reading]) -> list[str]:
    """For each reading, the act of the labelled request that shares most of its letters."""
    acts = [each.act for each in example.requests for _ in f"{each.text} "]
    right, start = [], 0
    for reading in readings:
        start = example.text.index(reading.text, start)
        own = acts[start : (start := start + len(reading.text))]
        right.append(max(own, key=own.count))
    return right


def calibrate(tagger: Tagger, examples: Sequence[Example]) -> dict[str, Any]:
    """The temperature, the two cut-offs, and how often the likeliest act is the right one."""
    labels, read = tagger.labels, read_all(tagger, examples)
    logits = np.log([[*each.odds.values()] for readings in read for each in readings])
    names = [act for pair in zip(examples, read, strict=True) for act in asked_for(*pair)]
    right, rows = np.array([labels.acts.index(name) for name in names]), np.arange(len(names))
    temperature = minimize_scalar(
        lambda at: -log_softmax(logits / at, -1)[rows, right].mean(), bounds=(0.5, 3)
    ).x
    odds = np.exp(log_softmax(logits / temperature, -1))
    best, certainty = odds.argmax(1), odds.max(1)
    changes = np.isin(np.array(labels.acts)[best], labels.changes)
    wrong = best != right
    unasked = ~np.isin(names, labels.changes)
    sure = next(
        (
            at
            for at in np.arange(LEAST_SURE, 0.9, 0.01)
            if unasked[made := changes & (certainty >= at)].sum() <= WRONG_CHANGES * made.sum()
        ),
        0.9,
    )
    cutoff = min(np.quantile(odds[rows, right], 1 - COVERAGE), HIGHEST_CUTOFF)
    return {
        "temperature": round(float(temperature), 3),
        "cutoff": round(float(cutoff), 3),
        "sure": round(float(sure), 3),
        "n": len(right),
        "accuracy": float(1 - wrong.mean()),
        "intervals": {"accuracy": proportion_interval(int((~wrong).sum()), len(right))},
    }
