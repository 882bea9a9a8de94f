"""Multiple-choice data sets, whatever their layout."""

import json
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from deixis.core import registry
from deixis.core.errors import SetupError, UserError, first_line
from deixis.core.fingerprint import INCIDENTAL
from deixis.core.plugin import Plugin
from deixis.tools.scoring.labels import rotations

SPLIT_NAMES = {"validation": "val", "valid": "val", "training": "train"}
CATEGORIES = ("category", "l2_category", "subject", "topic", "subfield", "topic_difficulty")
"""The columns by which accuracy is broken down."""


@dataclass(frozen=True)
class Item:
    """One question of a data set."""

    id: str
    question: str = ""
    options: tuple[str, ...] = ()
    answer: int | None = None
    """None where the data set withholds it."""
    pictures: tuple[Path, ...] = ()
    hint: str = ""
    problem: str = ""
    """Why the row cannot be used. Such a row is kept, and counts as a failure."""
    categories: Mapping[str, str] = field(default_factory=dict, metadata=INCIDENTAL)
    copies: tuple["Item", ...] = field(default=(), metadata=INCIDENTAL)
    """The question with its options in other orders, where the data set lists those."""

    def rotated(self) -> list["Item"]:
        """The other orders in which a circular score asks it."""
        return list(self.copies) or [
            replace(
                self,
                options=tuple(self.options[at] for at in order),
                answer=None if self.answer is None else order.index(self.answer),
            )
            for order in rotations(self.options, len(self.options))[1:]
        ]

    def as_input(self) -> dict[str, Any]:
        """The input of the `choose` graph."""
        if self.problem:
            raise UserError(self.problem)
        return {
            "question": self.question,
            "options": list(self.options),
            "image": list(self.pictures),
            "hint": self.hint,
        }

    def is_right(self, index: int | None) -> bool:
        """Some data sets list the right text twice, and either then counts."""
        if index is None or self.answer is None:
            return False
        return self.options[index] == self.options[self.answer]


Splits = dict[str, Callable[[], list[Item]]]
"""A function that reads each split, by the split's name."""


class Dataset(Plugin):
    kind: ClassVar[str] = "dataset"
    fallback: ClassVar[bool] = False
    """True for a layout so general that every other should be tried first."""

    @abstractmethod
    def splits(self, path: Path) -> Splits:
        """The splits at a folder, or at one of its files. Empty if the layout is another."""


def open_splits(path: Path) -> Splits:
    """The splits of the first installed `dataset` plugin that knows the layout."""
    layouts = []
    for name in registry.names(Dataset.kind):
        try:
            layouts.append(registry.find(Dataset.kind, name)())
        except SetupError:
            continue  # `deixis plugins` names the broken ones.
    for layout in sorted(layouts, key=lambda layout: layout.fallback):
        if splits := layout.splits(path):
            return dict(splits)
    raise UserError(
        f"{path} holds no questions: give a ScienceQA, AI2D, VQA or Hugging Face folder, or a "
        "questions.json, CSV, TSV, JSONL or parquet file."
    )


def pick_split(splits: Splits, split: str) -> str:
    """The data's name for `split`. Data with a single split is all test data."""
    name = split_name(split)
    for each in (name, {"dev": "val", "val": "dev"}.get(name)):
        if each in splits:
            return each
    if split == "test" and len(splits) == 1:
        return next(iter(splits))
    raise UserError(f'The data has no split "{split}": give --split {" or ".join(sorted(splits))}.')


def read_items(path: Path, split: str = "test") -> list[Item]:
    splits = open_splits(path)
    return splits[pick_split(splits, split)]()


def split_name(name: str) -> str:
    return SPLIT_NAMES.get(name.lower(), name.lower())


def read_json(path: Path, **options: Any) -> Any:
    try:
        return json.loads(path.read_bytes(), **options)
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(f"{path} cannot be read as JSON ({first_line(error)}).") from error


def item_from(id_: Any, read: Callable[..., dict[str, Any]], *record: Any) -> Item:
    """The item whose fields are `read(*record)`, or one that says what is wrong with the record."""
    try:
        fields = read(*record)
        options, answer = fields["options"], fields["answer"]
        if not isinstance(options, list):
            raise ValueError("its choices are not a list")
        if answer is not None and (type(answer) is not int or not 0 <= answer < len(options)):
            raise ValueError(f"its answer {answer!r} is not one of 0 to {len(options) - 1}")
        texts = tuple("" if option is None else str(option) for option in options)
        return Item(str(id_), **{**fields, "options": texts})
    except KeyError as error:
        return Item(str(id_), problem=f"Question {id_} has no {error}.")
    except (ValueError, TypeError, AttributeError) as error:
        return Item(str(id_), problem=f"Question {id_} cannot be used: {first_line(error)}.")
