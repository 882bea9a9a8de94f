"""CrisisMMD's official splits."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from deixis.core.errors import UserError, log, suggest
from deixis.core.post import CATEGORIES, Post
from deixis.core.rows import column_key
from deixis.core.tables import read_table
from deixis.memory.post_files import COLUMNS, MERGED, PostFile
from deixis.tools.triage.base import INFORMATIVENESS

Task = Literal["humanitarian", "informative"]
TASKS: tuple[Task, ...] = ("humanitarian", "informative")
SPLITS = ("train", "dev", "test")
LABELS = {"humanitarian": CATEGORIES, "informative": INFORMATIVENESS}
SPLIT_FOLDER = "crisismmd_datasplit_agreed_label"


@dataclass(frozen=True)
class LabelledPost:
    """A labelled tweet, with those of its pictures that are on disk."""

    post: Post
    label: str
    weight: float = 1.0

    @property
    def id(self) -> str:
        return self.post.id

    @property
    def group(self) -> str:
        """What cross-validation and intervals keep together: the author, where known."""
        return self.post.author or self.post.id


def read_split(data: Path, task: Task = "humanitarian", split: str = "test") -> list[LabelledPost]:
    """The tweets of one split. `data` is the data set's folder or a file in it.

    A file with another name than the official ones is read as it is, by its columns `id` and
    `label`.
    """
    if split not in SPLITS:
        raise UserError(f'There is no split "{split}". {suggest(split, SPLITS)}')
    path = data if is_own_file(data) else split_file(data, task, split)
    if path is None:
        raise UserError(f"{data} has no {_name(task, split)}: give CrisisMMD's folder.")
    labels = MERGED if task == "humanitarian" else {column_key(x): x for x in INFORMATIVENESS}
    by_id = {}
    for row in read_table(path, COLUMNS, ["id", "category"]):
        given = row.given("category")
        if column_key(given) not in labels:
            raise row.error(f'its label is "{given[:60]}", not one of {", ".join(LABELS[task])}')
        if not row.id("id"):
            raise row.error("it has no id")
        by_id[row.id("id")] = labels[column_key(given)]
    if not by_id:
        raise UserError(f"{path} has no rows.")
    lacks: list[UserError] = []
    posts = PostFile(path, on_warning=lacks.append).read()
    if lacks:
        log.warning(f"{lacks[0]}{f' There are {len(lacks):,} such notes.' * (len(lacks) > 1)}")
    return [LabelledPost(replace(post, label=None), by_id[post.id]) for post in posts]


def split_file(data: Path, task: Task, split: str) -> Path | None:
    folder = data if data.is_dir() else data.absolute().parent
    places = (folder, folder / SPLIT_FOLDER, folder.parent / SPLIT_FOLDER)
    return next((p / _name(task, split) for p in places if (p / _name(task, split)).exists()), None)


def training_items(data: Path, task: Task) -> list[LabelledPost]:
    """A task's train and dev tweets, less every tweet that is in either task's test split."""
    if is_own_file(data):
        return read_split(data, task)
    tested = tested_ids(data)
    items = {item.id: item for item in read_split(data, task, "train") + present(data, task, "dev")}
    return [item for item in items.values() if item.id not in tested]


def tested_ids(data: Path) -> set[str]:
    """The tweets in either task's test split."""
    files = filter(None, (split_file(data, task, "test") for task in TASKS))
    return {row.id("id") for file in files for row in read_table(file, COLUMNS, ["id"])}


def present(data: Path, task: Task, split: str) -> list[LabelledPost]:
    """A split's tweets, or none if the data set lacks it."""
    path = split_file(data, task, split)
    return read_split(path, task, split) if path else []


def is_own_file(data: Path) -> bool:
    official = data.match("task_*_agreed_lab_*.tsv") or data.match("*_final_data.tsv")
    return data.is_file() and not official and data.name != "authors.csv"


def _name(task: Task, split: str) -> str:
    return f"task_{task}_text_img_agreed_lab_{split}.tsv"
