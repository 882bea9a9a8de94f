"""Feeding turns to the cross-modal transformer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from deixis.tools.coreference.features import Encoded
from deixis.tools.coreference.situation import Situation
from deixis.tools.coreference.terms import term_words

if TYPE_CHECKING:
    from deixis.models.cross_modal import CrossModal

SHORTLIST = 14
"""The objects that it looks at. The others, which fit worse, get no probability from it."""
_UTTERANCE, _CONTEXT = 32, 16


@dataclass
class Transformer:
    vocabulary: list[str]
    centre: np.ndarray
    scale: np.ndarray
    weights: dict[str, np.ndarray]

    @cached_property
    def _network(self) -> "CrossModal":
        from deixis.models.cross_modal import CrossModal

        return CrossModal.from_arrays(self.weights)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.vocabulary, 2)}

    def probabilities(self, situation: Situation, turn: Encoded) -> np.ndarray:
        rows = _shortlist(turn)
        batch = {name: values[None] for name, values in self.inputs(situation, turn).items()}
        probabilities = np.zeros(len(turn.table))
        probabilities[rows] = self._network.probabilities(batch)[0, : len(rows)]
        return probabilities

    def inputs(self, situation: Situation, turn: Encoded) -> dict[str, np.ndarray]:
        """One turn, padded to fixed sizes."""
        rows = _shortlist(turn)
        said, context = term_words(situation.utterance)[:_UTTERANCE], _context(situation)
        words = [self._ids.get(word, 1) for word in (*said, *context)]
        places = [*range(len(said)), *range(_UTTERANCE, _UTTERANCE + len(context))]
        table = turn.table[rows]
        matches = np.nan_to_num((table - self.centre) / self.scale).clip(-4, 4)
        return {
            "words": _padded(np.array(words, np.int64), _UTTERANCE + _CONTEXT),
            "places": _padded(np.array(places, np.int64), _UTTERANCE + _CONTEXT),
            "descriptions": _padded(
                np.hstack([turn.terms[rows], matches, np.isnan(table)], dtype=np.float32), SHORTLIST
            ),
            "vision": _padded(np.hstack([turn.geometry[rows], turn.visual[rows]]), SHORTLIST),
            "present": np.arange(SHORTLIST) < len(rows),
        }


def fit_transformer(
    situations: Sequence[Situation],
    turns: Sequence[Encoded],
    truths: Sequence[np.ndarray],
    epochs: int,
    seed: int,
) -> Transformer:
    from deixis.models.cross_modal import train_cross_modal

    counts = Counter(
        word for each in situations for word in (*term_words(each.utterance), *_context(each))
    )
    vocabulary = [word for word, count in counts.most_common(1000) if count >= 5]
    table = np.ma.masked_invalid(np.vstack([turn.table[_shortlist(turn)] for turn in turns]))
    centre, scale = table.mean(0).filled(0), table.std(0).filled(1) + 0.01
    model = Transformer(vocabulary, centre.astype(np.float32), scale.astype(np.float32), {})
    inputs = list(map(model.inputs, situations, turns))
    data = {name: np.stack([each[name] for each in inputs]) for name in inputs[0]}
    pairs = zip(truths, turns, strict=True)
    truth = np.stack([_padded(marks[_shortlist(turn)], SHORTLIST) for marks, turn in pairs])
    model.weights = train_cross_modal(data, truth, len(vocabulary) + 2, epochs, seed).arrays()
    return model


def _context(situation: Situation) -> tuple[str, ...]:
    """The last reply, or the question before it if the reply was only "which one?"."""
    if not situation.history:
        return ()
    last = situation.history[-1]
    return term_words(last.reply if last.mentioned else f"{last.reply} {last.user}")[:_CONTEXT]


def _shortlist(turn: Encoded) -> np.ndarray:
    promise = turn.column("belief_total") + 0.05 * (turn.column("mentions") > 0)
    return np.argsort(-promise, kind="stable")[:SHORTLIST]


def _padded(values: np.ndarray, length: int) -> np.ndarray:
    padded = np.zeros((length, *values.shape[1:]), values.dtype)
    padded[: len(values)] = values
    return padded
