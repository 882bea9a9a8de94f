"""What a shopping conversation is about: the items, their stock and sizes, and the cart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from deixis.agents.scene_files import SceneView
from deixis.agents.shopping.cart import Cart, Line
from deixis.core.picture import Picture
from deixis.core.reference import Id, Referent, SceneReference
from deixis.core.scene import Scene
from deixis.language import closed_forms, lexicon
from deixis.language.phrases.parsing import parse
from deixis.language.phrases.phrase import SLOT, Phrase
from deixis.language.tokens import plain_words
from deixis.language.vocabulary import terms, words_of
from deixis.tools.meaning import Meanings
from deixis.tools.referring.scorer import WordScorer


@dataclass(frozen=True)
class Shop:
    """What the shopping assistant's tools get as `Call.context`."""

    view: SceneView
    cart: Cart
    """As it stood when the tool was called. To change it, use `Cart(call.memory)`."""
    meanings: Meanings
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

    def has(self, item: Referent, quality: str) -> bool:
        """Whether an item's words include all of a quality's, or a column of that name says yes."""
        if quality in item.attributes:
            return str(item.attributes[quality]).lower() not in ("no", "n", "false", "0")
        known, said = self.view.objects.get(item.id), terms(quality)
        return bool(known and said and all(map(words_of(known).has, said)))

    def in_size(self, size: str) -> set[Id]:
        objects = self.view.objects.values()
        return {
            e.id for e in objects if closed_forms.size_among(e.attributes.get("sizes", ()), size)
        }

    def named_in(self, text: str) -> list[str]:
        """The phrases of a text that name one of the shop's own kinds of thing."""
        vocabulary = self.view.vocabulary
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
        vocabulary = self.view.vocabulary
        text = self.meanings.reworded(words, vocabulary)
        found = parse(text, vocabulary).phrases
        return replace(found[0] if found else Phrase(), text=text)

    def is_one_phrase(self, words: str) -> bool:
        sentence = parse(words, self.view.vocabulary)
        return sentence.frame == SLOT

    def sort(self, words: str) -> str:
        """Words such as "red" or "jacket", as a phrase for all things of that sort."""
        phrase = self.phrase(words)
        if phrase.determiner or phrase.pronoun or phrase.plural:
            return phrase.text
        named = phrase.noun and not self.view.vocabulary.is_quality(phrase.noun)
        return f"{'any' if named else 'anything'} {phrase.text}"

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


def size_among(item: Referent, size: str) -> str | None:
    """The catalogue's spelling of a size, if the item comes in it."""
    return closed_forms.size_among(item.attributes.get("sizes", ()), size) if size else None
