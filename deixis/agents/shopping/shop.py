"""What a shopping conversation is about: the catalogue, the picture's objects and the cart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from deixis.agents.scene_files import SceneView, as_referent
from deixis.agents.shopping.cart import Cart
from deixis.agents.shopping.catalogue.cells import SOLD_OUT, stock_in
from deixis.agents.shopping.catalogue.index import Catalogue
from deixis.agents.shopping.catalogue.products import Product
from deixis.core.choice import Mask
from deixis.core.decision import Box
from deixis.core.picture import Picture
from deixis.core.reference import Exchange, Id, Referent
from deixis.core.scene import Scene, SceneObject
from deixis.language import closed_forms, lexicon
from deixis.language.phrases.parsing import parse
from deixis.language.phrases.phrase import SLOT, Phrase
from deixis.language.tokens import plain_words
from deixis.language.vocabulary import Vocabulary
from deixis.tools.meaning import Meanings
from deixis.tools.referring.scorer import WordScorer
from deixis.tools.referring.search import RECALL, ObjectSearch, Shortlisted

MARGIN = 0.12
"""How much of its surroundings an object is shown with, as a share of its size."""
SHORTLIST = 200
"""The most products that a phrase brings before the resolver, and that a reply is about."""


@dataclass(frozen=True)
class Shop:
    """What the shopping assistant's tools get as `Call.context`."""

    view: SceneView
    """The pictures' objects. One that is a product has that product's id."""
    cart: Cart
    """As it stood when the tool was called. To change it, use `Cart(call.memory)`."""
    meanings: Meanings
    catalogue: Catalogue | None = None
    is_demo: bool = False
    is_display: bool = False
    """Whether the picture shows the shop's own goods, as against being a shopper's photo."""
    at: Box | None = None
    """Where in the picture the shopper points, with this message."""

    @property
    def scene(self) -> Scene:
        """Every product and every object in view. It takes as long as the catalogue is large."""
        return self._scene(range(len(self.catalogue or ())))

    @property
    def picture(self) -> Picture | None:
        return self.view.picture

    @property
    def has_catalogue(self) -> bool:
        return bool(self.vocabulary.attributes)

    @property
    def has_shoppers_photo(self) -> bool:
        return bool(self.catalogue and self.view.scene.picture and not self.is_display)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        own = self.catalogue
        return own.vocabulary_with(self.view.index) if own else self.view.vocabulary

    @property
    def goods(self) -> Catalogue:
        """The catalogue, or without one the things in the picture."""
        return self.catalogue or _goods_in(self.view)

    def object(self, id_: Id) -> SceneObject | None:
        seen = self.view.objects.get(id_)
        if not (self.catalogue and id_ in self.catalogue.index.places):
            return seen
        listed = self.catalogue.index.objects[self.catalogue.index.places[id_]]
        if not seen:
            return listed
        own = {"description": listed.description, "attributes": listed.attributes}
        return seen.model_copy(update=own | {"colours": listed.colours or seen.colours})

    def product(self, item: Referent) -> Product:
        if self.catalogue and item.id in self.catalogue.index.places:
            return self.catalogue.product(self.catalogue.index.places[item.id])
        return Product(id=item.id, description=item.description, attributes=item.attributes)

    def referents(self, ids: Sequence[Id]) -> list[Referent]:
        found = filter(None, map(self.object, ids))
        return [as_referent(each, each.id in self.view.current) for each in found]

    def item_coded(self, code: str) -> Referent | None:
        """The product that has an id, or a variant with that SKU."""
        ids: list[Id] = [code, *([int(code)] if code.isdecimal() and len(code) < 20 else [])]
        found = self.referents(ids) or [
            each for each in self.matching(code or "-") if code in each.attributes.get("sku", ())
        ]
        return found[0] if found else None

    def picture_of(self, item: Referent) -> Picture | None:
        if item.box and self.picture:
            x0, y0, x1, y1 = item.box
            across, down = MARGIN * (x1 - x0), MARGIN * (y1 - y0)
            return self.picture.crop((x0 - across, y0 - down, x1 + across, y1 + down))
        return Picture.open(item.attributes["image"]) if "image" in item.attributes else None

    def is_listed(self, item: Referent) -> bool:
        """Whether it is in the catalogue, as against merely in the picture."""
        known = self.object(item.id)
        return bool(known and known.attributes)

    def items(self) -> list[Referent]:
        """All the `goods`. It takes as long as the catalogue is large."""
        return self.referents(self.goods.index.ids)

    def named_in(self, text: str) -> list[str]:
        """The phrases of a text that name one of the shop's own kinds of thing."""
        vocabulary = self.vocabulary
        words, found = plain_words(text), []
        for at, word in enumerate(words):
            if word in vocabulary.spellings and not vocabulary.spellings.intersection(
                words[at + 1 : at + 2]
            ):
                start = at
                while start and (
                    vocabulary.knows(words[start - 1]) or words[start - 1] in lexicon.COLOURS
                ):
                    start -= 1
                if start and words[start - 1] in lexicon.DEFINITE | {"a", "an"}:
                    found.append(" ".join(words[start - 1 : at + 1]))
        return found

    def phrase(self, words: str) -> Phrase:
        """Some words as a phrase, in the shop's own words."""
        text = self.meanings.reworded(words, self.vocabulary)
        found = parse(text, self.vocabulary).phrases
        return replace(found[0] if found else Phrase(), text=text)

    def is_one_phrase(self, words: str) -> bool:
        return parse(words, self.vocabulary).frame == SLOT

    def sort(self, words: str) -> str:
        """Words such as "red" or "jacket", as a phrase for all things of that sort."""
        phrase = self.phrase(words)
        if phrase.determiner or phrase.pronoun or phrase.plural:
            return phrase.text
        named = phrase.noun and not self.vocabulary.is_quality(phrase.noun)
        return f"{'any' if named else 'anything'} {phrase.text}"

    def reference(
        self,
        words: str,
        history: Sequence[Exchange] = (),
        among: Iterable[Id] = (),
        wanted: int | None = 1,
    ) -> Shortlisted:
        """Of a large catalogue, its scene has only what is `among` or lately said, or may fit."""
        rows: Iterable[int] = range(len(self.catalogue or ()))
        if self.catalogue and len(self.catalogue) > SHORTLIST:
            search = self._search(self.catalogue, history)
            rows = {row for each in search.mentions[: RECALL + 1] for row in each}
            rows |= {search.places[id_] for id_ in among if id_ in search.places}
            for phrase in parse(words, self.vocabulary).phrases:
                if phrase.describes or phrase.indefinite or phrase.other:
                    rows |= {*search.likeliest(phrase, SHORTLIST)}
        scene, earlier = self._scene(rows), self.view.earlier
        made = Shortlisted.of(words, scene, history, earlier, self.picture, wanted)
        return replace(made, vocabulary=self.vocabulary)

    def fitting(self, words: str) -> Mask:
        """All of the `goods` that some words describe, however many those are."""
        search, phrases = self._search(self.goods), parse(words, self.vocabulary).phrases
        return np.any([search.only([]), *map(search.fitting, phrases)], axis=0)

    def matching(self, words: str, among: Sequence[Id] = ()) -> list[Referent]:
        """Those that fit some words, such as "jackets under $80", whatever was said before."""
        reference = self.reference(words, among=among)
        if among:
            allowed = {*among}
            candidates = tuple(each for each in reference.candidates if each.id in allowed)
            reference = replace(reference, candidates=candidates)
        scores = WordScorer(head=None).score(reference).probabilities
        ids = [each.id for each, at in zip(reference.candidates, scores, strict=True) if at > 0.5]
        return self.referents(ids)

    def _search(self, catalogue: Catalogue, history: Sequence[Exchange] = ()) -> ObjectSearch:
        nothing = Shortlisted.of("", Scene(objects=[]), history)
        return ObjectSearch(replace(nothing, vocabulary=self.vocabulary), catalogue.index)

    def _scene(self, rows: Iterable[int]) -> Scene:
        """Some products, in the catalogue's order, and all that is in view."""
        if not self.catalogue:
            return self.view.scene
        index, seen = self.catalogue.index, self.view.scene.objects
        rows = {*rows, *(index.places[e] for e in self.view.objects if e in index.places)}
        ids = [index.ids[row] for row in sorted(rows)]
        objects = [
            each
            if each.id in self.view.current or not each.box
            else each.model_copy(update={"box": None})
            for each in filter(None, map(self.object, ids))
        ]
        others = [each for each in seen if each.id not in index.places]
        return self.view.scene.model_copy(update={"objects": objects + others})


@lru_cache(64)
def _goods_in(view: SceneView) -> Catalogue:
    objects = [each for each in view.scene.objects if not each.doubtful]
    return Catalogue.of([each for each in objects if each.attributes] or objects)


def number(item: Referent, attribute: str) -> float | None:
    value = item.attributes.get(attribute)
    return value if isinstance(value, int | float) else None


def in_stock(item: Referent) -> int | None:
    """How many of all its variants the catalogue says there are. None if it sets no limit."""
    stock = stock_in(item.attributes.get("stock"))
    return 0 if stock == SOLD_OUT else stock if isinstance(stock, int) else None


def size_among(item: Referent, size: str) -> str | None:
    """The catalogue's spelling of a size, if the item comes in it."""
    return closed_forms.size_among(item.attributes.get("sizes", ()), size) if size else None
