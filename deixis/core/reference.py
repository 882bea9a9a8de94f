"""A phrase, and the things that it could mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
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
    unanswered: bool = False
    """Whether the assistant could not help, or found nothing that the words meant."""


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
    at: Box | None = None
    """Where the person points. A click is a box of no size."""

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


def checked_place(at: object, size: tuple[int, int] | None) -> Box:
    """A click (x, y) or a dragged box (x0, y0, x1, y1) in a picture of some size, as a box."""
    if not size:
        raise UserError("There is no picture to point at.")
    try:
        numbers = np.array(at, float)
        corners = np.sort(np.tile(numbers, {(2,): 2, (4,): 1}[numbers.shape]).reshape(2, 2), axis=0)
    except (TypeError, ValueError, KeyError):
        raise UserError("Point with two numbers, x and y, or four: x0, y0, x1, y1.") from None
    if not (np.isfinite(corners).all() and (corners[1] >= 0).all() and (corners[0] <= size).all()):
        raise UserError(f"That place is outside the picture, which is {size[0]} by {size[1]}.")
    x0, y0, x1, y1 = corners.clip(0, size).ravel().tolist()
    return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else ((x0 + x1) / 2, (y0 + y1) / 2) * 2


def _by_id(scene: Scene, earlier: Sequence[Scene]) -> dict[Id, SceneObject]:
    known: dict[Id, SceneObject] = {}
    for seen in (scene, *reversed(earlier)):
        for each in seen.objects:
            known.setdefault(each.id, each)
    return known
