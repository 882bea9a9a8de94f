"""What every describer does: check the boxes, arrange the objects, and describe a picture once."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from deixis import __version__
from deixis.core.decision import Box
from deixis.core.errors import UserError
from deixis.core.files import home, write_atomically
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture, PictureSource
from deixis.core.plugin import Plugin
from deixis.core.scene import Scene, SceneObject, arranged

MAX_BOXES = 1000
MAX_CACHED_SCENES = 1000

GivenBoxes = Sequence[Sequence[Any]] | Mapping[Any, Sequence[Any]]


class Describer(Plugin):
    """Turns a picture into a scene. A back end implements `objects`."""

    kind: ClassVar[str] = "describer"
    incidental: ClassVar[frozenset[str]] = frozenset({"cache"})

    cache: bool = True
    """Keep scenes under DEIXIS_HOME, so that a picture is described once."""

    @abstractmethod
    def objects(self, picture: Picture, boxes: Sequence[Box] | None) -> list[SceneObject]:
        """One object for each of `boxes`, in order; with None, whatever is found.

        Ids, counters and relations are filled in afterwards.
        """

    def describe(self, picture: PictureSource, boxes: GivenBoxes | None = None) -> Scene:
        """Find and describe the objects in a picture, or describe just what is in `boxes`.

        Found objects are numbered from 0, from the left, the doubtful ones last. Given boxes
        (x0, y0, x1, y1) keep their place in the list, or their key in the mapping, as their id.
        """
        opened = Picture.open(picture)
        given = None if boxes is None else _checked(boxes, opened.size)
        if not self.cache:
            return self._scene(opened, given)
        key = fingerprint([self._setup, opened, None if given is None else list(given.items())])
        path = home() / "cache" / "scenes" / f"{key}.json"
        with suppress(OSError, ValueError):  # A missing or damaged entry is made again.
            return Scene.model_validate_json(path.read_bytes())
        scene = self._scene(opened, given)
        with suppress(OSError):  # A full disk costs the cache entry, not the answer.
            write_atomically(path, scene.model_dump_json())
            _prune(path.parent)
        return scene

    @cached_property
    def _setup(self) -> str:
        return fingerprint([__version__, self])

    def _scene(self, picture: Picture, given: dict[int | str, Box] | None) -> Scene:
        if given is None:
            found = self.objects(picture, None)
            found.sort(key=lambda e: (e.doubtful, e.box[0] + e.box[2] if e.box else math.inf))
        else:
            found = self.objects(picture, list(given.values())) if given else []
        ids = range(len(found)) if given is None else given
        named = [each.model_copy(update={"id": id_}) for id_, each in zip(ids, found, strict=True)]
        return Scene(objects=arranged(named), size=picture.size, picture=picture.digest)


def _checked(boxes: GivenBoxes, size: tuple[int, int]) -> dict[int | str, Box]:
    if len(boxes) > MAX_BOXES:
        raise UserError(f"{len(boxes):,} boxes were given, and the limit is {MAX_BOXES:,}.")
    checked: dict[int | str, Box] = {}
    for id_, box in boxes.items() if isinstance(boxes, Mapping) else enumerate(boxes):
        try:
            x0, y0, x1, y1 = map(float, () if isinstance(box, str) else box)
        except (TypeError, ValueError):
            raise UserError(f"Box {id_} is not four numbers: x0, y0, x1, y1.") from None
        if not (x0 < x1 and y0 < y1 and math.isfinite(x1 - x0 + y1 - y0)):
            raise UserError(
                f"Box {id_} has no area: give its corners x0, y0, x1, y1, not a width and height."
            )
        if max(x1, y1) <= 1 < min(size):
            raise UserError(f"Box {id_} is in fractions of the picture: give it in pixels.")
        if x1 <= 0 or y1 <= 0 or x0 >= size[0] or y0 >= size[1]:
            raise UserError(f"Box {id_} lies outside the picture, which is {size[0]} by {size[1]}.")
        checked[id_] = (x0, y0, x1, y1)
    return checked


def _prune(folder: Path) -> None:
    newest_first = sorted(folder.glob("*.json"), key=lambda path: -path.stat().st_mtime)
    for path in newest_first[MAX_CACHED_SCENES:]:
        path.unlink(missing_ok=True)
