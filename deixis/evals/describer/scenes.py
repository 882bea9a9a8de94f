"""Finding and describing the objects of a whole scene."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from scipy.optimize import linear_sum_assignment

from deixis.core.boxes import iou
from deixis.core.decision import Box
from deixis.core.picture import Picture
from deixis.evals.describer.crops import marks
from deixis.evals.describer.data import Crop
from deixis.evals.runner import Record
from deixis.tools.describers.base import Describer
from deixis.tools.describers.head import group_of
from deixis.tools.describers.siglip import SiglipDescriber

SMALLEST_SIDE = 32


def matches(truth: Sequence[Box], found: Sequence[Box]) -> dict[int, int]:
    """For as many true boxes as can have one, a found box of their own at IoU 0.5 or more."""
    overlap = iou(truth, found)
    # The count comes first, and the overlap only breaks ties.
    pairs = linear_sum_assignment((overlap >= 0.5) * (len(truth) + overlap), maximize=True)
    return {int(a): int(b) for a, b in zip(*pairs, strict=True) if overlap[a, b] >= 0.5}


def measure_scene(describer: Describer, objects: Sequence[Crop]) -> Record:
    """Describe a scene with and without its true boxes, by a head that has none of its crops."""
    head = describer.trained if isinstance(describer, SiglipDescriber) else None
    if head is None or (source := group_of(objects[0].image)) not in head.images:
        return _measure(describer, objects)
    with TemporaryDirectory() as folder:
        head.without(head.images == source).save(Path(folder))
        settings = {name: getattr(describer, name) for name in type(describer).model_fields}
        return _measure(type(describer)(**settings | {"head": Path(folder)}), objects)


def _measure(describer: Describer, objects: Sequence[Crop]) -> Record:
    picture = Picture.open(objects[0].file)
    boxed = [(crop.box, crop.label) for crop in objects if crop.box]
    large = [(b, label) for b, label in boxed if min(b[2] - b[0], b[3] - b[1]) >= SMALLEST_SIDE]
    truth = [box for box, _ in large]
    found = [each for each in describer.describe(picture).objects if each.box]
    boxes = [each.box for each in found if each.box]
    given = describer.describe(picture, truth).objects
    return {
        "status": "answered",
        "prediction": [{"box": each.box, "description": each.description} for each in found],
        "truth": [{"box": box, "description": label.description} for box, label in large],
        "found": [marks(found[b], large[a][1]) for a, b in matches(truth, boxes).items()],
        "given": [marks(each, label) for each, (_, label) in zip(given, large, strict=True)],
        "on_an_object": len(matches([box for box, _ in boxed], boxes)),
    }
