"""What a triage model is trained on: a data set's tweets, and people's corrections."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import yaml
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split

from deixis.core.errors import UserError
from deixis.core.post import CATEGORIES, Post
from deixis.core.progress import progress
from deixis.evals.triage.splits import LabelledPost, Task
from deixis.tools.triage.base import INFORMATIVENESS

CORRECTION_WEIGHT = 5.0
FEWEST = 5

T = TypeVar("T")


def bundled(name: str) -> Any:
    """One of the YAML files beside this module."""
    return yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text(encoding="utf-8"))


def corrected(
    items: Sequence[LabelledPost], task: Task, corrections: Iterable[Post], tested: set[str]
) -> list[LabelledPost]:
    """Add the posts that a person labelled, in place of any row with the same id."""
    by_id = {item.id: item for item in items}
    for post in corrections:
        assert post.label
        label = post.label.category
        if task == "informative":
            label = INFORMATIVENESS[not post.label.informative]
        if post.id not in tested and (task == "informative" or label in CATEGORIES):
            by_id[post.id] = LabelledPost(replace(post, label=None), label, CORRECTION_WEIGHT)
    return list(by_id.values())


def count_corrections(items: Iterable[LabelledPost]) -> int:
    return sum(item.weight == CORRECTION_WEIGHT for item in items)


def targets(items: Sequence[LabelledPost], labels: Sequence[str]) -> NDArray[np.intp]:
    return np.array([labels.index(item.label) for item in items], np.intp)


def need_every_label(items: Sequence[LabelledPost], labels: Sequence[str]) -> None:
    counts = Counter(item.label for item in items)
    for label in labels:
        if counts[label] < FEWEST:
            raise UserError(
                f"Training needs {FEWEST} posts labelled {label}, but there are {counts[label]}."
            )


def fifth_held_out(items: Sequence[LabelledPost], seed: int) -> list[NDArray[np.intp]]:
    """The places of four fifths of each label's items, and of the rest."""
    labels = [item.label for item in items]
    counts = Counter(labels)
    strata = [label if counts[label] > 1 else counts.most_common(1)[0][0] for label in labels]
    places = np.arange(len(items))
    return list(train_test_split(places, test_size=0.2, stratify=strata, random_state=seed))


def embedded(embed: Callable[[Sequence[T]], NDArray[Any]], inputs: Sequence[T]) -> NDArray[Any]:
    """Embed many texts, showing progress."""
    starts = progress(range(0, len(inputs), 1024), "embedding")
    return np.concatenate([embed(inputs[start : start + 1024]) for start in starts])
