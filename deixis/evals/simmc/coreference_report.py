"""The coreference report, with predicted boxes drawn against the true ones."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image

from deixis.core.drawing import outlined
from deixis.core.errors import UserError
from deixis.core.picture import Picture
from deixis.core.reference import Id
from deixis.core.scene import Scene
from deixis.evals.report import Card, Report
from deixis.evals.runner import Record
from deixis.evals.simmc.dialogues import Simmc, SimmcTurn

TRUE, PREDICTED = (0, 114, 178), (230, 120, 0)
_WIDTH, _CARDS = 640, 30


def write_report(
    data: Simmc,
    split: str,
    metrics: Record,
    turns: Sequence[SimmcTurn],
    records: Sequence[Record],
    out: Path,
) -> None:
    report = Report(f"Coreference: {data.file_of(split).name}")
    figures = {k: v for k, v in metrics.items() if not isinstance(v, dict) and k != "format"}
    interval = metrics.get("intervals", {}).get("object_f1")
    report.table("Results", [figures | {"95% interval of F1": interval}])
    if "slices" in metrics:
        report.table("By turn", [{"turns": k, **v} for k, v in metrics["slices"].items()])
        report.table("Wrongly predicted objects", [metrics["wrong_objects"]])
    report.text(
        "True objects have a thick blue box, and predicted ones a thin orange box inside it. "
        "Where a scene's picture is missing, its objects are drawn in outline."
    )
    cases = [(t, r) for t, r in zip(turns, records, strict=True) if t.referents or r["prediction"]]
    cases.sort(key=lambda case: _drawability(data, case[0]), reverse=True)
    groups: dict[str, list[Card]] = {}
    for turn, record in cases:
        right = turn.referents == frozenset(record["prediction"] or ())
        heading = "Predictions" if turn.referents is None else "Right" if right else "Mistakes"
        if len(cards := groups.setdefault(heading, [])) < _CARDS:
            cards.append(_card(data, turn, record))
    for heading, cards in sorted(groups.items()):
        report.cards(f"{heading}: some examples", cards, _WIDTH)
    report.save(out)


def _drawability(data: Simmc, turn: SimmcTurn) -> tuple[bool, bool]:
    name = turn.scenes[-1]
    return any(each.box for each in data.scene(name).objects), data.picture(name) is not None


def _card(data: Simmc, turn: SimmcTurn, record: Record) -> Card:
    described = {each.id: each.text for each in data.reference(turn).candidates}
    true, predicted = turn.referents or frozenset(), record["prediction"] or []

    def listed(ids: Collection[int]) -> str:
        return "; ".join(f"{each}: {described.get(each, '?')}" for each in sorted(ids)) or "none"

    pictures, left = [], {*true, *predicted}
    for name in reversed(turn.scenes):
        scene = data.scene(name)
        if here := left & {each.id for each in scene.objects if each.box}:
            pictures.append(draw(scene, data.picture(name), here & true, here & set(predicted)))
            left -= here
    lines = {"Assistant": turn.history[-1].reply} if turn.history else {}
    lines |= {"User": turn.utterance, "Predicted": record.get("detail") or listed(predicted)}
    if turn.referents is not None:
        lines["True"] = listed(true)
    return Card(turn.id, pictures, lines)


def draw(
    scene: Scene, picture: Path | None, true: Collection[Id], predicted: Collection[Id]
) -> Image.Image:
    """A scene that has boxes, with the true and predicted objects marked."""
    boxes = {each.id: each.box for each in scene.objects if each.box}
    photo = None
    with suppress(UserError):  # The outlines are enough to judge by.
        photo = Picture.open(picture).image if picture else None
    width, height = (
        photo.size if photo else (max(box[at] for box in boxes.values()) for at in (2, 3))
    )
    scale = _WIDTH / max(width, height, 1)
    size = (max(round(width * scale), 0) + 1, max(round(height * scale), 0) + 1)
    canvas = photo.resize(size) if photo else Image.new("RGB", size, "white")
    drawn = Picture(canvas)
    # The true boxes are drawn wider, so that they still show around an equal predicted one.
    for marked, colour, thickness, margin in (
        (() if photo else boxes, (190, 190, 190), 1, 0),
        (true, TRUE, 4, 4),
        (predicted, PREDICTED, 2, 0),
    ):
        for each in marked:
            x0, y0, x1, y1 = (value * scale for value in boxes[each])
            box = (x0 - margin, y0 - margin, x1 + margin, y1 + margin)
            drawn = outlined(drawn, [(box, str(each) if thickness > 1 else "")], colour, thickness)
    return drawn.image
