"""Boosted trees as plain arrays, which a head can hold without pickle."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Trees = dict[str, NDArray[Any]]
NODE = np.dtype(
    [
        ("feature", np.int32),
        ("value", np.float64),  # A split's threshold, or what a leaf adds to the logit.
        ("left", np.int32),  # Counted from the tree's root. 0 marks a leaf.
        ("right", np.int32),
        ("missing_left", np.bool_),
    ]
)
_NEVER_SEEN = -30.0
"""The logit of a class that training had no example of."""


def packed(trees: Sequence[NDArray[Any]], classes: Sequence[int], base: Sequence[float]) -> Trees:
    """`trees` are arrays of `NODE`. Each adds to the `base` logit of its class."""
    nodes = np.concatenate([np.zeros(0, NODE), *trees])
    return {
        **{name: nodes[name] for name in NODE.names or ()},
        "roots": np.cumsum([0, *map(len, trees)], dtype=np.int32)[:-1],
        "classes": np.array(classes, np.int32),
        "base": np.array(base, np.float64),
    }


def logits(trees: Trees, table: NDArray[Any]) -> NDArray[np.float64]:
    """A logit for each row and class. NaN is a missing value. Of two classes, the first has 0."""
    roots, rows = trees["roots"], np.arange(len(table))[:, None]
    at = np.tile(roots, (len(table), 1))
    while (splits := trees["left"][at] > 0).any():
        values = table[rows, trees["feature"][at]]
        left = np.where(np.isnan(values), trees["missing_left"][at], values <= trees["value"][at])
        at = np.where(splits, roots + np.where(left, trees["left"][at], trees["right"][at]), at)
    return trees["base"] + trees["value"][at] @ np.eye(len(trees["base"]))[trees["classes"]]


def fit_trees(
    table: NDArray[Any], labels: NDArray[Any], classes: int, weights: Any = None, **settings: Any
) -> Trees:
    """`labels` count from 0. `settings` go to scikit-learn's `HistGradientBoostingClassifier`."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    present, base = np.unique(labels).astype(int), np.full(classes, _NEVER_SEEN)
    base[present] = 0
    if len(present) < 2:
        return packed([], [], base.tolist())
    usual = {"learning_rate": 0.06, "max_bins": 31, "early_stopping": False}
    # A column with no value at all cannot be binned.
    table = np.where(np.isnan(table).all(0), 0, table)
    model = HistGradientBoostingClassifier(**usual | settings).fit(table, labels, weights)
    fitted = present[-model.n_trees_per_iteration_ :]
    # scikit-learn offers no way to save a model but pickle, so its private arrays are read.
    base[fitted] = model._baseline_prediction[0]
    trees = [_nodes(tree.nodes) for round_ in model._predictors for tree in round_]
    return packed(trees, [*fitted] * model.n_iter_, base.tolist())


def _nodes(fitted: NDArray[Any]) -> NDArray[Any]:
    nodes = np.zeros(len(fitted), NODE)
    nodes["feature"], nodes["missing_left"] = fitted["feature_idx"], fitted["missing_go_to_left"]
    nodes["value"] = np.where(fitted["is_leaf"], fitted["value"], fitted["num_threshold"])
    nodes["left"], nodes["right"] = fitted["left"], fitted["right"]
    return nodes
