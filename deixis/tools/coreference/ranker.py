"""The boosted-tree ranker: one model scores each object, another how many objects are meant."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from scipy.special import expit

from deixis.tools.coreference.features import Encoded

TREES = {
    "max_bin": 31,
    "lambda_l2": 10,
    "feature_fraction": 0.3,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
_EASY_KEPT = 0.12
"""The share of the plainly wrong objects that training looks at."""


@dataclass
class Ranker:
    objects: lightgbm.Booster
    count: lightgbm.Booster

    def probabilities(self, turn: Encoded) -> np.ndarray:
        """The mean of each object's own probability and its share of the expected referents."""
        logits = np.asarray(self.objects.predict(turn.table, raw_score=True, num_threads=1))
        _, one, two = np.asarray(self.count.predict(_summary(turn)[None], num_threads=1))[0]
        odds = np.exp(logits - logits.max())
        paired = odds * (odds.sum() - odds)
        share = one * odds / odds.sum() + two * 2 * paired / max(paired.sum(), 1e-12)
        return (expit(logits) + np.minimum(share, 1)) / 2


def fit_ranker(turns: Sequence[Encoded], truths: Sequence[np.ndarray], seed: int) -> Ranker:
    """`truths` marks each turn's referents."""
    table, truth = np.vstack([turn.table for turn in turns]), np.concatenate(truths)
    column = dict(zip(turns[0].names, table.T, strict=True))
    unlikely = (column["belief_total"] < 0.004) | (column["wording_any"] < -2)
    easy = unlikely & (column["mentions"] == 0) & ~truth
    kept = ~easy | (np.random.default_rng(seed).random(len(truth)) < _EASY_KEPT)
    common: dict[str, Any] = {**TREES, "seed": seed, "learning_rate": 0.06}
    objects = lightgbm.train(
        {**common, "objective": "binary", "num_leaves": 36, "min_data_in_leaf": 30},
        lightgbm.Dataset(table[kept], truth[kept], weight=np.where(easy, 1 / _EASY_KEPT, 1)[kept]),
        380,
    )
    counts = np.array([min(each.sum(), 2) for each in truths])
    count = lightgbm.train(
        {**common, "objective": "multiclass", "num_class": 3, "num_leaves": 10},
        lightgbm.Dataset(np.array([_summary(turn) for turn in turns]), counts),
        130,
    )
    return Ranker(objects, count)


def _summary(turn: Encoded) -> np.ndarray:
    """The likeliest object's features, and a few of the runner-up's."""
    order = np.argsort(-turn.column("belief_total"), kind="stable")
    second = order[min(1, len(order) - 1)]
    few = [turn.column(name)[second] for name in ("belief_total", "fit", "groups_ago")]
    return np.concatenate([turn.table[order[0]], few])
