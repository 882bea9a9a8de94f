"""95% intervals and paired comparisons."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

Interval = tuple[float, float]
UNDEFINED: Interval = (float("nan"), float("nan"))


def proportion_interval(hits: int, n: int) -> Interval:
    """Wilson's interval."""
    if not n:
        return UNDEFINED
    low, high = stats.binomtest(int(hits), n).proportion_ci(method="wilson")
    return float(low), float(high)


def bootstrap_interval(
    statistic: Callable[..., float],
    *columns: ArrayLike,
    groups: Sequence[Any] | None = None,
    resamples: int = 1000,
) -> Interval:
    """The percentile interval of `statistic(*columns)`, with the columns' rows resampled together.

    Rows of one group, such as the turns of a dialogue, are drawn together. For a paired
    comparison, pass both systems' columns and a statistic that returns their difference.
    """
    arrays = [np.asarray(column) for column in columns]
    members: dict[Any, list[int]] = {}
    for row, group in enumerate(range(len(arrays[0])) if groups is None else groups):
        members.setdefault(group, []).append(row)
    if len(members) < 2:
        return UNDEFINED
    clusters = list(members.values())

    def on_sample(drawn: Any) -> float:
        rows = drawn if groups is None else np.concatenate([clusters[at] for at in drawn])
        return statistic(*(array[rows] for array in arrays))

    drawn = stats.bootstrap(
        (np.arange(len(clusters)),),
        on_sample,
        n_resamples=resamples,
        batch=50,
        vectorized=False,
        method="percentile",
        rng=np.random.default_rng(0),
    ).bootstrap_distribution
    defined = drawn[np.isfinite(drawn)]
    if not defined.size:
        return UNDEFINED
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)


def paired_accuracy(right: ArrayLike, baseline: ArrayLike) -> dict[str, Any]:
    """The gain in accuracy on the same cases, its interval, and McNemar's exact p-value."""
    gain = np.asarray(right, float) - np.asarray(baseline, float)
    won, lost = int((gain > 0).sum()), int((gain < 0).sum())
    return {
        "difference": float(gain.mean()),
        "interval": bootstrap_interval(np.mean, gain),
        "p_value": float(stats.binomtest(won, won + lost).pvalue) if won + lost else 1.0,
    }
