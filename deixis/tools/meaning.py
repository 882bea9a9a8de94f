"""Finding things by what words mean, where a scene doesn't use those words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from deixis.core.boxes import Floats
from deixis.language import lexicon
from deixis.language.spelling import is_english
from deixis.language.tokens import plain_words
from deixis.language.vocabulary import Vocabulary
from deixis.language.wording import in_known_words
from deixis.models.embedders import Embedder, SiglipEmbedder
from deixis.models.kept_vectors import text_vectors

MAX_NAMES, MAX_LABELS = 40, 1000
"""The most kinds that SigLIP is asked about, and the most that the text encoder is."""
MAX_SENTENCES = 16
SAME_NAME, SAME_WORD = 0.85, 0.89
"""The least cosine between two names for one thing, by SigLIP and by the text encoder."""
CLEAR_LEAD = 0.04
"""A name that is this far ahead of the next may fall as far short of `SAME_NAME`."""


@dataclass(frozen=True)
class Meanings:
    text: Embedder
    siglip: SiglipEmbedder | None
    """It learned from captions, so it knows the names of far more goods in other languages."""
    english: Embedder | None = None
    """Better than `text` at which passage answers a question, where both are in English."""

    def answering(self, question: str, passages: Sequence[str], closely: bool = False) -> Floats:
        """How well each of a few passages answers a question, as a cosine.

        Read `closely`, a passage's best sentence counts as much as the whole, which may drown it.
        """
        in_english = all(map(_is_mostly_english, (question, " ".join(passages[:8]))))
        encoder = self.english if self.english and in_english else self.text
        asked = encoder.embed_texts([question])[0]
        fit = text_vectors(encoder, passages) @ asked
        if closely or encoder is self.text:
            parts = [re.split(r"(?<=[.!?]) |\n", each)[:MAX_SENTENCES] for each in passages]
            near = text_vectors(encoder, [text for each in parts for text in each]) @ asked
            fit = (fit + np.maximum.reduceat(near, np.cumsum([0, *map(len, parts[:-1])]))) / 2
        return np.asarray(fit, np.float64)

    def reworded(self, phrase: str, vocabulary: Vocabulary) -> str:
        """A phrase in the scene's own words."""
        return in_known_words(phrase, vocabulary, partial(self.name, vocabulary=vocabulary))

    def name(self, words: str, vocabulary: Vocabulary) -> str | None:
        """The scene's name for what some words name, if it has one."""
        materials = (each for each in lexicon.MATERIALS if each in vocabulary.labels)
        names = sorted({*vocabulary.sorts[:MAX_LABELS], *materials})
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


def _is_mostly_english(text: str) -> bool:
    words = [word for word in plain_words(text) if word.isalpha() and len(word) > 2]
    return 3 * sum(map(is_english, words)) >= 2 * len(words)


def _cosines(embedder: Embedder, text: str, others: Sequence[str]) -> Floats:
    vectors = embedder.embed_texts([text.lower(), *others])
    return np.asarray(vectors[1:] @ vectors[0], np.float64)
