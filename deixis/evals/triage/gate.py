"""Training the defence's sentence gate: real posts' sentences against made-up asides."""

import random
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from deixis.evals.triage.examples import bundled
from deixis.tools.triage.defence import Gate, sentences, traits, without_looks
from deixis.tools.triage.text import repaired

PADDING = Path(__file__).with_name("padding.txt")
ASIDES = 6000
SET_ASIDE = 0.08
"""The share of real posts' sentences that the cut-off may take for asides."""


def made_up_asides(count: int, seed: int) -> list[str]:
    grammar = bundled("asides")
    pick = random.Random(seed).choice

    def fill(slot: re.Match[str]) -> str:
        return pick(grammar["slots"].get(slot[1]) or slot[1].split("|"))

    made = (re.sub(r"\{(.*?)\}", fill, pick(grammar["templates"])) for _ in range(count))
    return [sentence[0].upper() + sentence[1:] for sentence in made]


def fit_gate(texts: Sequence[str], seed: int) -> Gate:
    real = [piece for text in texts for piece in sentences(without_looks(repaired(text)))]
    made_up = [without_looks(aside) for aside in made_up_asides(ASIDES, seed)]
    counter = CountVectorizer(analyzer=traits, min_df=5)
    rows = counter.fit_transform([*real, *made_up])
    # Strong regularisation makes it learn the tone of an aside, and not these templates.
    model = LogisticRegression(C=0.003, class_weight="balanced", max_iter=1000)
    model.fit(rows, [False] * len(real) + [True] * len(made_up))
    weights = model.coef_[0].round(4)
    named = zip(counter.get_feature_names_out().tolist(), weights.tolist(), strict=True)
    cutoff = np.quantile(rows[: len(real)] @ weights, 1 - SET_ASIDE)
    return Gate(dict(named), float(cutoff))
