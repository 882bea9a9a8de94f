"""Sets of perturbations: generating one, reading one back, and exporting one to train on."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any
from unicodedata import normalize

from deixis.core.csv_writing import write_csv
from deixis.core.errors import UserError
from deixis.core.execution import Executor, concurrency_of
from deixis.core.files import write_atomically
from deixis.core.rows import Row, as_text
from deixis.core.tables import read_table
from deixis.evals.robustness.examples import LabelledText
from deixis.evals.runner import RUN, Case, Record, run_cases
from deixis.evals.statistics import proportion_interval
from deixis.graphs.perturb import Perturb, read_original
from deixis.language.tokens import words
from deixis.tools.perturbations.base import Original
from deixis.tools.perturbations.drafts import Draft

ORIGINAL = "original"
KINDS = ("dilution", "insertion", "both", "dilution_front")
POSTS_PER_BATCH = 64
COLUMNS = {
    "id": ["tweet_id", "post_id", "question_id"],
    "kind": ["perturbation", "type"],
    "text": ["perturbed", "perturbed_text"],
    "original": [],
    "status": [],
    "detail": [],
    "format": [],
}


@dataclass(frozen=True)
class Variant:
    """One try at perturbing one example."""

    id: str
    kind: str
    text: str | None
    """None if it failed."""
    detail: str = ""
    """Why it failed."""


def generate_set(
    graph: Perturb,
    examples: Sequence[LabelledText],
    kinds: Sequence[str],
    out: Path,
    *,
    seed: int = 0,
    variants: int = 1,
    executor: Executor | None = None,
) -> list[Variant]:
    """Perturb each example `variants` times in each way, and save `out/perturbations.jsonl`."""
    steps = [step for kind in kinds for step in graph.steps(kind)]
    cases = [
        Case(
            example.id,
            (example.text, example.pictures, kind, seed * 1000 + variant),
            {"kind": kind, "variant": variant, "original": example.text},
        )
        for variant in range(variants)
        for example in examples
        for kind in kinds
    ]
    concurrency = concurrency_of(*steps)
    records = run_cases(
        partial(_perturb, graph),
        cases,
        out,
        graph,
        executor=executor,
        concurrency=concurrency,
        # A hosted model gains nothing from a batch, and each reply is paid for: save them soon.
        batch_size=len(kinds) * (POSTS_PER_BATCH if concurrency == 1 else 1),
        name="perturbations",
    )
    return [Variant(r["id"], r["kind"], r.get("text"), r.get("detail", "")) for r in records]


def _perturb(graph: Perturb, jobs: list[tuple[str, tuple[Path, ...], str, int]]) -> list[Record]:
    originals: dict[Any, Original] = {}
    drafts = []
    for text, pictures, kind, seed in jobs:
        key = text, pictures, seed
        try:
            if key not in originals:
                originals[key] = read_original({"text": text, "image": pictures, "seed": seed})
            drafts.append(Draft(originals[key], graph.steps(kind)))
        except UserError as error:
            drafts.append(Draft(Original(text), []))
            drafts[-1].reject("failed", str(error), attempts=0)
    graph.batched.invoke({"drafts": drafts})
    return [
        {"text": d.text, "status": d.status, "detail": d.detail, "rejections": d.rejections}
        for d in drafts
    ]


def read_set(
    path: Path, examples: Sequence[LabelledText], kinds: Sequence[str] = ()
) -> tuple[list[Variant], list[str]]:
    """The variants in a saved set or a user's table, and its ids that name no example.

    An example that the table has under one kind and not another has failed under that other.
    """
    by_id = {example.id: example for example in examples}
    wanted = [_kind(kind) for kind in kinds]
    variants, strangers = [], []
    for row in read_table(path, COLUMNS, ["id", "kind", "text"]):
        if row.text("format").isdecimal():
            row = replace(row, cells=RUN.upgraded(row.cells, int(row.text("format")), path))
        id_, kind = row.id("id"), _kind(row.given("kind"))
        if not id_ or not kind:
            raise row.error(f"it has no {'kind' if id_ else 'id'}")
        # CrisisMMD also numbers a tweet's pictures, as ID_0.
        example = by_id.get(id_) or by_id.get(re.sub(r"(?<=\d{15})_\d$", "", id_))
        if example is None:
            strangers.append(id_)
        elif kind != ORIGINAL and (kind in wanted or not wanted):
            variants.append(_read_variant(row, kind, example))
    if strangers and not variants:
        raise UserError(
            f'{path} has ids such as "{strangers[0]}", but the data has ids such as '
            f'"{examples[0].id}": check the data and --split.'
        )
    found = list(dict.fromkeys(variant.kind for variant in variants))
    if lacking := [kind for kind in wanted or found or ["perturbed"] if kind not in found]:
        raise UserError(f"{path} has no {lacking[0]} rows.")
    present = {(variant.id, variant.kind) for variant in variants}
    for id_ in dict.fromkeys(variant.id for variant in variants):
        absent = [kind for kind in found if (id_, kind) not in present]
        variants += [Variant(id_, kind, None, "The table has no row for it.") for kind in absent]
    return variants, list(dict.fromkeys(strangers))


def _kind(name: str) -> str:
    return "_".join(words(normalize("NFKC", name).replace("_", " ")))


def _read_variant(row: Row, kind: str, example: LabelledText) -> Variant:
    # A user's perturbation may be of any sort, such as a typo, so no constraint applies to it.
    original, text = as_text(example.text).split(), row.given("text")
    if row.given("original") and row.text("original").split() != original:
        raise row.error(f'it was made from another text than the data has for "{example.id}"')
    if not text:
        return Variant(example.id, kind, None, row.given("detail") or "Its text is empty.")
    if text.split() == original:
        return Variant(example.id, kind, None, "It is the same as the original.")
    return Variant(example.id, kind, text)


def summary(variants: Sequence[Variant]) -> Record:
    """How many of each kind passed, and why the others did not."""
    counts: Record = {}
    for kind in dict.fromkeys(variant.kind for variant in variants):
        own = [variant for variant in variants if variant.kind == kind]
        reasons = Counter(re.sub('^".*"', "The addition", v.detail) for v in own if not v.text)
        passed = len(own) - reasons.total()
        counts[kind] = {
            "n": len(own),
            "passed": passed,
            "pass_rate": passed / len(own),
            "interval": proportion_interval(passed, len(own)),
            "failures": dict(reasons.most_common()),
        }
    return counts


def export(path: Path, examples: Sequence[LabelledText], variants: Sequence[Variant]) -> int:
    """Write the originals and their perturbations as labelled rows, and return how many."""
    texts = {example.id: {example.text: ORIGINAL} for example in examples}
    for variant in variants:
        if variant.text:
            texts[variant.id].setdefault(variant.text, variant.kind)
    rows = [
        {"id": f"{example.id}~{at}" if at else example.id, "source": example.id, "kind": kind}
        | _training_row(example, text)
        for example in examples
        for at, (text, kind) in enumerate(texts[example.id].items())
    ]
    file = StringIO()
    if path.suffix.lower() == ".jsonl":
        file.writelines(json.dumps(row) + "\n" for row in rows)
    else:
        file.write("\ufeff")
        write_csv(file, list(rows[0]), ([_cell(v) for v in row.values()] for row in rows))
    try:
        write_atomically(path, file.getvalue())
    except OSError as error:
        raise UserError(f"Cannot write {path} ({error.strerror}).") from error
    return len(rows)


def _training_row(example: LabelledText, text: str) -> Record:
    images = [str(picture.absolute()) for picture in example.pictures]
    if example.options:
        asked = {"question": text, "options": list(example.options), "hint": example.rest["hint"]}
        return asked | {"images": images, "answer_index": example.label}
    # Cross-validation keeps an author's rows together, and so a post with its perturbations.
    return {"text": text, "images": images, "author": example.group, "label": example.label}


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
