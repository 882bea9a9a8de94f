"""Training a coreference head."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from deixis.core.errors import UserError
from deixis.core.progress import progress
from deixis.core.reference import Id
from deixis.evals.simmc.cards import write_card
from deixis.evals.simmc.crops import prefab_embeddings
from deixis.evals.simmc.dialogues import Simmc, SimmcTurn
from deixis.models.embedders import Embedder
from deixis.tools.coreference.appearance import Appearances, Remark, count_terms, learn_appearances
from deixis.tools.coreference.features import GUESSES, encode
from deixis.tools.coreference.head import (
    TRANSFORMER_SHARE,
    CoreferenceHead,
    Facts,
    Predictor,
    Tuning,
)
from deixis.tools.coreference.ngram_model import FOLDS, fit_ngram_model
from deixis.tools.coreference.ranker import fit_ranker
from deixis.tools.coreference.situation import Input, Method, SeenObject, Situation
from deixis.tools.coreference.terms import COLOUR, KIND, NEARNESS, described
from deixis.tools.coreference.transformer import fit_transformer
from deixis.tools.elimination.conformal import conformal_threshold


@dataclass(frozen=True)
class TrainingTurn:
    situation: Situation
    referents: frozenset[Id]
    fold: int
    held_out: bool
    invented: bool = False

    @property
    def truth(self) -> np.ndarray:
        return np.array([item.id in self.referents for item in self.situation.items])

    @property
    def guesses(self) -> list[bool]:
        """The right answer to each of `GUESSES`."""
        groups = [set(each.mentioned) for each in self.situation.history if each.mentioned]
        seen, last, meant = set().union(*groups), set().union(*groups[-1:]), self.referents
        answers = {
            "any": meant,
            "several": len(meant) > 1,
            "new": meant - seen,
            "mentioned": meant & seen,
            "last": meant & last,
            "older": meant & seen - last,
        }
        return [bool(answers[name]) for name in GUESSES]


def train_coreference(
    data: Simmc,
    out: Path,
    embedder: Embedder,
    method: Method = "catalogue",
    without: Sequence[Input] = (),
    epochs: int = 8,
    seed: int = 0,
) -> dict[str, Any]:
    """Train the ranker and, unless `epochs` is 0, the transformer; tune on dev; save in `out`."""
    splits = data.training_turns()
    turns = [turn for each in splits.values() for turn in each if turn.referents is not None]
    examples = list(_examples(data, splits, method, without, seed))
    tuned = [at for at, each in enumerate(examples) if each.held_out and not each.invented]
    fitted = [at for at, each in enumerate(examples) if not each.held_out]
    if not all(any(examples[at].referents for at in rows) for rows in (tuned, fitted)):
        raise UserError(f"{data.folder}: training needs a dev split of several labelled dialogues.")

    crops = {}
    if not {"visual", "prefab"} & set(without):
        crops = prefab_embeddings(data, {name for turn in turns for name in turn.scenes}, embedder)
    with threadpool_limits(1, "blas"):  # The arrays are small, and threads only get in the way.
        remarks = {} if "prefab" in without else _remarks(data, turns)
        appearances, *by_fold = _appearances(remarks, crops)
        situations, truths = [e.situation for e in examples], [e.truth for e in examples]
        folds = np.array([each.fold for each in examples])
        ngrams, logits = fit_ngram_model(situations, np.array([e.guesses for e in examples]), folds)
        encoded = [
            encode(each.situation, by_fold[each.fold], logits[at], without)
            for at, each in enumerate(progress(examples, "features"))
        ]

    def rows(values: Sequence[Any]) -> list[Any]:
        return [values[at] for at in fitted]

    ranker, transformer = fit_ranker(rows(encoded), rows(truths), seed), None
    by_trees = np.concatenate([ranker.probabilities(encoded[at]) for at in tuned])
    truth = np.concatenate([truths[at] for at in tuned])
    tuning: dict[Predictor, Tuning] = {"ranker": _tune(by_trees, truth)}
    if epochs:
        transformer = fit_transformer(rows(situations), rows(encoded), rows(truths), epochs, seed)
        by_network = np.concatenate(
            [transformer.probabilities(situations[at], encoded[at]) for at in tuned]
        )
        for name, share in TRANSFORMER_SHARE.items():
            tuning[name] = _tune((1 - share) * by_trees + share * by_network, truth)

    facts = Facts(
        method=method, without=sorted(without), features=list(encoded[0].names), tuning=tuning
    )
    CoreferenceHead(facts, appearances, ngrams, ranker, transformer).save(out)
    summary = {
        "method": method,
        "without": facts.without,
        "turns": {split: len(each) for split, each in splits.items()},
        "held_out_turns": len(tuned),
        "remarks": len(remarks),
        "prefabs_with_crops": len(crops),
        "predictor": facts.best,
        "held_out_object_f1": {name: round(each.object_f1, 3) for name, each in tuning.items()},
        "seed": seed,
    }
    flags = [f"--method {method}", *(f"--without {name}" for name in facts.without)]
    flags.append(f"--epochs {epochs}")
    purpose = "Gives each object of a scene the probability that an utterance refers to it."
    write_card(out, "coreference", purpose, flags, summary)
    return summary


def _examples(
    data: Simmc,
    splits: dict[str, list[SimmcTurn]],
    method: Method,
    without: Sequence[Input],
    seed: int,
) -> Iterator[TrainingTurn]:
    rng = random.Random(seed)
    dev = sorted({turn.dialogue for turn in splits.get("dev", [])})
    # With no train split, dev is nearly half of all that there is to learn from.
    held_out = set(dev if "train" in splits else dev[::4])
    for split, turns in splits.items():
        for turn in turns:
            situation = Situation.of(data.reference(turn, method == "catalogue"), method)
            if turn.referents is None or not situation.items:
                continue
            held = split == "dev" and turn.dialogue in held_out
            example = TrainingTurn(
                situation, frozenset(turn.referents), turn.dialogue % FOLDS, held
            )
            for each in [example] if held else _variations(example, method, rng):
                if each.situation.items:
                    yield replace(each, situation=each.situation.without(without))


def _variations(
    example: TrainingTurn, method: Method, rng: random.Random
) -> Iterator[TrainingTurn]:
    """The example, and cases that a shop has and SIMMC lacks.

    There, no dialogue opens with a reference, every product is known, and nobody asks for
    something that isn't in the scene.
    """
    situation = example.situation
    unknown: list[Input] = ["prefab"] if method == "catalogue" else []
    yield replace(example, situation=situation.without(unknown)) if rng.random() < 0.1 else example
    mentioned = {each for exchange in situation.history for each in exchange.mentioned}
    if not example.referents or example.referents & mentioned or rng.random() < 0.4:
        return
    in_view = tuple(item for item in situation.items if item.in_view)
    opening = Situation(situation.utterance, (), in_view).without(unknown)
    yield replace(example, situation=opening, invented=True)
    if method == "catalogue" and rng.random() < 0.4:
        rest = _unlike(opening.items, example)
        yield replace(
            example, situation=replace(opening, items=rest), referents=frozenset(), invented=True
        )


def _unlike(items: Sequence[SeenObject], example: TrainingTurn) -> tuple[SeenObject, ...]:
    """The items that differ from the example's referents in colour or in kind."""
    terms = np.array([described(item.description) for item in example.situation.items])
    meant = example.truth @ terms @ (NEARNESS > 0.5)
    return tuple(
        item
        for item in items
        if not all(described(item.description)[block] @ meant[block] for block in (COLOUR, KIND))
    )


def _remarks(data: Simmc, turns: Sequence[SimmcTurn]) -> dict[Remark, int]:
    """Each utterance that is about known objects, with its dialogue's fold (-1 for none)."""
    remarks: dict[Remark, int] = {}

    def add(turn: SimmcTurn, text: str, ids: Sequence[Id], fold: int) -> None:
        prefab_of = {
            each.id: each.attributes["prefab_path"]
            for name in turn.scenes
            for each in data.scene(name, catalogue=False).objects
        }
        prefabs = tuple(prefab_of[each] for each in dict.fromkeys(ids) if each in prefab_of)
        if text and prefabs:
            remarks.setdefault(Remark(text, prefabs), fold)

    for turn in data.excerpts():
        for exchange in turn.history:
            add(turn, exchange.user, exchange.mentioned, -1)
            add(turn, exchange.reply, exchange.mentioned, -1)
    for turn in turns:
        add(turn, turn.utterance, sorted(turn.referents or ()), turn.dialogue % FOLDS)
        add(turn, turn.exchange.reply, turn.exchange.mentioned, turn.dialogue % FOLDS)
    return remarks


def _appearances(remarks: dict[Remark, int], crops: dict[str, np.ndarray]) -> list[Appearances]:
    """Appearances from all the remarks, then from all but each fold's.

    A turn's features must not rest on its own words, or the models would trust these too much.
    """
    prefabs = sorted({each for remark in remarks for each in remark.prefabs if each} | set(crops))
    counts = dict(zip(remarks, count_terms(list(remarks), prefabs), strict=True))
    result = []
    for left_out in (None, *range(FOLDS)):
        kept = [remark for remark, fold in remarks.items() if fold != left_out]
        result.append(learn_appearances(kept, [counts[remark] for remark in kept], prefabs, crops))
    return result


def _tune(probabilities: np.ndarray, truth: np.ndarray) -> Tuning:
    thresholds = np.arange(0.1, 0.71, 0.025)
    scores = np.array([f1_score(truth, probabilities >= at, zero_division=0) for at in thresholds])
    # The curve is flat and noisy near its top, so the middle of the top is safer than its peak.
    best = int(np.median(np.flatnonzero(scores >= scores.max() - 0.004)))
    plausible = min(conformal_threshold(probabilities[truth], 0.9), thresholds[best])
    return Tuning(
        object_f1=scores[best],
        likeliest=round(thresholds[best], 3),
        plausible=max(round(plausible, 3), 0.01),
    )
