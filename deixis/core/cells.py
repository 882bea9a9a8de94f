"""The raw rows of CSV, TSV, parquet and JSON files. `deixis.core.tables` gives them meaning."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from deixis.core.errors import UserError, first_line, log

MAX_TEXT = 200_000_000
"""Bytes in a JSON document, which is read whole, and characters in any one line."""
MAX_CELL = 50_000_000
"""Characters in a cell, which may hold pictures in base64."""
# Not Windows-1250: chardet would take a price list's £ for its Ł.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030"),
)


class Unreadable(str):
    """Stands in for a row, and says why it could not be read."""


Cells = tuple[int, list[Any] | Unreadable]
"""A row, after the number of the line that it starts on."""


def lines(path: Path) -> Iterator[str]:
    encoding = _encoding(path, (path.stat().st_mtime_ns, path.stat().st_size))
    try:
        with path.open(encoding=encoding, newline="") as file:
            yield from _bounded(file, path)
    except UnicodeError:
        raise UserError(
            f'{path} is not text in any one encoding: save it as UTF-8 (in Excel, "CSV UTF-8").'
        ) from None


@lru_cache(64)
def _encoding(path: Path, _changed: tuple[int, int]) -> str:
    import chardet

    # ASCII says nothing of the encoding, and a file's only accent may be on its last line.
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(512), b"")
        sample = b"".join(islice((block for block in blocks if not block.isascii()), 32))
    encoding = chardet.detect(sample, include_encodings=ENCODINGS)["encoding"] or "utf-8-sig"
    if not encoding.lower().startswith("utf"):
        log.warning(f"{path} is read as {encoding}. If any letter looks wrong, save it as UTF-8.")
    return encoding


def _bounded(file: IO[str], path: Path) -> Iterator[str]:
    while line := file.readline(MAX_TEXT + 1):
        if len(line) > MAX_TEXT:
            raise UserError(f"{path} has a line of over {MAX_TEXT:,} characters: split it.")
        yield line


def delimited(text: Iterable[str], separator: str) -> Iterator[Cells]:
    """Split lines into cells. A stray quote costs its own line at most, never the next ones."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    source = enumerate(text, 1)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while numbered := again.popleft() if again else next(source, None):
            taken.append(numbered)
            yield numbered[1]

    while True:
        taken.clear()
        cells: list[Any] | Unreadable | None
        try:
            cells = next(_reader(feed(), separator, strict=True), None)
            if cells is None:
                return
            # Most programs write tab-separated text with no quoting, so a quote is just a quote.
            stray = separator == "\t" and _whole_rows([line for _, line in taken])
        except csv.Error:
            stray = True
        number, line = taken[0]
        if stray or cells is None:
            again.extendleft(reversed(taken[1:]))
            cells = _alone(line, separator)
        yield number, cells


def _reader(text: Iterable[str], separator: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)


def _whole_rows(text: list[str]) -> bool:
    tabs = {line.count("\t") for line in text if line.strip()}
    return len(text) > 1 and len(tabs) == 1 and tabs != {0}


def _alone(line: str, separator: str) -> list[Any] | Unreadable:
    if separator == "\t":
        return line.rstrip("\r\n").split("\t")
    if line.count('"') % 2:
        return Unreadable("a quote opens and is never closed")
    try:
        return next(_reader([line], separator, strict=False))
    except csv.Error:
        return Unreadable(f"a cell has over {csv.field_size_limit():,} characters")


def parquet(path: Path) -> Iterator[tuple[int, Any]]:
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    try:
        batches = ParquetFile(path).iter_batches(batch_size=64)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
    except (ArrowException, OSError, ValueError) as error:
        raise UserError(f"{path} cannot be read as parquet ({first_line(error)}).") from error


def records(path: Path) -> Iterator[tuple[int, Any]]:
    """The values of a JSONL file, or of the list in a JSON file, whatever the file is called."""
    text = ((number, line) for number, line in enumerate(lines(path), 1) if line.strip())
    head = list(islice(text, 3))
    # A document over several lines never has a whole record on its first.
    values = [_parse(line) for _, line in head]
    opens = bool(head) and re.match(r'\s*(\[|\{\s*("[^"]*"\s*:\s*\[\s*)?$)', head[0][1])
    if len(head) > 1 and not opens and any(isinstance(value, dict) for value in values):
        yield from ((number, _parse(line)) for number, line in chain(head, text))
    elif head:
        yield from _document(path)


def _parse(line: str) -> Any:
    try:
        return json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        return Unreadable(f"it is not valid JSON ({error.msg})")
    except (RecursionError, ValueError):
        return Unreadable("its JSON is nested too deeply, or has a number too long, to read")


def _document(path: Path) -> Iterator[tuple[int, Any]]:
    if path.stat().st_size > MAX_TEXT:
        raise UserError(f"{path} is over 200 MB: save it as JSONL, one record a line.")
    text = "".join(lines(path))
    decoder, gap = json.JSONDecoder(strict=False), re.compile(r"\s*,?\s*")
    at = len(text) - len(text.lstrip())
    try:
        document = decoder.decode(text)
    except json.JSONDecodeError as error:
        raise UserError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise UserError(f"{path} is nested too deeply, or has a number too long.") from None
    if not isinstance(document, list):
        yield text.count("\n", 0, at) + 1, document
        return
    line, counted, at = 1, 0, at + 1
    for value in document:
        at += len(found[0]) if (found := gap.match(text, at)) else 0
        line, counted = line + text.count("\n", counted, at), at
        yield line, value
        at = decoder.raw_decode(text, at)[1]
