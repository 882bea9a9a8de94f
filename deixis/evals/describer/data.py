"""SIMMC's objects as pictures: a folder of crops, and the scenes whose pictures are at hand."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from deixis.core.decision import Box
from deixis.core.errors import UserError, suggest
from deixis.core.picture import Picture
from deixis.core.scene import SceneObject
from deixis.tools.describers.head import CropLabel, group_of
from deixis.tools.simmc import is_readable, read_json, read_metadata, read_objects

FOLDS = 5


@dataclass(frozen=True)
class Crop:
    """One object with its true label: a whole file, or a box in a scene's picture."""

    id: str
    file: Path
    box: Box | None
    label: CropLabel
    image: str
    prefab: str

    def open(self) -> Picture:
        return _scene_picture(self.file).crop(self.box) if self.box else Picture.open(self.file)


@dataclass(frozen=True)
class Gallery:
    crops: list[Crop]
    """The folder of crops if there is one, and otherwise the scenes' objects."""
    scenes: dict[str, list[Crop]]
    """The objects of each scene picture, by its name."""

    def without(self, images: Collection[str]) -> "Gallery":
        known = {crop.image for crop in self.crops} | self.scenes.keys()
        for name in set(images) - known:
            raise UserError(f'The data has no source image "{name}". {suggest(name, known)[:200]}')
        kept = Gallery(
            [crop for crop in self.crops if crop.image not in images],
            {name: objects for name, objects in self.scenes.items() if name not in images},
        )
        if not kept.crops:
            raise UserError("Every object is held out, so nothing is left to train on.")
        return kept


class _Row(BaseModel):
    """A row of the crops' index."""

    file: str
    image_name: str
    prefab_path: str
    color: str
    type: str
    assetType: str | None = None

    @property
    def label(self) -> CropLabel:
        return CropLabel(self.color, self.type, self.assetType or self.type)


def fold_of(name: str) -> int:
    """The fold of a source image or a prefab. It depends on the name alone."""
    return group_of(name) % FOLDS


def read_gallery(data: Path) -> Gallery:
    """Read SIMMC's folder, given by its path or by that of a file in it, or a folder of crops."""
    folder = data if data.is_dir() else data.parent
    index = next(
        (p for p in (folder / "crops/index.json", folder / "index.json") if p.exists()), None
    )
    scenes = _read_scenes(folder)
    if index:
        crops = [
            Crop(r.file, index.parent / r.file, None, r.label, r.image_name, r.prefab_path)
            for r in read_json(index, list[_Row], "an index of crops")
        ]
    else:
        crops = [crop for objects in scenes.values() for crop in objects]
    if not crops:
        raise UserError(
            f"{folder} has no labelled objects: it needs crops/index.json, or SIMMC's prefab "
            "metadata with *_scene.json files and their pictures."
        )
    return Gallery(crops, scenes)


def _read_scenes(folder: Path) -> dict[str, list[Crop]]:
    if not (metadata := read_metadata(folder)):
        return {}
    files = {path.name: path for path in sorted(folder.rglob("*_scene.json"))}
    scenes = {}
    for picture in sorted(folder.rglob("*.png")):
        name = picture.stem
        # Scenes X and m_X share the picture X.png, and number the same objects differently.
        file = files.get(f"{name}_scene.json") or files.get(f"m_{name}_scene.json")
        if file and is_readable(picture):
            objects = read_objects(file, metadata)
            scenes[name] = [_crop(each, picture) for each in objects if each.box and each.kind]
    return {name: objects for name, objects in scenes.items() if objects}


def _crop(each: SceneObject, picture: Path) -> Crop:
    entry = each.attributes
    label = CropLabel(
        entry.get("color", ""), entry["type"], entry.get("assetType") or entry["type"]
    )
    name = picture.stem
    return Crop(f"{name}:{each.id}", picture, each.box, label, name, entry["prefab_path"])


@lru_cache(maxsize=4)
def _scene_picture(file: Path) -> Picture:
    return Picture.open(file)
