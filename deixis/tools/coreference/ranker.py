"""The boosted-tree ranker: one model scores each object, another how many objects are meant."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from deixis.models.trees import Trees, fit_trees, logits
from deixis.tools.coreference.features import Encoded

_EASY_KEPT = 0.12
"""The share of the plainly wrong objects that training looks at."""


@dataclass
class Ranker:
    objects: Trees
    count: Trees

    def probabilities(self, turn: Encoded) -> np.ndarray:
        """The mean of each object's own probability and its share of the expected referents."""
        own = logits(self.objects, turn.table)[:, 1]
        _, one, two = softmax(logits(self.count, _summary(turn)[None])[0])
        odds = np.exp(own - own.max())
        paired = odds * (odds.sum() - odds)
        share = one * odds / odds.sum() + two * 2 * paired / max(paired.sum(), 1e-12)
        return (expit(own) + np.minimum(share, 1)) / 2


def fit_ranker(turns: Sequence[Encoded], truths: Sequence[np.ndarray], seed: int) -> Ranker:
    """`truths` marks each turn's referents."""
    table, truth = np.vstack([turn.table for turn in turns]), np.concatenate(truths)
    column = dict(zip(turns[0].names, table.T, strict=True))
    unlikely = (column["belief_total"] < 0.004) | (column["wording_any"] < -2)
    easy = unlikely & (column["mentions"] == 0) & ~truth
    kept = ~easy | (np.random.default_rng(seed).random(len(truth)) < _EASY_KEPT)
    common: dict[str, Any] = {"l2_regularization": 10, "max_features": 0.3, "random_state": seed}
    weights = np.where(easy, 1 / _EASY_KEPT, 1)[kept]
    sizes = {"max_iter": 380, "max_leaf_nodes": 36, "min_samples_leaf": 30}
    objects = fit_trees(table[kept], truth[kept], 2, weights, **sizes, **common)
    summaries = np.array([_summary(turn) for turn in turns])
    counts = np.array([min(each.sum(), 2) for each in truths])
    count = fit_trees(summaries, counts, 3, max_iter=130, max_leaf_nodes=10, **common)
    return Ranker(objects, count)


def _summary(turn: Encoded) -> np.ndarray:
    """The likeliest object's features, and a few of the runner-up's."""
    order = np.argsort(-turn.column("belief_total"), kind="stable")
    second = order[min(1, len(order) - 1)]
    few = [turn.column(name)[second] for name in ("belief_total", "fit", "groups_ago")]
    return np.concatenate([turn.table[order[0]], few])
