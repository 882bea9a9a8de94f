"""All that the coreference scorer may know at one turn, and the switches that take parts away."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np

from deixis.core.decision import Box
from deixis.core.reference import Exchange, Id, SceneReference
from deixis.core.scene import SceneObject

Input = Literal[
    "utterance", "history", "mentions", "descriptions", "boxes", "counters", "visual", "prefab"
]
Method = Literal["catalogue", "challenge"]
INPUTS: tuple[Input, ...] = get_args(Input)


@dataclass(frozen=True)
class SeenObject:
    """An object that the speaker could mean."""

    id: Id
    description: str = ""
    """Its colour, pattern and type, from a catalogue or a describer, where they may be used."""
    box: Box | None = None
    """In the last scene that showed it."""
    in_view: bool = True
    """False for an object of an earlier scene."""
    prefab: str | None = None
    """The product that it is a copy of: the key to what training has learned of its looks."""
    brand: str = ""
    price: float | None = None
    rating: float | None = None
    features: np.ndarray | None = field(default=None, compare=False)
    """An embedding of its pixels."""


@dataclass(frozen=True)
class Situation:
    """An utterance, the dialogue before it, and the objects seen so far."""

    utterance: str
    history: tuple[Exchange, ...] = ()
    items: tuple[SeenObject, ...] = ()

    @classmethod
    def of(cls, reference: SceneReference, method: Method) -> Situation:
        """Under `challenge`, no object's description or visual attributes are read."""
        in_view = {each.id for each in reference.scene.objects}
        items = (
            SeenObject(
                id=each.id,
                description=_description(each) if method == "catalogue" else "",
                box=each.box,
                in_view=each.id in in_view,
                prefab=each.attributes.get("prefab_path"),
                brand=str(each.attributes.get("brand") or ""),
                price=_number(each, "price"),
                rating=_number(each, "customerReview", "customerRating", "rating"),
                features=np.array(each.features, np.float32) if each.features else None,
            )
            for each in reference.objects
        )
        return cls(reference.utterance, reference.history, tuple(items))

    def without(self, inputs: Collection[Input]) -> Situation:
        """Blank these inputs. Counters and looks are derived later, and are dropped there."""
        if not inputs:
            return self
        exchange: dict[str, Any] = {}
        item: dict[str, Any] = {}
        if "history" in inputs:
            exchange.update(user="", reply="")
        if "mentions" in inputs:
            exchange.update(mentioned=())
        if "descriptions" in inputs:
            item.update(description="")
        if "boxes" in inputs:
            item.update(box=None)
        if "visual" in inputs:
            item.update(features=None)
        if "prefab" in inputs:
            item.update(
                prefab=None, brand="", price=None, rating=None
            )  # All are looked up by prefab.
        return Situation(
            "" if "utterance" in inputs else self.utterance,
            tuple(each.model_copy(update=exchange) for each in self.history)
            if exchange
            else self.history,
            tuple(replace(each, **item) for each in self.items) if item else self.items,
        )


def _description(each: SceneObject) -> str:
    # In "light stripes" it is not the colour that is light.
    pattern = str(each.attributes.get("pattern") or "").replace("light ", "")
    return f"{each.description} {pattern}".strip()


def _number(each: SceneObject, *names: str) -> float | None:
    """The first of these attributes that is given, be it 199 or "$199"."""
    given = next((each.attributes[name] for name in names if name in each.attributes), "")
    match = re.search(r"\d+(?:\.\d+)?", str(given).replace(",", ""))
    return float(match[0]) if match else None
