"""A phrase, and the things that it could mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict

from deixis.core.choice import Choice
from deixis.core.decision import Box, Candidate
from deixis.core.errors import UserError
from deixis.core.picture import Picture
from deixis.core.scene import Scene, SceneObject

Id = int | str
MAX_UTTERANCE = 4000


class Referent(BaseModel):
    """Something that can be talked about: an item in a shop, a post, an author."""

    id: Id
    description: str
    box: Box | None = None
    attributes: dict[str, Any] = {}
    """What is known of it, as JSON values."""


class Exchange(BaseModel):
    """One earlier turn of a dialogue."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    user: str = ""
    reply: str = ""
    mentioned: tuple[Id, ...] = ()
    """The candidates that the reply was about, in the order in which it named them."""


@dataclass(frozen=True, kw_only=True)
class Reference(Choice):
    """Words that may mean none of the candidates, one or several."""

    exclusive: ClassVar[bool] = False

    utterance: str
    history: tuple[Exchange, ...] = ()
    """Oldest first."""


@dataclass(frozen=True, kw_only=True)
class SceneReference(Reference):
    """A reference to objects. Make one with `SceneReference.of`."""

    scene: Scene
    earlier: tuple[Scene, ...] = ()
    """Scenes that the dialogue has left, oldest first. Their objects can still be meant."""
    picture: Picture | None = None
    """The current scene's."""

    @classmethod
    def of(
        cls,
        utterance: str,
        scene: Scene,
        history: Sequence[Exchange] = (),
        earlier: Sequence[Scene] = (),
        picture: Picture | None = None,
        wanted: int | None = 1,
    ) -> Self:
        """The candidates are the scene's objects, then those seen only in earlier scenes."""
        return cls(
            candidates=tuple(
                Candidate(id=each.id, text=each.description, box=each.box)
                for each in _by_id(scene, earlier).values()
            ),
            wanted=wanted,
            utterance=utterance,
            history=tuple(history),
            scene=scene,
            earlier=tuple(earlier),
            picture=picture,
        )

    @cached_property
    def objects(self) -> list[SceneObject]:
        """The object behind each candidate, as it was last seen."""
        known = _by_id(self.scene, self.earlier)
        return [known[candidate.id] for candidate in self.candidates]


def checked_utterance(text: object) -> str:
    """What a person typed, with its spacing evened out."""
    if not isinstance(text, str) or not text.strip():
        raise UserError('The message is empty: say something, such as "the red jacket".')
    if len(text) > MAX_UTTERANCE:
        raise UserError(
            f"The message has {len(text):,} characters; the limit is {MAX_UTTERANCE:,}."
        )
    return " ".join(text.encode(errors="replace").decode().replace("\0", " ").split())


def _by_id(scene: Scene, earlier: Sequence[Scene]) -> dict[Id, SceneObject]:
    known: dict[Id, SceneObject] = {}
    for seen in (scene, *reversed(earlier)):
        for each in seen.objects:
            known.setdefault(each.id, each)
    return known
