"""A row's options, wherever it lists them, and which of them its answer names."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from deixis.core.errors import UserError
from deixis.core.rows import Row, as_text, column_key
from deixis.models.base import LETTERS

OPTION_COLUMN = re.compile(r"(?:option|choice)([a-z]|\d+)")
WITHHELD = ("", "?", "hidden")
_HEADING = re.compile(r"\s*\b(?:Options|Choices)\s*:\s*$", re.IGNORECASE)


def option_columns(row: Row) -> list[str]:
    """`option 1` and its kin, or else `A` and the letters that follow it without a gap."""
    names = {column_key(name).upper(): name for name in row.extra}
    marks = {
        found[1]: name
        for key, name in names.items()
        if (found := OPTION_COLUMN.fullmatch(key.lower()))
    }
    ordered = [marks[mark] for mark in sorted(marks, key=lambda mark: (len(mark), mark))]
    return ordered or [names[letter] for letter in takewhile(names.__contains__, LETTERS)]


def question_and_options(row: Row) -> tuple[str, list[Any]]:
    """Options are texts, or the paths of pictures.

    An empty one keeps its place, since dropping it would shift the answer's index.
    """
    question, listed = row.text("question"), row.cells.get("choices")
    if isinstance(listed, dict):
        listed = listed["text"] if isinstance(listed.get("text"), list) else [*listed.values()]
    if isinstance(listed, list):
        return question, [_option(o.get("text", o) if isinstance(o, dict) else o) for o in listed]
    if text := row.text("choices"):
        gap = re.search(r"""^[|;]|[|;]\s*[|;]|[\[,]\s*(""|''|null|None)\s*[,\]]""", text)
        return question, [*row.items("choices"), *([""] if gap else [])]
    options = [_option(row.extra[name]) for name in option_columns(row)]
    if not any(options):
        question, options = _inline(question)
    # MMBench and MMStar fill the places that they don't use with "nan".
    while options and options[-1] in ("", "nan"):
        options.pop()
    return question, options


def _option(cell: Any) -> Any:
    return cell if isinstance(cell, Path) else as_text(cell)


def _inline(question: str) -> tuple[str, list[Any]]:
    """A question that ends in its options, under labels such as "A:", "(A)" or "A."."""
    for first in reversed(
        [*re.finditer(r"(?im)(?:^|(?:options|choices)\s*:\s*)(\(?)(?-i:A)([:.)]) ", question)]
    ):
        options, rest = [], question[first.end() :]
        for letter in LETTERS[1:]:
            label = re.escape(f"{first[1]}{letter}{first[2]} ")
            pieces = re.split(rf"\s*\n\s*{label}", rest, maxsplit=1)
            pieces = pieces if pieces[1:] else re.split(rf",?\s+{label}", rest, maxsplit=1)
            if not pieces[1:]:
                break
            option, rest = pieces
            options.append(option.strip())
        if options:
            return _HEADING.sub("", question[: first.start()]).strip(), [*options, rest.strip()]
    return question, []


def _by_number(answer: str, options: Sequence[Any], first: int = 0) -> int | None:
    whole = re.fullmatch(r"(\d{1,4})([.,]0+)?", answer)
    return int(whole[1]) - first if whole and 0 <= int(whole[1]) - first < len(options) else None


def _by_letter(answer: str, options: Sequence[Any]) -> int | None:
    letters = list(LETTERS[: len(options)])
    letter = answer.strip("().").upper()
    return letters.index(letter) if letter in letters else None


def _by_text(answer: str, options: Sequence[Any]) -> int | None:
    folded = [str(option).casefold() for option in options]
    if answer in options:
        return options.index(answer)
    return folded.index(answer.casefold()) if answer.casefold() in folded else None


READINGS: dict[str, Callable[[str, Sequence[Any]], int | None]] = {
    "answer_index": _by_number,
    "answer_letter": _by_letter,
    "answer_text": _by_text,
    "answer_number": partial(_by_number, first=1),
}


def answer_reading(path: Path, rows: Sequence[Row]) -> str:
    """Whether the `answer` column holds indices, letters or texts: whichever fits most rows."""
    rows = [row for row in rows if row.text("answer") not in WITHHELD and not _labels(row)]
    answered = [(row.text("answer"), question_and_options(row)[1]) for row in rows]
    found = {name: [READINGS[name](*row) for row in answered] for name in [*READINGS][:3]}
    fits = Counter({name: len(places) - places.count(None) for name, places in found.items()})
    (best, most), (second, next_most) = fits.most_common(2)
    typed = path.suffix.lower() in (".json", ".jsonl", ".parquet") and all(
        isinstance(row.cells["answer"], int) for row in rows
    )
    places = set(found["answer_index"])
    past_the_end = any(answer == str(len(options)) for answer, options in answered)
    # A program's few rows may well lack a 0. A person's, or many rows, more likely count from 1.
    varied = len(places - {None}) > 1 and (not typed or len(rows) >= 20)
    numbered = best == "answer_index" and most > (0 if past_the_end else next_most)
    if numbered and 0 not in places and (past_the_end or varied):
        raise UserError(
            f'{path}: no answer is 0. Do they count from 1? Then name that column "answer_number", '
            'and otherwise "answer_index".'
        )
    if typed:
        return "answer_index"
    # Beside columns A, B and C, a letter names its column, whatever the options say.
    if fits["answer_letter"] == most and rows and "a" in map(column_key, rows[0].extra):
        return "answer_letter"
    if most and most == next_most and found[best] != found[second]:
        raise UserError(
            f"{path}: the answers can be read in two ways. "
            f'Rename that column "{best}" or "{second}".'
        )
    return best


def answer_of(row: Row, options: Sequence[Any], reading: str) -> int | None:
    column = next((name for name in (*READINGS, "answer") if row.text(name)), "answer")
    text, reading = row.text(column), reading if column == "answer" else column
    if column == "answer" and text in _labels(row):
        return _labels(row).index(text)
    answer = READINGS[reading](text, options)
    if answer is None and text not in WITHHELD:
        meaning = reading.removeprefix("answer_")
        raise ValueError(f'its answer "{text}" is not the {meaning} of an option')
    return answer


def _labels(row: Row) -> list[str]:
    """The options' own labels, as ARC lists them."""
    listed = row.cells.get("choices")
    labels = listed.get("label") if isinstance(listed, dict) else None
    return [as_text(label) for label in labels] if isinstance(labels, list) else []
