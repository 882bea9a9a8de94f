"""The objects in a picture."""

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
    counter: int = 1
    """Its place among the objects of its kind, from the left: 2 for "the second jacket"."""
    relations: dict[str, list[int | str]] = {}
    """The ids of the objects that lie `left`, `right`, `above` and `below` of this one."""
    attributes: dict[str, Any] = {}
    """What a catalogue knows of it."""
    features: list[float] | None = Field(default=None, repr=False)


class Scene(BaseModel):
    objects: list[SceneObject]
    size: tuple[int, int] | None = None
    """The picture's width and height."""
    picture: str | None = None
    """The picture's digest."""
