"""What a shopping conversation is about: the items, their stock and sizes, and the cart."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from deixis.agents.shopping.cart import Cart, Line
from deixis.core.picture import Picture
from deixis.core.reference import Id, Referent, SceneReference
from deixis.core.scene import Scene, SceneObject
from deixis.language.english import listed
from deixis.language.vocabulary import Vocabulary
from deixis.tools.referring.scorer import WordScorer


@dataclass(frozen=True)
class Stock:
    """The part of a shop that no turn changes, which conversations share."""

    scene: Scene
    """Every item and every other object. One that is not in view has no box."""
    earlier: tuple[Scene, ...] = ()
    load_picture: Callable[[], Picture | None] = field(default=lambda: None, repr=False)

    @cached_property
    def objects(self) -> dict[Id, SceneObject]:
        return {each.id: each for scene in (*self.earlier, self.scene) for each in scene.objects}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.objects.values())

    @cached_property
    def attributes(self) -> set[str]:
        """The names of all that the catalogue gives for any item."""
        return {name for each in self.objects.values() for name in each.attributes}


@dataclass(frozen=True)
class Shop:
    """What the shopping assistant's tools get as `Call.context`."""

    stock: Stock
    cart: Cart
    """As it stood when the tool was called. To change it, use `Cart(call.memory)`."""
    is_demo: bool = False

    @property
    def scene(self) -> Scene:
        return self.stock.scene

    @property
    def picture(self) -> Picture | None:
        return self.stock.load_picture()

    @property
    def has_catalogue(self) -> bool:
        return bool(self.stock.attributes)

    def referents(self, ids: Sequence[Id]) -> list[Referent]:
        in_view = {each.id for each in self.scene.objects}
        found = []
        for id_ in ids:
            if each := self.stock.objects.get(id_):
                looks = {"kind": each.kind, "colour": listed(each.colours)}
                attributes = {key: value for key, value in looks.items() if value} | each.attributes
                box = each.box if id_ in in_view else None
                found.append(
                    Referent(id=id_, description=each.description, box=box, attributes=attributes)
                )
            elif line := next((line for line in self.cart.lines if line.id == id_), None):
                found.append(Referent(id=id_, description=line.description))
        return found

    def is_listed(self, item: Referent) -> bool:
        """Whether it is in the catalogue, as against merely in the picture."""
        known = self.stock.objects.get(item.id)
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
