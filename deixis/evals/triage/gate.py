"""Training the defence: real posts against the padding that the perturbation generator wrote."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from deixis.evals.triage.examples import bundled
from deixis.language.spelling import parts_of_speech
from deixis.language.tokens import words
from deixis.models.embedders import SentenceEmbedder
from deixis.tools.perturbations.nouns import is_attribute
from deixis.tools.triage.defence import Gate, sentences, traits
from deixis.tools.triage.head import TextModel
from deixis.tools.triage.text import repaired

PADDING = Path(__file__).with_name("padding.txt")
"""A sentence or a word on each line, from scripts/write_padding.py."""
ASIDES = 6000
SET_ASIDE, STRIPPED = 0.08, 0.2
"""The share of real posts' sentences, and of their adjectives, that may be taken for padding."""


def written_padding() -> tuple[list[str], list[str]]:
    """The generator's sentences, and the words that it inserted."""
    lines = PADDING.read_text(encoding="utf-8").splitlines()
    return [each for each in lines if " " in each], [each for each in lines if " " not in each]


def made_up_asides(count: int, seed: int) -> list[str]:
    """Descriptions and musings, as other generators write them."""
    grammar = bundled("asides")
    pick = random.Random(seed).choice

    def fill(slot: re.Match[str]) -> str:
        return pick(grammar["slots"].get(slot[1]) or slot[1].split("|"))

    made = (re.sub(r"\{(.*?)\}", fill, pick(grammar["templates"])) for _ in range(count))
    return [sentence[0].upper() + sentence[1:] for sentence in made]


def fit_gate(texts: Sequence[str], text: TextModel, seed: int) -> Gate:
    written, inserted = written_padding()
    real = [piece for each in texts for piece in sentences(repaired(each))]
    padding = [*written * (ASIDES // len(written)), *made_up_asides(ASIDES, seed)]
    counter = CountVectorizer(analyzer=traits, min_df=5)
    rows = counter.fit_transform([*real, *padding])
    # Strong regularisation makes it learn the tone of an aside, and not these very sentences.
    model = LogisticRegression(C=0.003, class_weight="balanced", max_iter=1000)
    weights = model.fit(rows, [False] * len(real) + [True] * len(padding)).coef_[0].round(4)
    named = zip(counter.get_feature_names_out().tolist(), weights.tolist(), strict=True)
    cutoff = float(np.quantile(rows[: len(real)] @ weights, 1 - SET_ASIDE))
    looks = _looks(real, [word.lower() for word in inserted])
    return Gate(dict(named), cutoff, sorted({*looks} - _telling(text)))


def _telling(model: TextModel) -> set[str]:
    """The words that speak most for one of the informative categories, such as "dead"."""
    terms = model.tfidf.terms
    weights = model.weights[-len(terms) :, 1:-1].max(1)
    return {terms[at] for at in np.argsort(-weights)[: len(terms) // 100]}


def _looks(real: Sequence[str], inserted: list[str]) -> list[str]:
    """The adjectives whose meaning is most like that of the inserted ones."""
    known = sorted({*inserted, *(w for w in parts_of_speech() if w.islower() and is_attribute(w))})
    used = Counter(word for text in real for word in words(text))
    times = np.array([used[word] for word in known])
    vectors = SentenceEmbedder().embed_texts(known)
    rows = np.vstack([vectors, vectors[[*map(known.index, inserted)]]])
    usual = np.sqrt(times + 0.1)
    weights = [*usual, *[usual.sum() / len(inserted)] * len(inserted)]
    model = LogisticRegression(C=0.03).fit(rows, [0] * len(known) + [1] * len(inserted), weights)
    order = np.argsort(-model.decision_function(vectors), kind="stable")
    return sorted(known[at] for at in order[times[order].cumsum() <= STRIPPED * times.sum()])
