"""Training the fusion classifier, on a training set or fold by fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from sklearn.utils.class_weight import compute_sample_weight

from deixis.core.errors import UserError
from deixis.core.post import CATEGORIES
from deixis.core.progress import progress
from deixis.evals.triage import examples
from deixis.evals.triage.measures import grouped_folds, sharpness
from deixis.evals.triage.splits import LabelledPost
from deixis.models.fusion_tuning import fine_tune
from deixis.models.heads import Arrays, SavedHead, prefixed
from deixis.models.post_networks import fit, fusion_mlp, weights_of
from deixis.tools.elimination.conformal import conformal_threshold
from deixis.tools.triage.fusion import KIND, Towers, joined
from deixis.tools.triage.text import cleaned

COVERAGE = 0.9
MODALITY_DROPOUT = 0.1


@dataclass(frozen=True)
class FusionTraining:
    towers: Towers
    epochs: int = 8
    finetune: int = 0
    """Epochs in which the encoders learn too, before the MLP is fitted on their features."""
    seed: int = 0

    def train(self, items: Sequence[LabelledPost], out: Path) -> dict[str, Any]:
        self._save([list(items)], {}, out)
        return {
            "trained": "a fusion head",
            "out": str(out),
            "posts": len(items),
            "posts_with_pictures": sum(bool(item.post.images) for item in items),
            "corrections": examples.count_corrections(items),
        }

    def train_folds(
        self, rows: Sequence[LabelledPost], extra: Sequence[LabelledPost], folds: int, out: Path
    ) -> None:
        """A network for each author-grouped fold of `rows`, from the other folds and `extra`."""
        groups = [item.group for item in rows]
        parts = grouped_folds([item.label for item in rows], groups, folds, self.seed)
        sets = []
        held_out: dict[str, int] = {}
        for fold, (_, held) in enumerate(parts):
            authors, ids = {groups[at] for at in held}, {rows[at].id for at in held}
            sets.append([x for x in [*rows, *extra] if x.group not in authors and x.id not in ids])
            held_out |= dict.fromkeys(ids, fold)
        self._save(sets, held_out, out)

    def _save(self, sets: list[list[LabelledPost]], held_out: dict[str, int], out: Path) -> None:
        folds = []
        arrays: Arrays = {}
        features: dict[Towers, dict[str, Any]] = {}
        for at, items in enumerate(progress(sets, "fusion")):
            if len(items) < examples.FEWEST * len(CATEGORIES):
                raise UserError(f"{len(items)} posts are too few to train the fusion model on.")
            train, held = examples.fifth_held_out(items, self.seed)
            towers, names = self.towers, [self.towers.text, self.towers.picture]
            if self.finetune:
                names = [f"text{at}", f"picture{at}"]
                towers = self._tuned([items[i] for i in train], out / names[0], out / names[1])
            known = features.setdefault(towers, {})
            known |= _features(towers, [item for item in items if item.id not in known])
            weights, scaling, fold = self._fit(items, [known[x.id] for x in items], train, held)
            folds.append({**fold, "towers": names, "tuned": bool(self.finetune)})
            arrays |= prefixed(f"mlp{at}", weights) | prefixed(f"scaling{at}", scaling)
        SavedHead({"folds": folds, "held_out": held_out}, arrays).write(out, KIND)

    def _tuned(self, items: Sequence[LabelledPost], text: Path, picture: Path) -> Towers:
        fine_tune(
            (self.towers.text, self.towers.picture),
            (text, picture),
            [(cleaned(item.post.text), item.post.images) for item in items],
            examples.targets(items, CATEGORIES),
            _weights(items),
            epochs=self.finetune,
            seed=self.seed,
        )
        return Towers(str(text), str(picture))

    def _fit(
        self, items: Sequence[LabelledPost], pairs: Sequence[tuple[Any, Any]], train: Any, held: Any
    ) -> tuple[Arrays, Arrays, dict[str, float]]:
        texts, pictures = zip(*(pairs[at] for at in train), strict=True)
        scaling = {"text": _scaling(texts), "picture": _scaling(pictures)}
        inputs = torch.from_numpy(np.stack([joined(*pair, scaling) for pair in pairs]))
        truth, border = examples.targets(items, CATEGORIES), scaling["text"].shape[1]
        both = torch.tensor([text is not None and seen is not None for text, seen in pairs])

        def logits(network: Any, batch: Any) -> torch.Tensor:
            # Text and picture are each hidden at times, so that it can label posts that lack one.
            rows, draw = inputs[train[batch]], torch.rand(len(batch))
            rows[both[train[batch]] & (draw < MODALITY_DROPOUT), :border] = 0
            rows[both[train[batch]] & (draw > 1 - MODALITY_DROPOUT), border:] = 0
            return network(rows)

        network = fit(
            lambda: fusion_mlp(inputs.shape[1], len(CATEGORIES)),
            logits,
            truth[train],
            _weights([items[at] for at in train]),
            epochs=self.epochs,
            rate=1e-3,
            batch_size=64,
            seed=self.seed,
        )
        unseen = network(inputs[held]).detach().double().numpy()
        by = sharpness(unseen, truth[held])
        right = softmax(by * unseen, 1)[np.arange(len(held)), truth[held]]
        fold = {"sharpness": by, "cutoff": conformal_threshold(right, COVERAGE)}
        return weights_of(network), scaling, fold


def _features(towers: Towers, items: Sequence[LabelledPost]) -> dict[str, tuple[Any, Any]]:
    if not items:
        return {}
    texts = examples.embedded(towers.texts, [item.post.text for item in items])
    return {
        item.id: (
            text if item.post.text else None,
            towers.pictures(item.post.pictures()) if item.post.images else None,
        )
        for item, text in zip(progress(items, "pictures"), texts, strict=True)
    }


def _scaling(vectors: Sequence[Any]) -> Any:
    """A row of means and a row of factors. With nothing to learn from, that half has no width."""
    given = np.array([vector for vector in vectors if vector is not None], np.float32)
    if len(given) < 2:
        return np.zeros((2, 0), np.float32)
    spread = given.std(0)
    return np.stack([given.mean(0), 1 / (spread + spread.mean() + 1e-6)])


def _weights(items: Sequence[LabelledPost]) -> Any:
    """Part of the way to equal weight for each label, and for posts with and without pictures."""
    kinds = [[item.label, str(bool(item.post.images))] for item in items]
    return compute_sample_weight("balanced", kinds) ** 0.5 * [item.weight for item in items]
