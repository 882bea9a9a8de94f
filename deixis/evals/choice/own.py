"""A user's own questions: `questions.json`, or a CSV, TSV, JSONL or Excel table."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from deixis.core.errors import UserError
from deixis.core.rows import Row, as_text, column_key
from deixis.core.tables import read_table
from deixis.evals.choice.datasets import Dataset, Item, Splits, item_from, read_json, split_name
from deixis.models.base import LETTERS

SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".xlsx")
COLUMNS = {
    "id": ["question_id", "qid", "pid", "index"],
    "question": ["query", "prompt"],
    "choices": ["options", "multiple_choices", "candidates"],
    "answer": ["label", "correct_answer", "correct", "gold"],
    "answer_index": ["answer_idx"],
    "answer_letter": [],
    "answer_text": [],
    "image": ["images", "picture", "image_path", "image_file"],
    "hint": ["context"],
    "split": [],
}
OPTION_COLUMN = re.compile(r"[a-z]|(?:option|choice)([a-z]|\d+)")


def _by_index(answer: str, options: list[str]) -> int | None:
    whole = re.fullmatch(r"(\d{1,4})([.,]0+)?", answer)
    return int(whole[1]) if whole and int(whole[1]) < len(options) else None


def _by_letter(answer: str, options: list[str]) -> int | None:
    letters = list(LETTERS[: len(options)])
    letter = answer.strip("().").upper()
    return letters.index(letter) if letter in letters else None


def _by_text(answer: str, options: list[str]) -> int | None:
    folded = [option.casefold() for option in options]
    if answer in options:
        return options.index(answer)
    return folded.index(answer.casefold()) if answer.casefold() in folded else None


READINGS: dict[str, Callable[[str, list[str]], int | None]] = {
    "answer_index": _by_index,
    "answer_letter": _by_letter,
    "answer_text": _by_text,
}


class QuestionFile(Dataset):
    """`questions.json`, or a table with a question, choices, an answer and an image in each row."""

    fallback: ClassVar[bool] = True

    def splits(self, path: Path) -> Splits:
        if path.is_file():
            return _splits_of(path)
        files = [file for file in sorted(path.iterdir()) if file.suffix.lower() in SUFFIXES]
        named = {split_name(file.stem): file for file in files}
        if by_split := {name: named[name] for name in ("train", "val", "test") if name in named}:
            return {name: _items_of(file).copy for name, file in by_split.items()}
        files = [file for file in files if file.stem.lower() == "questions"] or files
        if len(files) > 1:
            raise UserError(f"{path} has {files[0].name} and {files[1].name}: give one file.")
        return _splits_of(files[0]) if files else {}


def _splits_of(path: Path) -> Splits:
    items: dict[str, list[Item]] = {}
    for split, item in _read(path):
        items.setdefault(split, []).append(item)
    return {split: listed.copy for split, listed in items.items()}


def _items_of(path: Path) -> list[Item]:
    return [item for _, item in _read(path)]


def _read(path: Path) -> Iterator[tuple[str, Item]]:
    """Each row's split and item."""
    entries = _keyed_rows(path) if path.suffix.lower() == ".json" else []
    if not entries:
        for row in read_table(path, COLUMNS, required=["question"], on_error=entries.append):
            entries.append(row)
    rows = [entry for entry in entries if isinstance(entry, Row)]
    if entries and not any(row.text("question") for row in rows):
        unread = (entry for entry in entries if isinstance(entry, UserError))
        raise next(unread, UserError(f"{path}: every question is empty."))
    if rows and not any(map(_options, rows)):
        raise UserError(f'{path} has no options: add a "choices" column, or columns A, B, C.')
    reading = _answer_reading(path, rows)
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, Row):
            item = item_from(entry.text("id") or number, _fields, entry, reading)
            yield split_name(entry.given("split") or "test"), item
        else:
            yield "test", Item(f"row {number}", problem=str(entry))


def _keyed_rows(path: Path) -> list[Row | UserError]:
    """The rows of `{id: {question: ...}}`, or none if the file is laid out otherwise."""

    class Pairs(list[tuple[str, Any]]):
        """An object's members. A dict would keep only the last of two equal ids."""

    content = None
    with suppress(UserError):  # It may be JSON lines; the table reader says what is wrong.
        content = read_json(path, object_pairs_hook=Pairs)
    if not isinstance(content, Pairs) or not any(isinstance(v, Pairs) for _, v in content):
        return []
    names = {column_key(alias): name for name in COLUMNS for alias in (name, *COLUMNS[name])}
    rows: list[Row | UserError] = []
    for number, (id_, members) in enumerate(content, 1):
        members = members if isinstance(members, Pairs) else []
        cells = {names[column_key(k)]: v for k, v in members if column_key(k) in names}
        if isinstance(cells.get("choices"), Pairs):
            cells["choices"] = [text for _, text in cells["choices"]]
        rows.append(Row(path, number, {**cells, "id": id_}, {}))
    return rows if any(isinstance(row, Row) and "question" in row.cells for row in rows) else []


def _options(row: Row) -> list[str]:
    """An empty option keeps its place, since dropping it would shift the answer's index."""
    listed = row.cells.get("choices")
    if isinstance(listed, list | dict):
        return [as_text(text) for text in (listed.values() if isinstance(listed, dict) else listed)]
    if text := row.text("choices"):
        gap = re.search(r"""^[|;]|[|;]\s*[|;]|[\[,]\s*(""|''|null|None)\s*[,\]]""", text)
        return [*row.items("choices"), *([""] if gap else [])]
    keys = {name: OPTION_COLUMN.fullmatch(column_key(name)) for name in row.extra}
    marks = {name: key[1] or key[0] for name, key in keys.items() if key}
    ordered = sorted(marks, key=lambda name: (len(marks[name]), marks[name]))
    options = [as_text(row.extra[name]) for name in ordered]
    while options and not options[-1]:
        options.pop()
    return options


def _answer_reading(path: Path, rows: list[Row]) -> str:
    """Whether the `answer` column holds indices, letters or texts: whichever fits most rows."""
    answered = [(row.text("answer"), _options(row)) for row in rows if row.text("answer")]
    found = {name: [read(*row) for row in answered] for name, read in READINGS.items()}
    fits = Counter({name: len(places) - places.count(None) for name, places in found.items()})
    (best, most), (second, next_most) = fits.most_common(2)
    past_the_end = any(answer == str(len(options)) for answer, options in answered)
    if best == "answer_index" and past_the_end and 0 not in found[best] and most:
        raise UserError(f"{path}: the answers count from 1, but the first option must be 0.")
    json_numbers = path.suffix.lower().startswith(".json") and all(
        isinstance(row.cells.get("answer"), int | None) for row in rows
    )
    if json_numbers:
        return "answer_index"
    if most and most == next_most and found[best] != found[second]:
        raise UserError(
            f"{path}: the answers can be read in two ways. "
            f'Rename that column "{best}" or "{second}".'
        )
    return best


def _fields(row: Row, reading: str) -> dict[str, Any]:
    options, answer = _options(row), None
    column = next((name for name in (*READINGS, "answer") if row.text(name)), None)
    if column:
        reading = reading if column == "answer" else column
        answer = READINGS[reading](row.text(column), options)
        if answer is None:
            meaning = reading.removeprefix("answer_")
            raise ValueError(f'its answer "{row.text(column)}" is not the {meaning} of an option')
    return {
        "question": row.text("question"),
        "options": options,
        "answer": answer,
        "hint": row.given("hint"),
        "pictures": tuple(_picture(row.path.parent, name) for name in row.items("image")),
    }


def _picture(folder: Path, name: str) -> Path:
    name = name.replace("\\", "/")
    return folder / name if (folder / name).is_file() else folder / "images" / name
