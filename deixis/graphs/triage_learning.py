"""Learning from a desk's corrections, in seconds and with no further data."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from deixis.core.errors import SetupError, UserError
from deixis.core.post import Post
from deixis.graphs.triage import Triage
from deixis.graphs.triage_many import triage_posts
from deixis.memory.store import Filter, Store
from deixis.tools.triage.lessons import NOTE, Lessons, shifted
from deixis.tools.triage.signals import Assessment, TrainedSignals
from deixis.tools.triage.trained import TrainedClassifier

MAX_CORRECTIONS = 2000
ANCHORS, ANCHOR_WEIGHT = 200, 0.3
"""People correct only mistakes, so some posts that nobody corrected hold the rest in place."""
CAUTION = 0.3


def learn(graph: Triage, store: Store) -> int:
    """Fit lessons on a store's latest corrections and keep them there. Returns how many."""
    labelled = store.posts(Filter(source="person"), MAX_CORRECTIONS)
    both = (*labelled, *store.posts(Filter(corrected=True), MAX_CORRECTIONS))
    taught = {post.id: post for post in both if post.text}
    if not taught:
        store.keep_note(NOTE, None)
        raise UserError("There are no corrections to learn from yet.")
    rest = [
        p
        for p in store.posts(Filter(source="triage"), 25 * ANCHORS)
        if p.text and p.id not in taught
    ]
    anchors = random.Random(0).sample(rest, min(ANCHORS, len(rest)))
    store.keep_note(NOTE, lessons_from(graph, [*taught.values(), *anchors]).saved())
    return len(taught)


def lessons_from(graph: Triage, posts: Sequence[Post]) -> Lessons:
    """From posts with a person's label or corrections. The others are anchors."""
    if not isinstance(graph.signals, TrainedSignals):
        raise SetupError("Only the trained signals can learn from corrections.")
    read = graph.signals.read([post.text for post in posts], Lessons())
    logits = [dict(each.logits) for each in read]
    if isinstance(graph.classifier, TrainedClassifier):
        alone = graph.replaced(
            store=None, gazetteer=None, classifier=graph.classifier.replaced(escalate=None)
        )
        for own, (_, outcome) in zip(
            logits,
            triage_posts(alone, [replace(p, images=(), author="") for p in posts]),
            strict=True,
        ):
            chances = (
                outcome.label.probabilities
                if outcome.label
                else dict.fromkeys(alone.classifier.categories, 0.2)
            )
            own |= {name: float(logit(np.clip(p, 1e-3, 1 - 1e-3))) for name, p in chances.items()}
    truths = [_truth(post, graph) for post in posts]
    shifts = {
        label: _fitted(read, [own[label] for own in logits], [own.get(label) for own in truths])
        for label in logits[0]
        if any(label in own for own in truths)
    }
    return Lessons(graph.signals.fitted.stamp, shifts)


def _truth(post: Post, graph: Triage) -> dict[str, bool]:
    """What a person has settled of a post."""
    assert graph.signals
    corrected, found = post.handling.corrected, dict[str, bool]()
    if post.label and post.label.source == "person":
        found |= {name: name == post.label.category for name in graph.classifier.categories}
        found |= {"request": False} if post.label.informative is False else {}
    if "needs" in corrected:
        found |= {name: name in corrected["needs"] for name in graph.signals.needs}
    return found | ({"request": corrected["request"]} if "request" in corrected else {})


def _fitted(
    read: Sequence[Assessment], logits: list[float], truth: list[bool | None]
) -> list[float]:
    vectors = np.array([each.vector for each in read])
    known = [each is not None for each in truth]
    right = np.where(known, np.array(truth, float), expit(logits))
    # About their mean, so that what all posts share moves none of them.
    middle = vectors.mean(0)
    numbers = shifted(vectors - middle, right, logits, np.where(known, 1, ANCHOR_WEIGHT), CAUTION)
    numbers[-1] -= middle @ numbers[:-1]
    return list(numbers.round(4).tolist())
