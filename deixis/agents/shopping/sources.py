"""Turning a photo, a scene file and a catalogue into a shop that is saved with its conversation."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deixis.agents.scene_files import SceneFiles, SceneView
from deixis.agents.shopping.catalogue.cells import sizes_in
from deixis.agents.shopping.catalogue.keeping import Catalogues, Given
from deixis.agents.shopping.catalogue.readers.base import as_fact
from deixis.agents.shopping.catalogue.readers.table import usual_columns
from deixis.agents.shopping.catalogue.report import spoken
from deixis.agents.shopping.catalogue_matching import place
from deixis.core.errors import UserError
from deixis.core.picture import Picture, PictureSource
from deixis.core.reference import Id
from deixis.core.rows import column_key
from deixis.core.scene import Scene, SceneObject, arranged
from deixis.language.english import listed
from deixis.models.embedders import SiglipEmbedder
from deixis.tools import simmc
from deixis.tools.describers.base import Describer

DEMO = Path(__file__).parents[2] / "demo" / "shop"
MAX_SCENES = 4
"""The current scene, and the earlier ones whose objects can still be meant."""


@dataclass(frozen=True)
class Opener:
    files: SceneFiles
    catalogues: Catalogues
    describer: Describer | None
    embedder: SiglipEmbedder | None

    def open(
        self,
        memory: dict[str, Any],
        thread: str,
        image: "PictureSource | None" = None,
        scene: Scene | Path | str | None = None,
        catalogue: Given | None = None,
    ) -> None:
        """Note new sources in `memory`. A catalogue outlasts a new picture, and the reverse."""
        files, demo = self.files, image is None and scene is None and catalogue is None
        if demo:
            # The demo ships with its scene file, so it opens with no model loaded.
            image, scene, catalogue = DEMO / "shop.png", DEMO / "scene.json", DEMO / "catalogue.csv"
        leaves_demo = memory.get("demo") and not demo
        before = {} if leaves_demo else memory
        kept = (
            before.get("catalogue")
            if catalogue is None
            else self.catalogues.keep(thread, catalogue)
        )
        picture, seen = self._seen(before, image, scene)
        view = None if seen is None else files.keep_scene(thread, seen)
        now = {"picture": picture and picture.digest, "view": view, "catalogue": kept}
        if all(key in memory and memory[key] == value for key, value in now.items()):
            return
        objects = seen.objects if seen else []
        taken: Collection[Id] = ()
        if kept:
            goods = self.catalogues.current(kept)
            # A catalogue's boxes lie in the first picture that it meets.
            boxes = catalogue is not None or not before["picture"]
            objects, taken = (
                place(goods, objects, picture, self.embedder, boxes),
                goods.index.places,
            )
        goes_on = view != before.get("view") and kept == before.get("catalogue")
        earlier = before.get("scenes", [])[1 - MAX_SCENES :] if goes_on else []
        if "scenes" in memory:
            last = files.view(memory["scenes"], memory["picture"])
            objects = _apart_from(last, objects, taken, f"{memory['visits'] + 1}-")
        size = picture.size if picture else seen.size if seen else None
        key = picture and files.keep_picture(thread, picture)
        whole = files.keep_scene(thread, Scene(objects=arranged(objects), size=size, picture=key))
        memory.update(now, scenes=[*earlier, whole], demo=demo, visits=memory.get("visits", 0) + 1)
        memory["display"] = any(each.id in taken or each.attributes for each in objects)
        if leaves_demo:
            memory.update(cart=[], last_change={})

    def _seen(
        self,
        before: dict[str, Any],
        image: "PictureSource | None",
        scene: Scene | Path | str | None,
    ) -> tuple[Picture | None, Scene | None]:
        if scene is not None and not isinstance(scene, Scene):
            image = simmc.picture_of(Path(scene)) if image is None else image
            scene = read_scene(Path(scene))
        picture = None if image is None else Picture.open(image)
        if picture is None and scene is None and before.get("view"):
            picture = self.files.picture(before["picture"]) if before["picture"] else None
            scene = self.files.scene(before["view"])
        if picture and scene is None:
            if self.describer is None:
                raise UserError("A photo needs a describer, and the config sets it to null.")
            scene = self.describer.describe(picture)
        return picture, scene


def read_scene(path: Path) -> Scene:
    """A SIMMC scene file, or what `deixis describe --json` printed."""
    document = simmc.read_json(path, dict[str, Any], "a scene file")
    if "objects" in document:
        scene = simmc.read_json(path, Scene, "a scene file")
        for each in scene.objects:
            each.attributes.pop("image", None)  # Only a catalogue may name a file to open.
        return scene
    return for_sale(simmc.read_scene(path))


def for_sale(scene: Scene) -> Scene:
    """A SIMMC scene with its metadata as a catalogue's would be."""
    objects = []
    for each in scene.objects:
        # Its `size` is that of the copy on show, and `availableSizes` those for sale.
        unspoken = ("type", "size", "assetType", "image", "prefab_path")
        cells = {key: value for key, value in each.attributes.items() if key not in unspoken}
        cells |= {"currency": "$", "color": listed(each.colours)}
        usual = usual_columns({column_key(name): name for name in cells})
        names = {name: spoken(name) for name in cells} | {v: k for k, v in usual.items()}
        facts = {names[key]: as_fact(names[key], cell) for key, cell in cells.items()}
        exact = {"price": cells.get("price"), "sizes": sizes_in(cells.get(usual.get("sizes", "")))}
        facts |= exact | {"prefab_path": each.attributes["prefab_path"]}
        attributes = {name: value for name, value in facts.items() if value}
        description = f"{listed(each.colours)} {each.kind or 'item'}".strip()
        objects.append(
            each.model_copy(update={"attributes": attributes, "description": description})
        )
    return scene.model_copy(update={"objects": objects})


def _apart_from(
    before: SceneView, objects: list[SceneObject], products: Collection[Id], prefix: str
) -> list[SceneObject]:
    """Give a new id to each object whose own already means something else in the conversation."""

    def identity(each: SceneObject) -> Any:
        return each.attributes.get("name") or each.attributes.get("prefab_path") or each

    taken = {id_: identity(each) for id_, each in before.objects.items()}
    return [
        each
        if each.id in products or taken.get(each.id, identity(each)) == identity(each)
        else each.model_copy(update={"id": f"{prefix}{each.id}"})
        for each in objects
    ]
