"""Each product's appearance, learned from dialogues and crops and never from a catalogue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from deixis.tools.coreference.matching import DIRECTIONS, align, fit_to, shares
from deixis.tools.coreference.mentions import mentions_in, terms_of
from deixis.tools.coreference.situation import SeenObject
from deixis.tools.coreference.terms import COLOUR, SIZE

VISUAL_SIZE = 48
_CROP_WEIGHT = 1.0
"""A product's crops count for as much as this many descriptions of it."""


@dataclass(frozen=True)
class Remark:
    """A training utterance and the prefab of each object that it is about."""

    text: str
    prefabs: tuple[str | None, ...]


@dataclass
class Appearances:
    """Terms and visual features by prefab, and the way from any picture embedding to both."""

    prefabs: list[str]
    terms: np.ndarray
    visual: np.ndarray
    """Principal components of the mean embedding of each prefab's crops; zeros if it has none."""
    centre: np.ndarray
    components: np.ndarray
    readout: np.ndarray
    """A ridge regression from the components, and a constant, to the terms."""

    def __post_init__(self) -> None:
        self._rows = {prefab: row for row, prefab in enumerate(self.prefabs)}

    def of(self, items: Sequence[SeenObject]) -> tuple[np.ndarray, np.ndarray]:
        """Each item's terms and visual features: zeros with no known prefab and no embedding."""
        terms = np.zeros((len(items), SIZE), dtype=np.float32)
        visual = np.zeros((len(items), VISUAL_SIZE), dtype=np.float32)
        for at, item in enumerate(items):
            if (row := self._rows.get(item.prefab or "")) is not None:
                terms[at], visual[at] = self.terms[row], self.visual[row]
            elif item.features is not None and item.features.shape == self.centre.shape:
                visual[at] = (
                    item.features / np.linalg.norm(item.features) - self.centre
                ) @ self.components
                terms[at] = shares(_read_out(visual[at : at + 1], self.readout))[0]
        return terms, visual


def count_terms(
    remarks: Sequence[Remark], prefabs: Sequence[str], rounds: int = 2
) -> list[np.ndarray]:
    """For each remark, the terms said of each of its objects.

    Which phrase goes with which object is not labelled, so it is found by expectation-maximisation.
    """
    if not remarks:
        return []
    row_of = {prefab: row for row, prefab in enumerate(prefabs)}
    rows = [[row_of.get(prefab or "", -1) for prefab in remark.prefabs] for remark in remarks]
    said = [terms_of(mentions_in(remark.text)) for remark in remarks]
    counts = [
        align(np.zeros((len(terms), len(row)))).T @ terms
        for row, terms in zip(rows, said, strict=True)
    ]
    for _ in range(rounds - 1):
        totals = np.zeros((len(prefabs) + 1, SIZE), dtype=np.float32)
        np.add.at(totals, np.concatenate(rows), np.concatenate(counts))
        totals[-1] = 0
        known = shares(totals)
        for at, terms in enumerate(said):
            if len(terms) > 1:
                appearance = known[rows[at]]
                counts[at] = align(fit_to(terms, appearance)).T @ terms
    return counts


def learn_appearances(
    remarks: Sequence[Remark],
    counts: Sequence[np.ndarray],
    prefabs: Sequence[str],
    crops: Mapping[str, np.ndarray],
) -> Appearances:
    """Add up `count_terms` by prefab. `crops` holds prefabs' mean embeddings."""
    row_of = {prefab: row for row, prefab in enumerate(prefabs)}
    totals = np.zeros((len(prefabs) + 1, SIZE), dtype=np.float32)
    if remarks:
        rows = [row_of.get(prefab or "", -1) for remark in remarks for prefab in remark.prefabs]
        np.add.at(totals, rows, np.concatenate(counts))
    totals = totals[:-1]
    totals[:, DIRECTIONS[:3]] = 0  # Left and right belong to a view, not to a product.

    visual = np.zeros((len(prefabs), VISUAL_SIZE), dtype=np.float32)
    readout = np.zeros((VISUAL_SIZE + 1, SIZE), dtype=np.float32)
    centre, components = np.zeros(0, dtype=np.float32), np.zeros((0, VISUAL_SIZE), dtype=np.float32)
    if pictured := [row for row, prefab in enumerate(prefabs) if prefab in crops]:
        embeddings = np.array([crops[prefabs[row]] for row in pictured], dtype=np.float32)
        embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
        centre = embeddings.mean(0)
        axes = np.linalg.svd(embeddings - centre, full_matrices=False)[2][:VISUAL_SIZE].T
        components = np.pad(axes, ((0, 0), (0, VISUAL_SIZE - axes.shape[1])))
        visual[pictured] = (embeddings - centre) @ components
        readout = _fit_readout(visual[pictured], totals[pictured])
        totals[pictured] += _CROP_WEIGHT * _read_out(visual[pictured], readout)
    return Appearances(list(prefabs), shares(totals), visual, centre, components, readout)


def _fit_readout(visual: np.ndarray, totals: np.ndarray) -> np.ndarray:
    inputs = np.pad(visual, ((0, 0), (0, 1)), constant_values=1)
    said = totals[:, COLOUR].sum(1, keepdims=True)
    weighted = inputs * said / (said + 3)
    gram = weighted.T @ inputs + 0.05 * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, weighted.T @ shares(totals)).astype(np.float32)


def _read_out(visual: np.ndarray, readout: np.ndarray) -> np.ndarray:
    return np.clip(visual @ readout[:-1] + readout[-1], 0, 1) ** 2
