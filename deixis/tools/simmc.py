"""Read SIMMC's scene files, and the prefab metadata that serves as its catalogue."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from deixis.core import cells
from deixis.core.decision import Box
from deixis.core.errors import UserError, log
from deixis.core.picture import Picture
from deixis.core.scene import Scene, SceneObject, arranged
from deixis.tools.describers.head import in_words

METADATA_FILES = "*_prefab_metadata_all.json"
VISUAL_FIELDS = frozenset({"assetType", "color", "pattern", "sleeveLength", "type"})
"""What the challenge forbids at test time."""
MAX_FILE_BYTES = 500_000_000
MAX_OBJECTS = 500

Metadata = Mapping[str, Mapping[str, Any]]
T = TypeVar("T")


class _Placed(BaseModel):
    index: int
    prefab_path: str | None = None
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None = None

    @property
    def box(self) -> Box | None:
        x, y, height, width = self.bbox or (0, 0, 0, 0)  # Height comes first in SIMMC.
        return (x, y, x + width, y + height) if width > 0 and height > 0 else None


class _View(BaseModel):
    objects: list[_Placed] = Field(max_length=MAX_OBJECTS)


class _SceneFile(BaseModel):
    scenes: list[_View] = Field(min_length=1)


def read_scene(path: Path, metadata: Metadata | None = None) -> Scene:
    """A `*_scene.json` file, with each object's catalogue entry and `prefab_path` as attributes.

    By default the metadata is looked for beside the file and in the two folders above it.
    """
    objects = read_objects(path, metadata)
    return Scene(objects=arranged(objects))


def read_objects(path: Path, metadata: Metadata | None = None) -> list[SceneObject]:
    """The objects of `read_scene`, without their counters and relations."""
    placed = read_json(path, _SceneFile, "a SIMMC scene file").scenes[0].objects
    if metadata is None:
        metadata = next(filter(None, map(read_metadata, path.absolute().parents[:3])), None)
    if metadata is None:
        raise UserError(
            f"{path}: put SIMMC's fashion_prefab_metadata_all.json and "
            "furniture_prefab_metadata_all.json in its folder, or the one above."
        )
    objects = []
    for each in {each.index: each for each in placed}.values():
        entry = metadata.get(each.prefab_path or "", {})
        colours = [word for word in re.split(r", *| and ", str(entry.get("color") or "")) if word]
        kind = in_words(str(entry.get("type") or ""))
        objects.append(
            SceneObject(
                id=each.index,
                description=" ".join([*colours, kind or "item"]),
                kind=kind,
                colours=colours,
                box=each.box,
                attributes={**entry, "prefab_path": each.prefab_path},
            )
        )
    return objects


def picture_of(scene_file: Path) -> Path | None:
    """A scene's picture, if it is beside the file or in a neighbouring folder."""
    name = picture_name(scene_file.name.removesuffix("_scene.json"))
    folder = scene_file.absolute().parent
    places = [folder, *sorted(folder.parent.glob("*images*")), *sorted(folder.glob("*images*"))]
    return next((place / name for place in places if (place / name).is_file()), None)


def picture_name(scene_id: str) -> str:
    """Scene `m_X` is scene `X` with other indices, and shares its picture."""
    return f"{scene_id.removeprefix('m_')}.png"


def read_metadata(folder: Path) -> Metadata:
    """Every prefab's catalogue entry, from the metadata files in `folder`."""
    metadata: dict[str, dict[str, Any]] = {}
    for path in sorted(folder.glob(METADATA_FILES)):
        metadata |= read_json(path, dict[str, dict[str, Any]], "SIMMC prefab metadata")
    return metadata


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
        return "".join(cells.lines(path))
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}).") from error


def read_json(path: Path, shape: type[T], what: str) -> T:
    """Parse a JSON file as `shape`, or say where it departs from being `what`."""
    return parse_json(read_text(path), shape, f"{path} is not {what}")


def parse_json(text: str, shape: type[T], complaint: str) -> T:
    """Parse JSON as `shape`, or raise `complaint` followed by the first thing that is wrong."""
    try:
        return _adapter(shape).validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise UserError(f"{complaint}: {place + ': ' if place else ''}{first['msg']}.") from error


_adapter: Any = cache(TypeAdapter)


@cache
def is_readable(picture: Path) -> bool:
    """Three pictures of the official download are corrupt. Their scenes go without one."""
    try:
        Picture.open(picture)
    except UserError as error:
        log.warning(f"{error} It is left out.")
        return False
    return True
