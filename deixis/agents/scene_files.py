"""Scenes and pictures, kept beside the conversations that are about them."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from io import BytesIO
from typing import Any

from cachetools import LRUCache, cached

from deixis.core.errors import RunError
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture
from deixis.core.reference import Id, Referent
from deixis.core.scene import Scene, SceneObject
from deixis.language.english import listed
from deixis.language.object_index import ObjectIndex
from deixis.language.vocabulary import Vocabulary
from deixis.memory.checkpoints import Checkpoints

_views: LRUCache[Any, Any] = LRUCache(64)
_pictures: LRUCache[Any, Any] = LRUCache(2**28, getsizeof=lambda each: each.size[0] * each.size[1])
_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class SceneView:
    """What a conversation can refer to. No turn changes it, so conversations share it."""

    scene: Scene
    """Every object. One that is not in the picture has no box."""
    earlier: tuple[Scene, ...] = ()
    load_picture: Callable[[], Picture | None] = field(default=lambda: None, repr=False)

    @property
    def picture(self) -> Picture | None:
        return self.load_picture()

    @cached_property
    def objects(self) -> dict[Id, SceneObject]:
        return {each.id: each for scene in (*self.earlier, self.scene) for each in scene.objects}

    @cached_property
    def index(self) -> ObjectIndex:
        return ObjectIndex.of([*self.objects.values()])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.index)

    @cached_property
    def current(self) -> set[Id]:
        """The objects that are not only in an earlier scene."""
        return {each.id for each in self.scene.objects}

    def referents(self, ids: Sequence[Id]) -> list[Referent]:
        found = filter(None, map(self.objects.get, ids))
        return [as_referent(each, each.id in self.current) for each in found]


def as_referent(each: SceneObject, in_view: bool) -> Referent:
    seen = {"kind": each.kind, "colour": listed(each.colours)}
    attributes = {key: value for key, value in seen.items() if value} | each.attributes
    box = each.box if in_view else None
    return Referent(id=each.id, description=each.description, box=box, attributes=attributes)


@dataclass(frozen=True)
class SceneFiles:
    """A conversation's memory holds only the keys that these methods give."""

    checkpoints: Checkpoints

    def keep_scene(self, thread: str, scene: Scene) -> str:
        content = scene.model_dump_json().encode()
        self.checkpoints.keep(thread, key := fingerprint(content), lambda: content)
        return key

    def keep_picture(self, thread: str, picture: Picture) -> str:
        self.checkpoints.keep(thread, picture.digest, partial(_lossless, picture))
        return picture.digest

    def scene(self, key: str) -> Scene:
        return Scene.model_validate_json(self._fetched(key))

    @cached(_pictures, key=lambda self, key: key, lock=_lock)
    def picture(self, key: str) -> Picture:
        return Picture.open(self._fetched(key))

    @cached(
        _views, key=lambda self, keys, picture: (id(self.checkpoints), *keys, picture), lock=_lock
    )
    def view(self, keys: Sequence[str], picture: str | None) -> SceneView:
        """`keys` are those of scenes, the current one last."""
        *earlier, scene = [*map(self.scene, keys)] or [Scene(objects=[])]
        return SceneView(scene, tuple(earlier), lambda: self.picture(picture) if picture else None)

    def _fetched(self, key: str) -> bytes:
        if (content := self.checkpoints.fetch(key)) is None:
            raise RunError("This conversation's picture or catalogue is gone: start a new one.")
        return content


def _lossless(picture: Picture) -> bytes:
    file = BytesIO()
    picture.image.save(file, "PNG", compress_level=1)
    return file.getvalue()
