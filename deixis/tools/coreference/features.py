"""One row of numbers for each object of a situation. NaN means that a question does not arise."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from deixis.tools.coreference.appearance import Appearances
from deixis.tools.coreference.matching import (
    DIRECTIONS,
    MEMBERSHIP,
    Columns,
    Layout,
    agreement,
    coverage,
    either,
    log_fit,
    softmax,
)
from deixis.tools.coreference.mentions import mentions_in, terms_of
from deixis.tools.coreference.positions import Positions
from deixis.tools.coreference.recall import CART_WORDS, Recall
from deixis.tools.coreference.situation import Input, Situation
from deixis.tools.coreference.terms import (
    COLOUR,
    KIND,
    NEARNESS,
    PLACE,
    PLACES,
    SPARE_KINDS,
    described,
    own_words,
    term_words,
)

GUESSES = ("any", "several", "new", "mentioned", "last", "older")
"""What the wording alone is asked about the referents."""
_BLOCK_NAMES = ("colour", "pattern", "kind", "place")
_CUES = {
    "cheap": "cheaper cheapest less lower affordable",
    "dear": "expensive pricier higher better best highest",
    "earlier": "earlier before previously showed previous first mentioned recommended suggested",
    "cart": " ".join(CART_WORDS),
    "compare": "compare difference differences between comparison differ",
    "similar": "similar like same",
    "other": "other another",
}


@dataclass
class Encoded:
    """A situation as both models read it."""

    names: tuple[str, ...]
    table: np.ndarray
    """[object, feature]"""
    terms: np.ndarray
    """[object, term]: each object's description."""
    geometry: np.ndarray
    """[object, 8]: its box, its size, its counter, and whether it has a box and is in view."""
    visual: np.ndarray

    def column(self, name: str) -> np.ndarray:
        return self.table[:, self.names.index(name)]


def encode(
    situation: Situation,
    appearances: Appearances,
    guesses: np.ndarray,
    without: Collection[Input] = (),
) -> Encoded:
    """Every feature of a situation that has objects. `guesses` holds the logits of `GUESSES`."""
    reading = _Reading(situation, appearances, without)
    columns = reading.columns()
    columns |= {f"wording_{name}": logit for name, logit in zip(GUESSES, guesses, strict=True)}
    table = np.empty((len(situation.items), len(columns)), dtype=np.float32)
    for at, values in enumerate(columns.values()):
        table[:, at] = values
    layout = reading.layout
    geometry = np.column_stack(
        [layout.boxes, layout.size, columns["counter"] / 5, layout.known, layout.in_view]
    )
    return Encoded(
        tuple(columns),
        table,
        reading.terms,
        np.nan_to_num(geometry).astype(np.float32),
        reading.visual,
    )


class _Reading:
    """The working state of one turn. Arrays run over [object] or [phrase, object]."""

    def __init__(
        self, situation: Situation, appearances: Appearances, without: Collection[Input]
    ) -> None:
        self.items, self.history = situation.items, situation.history
        self.count = len(self.items)
        self.words = term_words(situation.utterance)
        self.counting = "counters" not in without
        spoken = {word.removesuffix("s") for word in self.words}
        own = own_words(item.description for item in self.items)
        self.own = tuple(word for word in own if word in spoken)[: SPARE_KINDS - 1]
        self.mentions = mentions_in(situation.utterance, self.own)
        self.said = terms_of(self.mentions)
        self.layout = Layout(self.items)

        self.given = np.array([described(item.description, self.own) for item in self.items])
        self.learned, self.visual = appearances.of(self.items)
        if "descriptions" in without:
            self.learned[:] = 0
        if "visual" in without:
            self.visual[:] = 0
        prior = either(self.given, self.learned)
        self.recall = Recall(situation, prior, self.layout, self.own)
        self.told, self.seen = self.recall.told, self.recall.seen
        self.terms = either(prior, self.told)
        kinds = self.terms[:, KIND] @ NEARNESS[KIND, KIND]
        self.same_kind = _cosines(kinds)
        self.positions = Positions(self.layout, self.counting)

    def columns(self) -> Columns:
        by_phrase, appearance, fit = self._match(self.said)
        by_phrase |= self.positions.columns(self.mentions, appearance, self.terms, self.seen)
        fit = fit + self.layout.log_fit(self.said) + 2.5 * np.nan_to_num(by_phrase["landmark"])
        fit -= 0.7 * np.minimum(np.nan_to_num(by_phrase["rivals_across"]), 2)
        belief = softmax(fit + self.recall.salience)
        for name, scores in (("appearance", appearance), ("fit", fit)):
            by_phrase |= {name: scores, f"{name}_gap": scores - scores.max(1, keepdims=True)}
            by_phrase[f"{name}_share"] = softmax(scores)
        by_phrase |= {"belief": belief, "belief_gap": belief / belief.max(1, keepdims=True)}
        for name, among in (
            ("seen", self.seen),
            ("unseen", ~self.seen),
            ("last", self.recall.last_group > 0),
        ):
            best = np.where(among, fit, -20).max(1, keepdims=True)
            by_phrase[f"over_{name}"] = np.where(among.any(), fit - best, np.nan)
        by_phrase["share_of_like"] = np.where(
            self.seen,
            softmax(np.where(self.seen, fit, -30)),
            softmax(np.where(self.seen, -30, fit)),
        )
        by_phrase |= self._partners(belief)
        for name in ("ordinal", "relation", "plural", "other", "definite"):
            by_phrase[name] = np.array([[getattr(phrase, name)] for phrase in self.mentions])
        for name, counts in zip(_BLOCK_NAMES, (self.said @ MEMBERSHIP).T, strict=True):
            by_phrase[f"says_{name}"] = counts[:, None]
        for word in ("wall", "rack", "table", "shelf", "cubby", "cabinet"):
            by_phrase[f"says_{word}"] = self.said[:, [PLACES[word]]]
        closeness = self.positions.closeness
        for source in ("told", "learned"):  # Neighbours share a rack or a table.
            place = by_phrase[f"{source}_place"]
            weight = ~np.isnan(place) @ closeness
            by_phrase[f"nearby_{source}_place"] = np.where(
                weight > 0, (np.nan_to_num(place) @ closeness + 0.1) / (weight + 0.3), np.nan
            )
        by_phrase["phrase"] = np.arange(len(self.mentions))[:, None]

        # Each object is judged by the phrase most likely to be about it.
        chosen, every = belief.argmax(0), np.arange(self.count)
        columns: Columns = {
            name: values[chosen, every if values.shape[1] > 1 else 0]
            for name, values in by_phrase.items()
        }
        total = belief.sum(0)
        columns |= {
            "belief_total": total,
            "belief_rank": (total > total[:, None] + 1e-6).sum(1),
            "ties": (abs(total - total[:, None]) <= 1e-6).sum(1),
            "best_fit": fit.max(0),
            "worst_fit": fit.min(0),
            "phrases": len(self.mentions),
            "objects": self.count,
            "words": len(self.words),
        }
        whole = self.said.max(0, keepdims=True)
        columns |= _by_block("whole", agreement(whole, self.terms)[0], ("colour", "kind"))
        columns |= _by_block("whole_covers", coverage(whole, self.terms)[0], ("colour",))
        return (
            columns | self._previous() | self.recall.columns(columns["ordinal"]) | self._objects()
        )

    def _match(self, said: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
        """Agreement with each source of descriptions; the fit by looks; and the fit in all."""
        columns: Columns = {}
        fits = {}
        for source, terms in (
            ("given", self.given),
            ("learned", self.learned),
            ("told", self.told),
        ):
            agrees, covers = agreement(said, terms), coverage(said, terms)
            columns |= _by_block(source, agrees, _BLOCK_NAMES[: 3 if source == "given" else 4])
            columns |= _by_block(
                f"{source}_covers", covers, ("colour", "place") if source == "told" else ("colour",)
            )
            columns[f"{source}_fit"] = fits[source] = log_fit(agrees, covers)
        sources = self.given.any(1).astype(np.float32) + self.learned.any(1)
        appearance = np.where(
            sources > 0, (fits["given"] + fits["learned"]) / np.maximum(sources, 1), fits["told"]
        )
        told_place = np.nan_to_num(columns["told_place"] - 0.35)
        opposites = said[:, [DIRECTIONS[at] for at in (1, 0, 2, 4, 3, 6, 5)]] * (
            1 - said[:, DIRECTIONS]
        )
        columns["told_opposite"] = opposites @ self.told[:, DIRECTIONS].T
        fit = (
            appearance
            + 0.3 * np.maximum(fits["told"], -1)
            + 2 * told_place
            - 1.5 * columns["told_opposite"]
        )
        return columns, appearance, fit

    def _partners(self, belief: np.ndarray) -> dict[str, np.ndarray]:
        """Two things asked about together tend to be of one kind, and offered together."""
        alone = len(belief) == 1
        rest = belief if alone else (belief.sum(0) - belief) / (len(belief) - 1)
        apart = 1 - np.eye(self.count, dtype=np.float32)
        together = np.minimum(self.recall.mentioned.T @ self.recall.mentioned, 1)
        return {
            "partner_kind": rest @ (self.same_kind * apart) / np.maximum(rest @ apart, 1e-6),
            "partner_offered": rest @ (together * apart),
            "partner_near": np.where(self.layout.known, rest @ self.positions.closeness, np.nan),
            "claimed": np.full_like(belief, np.nan) if alone else rest,
        }

    def _previous(self) -> Columns:
        """The fit to the last exchange: an answer to "which one?" completes an earlier question."""
        columns: Columns = {}
        last = self.history[-1] if self.history else None
        for name, text in (
            ("user", last.user if last else ""),
            ("system", last.reply if last else ""),
        ):
            said = terms_of(mentions_in(text, self.own))
            agrees = agreement(said, self.terms)
            fit = log_fit(agrees, coverage(said, self.terms)) + self.layout.log_fit(said)
            columns[f"last_{name}_fit"] = fit.max(0)
            columns[f"last_{name}_belief"] = softmax(fit + self.recall.salience).max(0)
            columns[f"last_{name}_kind"] = np.fmax.reduce(agrees[..., 2], axis=0)
        return columns

    def _objects(self) -> Columns:
        layout, words = self.layout, set(self.words)
        peers = (self.same_kind > 0.9) & self.positions.same_view
        prefabs = np.unique(
            [item.prefab or f" {item.id}" for item in self.items], return_inverse=True
        )[1]
        copies = prefabs[:, None] == prefabs
        last = self.recall.last_group
        columns: Columns = {
            "kind_of_last": (self.same_kind * last).max(1),
            "seen_of_kind": (self.same_kind > 0.8) @ self.seen.astype(np.float32) - self.seen,
            "looks_like_last": np.where(
                self.visual.any(1), (_cosines(self.visual) * last).max(1), np.nan
            ),
            "near_last": np.where(layout.known, (self.positions.closeness * last).max(1), np.nan),
            "in_view": layout.in_view,
            "x": layout.x,
            "y": layout.y,
            "size": layout.size,
            "shape": layout.height / layout.width,
            "size_rank": np.where(
                layout.known, (layout.size > layout.size[:, None]).mean(1), np.nan
            ),
            "larger_copies": np.where(
                layout.known, (copies & (layout.size > layout.size[:, None])).sum(1), np.nan
            ),
            "from_left": self.positions.from_left,
            "from_right": self.positions.from_right,
            "counter": np.where(
                layout.known & self.counting,
                (peers & (layout.x < layout.x[:, None])).sum(1),
                np.nan,
            ),
            "of_kind": peers.sum(1) if self.counting else np.nan,
            "copies": copies.sum(1) if self.counting else np.nan,
            "seen_copies": copies @ self.seen.astype(np.float32) - self.seen,
            "colours": self.terms[:, COLOUR].sum(1),
            "told_places": self.told[:, PLACE].sum(1),
            "brand_named": np.array([_names(item.brand, words) for item in self.items]),
        }
        for name in ("price", "rating"):
            values = np.array([getattr(item, name) for item in self.items], dtype=float)
            group = values[(self.recall.last_group > 0) & ~np.isnan(values)]
            columns[f"{name}_over_group"] = (
                np.sign(values - group.mean()) if len(group) > 1 else np.nan
            )
        return columns | {
            f"cue_{name}": not words.isdisjoint(cue.split()) for name, cue in _CUES.items()
        }


def _names(brand: str, words: set[str]) -> bool:
    return bool(brand) and words.issuperset(term_words(brand))


def _cosines(vectors: np.ndarray) -> np.ndarray:
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return unit @ unit.T


def _by_block(prefix: str, values: np.ndarray, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    return {f"{prefix}_{name}": values[..., _BLOCK_NAMES.index(name)] for name in names}
