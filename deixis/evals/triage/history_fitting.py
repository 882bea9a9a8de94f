"""Fitting and tuning one history model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.model_selection import ParameterSampler
from sklearn.utils.class_weight import compute_sample_weight

from deixis.evals.triage.history_data import Corpus
from deixis.evals.triage.measures import Places, auc, grouped_folds
from deixis.models.post_networks import HistoryNetwork, Threads, fit
from deixis.tools.triage.history_features import Raw, Reduction

SPACE = {
    "hidden": [32, 64],
    "dropout": [0.2, 0.5],
    "rate": [0.003, 0.01],
    "epochs": [3, 4, 6],
}
BATCH_SIZE = 128


class Setting(NamedTuple):
    hidden: int = 32
    dropout: float = 0.5
    rate: float = 0.003
    epochs: int = 4


@dataclass(frozen=True)
class Problem:
    """A corpus, with its features reduced by what some of its items showed."""

    corpus: Corpus
    reduction: Reduction
    threads: Threads

    @classmethod
    def of(cls, corpus: Corpus, raw: Raw, train: Places, classic: bool, pictures: bool) -> Self:
        reduction = Reduction.fit(raw, [corpus.threads[at][-1] for at in train], classic)
        seen = reduction.pictures(raw) if pictures and reduction.picture_size else None
        return cls(corpus, reduction, Threads(reduction.texts(raw), seen, corpus.threads))

    @cached_property
    def truth(self) -> NDArray[np.int_]:
        return self.corpus.truth

    def shape(self, method: str, setting: Setting) -> dict[str, Any]:
        """The arguments of a `HistoryNetwork`."""
        return {
            "method": method,
            "text_size": self.threads.texts.shape[1],
            "picture_size": 0 if self.threads.pictures is None else self.reduction.picture_size,
            "hidden": setting.hidden,
            "dropout": setting.dropout,
        }

    def fit(
        self, method: str, setting: Setting, train: Places, seed: int, balanced: bool = False
    ) -> Any:
        truth = self.truth[train]
        weights = np.array([self.corpus.items[at].weight for at in train])
        return fit(
            lambda: HistoryNetwork(**self.shape(method, setting)),
            lambda network, batch: network(self.threads, train[batch].tolist()),
            truth,
            weights * compute_sample_weight("balanced" if balanced else None, truth),
            epochs=setting.epochs,
            rate=setting.rate,
            batch_size=min(BATCH_SIZE, max(len(train) // 16, 1)),
            seed=seed,
        )

    def logits(self, network: Any, places: Places) -> NDArray[np.float64]:
        with torch.no_grad():
            batches = np.array_split(places, -(-len(places) // 1024))
            outputs = [network(self.threads, batch.tolist()) for batch in batches]
        return torch.cat(outputs).double().numpy()

    def predict(self, network: Any, places: Places) -> NDArray[np.float64]:
        """How likely each is informative."""
        return torch.from_numpy(self.logits(network, places)).softmax(1)[:, 1].numpy()

    def search(self, method: str, train: Places, candidates: int, folds: int, seed: int) -> Setting:
        """Random search, by AUC under author-grouped cross-validation within `train`."""
        if not candidates:
            return Setting()
        truth = self.truth[train]
        groups: Sequence[str] = self.corpus.groups[train].tolist()
        parts = grouped_folds(truth, groups, folds, seed, stratified=False)

        def quality(setting: Setting) -> float:
            scores = np.zeros(len(train))
            for inside, held in parts:
                network = self.fit(method, setting, train[inside], seed)
                scores[held] = self.predict(network, train[held])
            return auc(truth, scores)

        drawn = ParameterSampler(SPACE, candidates, random_state=seed)
        return max((Setting(**numbers) for numbers in drawn), key=quality)
