"""The objects in a picture."""

from collections import Counter
from collections.abc import Sequence
from math import dist
from typing import Any

from pydantic import BaseModel, Field

from deixis.core.decision import Box


class SceneObject(BaseModel):
    id: int | str
    description: str
    """Colour and kind, as in "red white dress hanging"."""
    kind: str = ""
    colours: list[str] = []
    box: Box | None = None
    confidence: float = 1.0
    doubtful: bool = False
    """Whether it may be a part, a group or nothing. Lists and counts leave it out, and only a
    phrase for one thing can pick it."""
    counter: int = 1
    """Its place among the objects of its kind, from the left: 2 for "the second jacket"."""
    relations: dict[str, list[int | str]] = {}
    """The ids, nearest first, of the objects `left` and `right` of this one in its row, and of
    those `above` and `below` it in its column."""
    attributes: dict[str, Any] = {}
    """What a catalogue knows of it."""
    features: list[float] | None = Field(default=None, repr=False)


class Scene(BaseModel):
    objects: list[SceneObject]
    size: tuple[int, int] | None = None
    """The picture's width and height."""
    picture: str | None = None
    """The picture's digest."""

    @property
    def in_sight(self) -> list[SceneObject]:
        """The objects that have a box, and are not `doubtful`."""
        return [each for each in self.objects if each.box and not each.doubtful]


def arranged(objects: Sequence[SceneObject]) -> list[SceneObject]:
    """The objects in the same order, with the counter and relations of each one that has a box."""
    boxed = sorted(
        (_centre(e.box), at, e.box) for at, e in enumerate(objects) if e.box and not e.doubtful
    )
    result = list(objects)
    seen: Counter[str] = Counter()
    for (x, y), at, box in boxed:
        relations: dict[str, list[int | str]] = {"left": [], "right": [], "above": [], "below": []}
        for _, other, other_box in sorted(boxed, key=lambda each: dist(each[0], (x, y))):
            if direction := _direction(box, other_box):
                relations[direction].append(objects[other].id)
        seen[objects[at].kind] += 1
        placed = {"counter": seen[objects[at].kind], "relations": relations}
        result[at] = objects[at].model_copy(update=placed)
    return result


def _centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _direction(box: Box, other: Box) -> str | None:
    """Where `other` lies from `box`, if the two share a row or a column."""
    (x, y), (other_x, other_y) = _centre(box), _centre(other)
    # Offsets are in units of the distance at which the two boxes would just touch.
    across = 2 * (other_x - x) / ((box[2] - box[0]) + (other[2] - other[0]) or 1)
    down = 2 * (other_y - y) / ((box[3] - box[1]) + (other[3] - other[1]) or 1)
    if min(abs(across), abs(down)) >= 1 or across == down == 0:
        return None
    if abs(across) >= abs(down):
        return "right" if across > 0 else "left"
    return "below" if down > 0 else "above"
