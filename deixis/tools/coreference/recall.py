"""What the dialogue so far has established about each object."""

import numpy as np

from deixis.tools.coreference.matching import Columns, Layout, align, either, fit_to, shares
from deixis.tools.coreference.mentions import LAST, mentions_in, terms_of
from deixis.tools.coreference.situation import Situation
from deixis.tools.coreference.terms import KIND, SIZE, term_words

REMEMBERED = 30
"""Exchanges further back than this are not read."""
CART_WORDS = frozenset({"cart", "add", "added", "adding", "bag", "basket", "bought", "buy"})


class Recall:
    """Which objects were mentioned, in what order, and in what words."""

    def __init__(
        self, situation: Situation, appearance: np.ndarray, layout: Layout, own: tuple[str, ...]
    ) -> None:
        history, count = situation.history[-REMEMBERED:], len(situation.items)
        row_of = {item.id: row for row, item in enumerate(situation.items)}
        told = np.zeros((count, SIZE), np.float32)
        self.mentioned = np.zeros((len(history), count), np.float32)
        self.listed, self.spoken, self.offered, self.ordinal = np.full((4, count), np.nan)
        self.in_cart = np.zeros(count)
        for turn, exchange in enumerate(history):
            rows = [row_of[each] for each in dict.fromkeys(exchange.mentioned) if each in row_of]
            if not rows:
                continue
            self.mentioned[turn, rows] = 1
            self.listed[rows] = np.arange(len(rows))
            words = term_words(exchange.user) + term_words(exchange.reply)
            self.in_cart[rows] += not CART_WORDS.isdisjoint(words)
            # A reply is mostly about what the user asked for, so both describe its objects.
            for text, weight in ((exchange.user, 0.6), (exchange.reply, 1.0)):
                found = mentions_in(text, own)
                said = terms_of(found)
                fit = np.zeros((len(found), len(rows)), np.float32)
                if len(found) > 1:
                    known = either(appearance[rows], shares(told[rows]))
                    fit = fit_to(said, known) + layout.log_fit(said)[:, rows]
                aligned = align(fit)
                told[rows] += weight * aligned.T @ said
                told[rows, KIND] += 0.2 * said[:, KIND].max(0)
            in_words = np.arange(len(found)) @ aligned
            self.spoken[rows] = in_words if len(found) > 1 else self.listed[rows]
            self.ordinal[rows] = [found[at].ordinal for at in aligned.argmax(0)]
            self.offered = np.where(np.isnan(self.offered), self.spoken, self.offered)
        self.told = shares(told)
        self.seen: np.ndarray = np.asarray(self.mentioned.any(0))
        self.groups = self.mentioned[self.mentioned.any(1)]
        self.last_group = self.groups[-1:].sum(0)
        recency = 1.5 / (1 + np.nan_to_num(_ago(self.groups)))
        self.salience = np.where(self.seen, 2 + recency, 0) - ~layout.in_view

    def columns(self, ordinal: np.ndarray) -> Columns:
        """`ordinal` is that of the phrase about each object: 2 for "the second one"."""
        group_size = _latest(self.groups, self.groups.sum(1))
        wanted = np.select([ordinal == LAST, ordinal > 0], [group_size - 1, ordinal - 1], np.nan)
        return {
            "turn": len(self.mentioned),
            "mentions": self.mentioned.sum(0),
            "turns_ago": _ago(self.mentioned),
            "first_mentioned": _ago(self.mentioned[::-1]),
            "groups_ago": _ago(self.groups),
            "group_size": group_size,
            "alone_ago": _ago(self.mentioned[self.mentioned.sum(1) == 1]),
            "last_group_size": self.last_group.sum(),
            "last_reply_size": self.mentioned[-1:].sum(),
            "seen_count": self.seen.sum(),
            "listed": self.listed,
            "spoken_order": self.spoken,
            "order_miss": abs(self.spoken - wanted),
            "offered_order_miss": abs(self.offered - wanted),
            "told_ordinal": np.where((ordinal != 0) & self.seen, self.ordinal == ordinal, np.nan),
            "in_cart": self.in_cart,
        }


def _latest(marks: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each column of `marks`, the value of the last row that is set; NaN if none is."""
    if not len(marks):
        return np.full(marks.shape[1], np.nan)
    return np.where(marks.any(0), values[::-1][marks[::-1].argmax(0)], np.nan)


def _ago(marks: np.ndarray) -> np.ndarray:
    return _latest(marks, np.arange(len(marks))[::-1])
