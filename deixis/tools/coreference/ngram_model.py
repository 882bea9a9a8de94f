"""Logistic regressions on the TF-IDF of an utterance's n-grams and the reply before it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deixis.language.tokens import ngrams
from deixis.tools.coreference.situation import Situation
from deixis.tools.coreference.terms import COLOURS, KINDS, PLACES, term_words

FOLDS = 5


def grams(situation: Situation) -> list[str]:
    """Words, pairs, runs of word classes ("the COLOUR KIND"), and the start of the last reply."""
    words = ("^", *term_words(situation.utterance), "$")
    classes = [_class_of(word) for word in words]
    found = [
        *words,
        *map(" ".join, ngrams(words, 2)),
        *(f"c:{' '.join(run)}" for n in (2, 3) for run in ngrams(classes, n)),
    ]
    if situation.history:
        last = situation.history[-1]
        found += [
            f"s:{word}" for word in dict.fromkeys(map(_class_of, term_words(last.reply)[:12]))
        ]
        found.append(f"objects:{min(len(last.mentioned), 3)}")
    return found


def _class_of(word: str) -> str:
    if word in COLOURS:
        return "COLOUR"
    if word in PLACES:
        return "PLACE"
    return ("KINDS" if word.endswith("s") else "KIND") if word in KINDS else word


@dataclass
class NgramModel:
    """One linear model per yes-or-no target, over a shared vocabulary."""

    vocabulary: list[str]
    idf: np.ndarray
    weights: np.ndarray
    """[gram, target]"""
    bias: np.ndarray

    def __post_init__(self) -> None:
        self._rows = {gram: row for row, gram in enumerate(self.vocabulary)}

    def logits(self, situation: Situation) -> np.ndarray:
        """The log-odds of each target."""
        rows = sorted({self._rows[gram] for gram in grams(situation) if gram in self._rows})
        values = self.idf[rows]
        return values @ self.weights[rows] / max(float(np.linalg.norm(values)), 1e-6) + self.bias


def fit_ngram_model(
    situations: Sequence[Situation], targets: np.ndarray, folds: np.ndarray | None = None
) -> tuple[NgramModel, np.ndarray]:
    """Fit on everything. Also give each example's logits from a model that never saw its fold."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    vectoriser = TfidfVectorizer(analyzer=grams, min_df=2, binary=True, max_features=40_000)
    matrix = vectoriser.fit_transform(situations)

    def fit(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights, bias = np.zeros((matrix.shape[1], targets.shape[1])), np.zeros(targets.shape[1])
        for at, target in enumerate(targets[rows].T):
            if len(set(target)) == 2:
                model = LogisticRegression(
                    C=10, solver="liblinear", dual=True, max_iter=500, random_state=0
                )
                model.fit(matrix[rows], target)
                weights[:, at], bias[at] = model.coef_[0], model.intercept_[0]
        return weights.astype(np.float32), bias.astype(np.float32)

    held_out = np.zeros(targets.shape, dtype=np.float32)
    for fold in () if folds is None else np.unique(folds):
        weights, bias = fit(folds != fold)
        held_out[folds == fold] = matrix[folds == fold] @ weights + bias
    vocabulary = vectoriser.get_feature_names_out().tolist()
    return NgramModel(
        vocabulary, vectoriser.idf_.astype(np.float32), *fit(np.ones(len(targets), dtype=bool))
    ), held_out
