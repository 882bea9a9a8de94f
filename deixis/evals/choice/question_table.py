"""From a table's rows to questions."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from deixis.core.errors import UserError, log
from deixis.core.question import MARKER
from deixis.core.rows import Row, column_key
from deixis.core.tables import read_table
from deixis.evals.choice.datasets import CATEGORIES, Item, item_from, read_json, split_name
from deixis.evals.choice.option_cells import (
    READINGS,
    answer_of,
    answer_reading,
    option_columns,
    question_and_options,
)
from deixis.evals.choice.pictures import holds_pictures, located, unpacked

PICTURES = [f"image_{number}" for number in range(1, 21)]
COLUMNS: dict[str, list[str]] = {
    "id": ["question_id", "qid", "pid", "index"],
    "question": ["query", "prompt", "input"],
    "choices": ["options", "multiple_choices", "candidates"],
    "answer": [
        "label",
        "correct_answer",
        "correct",
        "gold",
        "answer_key",
        "target",
        "ground_truth",
    ],
    **{name: [] for name in READINGS},
    "answer_index": ["answer_idx", "correct_choice_idx"],
    "image": ["images", "picture", "image_path", "image_file", "file_name", "file_names"],
    **{name: [f"{name}_file_name"] for name in PICTURES},
    "hint": ["context"],
    "split": [],
    "question_type": [],
    **{name: [] for name in CATEGORIES},
}
ANSWER_LIKE = re.compile("answer|label|truth|correct|solution|^gt$|^ans$|^key$")
COPY_STEP = 1_000_000
"""MMBench numbers each rotation of a question's options by adding this to the question's index."""


def read_questions(paths: Sequence[Path]) -> list[tuple[str, Item]]:
    """Each question's split and item, from the files that are one table."""
    path, entries = paths[0], [entry for path in paths for entry in _entries(path)]
    kept = [e for e in entries if not (isinstance(e, Row) and e.text("question_type") == "open")]
    if len(kept) < len(entries):
        log.warning(f"{path}: {len(entries) - len(kept)} open questions are left out.")
    rows = [entry for entry in kept if isinstance(entry, Row)]
    if entries and not any(row.text("question") for row in rows):
        unread = (entry for entry in entries if isinstance(entry, UserError))
        raise next(unread, UserError(f"{path}: every question is empty."))
    if rows and not any(question_and_options(row)[1] for row in rows):
        raise UserError(f'{path} has no options: add a "choices" column, or columns A, B, C.')
    _account_for_columns(path, rows)
    reading, by_id = answer_reading(path, rows), {row.text("id"): row for row in rows}
    items = []
    for number, entry in enumerate(kept, 1):
        if isinstance(entry, Row):
            item = item_from(entry.text("id") or number, _fields, entry, reading, by_id)
            items.append((split_name(entry.given("split") or "test"), item))
        else:
            items.append(("test", Item(f"row {number}", problem=str(entry))))
    return _with_rotations(items)


def _entries(path: Path) -> list[Row | UserError]:
    entries = _keyed_rows(path) if path.suffix.lower() == ".json" else []
    if not entries:
        for row in read_table(path, COLUMNS, required=["question"], on_error=entries.append):
            entries.append(unpacked(row))
    return entries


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
    rows = []
    for number, (id_, members) in enumerate(content, 1):
        pairs = members if isinstance(members, Pairs) else []
        given = {k: dict(v) if isinstance(v, Pairs) else v for k, v in pairs}
        cells = {names[column_key(k)]: v for k, v in given.items() if column_key(k) in names}
        extra = {k: v for k, v in given.items() if column_key(k) not in names}
        rows.append(unpacked(Row(path, number, {**cells, "id": id_}, extra)))
    return [*rows] if any("question" in row.cells for row in rows) else []


def _account_for_columns(path: Path, rows: Sequence[Row]) -> None:
    """No column that looks like a picture or an answer goes unread in silence."""
    read = {name for row in rows for name, cell in row.cells.items() if cell not in (None, "")}
    unread = [(k, row.extra[k]) for row in rows for k in row.extra.keys() - option_columns(row)]
    for name in sorted({name for name, cell in unread if holds_pictures(cell)}):
        if not read & {"image", *PICTURES}:
            raise UserError(f'{path}: "{name}" holds pictures: name it "image", or remove it.')
        if column_key(name) != "imagepath":
            log.warning(f'{path}: "{name}" holds pictures, and is not read: "image" is.')
    if not read & {"answer", *READINGS}:
        for name in sorted({name for name, _ in unread if ANSWER_LIKE.search(column_key(name))}):
            log.warning(f'{path}: "{name}" is not read. If it holds the answers, name it "answer".')


def _pictures(row: Row, by_id: dict[str, Row]) -> Iterator[tuple[int, Path]]:
    """Each picture, after the number by which the text names it."""
    # VLMEvalKit stores a picture once, and gives its row's index wherever it comes again.
    again = row.text("image").isdecimal() and by_id.get(row.text("image"))
    source = again if again and holds_pictures(again.cells.get("image")) else row
    names = [*enumerate(source.items("image"), 1)]
    numbered = [(at, row.given(name)) for at, name in enumerate(PICTURES, 1) if row.given(name)]
    for number, name in numbered or names:
        yield number, located(row.path.parent, name)
    if numbered and names:
        yield from ((-at, located(row.path.parent, name)) for at, name in names)


def _fields(row: Row, reading: str, by_id: dict[str, Row]) -> dict[str, Any]:
    question, options = question_and_options(row)
    answer, pictures = answer_of(row, options, reading), dict(_pictures(row, by_id))
    for at, option in enumerate(options):
        if holds_pictures(option) and (path := located(row.path.parent, str(option))).is_file():
            pictures[number := max([0, *pictures]) + 1] = path
            options[at] = f"<image {number}>"
    places = {number: at for at, number in enumerate(pictures, 1)}

    def renumbered(marker: re.Match[str]) -> str:
        if int(marker[1]) not in places:
            raise ValueError(f"it names {marker[0]}, but has no such picture")
        return f"<image {places[int(marker[1])]}>"

    question, hint, *options = (
        MARKER.sub(renumbered, text) for text in (question, row.given("hint"), *options)
    )
    return {
        "question": question,
        "options": options,
        "answer": answer,
        "hint": hint,
        "pictures": tuple(pictures.values()),
        "categories": {name: row.given(name) for name in CATEGORIES if row.given(name)},
    }


def _with_rotations(items: list[tuple[str, Item]]) -> list[tuple[str, Item]]:
    """MMBench's rotated copies go with their question, so that it counts once."""
    by_id = {item.id: item for _, item in items}
    copies: dict[str, list[Item]] = {}
    originals = []
    for split, item in items:
        first = by_id.get(str(int(item.id) % COPY_STEP)) if item.id.isdecimal() else None
        if first and first.id != item.id and first.question == item.question:
            copies.setdefault(first.id, []).append(item)
        else:
            originals.append((split, item))
    return [(s, replace(item, copies=tuple(copies.get(item.id, ())))) for s, item in originals]
