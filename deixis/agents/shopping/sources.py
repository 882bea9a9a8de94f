"""Turning a photo, a scene file and a catalogue into a shop that is saved with its conversation."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from deixis.agents.scene_files import SceneFiles, SceneView
from deixis.agents.shopping.cart import Cart
from deixis.agents.shopping.catalogue import read_catalogue, typed, usual_names
from deixis.agents.shopping.catalogue_matching import place
from deixis.core.errors import UserError
from deixis.core.picture import Picture, PictureSource
from deixis.core.scene import Scene, SceneObject, arranged
from deixis.language.english import listed
from deixis.models.embedders import SiglipEmbedder
from deixis.tools import simmc
from deixis.tools.describers.base import Describer

DEMO = Path(__file__).parents[2] / "demo" / "shop"
MAX_SCENES = 4
"""The current scene, and the earlier ones whose objects can still be meant."""


def open_shop(
    memory: dict[str, Any],
    thread: str,
    files: SceneFiles,
    describer: Describer | None,
    embedder: SiglipEmbedder | None,
    shows: Collection[str] = (),
    image: "PictureSource | None" = None,
    scene: Scene | Path | str | None = None,
    catalogue: list[SceneObject] | Path | str | None = None,
) -> None:
    """Note new sources in `memory`. A catalogue outlasts a change of picture, and the reverse."""
    demo = image is None and scene is None and catalogue is None
    if demo:
        # The demo ships with its scene file, so it opens with no model loaded.
        image, scene, catalogue = DEMO / "shop.png", DEMO / "scene.json", DEMO / "catalogue.csv"
    leaves_demo = memory.get("demo") and not demo
    before = {} if leaves_demo else memory
    items = (
        read_catalogue(catalogue, shows=shows) if isinstance(catalogue, str | Path) else catalogue
    )
    if scene is not None and not isinstance(scene, Scene):
        image = simmc.picture_of(Path(scene)) if image is None else image
        scene = read_scene(Path(scene))
    picture = None if image is None else Picture.open(image)
    if picture is None and scene is None and before.get("view"):
        picture = files.picture(before["picture"]) if before["picture"] else None
        scene = files.scene(before["view"])
    if picture and scene is None:
        if describer is None:
            raise UserError("A photo needs a describer, and the config sets it to null.")
        scene = describer.describe(picture)

    saved = partial(files.keep_scene, thread)
    view = None if scene is None else saved(scene)
    listing = before.get("catalogue") if items is None else saved(Scene(objects=items))
    now = {"picture": picture and picture.digest, "view": view, "catalogue": listing}
    if all(key in memory and memory[key] == value for key, value in now.items()):
        return
    if items is None and listing:
        # A catalogue's boxes lie in the earlier picture, so they are dropped for a new one.
        stale = {"box": None} if before["picture"] else {}
        kept = files.scene(listing).objects
        items = [item.model_copy(update=stale) for item in kept]
    objects = scene.objects if scene else []
    if items:
        objects = place(items, objects, picture, embedder)
    earlier = before.get("scenes", [])[1 - MAX_SCENES :] if view != before.get("view") else []
    if "scenes" in memory:
        objects = _apart_from(
            files.view(memory["scenes"], memory["picture"]), objects, f"{memory['visits'] + 1}-"
        )
    size = picture.size if picture else scene.size if scene else None
    if picture:
        files.keep_picture(thread, picture)
    whole = saved(Scene(objects=arranged(objects), size=size, picture=picture and picture.digest))
    memory.update(now, scenes=[*earlier, whole], demo=demo, visits=memory.get("visits", 0) + 1)
    if leaves_demo:
        memory.update(cart=[], last_change={})
    _reprice(Cart(memory), objects)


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
        attributes = typed(usual_names(cells)) | {"prefab_path": each.attributes["prefab_path"]}
        description = f"{listed(each.colours)} {each.kind or 'item'}".strip()
        objects.append(
            each.model_copy(update={"attributes": attributes, "description": description})
        )
    return scene.model_copy(update={"objects": objects})


def _apart_from(before: SceneView, objects: list[SceneObject], prefix: str) -> list[SceneObject]:
    """Give a new id to each object whose own already means something else in the conversation."""

    def identity(each: SceneObject) -> Any:
        return each.attributes.get("name") or each.attributes.get("prefab_path") or each

    taken = {id_: identity(each) for id_, each in before.objects.items()}
    return [
        each
        if taken.get(each.id, identity(each)) == identity(each)
        else each.model_copy(update={"id": f"{prefix}{each.id}"})
        for each in objects
    ]


def _reprice(cart: Cart, objects: list[SceneObject]) -> None:
    now, lines = {each.id: each.attributes for each in objects}, cart.lines
    for line in lines:
        if isinstance(price := now.get(line.id, {}).get("price"), float):
            line.price, line.currency = price, now[line.id].get("currency", "")
    cart.lines = lines
