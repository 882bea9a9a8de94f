"""Running a task over many cases so that nothing is lost, redone or counted twice."""

import json
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from deixis import __version__
from deixis.core.decision import FAILURES
from deixis.core.errors import NoAnswer, RunError, SetupError, UserError, first_line
from deixis.core.execution import Executor, LocalExecutor
from deixis.core.files import write_atomically
from deixis.core.fingerprint import fingerprint
from deixis.core.formats import Format
from deixis.core.progress import progress
from deixis.core.provenance import FRESH, is_repeatable, outside_code
from deixis.core.usage import metered

Record = dict[str, Any]
RUN: Format[Record] = Format()
"""Of each line of a run's JSONL files."""
T = TypeVar("T")


@dataclass(frozen=True)
class Case:
    id: str
    input: Any
    """What the work is given. Name files by `Path`, so that a changed file is noticed."""
    fields: Record = field(default_factory=dict)
    """Copied into the case's record: the right answer, say."""


def sample(items: Sequence[T], limit: int | None, seed: int = 0) -> list[T]:
    """A seeded sample in the original order. A larger limit keeps the smaller one's items."""
    order = list(range(len(items)))
    random.Random(seed).shuffle(order)
    return [items[at] for at in sorted(order[:limit])]


def run_cases(
    work: Callable[[Any], Any],
    cases: Sequence[Case],
    out: Path,
    settings: Any,
    *,
    executor: Executor | None = None,
    concurrency: int = 1,
    batch_size: int | None = None,
    name: str = "predictions",
) -> list[Record]:
    """Return a record for each case, in order, appending each to `out/NAME.jsonl` as it comes.

    `work` turns a case's input into a dict with at least `status` and `prediction`; with
    `batch_size`, a list into a list. `settings` is all else that results depend on, such as the
    graph plugin. A case already done with the same input and settings is not redone, unless it
    `failed`. A case that raises is recorded as failed, except for `SetupError` and `RunError`.
    """
    setup = fingerprint([__version__, settings, *outside_code(settings)])
    seen: Counter[str] = Counter()
    keyed = {}
    for case in cases:
        key = fingerprint([setup, case.id, case.input, case.fields])
        seen[key] += 1
        keyed[f"{key[:24]}.{seen[key]}"] = case
    path = out / f"{name}.jsonl"
    with _only_run(path):
        # Where a server's weights have no name, only an interrupted run goes on where it was.
        under_way = path.with_name(f".{name}.unfinished")
        reuse = not FRESH.get() and (under_way.exists() or is_repeatable(settings))
        done = _resume(path, keyed, reuse)
        under_way.touch()
        todo = [(key, case.input) for key, case in keyed.items() if key not in done]
        size = batch_size or 1
        batches = (todo[start : start + size] for start in range(0, len(todo), size))
        attempt = partial(_attempt, work, batch_size is not None)
        with (
            path.open("a", encoding="utf-8") as file,
            progress(None, name, len(keyed), len(done)) as bar,
        ):
            for batch, results in (executor or LocalExecutor()).map(attempt, batches, concurrency):
                for (key, _), result in zip(batch, results, strict=True):
                    case = keyed[key]
                    stamp = {"key": key, "format": RUN.version}
                    line = _line({"id": case.id, **case.fields, **result, **stamp})
                    file.write(line)
                    done[key] = json.loads(line)
                file.flush()
                bar.update(len(batch))
        records = [done[key] for key in keyed]
        write_atomically(path, "".join(map(_line, records)))
        if all(record["status"] != "failed" or "bad_input" in record for record in records):
            under_way.unlink()
    return records


def failure_rate(records: Sequence[Record]) -> float:
    return sum(record["status"] in FAILURES for record in records) / max(len(records), 1)


def write_metrics(out: Path, metrics: Record) -> Record:
    """Save `metrics.json` as strict JSON, in which an undefined figure is null, and return it."""
    plain = json.loads(_line({**metrics, "format": RUN.version}), parse_constant=lambda _: None)
    write_atomically(out / "metrics.json", json.dumps(plain, indent=2) + "\n")
    return dict(plain)


def _attempt(
    work: Callable[[Any], Any], batched: bool, batch: list[tuple[str, Any]]
) -> list[Record]:
    inputs = [value for _, value in batch]
    with metered() as usage:
        try:
            results = list(work(inputs)) if batched else [work(inputs[0])]
        except (SetupError, RunError):
            raise
        except Exception as error:
            if len(batch) > 1:
                return [_attempt(work, batched, [one])[0] for one in batch]
            status = error.status if isinstance(error, NoAnswer) else "failed"
            ours = isinstance(error, UserError | NoAnswer)
            detail = str(error) if ours else f"{type(error).__name__}: {first_line(error)}"
            results = [{"status": status, "prediction": None, "detail": detail}]
            results[0] |= {"bad_input": True} if isinstance(error, UserError) else {}
    return results if batched else [{"usage": usage.model_dump(), **results[0]}]


@contextmanager
def _only_run(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        held = FileLock(path.with_name(f".{path.stem}.lock")).acquire(timeout=0)
    except Timeout:
        raise SetupError(f"Another run is writing to {path.parent}: give another --out.") from None
    except OSError as error:
        raise SetupError(f"Cannot write to {path.parent} ({error.strerror}).") from error
    with held:
        yield


def _resume(path: Path, wanted: dict[str, Case], reuse: bool) -> dict[str, Record]:
    """Keep in `path` what this run can use. Other runs' records move aside, and can come back."""
    aside = path.with_suffix(".earlier.jsonl")
    found = {record["key"]: record for file in (aside, path) for record in _read(file)}
    found = {key: record for key, record in found.items() if record["status"] != "failed"}
    done = {key: record for key, record in found.items() if key in wanted and reuse}
    if len(done) < len(found):
        # A result that is to be redone stays on record, but never comes back.
        stale = {k: {**r, "key": f"{k}.old"} for k, r in found.items() if k in wanted and not reuse}
        found |= stale
        # Everything goes aside first, so that a crash between the two writes loses nothing.
        write_atomically(aside, "".join(map(_line, found.values())))
    write_atomically(path, "".join(map(_line, done.values())))
    return done


def _read(path: Path) -> Iterator[Record]:
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line)
            version, _ = record["format"], record["key"]
        except (ValueError, KeyError, TypeError):
            if line.startswith(b'{"id"'[: len(line)]) and not line.endswith(b"}\n"):
                continue  # A killed run leaves half a line.
            raise SetupError(
                f"{path}, line {number}, is not from deixis eval: give another --out."
            ) from None
        yield RUN.upgraded(record, version, path) | {"format": RUN.version}


def _line(record: Record) -> str:
    return json.dumps(record, default=lambda value: value.tolist()) + "\n"
