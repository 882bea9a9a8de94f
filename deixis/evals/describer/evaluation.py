"""`deixis eval describer`: crops split by source image and by prefab, and whole scenes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

from deixis.core.drawing import outlined
from deixis.core.errors import UserError, suggest
from deixis.core.picture import Picture
from deixis.evals.describer.crops import CropLabeller
from deixis.evals.describer.data import Crop, Gallery
from deixis.evals.describer.scenes import SMALLEST_SIDE, measure_scene
from deixis.evals.report import Card, Report
from deixis.evals.runner import Case, Record, failure_rate, run_cases, sample, write_metrics
from deixis.evals.statistics import bootstrap_interval, proportion_interval
from deixis.tools.describers.base import Describer
from deixis.tools.describers.detectron2 import Detectron2Describer
from deixis.tools.describers.head import group_of
from deixis.tools.describers.siglip import SiglipDescriber

SPLITS = {"test": "image", "image": "image", "prefab": "prefab"}
MARKS = {
    "accuracy": "both",
    "colour_accuracy": "colour",
    "type_accuracy": "type",
    "description_accuracy": "description",
}


def evaluate(
    describer: Describer,
    gallery: Gallery,
    out: Path,
    split: str = "test",
    limit: int | None = None,
    scenes: int | None = None,
    seed: int = 0,
) -> Record:
    """Measure on up to `limit` crops and `scenes` scenes, and write the metrics and the report."""
    if split not in SPLITS:
        raise UserError(f'There is no split "{split}". {suggest(split, SPLITS)}')
    refits = isinstance(describer, SiglipDescriber) and describer.trained is not None
    gallery = _unseen(describer, gallery, SPLITS[split])
    crops = sample(gallery.crops, limit, seed)
    ways = [SPLITS[split], *({"image", "prefab"} - {SPLITS[split]} if refits else ())]
    records, figures = {}, {}
    for by in ways:
        cases = [
            Case(c.id, c, {"truth": c.label.description, "group": getattr(c, by)}) for c in crops
        ]
        name = "predictions" if by == ways[0] else f"by_{by}"
        work = CropLabeller(describer, by)
        records[by] = run_cases(work, cases, out, [describer, by], batch_size=32, name=name)
        figures[by] = _crop_figures(records[by])
    cases = [Case(*each) for each in sample(list(gallery.scenes.items()), scenes, seed)]
    measured = run_cases(partial(measure_scene, describer), cases, out, describer, name="scenes")
    metrics = {
        **figures[ways[0]],
        "split_by": ways[0],
        "by": figures,
        "scenes": _scene_figures(measured),
        "describer": describer.spec(),
    }
    _report(metrics, list(zip(crops, records[ways[0]], strict=True)), measured, gallery).save(out)
    return write_metrics(out, metrics)


def _unseen(describer: Describer, gallery: Gallery, by: str) -> Gallery:
    """A fine-tuned network cannot be refitted here, so what it was trained on is left out."""
    if not (isinstance(describer, Detectron2Describer) and describer.trained):
        return gallery
    if by == "prefab":
        raise UserError("A fine-tuned detector can be measured by source image only: drop --split.")
    seen = set(describer.trained.seen_images)
    crops = [crop for crop in gallery.crops if group_of(crop.image) not in seen]
    scenes = {name: each for name, each in gallery.scenes.items() if group_of(name) not in seen}
    if not (crops or scenes):
        raise UserError("It was trained on all of this data: train it with --spare-fold.")
    return Gallery(crops or [crop for each in scenes.values() for crop in each], scenes)


def _crop_figures(records: Sequence[Record]) -> Record:
    groups = [record["group"] for record in records]
    right = {
        name: [record.get("right", {}).get(mark, False) for record in records]
        for name, mark in MARKS.items()
    }
    return {
        **{name: fmean(column) for name, column in right.items()},
        "n": len(records),
        "failure_rate": failure_rate(records),
        "intervals": {k: bootstrap_interval(fmean, v, groups=groups) for k, v in right.items()},
    }


def _scene_figures(records: Sequence[Record]) -> Record:
    def pooled(key: str) -> list[Record]:
        return [each for record in records for each in record.get(key) or []]

    on_an_object = sum(record.get("on_an_object", 0) for record in records)
    counts = {
        "boxes_found": (len(pooled("found")), len(pooled("truth"))),
        "boxes_on_an_object": (on_an_object, len(pooled("prediction"))),
    }
    for boxes in ("found", "given"):
        for name, mark in MARKS.items():
            hits = [each[mark] for each in pooled(boxes)]
            counts[f"{name}_in_{boxes}_boxes"] = sum(hits), len(hits)
    return {"n": len(records), "failure_rate": failure_rate(records)} | {
        name: {"rate": hits / n, "hits": hits, "n": n, "interval": proportion_interval(hits, n)}
        for name, (hits, n) in counts.items()
        if n
    }


def _report(
    metrics: Record,
    crops: Sequence[tuple[Crop, Record]],
    scenes: Sequence[Record],
    gallery: Gallery,
) -> Report:
    report = Report("Object describer")
    report.text(
        "Accuracy is colour and type both right. No crop is described by a model that was fitted "
        "on its source image or, in the split by prefab, on its prefab."
    )
    rows = [
        {"split by": by, "n": each["n"], "measure": name, "rate": each[name], "95% interval": ends}
        for by, each in metrics["by"].items()
        for name, ends in each["intervals"].items()
    ]
    report.table("Crops", rows)
    if scenes:
        rows = [{"measure": k, **v} for k, v in metrics["scenes"].items() if isinstance(v, dict)]
        report.table(f"Scenes: objects of {SMALLEST_SIDE} px a side or more, at IoU 0.5", rows)
    drawn = []
    for record in scenes[:10]:
        if record["status"] != "answered":
            drawn.append(Card(record["id"], lines={"failed": record["detail"]}))
            continue
        picture = Picture.open(gallery.scenes[record["id"]][0].file)
        picture = outlined(picture, [(each["box"], "") for each in record["truth"]], "lime")
        found = [(each["box"], each["description"]) for each in record["prediction"]]
        drawn.append(Card(record["id"], [outlined(picture, found, "magenta")]))
    if drawn:
        report.cards("True boxes (green) and found ones (magenta)", drawn, picture_size=1600)
    wrong = [(crop, record) for crop, record in crops if not record.get("right", {}).get("both")]
    report.cards("Some mistakes", [_mistake(*each) for each in sample(wrong, 60)], picture_size=160)
    return report


def _mistake(crop: Crop, record: Record) -> Card:
    if record["status"] != "answered":
        return Card(crop.id, lines={"failed": record["detail"]})
    lines = {
        "true": f"{crop.label.description} ({crop.label.kind})",
        "predicted": f"{record['prediction']} ({record['kind']})",
    }
    return Card(crop.id, [crop.open()], lines)
