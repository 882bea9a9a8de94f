"""Labelled posts and multiple-choice questions, in the one form that perturbation needs."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from deixis.core.errors import UserError
from deixis.core.post import CATEGORIES, Post
from deixis.core.rows import column_key
from deixis.core.tables import read_table
from deixis.evals.choice.datasets import Item, read_items
from deixis.evals.triage.splits import SPLITS, is_own_file, read_split, split_file
from deixis.memory.post_files import COLUMNS, MERGED, PostFile
from deixis.tools.triage.base import INFORMATIVENESS

Task = Literal["humanitarian", "informativeness", "posts", "choice"]
Label = str | int


@dataclass(frozen=True)
class LabelledText:
    id: str
    text: str
    """The part that is perturbed: a post's text, or a question without its options."""
    pictures: tuple[Path, ...]
    label: Label
    """A class, or the index of the right option."""
    group: str
    """Examples of one group, such as an author's posts, are resampled together."""
    options: tuple[str, ...] = ()
    rest: dict[str, Any] = field(default_factory=dict)
    """Whatever else a graph is given."""

    def as_input(self, text: str) -> dict[str, Any]:
        """The input of a `triage` or `choose` graph, with `text` in the original's place."""
        pictures = list(self.pictures)
        if self.options:
            return {"question": text, "options": list(self.options), "image": pictures, **self.rest}
        return {"id": self.id, "text": text, "images": pictures, **self.rest}

    def named(self, label: Label | None) -> str:
        """A label as a person reads it."""
        if label is None:
            return "no answer"
        return self.options[label] if isinstance(label, int) else label


@dataclass(frozen=True)
class Examples:
    task: Task
    rows: list[LabelledText]
    classes: tuple[str, ...]
    """Every class that a system may answer with. Questions have none."""


def find_task(data: Path) -> Task:
    """The task that a file or folder is laid out for."""
    if not is_own_file(data):
        if data.match("task_informative_*"):
            return "informativeness"
        if any(split_file(data, "humanitarian", split) for split in SPLITS):
            return "humanitarian"
        has_tweets = any(split_file(data, "informative", split) for split in SPLITS)
        return "informativeness" if has_tweets else "choice"
    try:
        row = next(read_table(data, {**COLUMNS, "question": []}, ["text", "category"]))
    except (UserError, StopIteration):
        return "choice" if _has_questions(data) else "posts"
    return "choice" if "question" in row.cells else "posts"


def read_examples(data: Path, task: Task | None = None, split: str = "test") -> Examples:
    task = task or find_task(data)
    if task == "choice":
        examples = [_from_question(item) for item in read_items(data, split)]
    elif task == "posts":
        examples = _own_posts(data)
    else:
        items = read_split(data, "humanitarian" if task == "humanitarian" else "informative", split)
        examples = [_from_post(item.post, item.label) for item in items]
    if not examples:
        raise UserError(f"{data} has no rows.")
    id_, times = Counter(example.id for example in examples).most_common(1)[0]
    if times > 1:
        raise UserError(f'{data} has {times} rows with the id "{id_}": give each its own.')
    classes = {example.label for example in examples if isinstance(example.label, str)}
    known = (usual for usual in (CATEGORIES, INFORMATIVENESS) if classes and classes <= set(usual))
    return Examples(task, examples, next(known, tuple(sorted(classes))))


def stratified(
    examples: Sequence[LabelledText], limit: int | None, seed: int
) -> list[LabelledText]:
    """A seeded sample with each class in its share. A larger limit keeps the smaller one's rows."""
    classes: dict[str, list[int]] = {}
    for at, example in enumerate(examples):
        classes.setdefault(str(example.label), []).append(at)
    shuffler = random.Random(seed)
    ranked = []
    for _, rows in sorted(classes.items()):
        shuffler.shuffle(rows)
        ranked += [(place / len(rows), at) for place, at in enumerate(rows)]
    return [examples[at] for at in sorted(at for _, at in sorted(ranked)[:limit])]


def _has_questions(data: Path) -> bool:
    try:
        return any(not item.problem for item in read_items(data))
    except UserError:
        return False


def _own_posts(path: Path) -> list[LabelledText]:
    """Posts under any classes. A class is spelled as triage has it, or else as it first appears."""
    spellings = MERGED | {column_key(name): name for name in INFORMATIVENESS}
    labels: dict[tuple[str, str], str] = {}
    for row in read_table(path, COLUMNS, ["text", "category"]):
        if not (given := row.text("category")):
            raise row.error("it has no category, so no answer to it can be marked")
        label = spellings.setdefault(_class_key(given), given)
        # A post with no id of its own is known by its place and text.
        key = ("", row.id("id")) if row.id("id") else (row.place, row.given("text"))
        if labels.setdefault(key, label) != label:
            raise row.error(f'the same post is also labelled "{labels[key]}"')
    posts = PostFile(path).read()
    keys = ((("", post.id), (post.origin, post.text), (post.origin, "")) for post in posts)
    found = (next(labels[key] for key in each if key in labels) for each in keys)
    return list(map(_from_post, posts, found))


def _class_key(name: str) -> str:
    # Among numbers, a sign or a point tells classes apart.
    return column_key(name) if any(map(str.isalpha, name)) else name


def _from_post(post: Post, label: str) -> LabelledText:
    pictures = tuple(Path(image) for image in post.images if isinstance(image, str | Path))
    rest = {"author": post.author, "time": post.time, "event": post.event}
    return LabelledText(post.id, post.text, pictures, label, post.author or post.id, rest=rest)


def _from_question(item: Item) -> LabelledText:
    if item.problem or item.answer is None:
        raise UserError(item.problem or f"Question {item.id} has no answer to mark against.")
    # Where the right text is listed twice, the first stands for both.
    answer = item.options.index(item.options[item.answer])
    rest = {"hint": item.hint}
    return LabelledText(item.id, item.question, item.pictures, answer, item.id, item.options, rest)
