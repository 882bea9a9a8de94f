"""Completing the signals head: its model of letters, the mix with the encoder, and cut-offs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from deixis.evals.triage.measures import sharpness
from deixis.evals.triage.messages import UNKNOWN, Message, categories, targets
from deixis.models.runtime.posts import QuickTagger
from deixis.tools.elimination.conformal import conformal_threshold
from deixis.tools.triage.head import Floats
from deixis.tools.triage.lessons import shifted
from deixis.tools.triage.signals import weighed
from deixis.tools.triage.signals_head import (
    LABELS,
    TRAITS,
    Letters,
    SignalsHead,
    letter_counts,
    plain,
    tagged,
)

WEIGHTS = {"sms": 3.0, "sms_as_sent": 3.0, "crisislex": 0.5}
"""Of each source. The rest weigh 1."""
REQUESTS_KEPT = 0.97
CATEGORY_KEPT = 0.8
"""How often the right one survives. A post under the wrong category is still read."""
START = (0.5, 0.5, 0.0)


def finished(
    tagger: QuickTagger, train: Sequence[Message], held_out: Sequence[Message]
) -> SignalsHead:
    letters, texts = fit_letters(train), [plain(each.text) for each in held_out]
    own, spelled = np.array([each.logits for each in tagged(tagger, texts)]), letters.logits(texts)
    mix = fit_mix(own, spelled, held_out)
    logits = mix[0] * own + mix[1] * spelled + mix[2]
    asking, useful = map(np.array, weighed(dict(zip(TRAITS, expit(logits).T, strict=False))))
    asks = targets(held_out)[:, TRAITS.index("request")] == 1
    source = np.array([each.source for each in held_out])
    # For each source by itself, so that the easy ones don't hide the hard. Between two ranks it is
    # interpolated, or it would rest on a single message.
    set_aside = min(
        float(np.quantile(asking[asks & (source == each)], 1 - REQUESTS_KEPT, method="weibull"))
        for each in set(source[asks])
    )
    kinds = categories(held_out)
    rows = np.flatnonzero(kinds != UNKNOWN)
    right = useful[rows] * softmax(logits[rows, len(TRAITS) :], 1)[range(len(rows)), kinds[rows]]
    noise = 1 - useful[targets(held_out)[:, 0] == 0]
    cutoff = conformal_threshold([*right, *noise], CATEGORY_KEPT)
    return SignalsHead(tagger, letters, mix, min(set_aside, 0.25), min(cutoff, 0.4))


def _weights(messages: Sequence[Message]) -> Floats:
    return np.array([WEIGHTS.get(each.source, 1.0) for each in messages])


def fit_letters(messages: Sequence[Message]) -> Letters:
    texts = [plain(each.text) for each in messages]
    counts, weight = letter_counts(texts), _weights(messages)
    idf = np.log((1 + len(texts)) / (1 + np.asarray(counts.sum(0)).ravel())) + 1
    letters = Letters(idf.astype(np.float32), np.zeros(0), np.zeros(0))
    features = letters.features(texts)

    def fit(truth: Floats) -> tuple[Floats, float]:
        """With each feature scaled by its naive Bayes odds (Wang and Manning 2012)."""
        rows = ~np.isnan(truth)
        yes, no = (counts[rows].T @ (weight * (truth == side))[rows] + 2 for side in (1, 0))
        odds = np.log(yes / yes.sum() / no * no.sum())
        model = LogisticRegression(C=2, solver="liblinear", tol=1e-3)
        model.fit(features[rows].multiply(odds).tocsr(), truth[rows], weight[rows])
        return model.coef_[0] * odds, model.intercept_[0]

    kinds = categories(messages)
    each_kind = (
        np.where(kinds == UNKNOWN, np.nan, kinds == at) for at in range(len(LABELS) - len(TRAITS))
    )
    weights, bias = zip(*map(fit, [*targets(messages).T, *each_kind]), strict=True)
    return replace(letters, weights=np.array(weights, np.float32).T, bias=np.array(bias))


def fit_mix(own: Floats, spelled: Floats, messages: Sequence[Message]) -> Floats:
    mix, weight = np.repeat([START], len(LABELS), 0).T, _weights(messages)
    even = (own + spelled) / 2
    for at, truth in enumerate(targets(messages).T):
        # HumAID kept only informative tweets, so it would make every post look like one.
        rows = ~np.isnan(truth) & [at > 0 or each.source != "humaid" for each in messages]
        both = np.column_stack([own[rows, at], spelled[rows, at]])
        mix[:, at] += shifted(both, truth[rows], even[rows, at], weight[rows], caution=10)
    kinds = categories(messages)
    rows = kinds != UNKNOWN
    mix[:2, len(TRAITS) :] *= sharpness(even[rows, len(TRAITS) :], kinds[rows])
    return mix.astype(np.float32)
