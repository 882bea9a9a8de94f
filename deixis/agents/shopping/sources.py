"""Turning a photo, a scene file and a catalogue into a shop that is saved with its conversation."""

import threading
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from cachetools import LRUCache, cached

from deixis.agents.shopping.cart import Cart
from deixis.agents.shopping.catalogue import read_catalogue, typed, usual_names
from deixis.agents.shopping.catalogue_matching import place
from deixis.agents.shopping.shop import Shop, Stock
from deixis.core.errors import RunError, UserError
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture, PictureSource
from deixis.core.scene import Scene, SceneObject, arranged
from deixis.language.english import listed
from deixis.memory.checkpoints import Checkpoints
from deixis.models.embedders import SiglipEmbedder
from deixis.tools import simmc
from deixis.tools.describers.base import Describer

DEMO = Path(__file__).parents[2] / "demo" / "shop"
MAX_SCENES = 4
"""The current scene, and the earlier ones whose objects can still be meant."""

_recent: LRUCache[Any, Any] = LRUCache(64)
_pictures: LRUCache[Any, Any] = LRUCache(2**28, getsizeof=lambda each: each.size[0] * each.size[1])
_lock = threading.Lock()


def shop_of(memory: dict[str, Any], files: Checkpoints) -> Shop:
    """The shop that a conversation's memory names."""
    if "scenes" not in memory:
        raise UserError("This conversation has no shop: open one with a photo or a catalogue.")
    return Shop(
        _stock(files, tuple(memory["scenes"]), memory["picture"]), Cart(memory), memory["demo"]
    )


@cached(_recent, key=lambda files, *keys: (id(files), *keys), lock=_lock)
def _stock(files: Checkpoints, scenes: tuple[str, ...], picture: str | None) -> Stock:
    *earlier, scene = (Scene.model_validate_json(_fetched(files, key)) for key in scenes)
    return Stock(
        scene, tuple(earlier), partial(_picture, files, picture) if picture else lambda: None
    )


@cached(_pictures, key=lambda files, key: key, lock=_lock)
def _picture(files: Checkpoints, key: str) -> Picture:
    return Picture.open(_fetched(files, key))


def _fetched(files: Checkpoints, key: str) -> bytes:
    if (content := files.fetch(key)) is None:
        raise RunError("This conversation's picture or catalogue is gone: start a new one.")
    return content


def open_shop(
    memory: dict[str, Any],
    keep: Callable[[str, Callable[[], bytes]], None],
    files: Checkpoints,
    describer: Describer | None,
    embedder: SiglipEmbedder | None,
    image: "PictureSource | None" = None,
    scene: Scene | Path | str | None = None,
    catalogue: list[SceneObject] | Path | str | None = None,
) -> None:
    """Note new sources in `memory`. A catalogue outlasts a change of picture, and the reverse."""
    demo = image is None and scene is None and catalogue is None
    if demo:
        # It comes described, so it opens with no model loaded.
        image, scene, catalogue = DEMO / "shop.png", DEMO / "scene.json", DEMO / "catalogue.csv"
    leaves_demo = memory.get("demo") and not demo
    before = {} if leaves_demo else memory
    items = read_catalogue(catalogue) if isinstance(catalogue, str | Path) else catalogue
    if scene is not None and not isinstance(scene, Scene):
        image = simmc.picture_of(Path(scene)) if image is None else image
        scene = read_scene(Path(scene))
    picture = None if image is None else Picture.open(image)
    if picture is None and scene is None and before.get("view"):
        picture = _picture(files, before["picture"]) if before["picture"] else None
        scene = Scene.model_validate_json(_fetched(files, before["view"]))
    if picture and scene is None:
        if describer is None:
            raise UserError("A photo needs a describer, and the config sets it to null.")
        scene = describer.describe(picture)

    def saved(value: Scene) -> str:
        content = value.model_dump_json().encode()
        keep(key := fingerprint(content), lambda: content)
        return key

    view = None if scene is None else saved(scene)
    listing = before.get("catalogue") if items is None else saved(Scene(objects=items))
    now = {"picture": picture and picture.digest, "view": view, "catalogue": listing}
    if all(key in memory and memory[key] == value for key, value in now.items()):
        return
    if items is None and listing:
        # Its boxes were drawn on the picture that it came with.
        stale = {"box": None} if before["picture"] else {}
        kept = Scene.model_validate_json(_fetched(files, listing)).objects
        items = [item.model_copy(update=stale) for item in kept]
    objects = scene.objects if scene else []
    if items:
        objects = place(items, objects, picture, embedder)
    earlier = before.get("scenes", [])[1 - MAX_SCENES :] if view != before.get("view") else []
    if "scenes" in memory:
        objects = _apart_from(shop_of(memory, files), objects, f"{memory['visits'] + 1}-")
    size = picture.size if picture else scene.size if scene else None
    if picture:
        keep(picture.digest, partial(_lossless, picture))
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


def _apart_from(before: Shop, objects: list[SceneObject], prefix: str) -> list[SceneObject]:
    """Give a new id to each object whose own already means something else in the conversation."""

    def identity(each: SceneObject) -> Any:
        return each.attributes.get("name") or each.attributes.get("prefab_path") or each

    taken = {id_: identity(each) for id_, each in before.stock.objects.items()}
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


def _lossless(picture: Picture) -> bytes:
    file = BytesIO()
    picture.image.save(file, "PNG", compress_level=1)
    return file.getvalue()
