"""The trained ambiguity model: the mean log-odds of a logistic regression and boosted trees."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from deixis.core.reference import Exchange
from deixis.models.heads import SavedHead
from deixis.models.trees import Trees, fit_trees, logits
from deixis.tools.coreference.matching import MEMBERSHIP, agreement
from deixis.tools.coreference.mentions import mentions_in, terms_of
from deixis.tools.coreference.ngram_model import NgramModel, fit_ngram_model, grams
from deixis.tools.coreference.situation import Situation
from deixis.tools.coreference.terms import term_words

_COMMON = 25
"""The trees see the n-grams that occur this often."""
_REPLY_CUES = ("cart bag added", "sorry unfortunately", "which")
_CUES = (
    "cart add buy take",
    "compare difference between differences",
    "like similar anything something",
    "it that this",
    "they them those these their",
    "two both",
    "and or",
)


@dataclass
class CountTrees:
    """Trees on the counts of common n-grams, and on how the utterance is built."""

    vocabulary: list[str]
    booster: Trees

    def __post_init__(self) -> None:
        self._columns = {gram: at for at, gram in enumerate(self.vocabulary)}

    def logit(self, situation: Situation) -> float:
        row = _row(situation, self._columns)
        return float(logits(self.booster, row)[0, 1])


@dataclass
class AmbiguityHead:
    ngrams: NgramModel
    trees: CountTrees

    def probability(self, situation: Situation) -> float:
        return float(expit((self.ngrams.logits(situation)[0] + self.trees.logit(situation)) / 2))

    def save(self, folder: Path) -> None:
        SavedHead.of_parts(vars(self)).write(folder, "ambiguity")

    @classmethod
    def read(cls, folder: Path) -> "AmbiguityHead":
        stored = SavedHead.read(folder, "ambiguity")
        return cls(stored.part("ngrams", NgramModel), stored.part("trees", CountTrees))

    @classmethod
    def fit(cls, situations: Sequence[Situation], labels: np.ndarray, seed: int) -> "AmbiguityHead":
        counts = Counter(gram for each in situations for gram in grams(each))
        common = sorted(gram for gram, count in counts.items() if count >= _COMMON)
        columns = {gram: at for at, gram in enumerate(common)}
        table = np.vstack([_row(each, columns) for each in situations])
        sizes = {"max_iter": 350, "max_leaf_nodes": 20, "min_samples_leaf": 10, "max_features": 0.2}
        booster = fit_trees(table, labels, 2, l2_regularization=2, random_state=seed, **sizes)
        return cls(fit_ngram_model(situations, labels[:, None])[0], CountTrees(common, booster))


def _row(situation: Situation, columns: dict[str, int]) -> np.ndarray:
    found = [columns[gram] for gram in grams(situation) if gram in columns]
    counts = np.bincount(np.array(found, int), minlength=len(columns))
    return np.concatenate([counts, _structure(situation)], dtype=np.float32)[None]


def _structure(situation: Situation) -> list[float]:
    """How much the utterance says of each thing, and how much of that the last exchange said."""
    earlier, last = (Exchange(), Exchange(), *situation.history)[-2:]
    words, reply = set(term_words(situation.utterance)), set(term_words(last.reply))
    found = mentions_in(situation.utterance)
    said, offered = terms_of(found), terms_of(mentions_in(last.reply))
    values = [len(words), len(found), len(reply), len(offered)]
    values += [*(said @ MEMBERSHIP).sum(0), *(said @ MEMBERSHIP).min(0)]
    values += [*(offered @ MEMBERSHIP).sum(0)]
    for name in ("plural", "ordinal", "relation", "other"):
        values.append(sum(bool(getattr(phrase, name)) for phrase in found))
    values += [len(last.mentioned), len(earlier.mentioned)]
    values.append(len(set(last.mentioned) & set(earlier.mentioned)))
    for before in (offered, terms_of(mentions_in(last.user))):
        agrees = np.nan_to_num(agreement(said, before), nan=-1)
        values += [*agrees.max((0, 1)), (agrees[..., 0] > 0.9).sum()]
    values += [not reply.isdisjoint(cue.split()) for cue in _REPLY_CUES]
    return [*values, *(not words.isdisjoint(cue.split()) for cue in _CUES)]
