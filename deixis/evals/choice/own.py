"""Questions in tables: a user's own, VLMEvalKit's TSV, and Hugging Face's parquet and folders."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import ClassVar

from deixis.core.errors import UserError
from deixis.evals.choice.datasets import Dataset, Item, Splits, split_name
from deixis.evals.choice.question_table import read_questions

SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".xlsx", ".parquet")
SPLIT = re.compile(
    r"(?:^|[/_-])(train(?:ing)?|val(?:id|idation)?|dev|test(?:mini)?)(?=[/_.-])", re.I
)


class QuestionFile(Dataset):
    """`questions.json`, or tables with a question, choices, an answer and an image in each row."""

    fallback: ClassVar[bool] = True

    def splits(self, path: Path) -> Splits:
        if path.is_file():
            return _splits_of(path)
        top = [file for file in sorted(path.iterdir()) if file.suffix.lower() in SUFFIXES]
        own = [file for file in top if file.stem.lower() == "questions"]
        inner = (file for depth in ("*/*", "*/*/*") for file in sorted(path.glob(depth)))
        shards = (f for f in inner if f.suffix == ".parquet" or f.stem == "metadata")
        files = [file.relative_to(path) for file in (*top, *shards)]
        # A file that is named only for its split says more than `questions.json` does.
        by_split = not own or any(SPLIT.findall(file.name) == [file.stem] for file in top)
        if by_split and (found := named_splits(files, lambda file: path / file)):
            return found
        files = own or top or [path / file for file in files]
        if len(files) > 1:
            raise UserError(f"{path} has {files[0].name} and {files[1].name}: give one file.")
        return _splits_of(files[0]) if files else {}


def named_splits(files: Iterable[PurePath], fetch: Callable[[PurePath], Path]) -> Splits:
    """The splits that files' paths name, as `test.csv` and `Art/dev-00000-of-00001.parquet` do."""
    groups: dict[str, list[PurePath]] = {}
    for file in files:
        hidden = any(part.startswith(".") for part in file.parts)
        if (
            file.suffix.lower() in SUFFIXES
            and not hidden
            and (named := SPLIT.findall(file.as_posix()))
        ):
            groups.setdefault(split_name(named[-1]), []).append(file)
    return {name: partial(_joined, own, fetch) for name, own in groups.items()}


def _joined(files: Sequence[PurePath], fetch: Callable[[PurePath], Path]) -> list[Item]:
    """The shards of one split. Subsets, such as MMMU's subjects, join if they share no id."""
    subsets: dict[str, list[Path]] = {}
    for file in files:
        name = re.sub(r"(-\d+-of-\d+.*|/\d+)?\.parquet$", "", file.as_posix())
        subsets.setdefault(name, []).append(fetch(file))
    read = {name: [item for _, item in read_questions(own)] for name, own in subsets.items()}
    if len(read) == 1:
        return next(iter(read.values()))
    ids = Counter(id_ for items in read.values() for id_ in {item.id for item in items})
    if max(ids.values(), default=0) > 1:
        raise UserError(
            f"The data has several sets, {' and '.join([*read][:2])}: give one of them."
        )
    return [
        replace(item, categories={"category": name.split("/")[0], **item.categories})
        for name, items in read.items()
        for item in items
    ]


def _splits_of(path: Path) -> Splits:
    items: dict[str, list[Item]] = {}
    for split, item in read_questions([path]):
        items.setdefault(split, []).append(item)
    return {split: listed.copy for split, listed in items.items()}
