"""Finding things by what words mean, where a scene doesn't use those words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from deixis.core.boxes import Floats
from deixis.core.reference import Referent
from deixis.language import lexicon
from deixis.language.vocabulary import UNSPOKEN, Vocabulary, sort_of
from deixis.language.wording import in_known_words
from deixis.models.embedders import Embedder

MAX_NAMES, MAX_LABELS, MAX_ITEMS = 40, 1000, 200
"""The most kinds that SigLIP is asked about, and the most words and items that are embedded."""
SAME_NAME, SAME_WORD = 0.85, 0.89
"""The least cosine between two names for one thing, by SigLIP and by the text encoder."""
CLEAR_LEAD = 0.04
"""A name that is this far ahead of the next may fall as far short of `SAME_NAME`."""
SUITS, BEHIND_THE_BEST = 0.2, 0.15
"""The least cosine of an item that suits a need, and its gap to the best in standard deviations."""


@dataclass(frozen=True)
class Meanings:
    text: Embedder
    siglip: Embedder | None
    """It learned from captions, so it knows the names of far more goods in other languages."""

    def reworded(self, phrase: str, vocabulary: Vocabulary) -> str:
        """A phrase in the scene's own words."""
        return in_known_words(phrase, vocabulary, partial(self.name, vocabulary=vocabulary))

    def name(self, words: str, vocabulary: Vocabulary) -> str | None:
        """The scene's name for what some words name, if it has one."""
        names = sorted({*vocabulary.sorts, *vocabulary.labels & lexicon.MATERIALS.keys()} - {""})
        names = names[:MAX_LABELS]
        if not names:
            return None
        by_text = _cosines(self.text, words, names)
        if self.siglip:
            near = np.argsort(-by_text)[:MAX_NAMES]
            by_siglip = _cosines(self.siglip, words, [names[at] for at in near])
            best = (by_siglip + 0.15 * by_text[near]).argmax()
            lead = by_siglip[best] - np.delete(by_siglip, best).max(initial=0)
            if by_siglip[best] >= SAME_NAME - CLEAR_LEAD * (lead >= CLEAR_LEAD):
                # "La cama" is any bed, and not the dog bed rather than the cat bed.
                name, close = names[near[best]], near[by_siglip > by_siglip[best] - 0.02]
                kind = name.split()[-1]
                return kind if sum(names[at].endswith(f" {kind}") for at in close) > 1 else name
        # A word that the encoder doesn't know is near to many others at once.
        stands_out = (by_text > by_text.max() - 0.05).sum() == 1
        return names[by_text.argmax()] if by_text.max() >= SAME_WORD and stands_out else None

    def suiting(self, need: str, items: Sequence[Referent]) -> list[Referent]:
        """The items that best suit some words, such as "to keep the sun off", the best first."""
        sorts = [*dict.fromkeys(map(_sort, items))][:MAX_LABELS]
        by_sort = dict(zip(sorts, _cosines(self.text, need, sorts), strict=True))
        near = sorted(sorts, key=lambda sort: -by_sort[sort])[:MAX_NAMES]
        items = sorted((e for e in items if _sort(e) in near), key=lambda e: -by_sort[_sort(e)])
        if not (items := items[:MAX_ITEMS]):
            return []
        views = [
            _cosines(self.text, need, [*map(portrait, items)]),
            np.array([by_sort[_sort(e)] for e in items]),
        ]
        if max(view.max() for view in views) < SUITS:
            return []
        if self.siglip:
            views.append(_cosines(self.siglip, need, [*map(_sort, items)]))
        fit = np.mean([(view - view.mean()) / (view.std() or 1) for view in views], 0)
        return [
            items[at]
            for at in np.argsort(-fit, kind="stable")
            if fit[at] >= fit.max() - BEHIND_THE_BEST
        ]


def _sort(item: Referent) -> str:
    return sort_of(str(item.attributes.get("name") or ""), str(item.attributes.get("kind") or ""))


def portrait(item: Referent) -> str:
    """An item's name, and the words that say what it is for."""
    facts = item.attributes
    skipped = UNSPOKEN | {"name", "kind", "colour", "brand", "stock"}
    words = [text for key, text in facts.items() if isinstance(text, str) and key not in skipped]
    return ", ".join([str(facts.get("name") or item.description), *words]).lower()[:400]


def _cosines(embedder: Embedder, text: str, others: Sequence[str]) -> Floats:
    vectors = embedder.embed_texts([text.lower(), *others])
    return np.asarray(vectors[1:] @ vectors[0], np.float64)
