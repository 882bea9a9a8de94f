"""What a shopping conversation is about: the items, their stock and sizes, and the cart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from deixis.agents.scene_files import SceneView
from deixis.agents.shopping.cart import Cart, Line
from deixis.core.picture import Picture
from deixis.core.reference import Id, Referent, SceneReference
from deixis.core.scene import Scene
from deixis.tools.referring.scorer import WordScorer


@dataclass(frozen=True)
class Shop:
    """What the shopping assistant's tools get as `Call.context`."""

    view: SceneView
    cart: Cart
    """As it stood when the tool was called. To change it, use `Cart(call.memory)`."""
    is_demo: bool = False

    @property
    def scene(self) -> Scene:
        return self.view.scene

    @property
    def picture(self) -> Picture | None:
        return self.view.picture

    @property
    def has_catalogue(self) -> bool:
        return bool(self.view.attributes)

    def referents(self, ids: Sequence[Id]) -> list[Referent]:
        """An item that has left the catalogue can still be meant while it is in the cart."""
        known = {
            line.id: Referent(id=line.id, description=line.description) for line in self.cart.lines
        }
        known |= {each.id: each for each in self.view.referents(ids)}
        return [known[id_] for id_ in ids if id_ in known]

    def is_listed(self, item: Referent) -> bool:
        """Whether it is in the catalogue, as against merely in the picture."""
        known = self.view.objects.get(item.id)
        return bool(known and known.attributes)

    def items(self) -> list[Referent]:
        """The catalogue's items, or without a catalogue the picture's objects."""
        objects = self.scene.objects
        return self.referents(
            [each.id for each in objects if each.attributes or not self.has_catalogue]
        )

    def matching(self, words: str, among: Sequence[Id] = ()) -> list[Referent]:
        """All that fit some words, such as "jackets under $80", whatever was said before."""
        reference = SceneReference.of(words, self.scene, picture=self.picture)
        if among:
            candidates = tuple(each for each in reference.candidates if each.id in among)
            reference = replace(reference, candidates=candidates)
        scores = WordScorer(embedder=None).score(reference).probabilities
        ids = [each.id for each, at in zip(reference.candidates, scores, strict=True) if at > 0.5]
        return self.referents(ids)


def number(item: Referent, attribute: str) -> float | None:
    value = item.attributes.get(attribute)
    return value if isinstance(value, int | float) else None


def line_of(item: Referent, quantity: int, size: str = "") -> Line:
    return Line(
        id=item.id,
        description=item.description,
        quantity=quantity,
        size=size_among(item, size) or size,
        price=number(item, "price"),
        currency=item.attributes.get("currency", ""),
    )


def in_stock(item: Referent) -> int | None:
    """How many the catalogue says there are. None if it sets no limit."""
    stock = str(item.attributes.get("stock", "")).lower().replace("_", " ")
    if stock in ("no", "n", "false", "out of stock", "outofstock", "sold out", "unavailable"):
        return 0
    # A column of 0 and 1 may be a flag, so only a larger number is a count.
    return int(stock) if re.fullmatch(r"0|[2-9]|[1-9]\d{1,8}", stock, re.ASCII) else None


_SIZES = {"extra small": "xs", "small": "s", "medium": "m", "large": "l", "extra large": "xl"}


def size_among(item: Referent, size: str) -> str | None:
    """The catalogue's spelling of a size, if the item comes in it."""

    def key(name: str) -> str:
        spaced = name.lower().replace("-", " ").removeprefix("size ")
        return _SIZES.get(spaced, spaced)

    return next((each for each in item.attributes.get("sizes", ()) if key(each) == key(size)), None)
