"""A post's words, as trained models read them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from deixis.language.tokens import Whole, split

LINK = r"(?i:https?://)\S*"
FAMILIAR = 0.4
"""The share of a text that must be in known words for a model's opinion of it to count."""


@lru_cache(1024)
def repaired(text: str) -> str:
    """Text without mojibake or HTML entities."""
    import ftfy

    return ftfy.fix_text(text, unescape_html=True)


def cleaned(text: str) -> str:
    """Text without what says nothing of its subject: links, the retweet mark, whose handle."""
    text = re.sub(LINK, " ", repaired(text))
    text = re.sub(r"^\s*RT @\w+:?", " ", text)
    return " ".join(re.sub(r"@\w+", "@user", text).split())


def long_words(text: str) -> list[str]:
    """The words of three letters or more, without hashtags and handles."""
    return [word for word in split(text, Whole.TAGS) if len(word) > 2 and word[0] not in "#@"]


@dataclass(frozen=True, eq=False)
class Tfidf:
    """TF-IDF of words and word pairs, in a form that can be saved without pickle."""

    terms: list[str]
    idf: NDArray[np.float32]

    @classmethod
    def fit(cls, texts: Sequence[str], most_terms: int = 40_000) -> Self:
        # The extra word keeps the vocabulary from being empty when no two texts share one.
        fitted = _vectorizer(min_df=2, max_features=most_terms).fit([*texts, "post", "post"])
        return cls(fitted.get_feature_names_out().tolist(), fitted.idf_.astype(np.float32))

    def __call__(self, texts: Sequence[str]) -> Any:
        """A sparse row for each text."""
        return self._fitted.transform(texts)

    def is_foreign(self, text: str) -> bool:
        """Whether most of a text's words never came up in training, as in another language."""
        words = [word for word in long_words(text.lower()) if word.isalpha()]
        # Weighed by length, since some scripts put no spaces between words.
        known = sum(len(word) for word in words if word in self._fitted.vocabulary_)
        return known < FAMILIAR * sum(map(len, words))

    @cached_property
    def _fitted(self) -> Any:
        vectorizer = _vectorizer(vocabulary=self.terms)
        vectorizer.idf_ = self.idf
        return vectorizer


def _vectorizer(**settings: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, dtype=np.float32, **settings)
