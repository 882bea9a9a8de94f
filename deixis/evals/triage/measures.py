"""Triage's metrics, folds and calibration."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn import metrics
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from deixis.core.errors import UserError
from deixis.evals.statistics import bootstrap_interval

Places = NDArray[np.intp]
RESAMPLES = 500


def f1(truth: ArrayLike, predicted: ArrayLike, average: str) -> float:
    """F1 over the classes in `truth`. A prediction outside them, such as a failure, is wrong."""
    labels = np.unique(truth)
    return float(
        metrics.f1_score(truth, predicted, labels=labels, average=average, zero_division=0)
    )


def accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    return float(np.mean(np.asarray(truth) == np.asarray(predicted)))


def auc(truth: ArrayLike, scores: ArrayLike) -> float:
    one_class = len(np.unique(truth)) < 2
    return float("nan") if one_class else float(metrics.roc_auc_score(truth, scores))


def with_intervals(
    figures: dict[str, tuple[Callable[..., float], ArrayLike, ArrayLike]], groups: Sequence[Any]
) -> dict[str, Any]:
    """Each statistic of its two columns, and under `intervals` its interval over the groups."""
    return {
        **{name: statistic(a, b) for name, (statistic, a, b) in figures.items()},
        "intervals": {
            name: bootstrap_interval(*figure, groups=groups, resamples=RESAMPLES)
            for name, figure in figures.items()
        },
    }


def category_figures(truth: ArrayLike, predicted: ArrayLike, groups: Sequence[Any]) -> Any:
    statistics: dict[str, Callable[..., float]] = {
        "macro_f1": partial(f1, average="macro"),
        "weighted_f1": partial(f1, average="weighted"),
        "accuracy": accuracy,
    }
    return with_intervals({k: (v, truth, predicted) for k, v in statistics.items()}, groups)


def binary_figures(truth: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """Precision, recall and F1 of the informative class."""
    figures = metrics.precision_recall_fscore_support(truth, predicted, labels=[1], zero_division=0)
    return {k: float(v[0]) for k, v in zip(("precision", "recall", "f1"), figures, strict=False)}


def calibration_error(right: ArrayLike, confidence: ArrayLike, bins: int = 10) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, by bin."""
    sure = np.asarray(confidence, float)
    place = np.minimum((sure * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(place, np.asarray(right) - sure)).sum() / len(sure))


def grouped_folds(
    labels: ArrayLike, groups: Sequence[Any], count: int, seed: int, stratified: bool = True
) -> list[tuple[Places, Places]]:
    """Training and held-out places for each fold. No group is on both sides."""
    if len(set(groups)) < count:
        raise UserError(f"{count} folds need {count} authors, but there are {len(set(groups))}.")
    kind = StratifiedGroupKFold if stratified else GroupKFold
    # A class with fewer rows than folds is expected here.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        folds = list(kind(count, shuffle=True, random_state=seed).split(groups, labels, groups))
    return [(train, held) for train, held in folds if len(held)]


def log_loss(logits: NDArray[Any], targets: NDArray[Any]) -> float:
    return float(-log_softmax(logits, 1)[np.arange(len(targets)), targets].mean())


def sharpness(logits: NDArray[Any], targets: NDArray[Any]) -> float:
    """Temperature scaling: the factor that makes held-out logits' probabilities most likely."""
    return float(minimize_scalar(lambda by: log_loss(by * logits, targets), bounds=(0.05, 3)).x)
