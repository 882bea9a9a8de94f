"""How well phrases are resolved in photos, and whether a question is asked when one is needed."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from deixis.core.boxes import iou
from deixis.core.decision import Box
from deixis.core.drawing import outlined
from deixis.core.errors import UserError, suggest
from deixis.core.execution import Executor
from deixis.core.picture import Picture
from deixis.evals.report import Card, Report
from deixis.evals.runner import Case, Record, failure_rate, run_cases, sample, write_metrics
from deixis.evals.statistics import proportion_interval
from deixis.graphs.base import Graph
from deixis.tools.simmc import parse_json, read_json, read_text

RIGHT_AT = 0.5
"""The IoU from which a box is the one meant."""
NOTICEABLE = 0.02
"""The share of a picture from which an instance counts."""
SPLITS = ("test", "dev")
ABSENT = 3
"""How many categories that a photo lacks are asked for in it."""


class Expression(BaseModel):
    id: int | str
    image: str
    expression: str
    box: Box


class Photo(BaseModel):
    id: int
    file_name: str
    width: int
    height: int


class Instance(BaseModel):
    image_id: int
    category_id: int
    bbox: tuple[float, float, float, float]
    iscrowd: bool = False


class Category(BaseModel):
    id: int
    name: str


class Instances(BaseModel):
    images: list[Photo]
    annotations: list[Instance]
    categories: list[Category]


def read_cases(data: Path, split: str = "test") -> list[Case]:
    """The expressions, and then "the CATEGORY" where it is plainly ambiguous, clear or absent.

    `test` is every photo. `dev`, on which the defaults were tuned, is the photos that have an
    even id and no expression.
    """
    if split not in SPLITS:
        raise UserError(f'There is no split "{split}". {suggest(split, SPLITS)}')
    folder = data if data.is_dir() else data.parent
    phrases, boxes = folder / "expressions.jsonl", folder / "instances.json"
    if not (phrases.exists() or boxes.exists()):
        raise UserError(f"{folder} has neither expressions.jsonl nor instances.json.")
    cases = list(_expression_cases(phrases)) if phrases.exists() else []
    if boxes.exists():
        cases += _category_cases(boxes, {case.fields["photo"] for case in cases})
    return [case for case in cases if split == "test" or case.fields["tuned_on"]]


def _case(id_: str, folder: Path, photo: str, phrase: str, **fields: Any) -> Case:
    given = {"image": folder / "images" / photo, "utterance": phrase}
    return Case(id_, given, {"photo": photo, "phrase": phrase, "tuned_on": False, **fields})


def _expression_cases(path: Path) -> Iterator[Case]:
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.strip():
            row = parse_json(line, Expression, f"{path}, line {number}, is not an expression")
            fields = {"sort": "expression", "boxes": [row.box]}
            yield _case(str(row.id), path.parent, row.image, row.expression, **fields)


def _category_cases(path: Path, with_expressions: set[str]) -> Iterator[Case]:
    coco = read_json(path, Instances, "COCO's instances file")
    photos = {photo.id: photo for photo in coco.images}
    names = {category.id: category.name for category in coco.categories}
    groups: dict[tuple[int, int], list[Instance]] = defaultdict(list)
    for each in coco.annotations:
        if each.image_id not in photos or each.category_id not in names:
            raise UserError(
                f"{path}: a box names a photo or a category that the file doesn't list."
            )
        groups[each.image_id, each.category_id].append(each)
    for photo_id in photos:
        lacking = [each for each in sorted(names) if (photo_id, each) not in groups]
        for category in random.Random(photo_id).sample(lacking, min(ABSENT, len(lacking))):
            groups[photo_id, category] = []
    for (photo_id, category), group in sorted(groups.items()):
        photo = photos[photo_id]
        boxes = sorted(
            (each.bbox for each in group if not each.iscrowd), key=lambda b: -b[2] * b[3]
        )
        shares = [w * h / (photo.width * photo.height) for _, _, w, h in boxes]
        if shares[1:] and shares[1] >= max(NOTICEABLE, shares[0] / 2):
            sort = "needs_question"
        elif len(group) == len(shares) == 1 and shares[0] >= NOTICEABLE:
            sort = "single"
        elif group:
            continue
        else:
            sort = "absent"
        yield _case(
            f"{photo_id}:{names[category]}",
            path.parent,
            photo.file_name,
            f"the {names[category]}",
            sort=sort,
            boxes=[(x, y, x + w, y + h) for x, y, w, h in boxes],
            tuned_on=photo_id % 2 == 0 and photo.file_name not in with_expressions,
        )


def _resolve(graph: Graph, given: dict[str, Any]) -> Record:
    decision = graph.compiled.invoke(given)["decision"]
    return {
        "status": decision.status,
        "prediction": [each.id for each in decision.selected],
        "box": decision.selected[0].box if decision.selected else None,
        "survivors": [each.text for each in decision.survivors],
        "surviving_boxes": [each.box for each in decision.survivors if each.box],
        "all_boxes": [each.box for each in decision.candidates if each.box],
    }


def _among(boxes: Sequence[Box], record: Record) -> bool:
    return bool(iou(boxes, record["boxes"]).max(initial=0) >= RIGHT_AT)


def _found(record: Record) -> bool:
    """Whether the best guess is a right box, be the status `answered` or `unsure`."""
    return _among([record["box"]] if record.get("box") else [], record)


RATES: dict[str, tuple[str, Callable[[Record], bool]]] = {
    "accuracy": ("expression", _found),
    "right_without_asking": ("expression", lambda r: r["status"] == "answered" and _found(r)),
    "wrong_and_sure": ("expression", lambda r: r["status"] == "answered" and not _found(r)),
    "survives": ("expression", lambda r: _among(r.get("surviving_boxes", []), r)),
    "ask_rate": ("expression", lambda r: r["status"] == "unsure"),
    "said_absent": ("expression", lambda r: r["status"] == "none"),
    "has_a_box": ("expression", lambda r: _among(r.get("all_boxes", []), r)),
    "ask_recall": ("needs_question", lambda r: r["status"] == "unsure"),
    "needless_ask_rate": ("single", lambda r: r["status"] == "unsure"),
    "single_found": ("single", _found),
    "rightly_absent": ("absent", lambda r: r["status"] == "none"),
}
"""Each metric, the sort of case that it is taken over, and what counts for it."""


def measure(records: Sequence[Record]) -> Record:
    hits = {
        name: [counts(each) for each in records if each["sort"] == sort]
        for name, (sort, counts) in RATES.items()
    }
    return {
        **{name: sum(each) / len(each) if each else None for name, each in hits.items()},
        "counts": {name: len(each) for name, each in hits.items()},
        "intervals": {
            name: proportion_interval(sum(each), len(each)) for name, each in hits.items()
        },
    }


def evaluate(
    graph: Graph,
    data: Path,
    out: Path,
    split: str = "test",
    limit: int | None = None,
    seed: int = 0,
    executor: Executor | None = None,
) -> Record:
    """Run the cases, and write `predictions.jsonl`, `metrics.json` and `report.html` to `out`."""
    cases = sample(read_cases(data, split), limit, seed)
    if not cases:
        raise UserError(f"{data} gives no cases in the split {split}.")
    records = run_cases(partial(_resolve, graph), cases, out, graph, executor=executor)
    by_photo: dict[str, list[bool]] = defaultdict(list)
    for record in records:
        if record["sort"] == "expression":
            by_photo[record["photo"]].append(_found(record))
    metrics = {
        "n": len(records),
        "failure_rate": failure_rate(records),
        **measure(records),
        "not_tuned_on": measure([record for record in records if not record["tuned_on"]]),
        "by_photo": {k: {"n": len(v), "accuracy": sum(v) / len(v)} for k, v in by_photo.items()},
    }
    _report(metrics, cases, records).save(out)
    return write_metrics(out, metrics)


def _report(metrics: Record, cases: Sequence[Case], records: Sequence[Record]) -> Report:
    report = Report("Grounding in photos")
    for heading, part in (
        ("All photos", metrics),
        ("Photos not tuned on", metrics["not_tuned_on"]),
    ):
        rows = [
            {"metric": name, "value": part[name], "95%": part["intervals"][name], "n": count}
            for name, count in part["counts"].items()
        ]
        report.table(heading, rows)
    report.table("Expressions", [{"photo": k, **row} for k, row in metrics["by_photo"].items()])
    cards = [
        _card(case, record)
        for case, record in zip(cases, records, strict=True)
        if not _as_it_should_be(record)
    ]
    report.cards("Mistakes: gold boxes in green, the best guess in magenta", cards)
    return report


def _as_it_should_be(record: Record) -> bool:
    asked = record["status"] == "unsure"
    if record["sort"] in ("needs_question", "absent"):
        return bool(record["status"] == ("none" if record["sort"] == "absent" else "unsure"))
    return _found(record) and (record["sort"] == "expression" or not asked)


def _card(case: Case, record: Record) -> Card:
    lines = {"case": record["sort"].replace("_", " "), "status": record["status"]}
    if record["status"] == "failed":
        return Card(record["phrase"], lines=lines | {"why": record["detail"]})
    picture = outlined(
        Picture.open(case.input["image"]), [(b, "") for b in record["boxes"]], "lime"
    )
    picture = outlined(picture, [(record["box"], "")], "magenta")
    lines["survivors"] = ", ".join(record["survivors"]) or "none"
    return Card(record["phrase"], [picture.jpeg(320)], lines)
