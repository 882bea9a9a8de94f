"""From what the reader found in a shopper's words to requests for the shop's tools."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from deixis.agents.shopping.shop import Shop
from deixis.agents.shopping.tools.sifting import EXTREMES
from deixis.core.errors import UserError
from deixis.core.reference import Referent
from deixis.graphs.turn import Request, Turn
from deixis.language import lexicon
from deixis.language.closed_forms import amount, spelled_numbers, whole_number
from deixis.language.english import singular
from deixis.language.phrases.phrase import Phrase
from deixis.language.readings import Reading
from deixis.language.tokens import plain_words

ADD, SWAP, REMOVE, CHANGE = "add_to_cart", "swap_cart_item", "remove_from_cart", "change_cart_item"
MATCH_PHOTO = "match_photo"
LISTINGS = ("find", "count", "recommend")
ATTRIBUTES = ("price", "sizes", "brand", "rating", "material", "colour", "stock")
_OPENING = re.compile(r"(?i)^(them|em) (?=\w)")
"""As in "two of them blue mugs"."""
_PAIRS = frozenset(map(singular, lexicon.PAIRS))
_PARTITIVES = ("of", "de", "del", "d", "des", "davon", "von", "dos", "das", "delas", "deles")


def call(tool: str, phrases: Sequence[str] = (), /, **arguments: Any) -> Request:
    given = {key: value for key, value in arguments.items() if value not in (None, "", [])}
    return Request(tool=tool, phrases=list(phrases), arguments=given)


@dataclass
class Asked:
    """One reading in its shop and its dialogue. Each act has a method of its name."""

    reading: Reading
    shop: Shop
    turn: Turn

    def requests(self) -> list[Request]:
        if self._is_about_the_photo:
            return [self._match_photo()]
        made: Request | list[Request] = getattr(self, f"_{self.reading.act}", list)()
        return made if isinstance(made, list) else [made]

    def taken_as(self, act: str, *flags: str) -> list[Request]:
        """The requests of the same words, had they been read as another act."""
        reading = replace(self.reading, act=act, flags=frozenset(flags))
        return replace(self, reading=reading).requests()

    @cached_property
    def phrase(self) -> Phrase:
        """All the words for one item."""
        phrases = [self.shop.phrase(each) for each in self.items]
        return self.shop.phrase(
            " ".join(e.text for e in phrases if e.describes) or [*self.items, "it"][0]
        )

    @cached_property
    def items(self) -> list[str]:
        """The words for each item. "In red" after "the jacket" goes on about the same one."""
        found: list[str] = []
        end = 0
        for span in (each for each in self.reading.spans if each.role == "item"):
            gap, end = self.reading.text[end : span.start], span.start + len(span.text)
            words = _OPENING.sub("", span.text)
            if not found:
                found.append(words)
            elif plain_words(gap) in (["of"], ["and"], ["with"]) and self.shop.is_one_phrase(
                found[-1] + gap + words
            ):
                found[-1] += gap + words
            elif not all(_stands_alone(self.shop.phrase(e), self.shop) for e in (found[-1], words)):
                found[-1] += f" {words}"
            elif words not in found and self.shop.phrase(words).describes:
                found.append(words)
        return found

    @property
    def size(self) -> str:
        return "".join(self.reading.said("size")[-1:])

    @cached_property
    def quantity(self) -> int | None:
        said = [span for span in self.reading.spans if span.role == "quantity"]
        if not said:
            return None
        signed = re.search(r"(?<!\S)-$", self.reading.text[: said[-1].start])
        if signed or (number := whole_number(said[-1].text)) is None:
            raise UserError("Give the quantity as a whole number, from 1 up.")
        return number

    @property
    def conditions(self) -> dict[str, Any]:
        limits = {"max_price": "max", "min_price": "min", "min_rating": "rated"}
        found = {name: amount(self.reading.joined(role)) for name, role in limits.items()}
        return found | {"without": [*map(self._barred, self.reading.said("not"))]}

    @property
    def in_focus(self) -> list[Referent]:
        return self.shop.referents(self.turn.in_focus)

    def _barred(self, words: str) -> str:
        """In "not that brand" and "not that one", it is the last item's brand or name."""
        phrase, facets = self.shop.phrase(words), self.shop.vocabulary.facets
        named = [facets[word] for word in plain_words(words) if word in facets]
        if (
            self.in_focus
            and (named or not phrase.describes)
            and plain_words(phrase.text)[0] in ("that", "this", "the", "it", "those", "them")
        ):
            return str(self.in_focus[0].attributes.get(named[0] if named else "name", words))
        return words

    def _add(self) -> Request:
        reading = self.reading
        if self.quantity == 0:
            raise UserError("Give the quantity as a whole number, from 1 up.")
        bare = len(reading.spans) == 1 and not plain_words(reading.unmarked)
        if bare and self.phrase.indefinite and reading.text == self.turn.message.strip():
            return self._find()  # "A round table", and nothing else, is no order.
        old = reading.said("old")[:1]
        request = call(
            SWAP if old else ADD,
            [*old, self.phrase.text],
            quantity=self.quantity,
            size=self.size,
            **self.conditions,
        )
        request.hints = reading.flagged("instead", "more", "else")
        if self.phrase.other and plain_words(self.turn.message)[:1] == ["no"]:
            request.hints.append("instead")
        request.hints += ["again"] * (not self.phrase.describes)
        if "if" in reading.flags:
            # A condition on what the catalogue lists is checked. Any other is left to the shopper.
            words = plain_words(reading.unmarked)
            known = [word for word in words if self.shop.vocabulary.is_quality(word)]
            plain = known and not {"not", "no", "unless", "isn't", "isnt"} & {*words}
            request.arguments |= {"qualities": known} if plain else {}
            request.unsure = not plain
        said = f" {' '.join(plain_words(reading.unmarked))} "
        ranks = [
            word
            for word in lexicon.RANKINGS
            if f" {word} " in said and (" " in word or word[-2:] in ("er", "st"))
        ]
        if ranks and not self.phrase.describes and self.in_focus[1:]:
            request.phrases[-1] = (
                f"the {max(ranks, key=len)} one"  # "Whichever is cheaper, add that".
            )
        several = self.phrase.pronoun and self.phrase.number and not self.in_focus[1:]
        if several and self.in_focus and not self.quantity and self.phrase.determiner != "both":
            request.phrases[-1], request.arguments["quantity"] = (
                "it",
                self.phrase.number,
            )  # "All three".
        request.unsure |= len({*reading.said("size")}) > 1 or len({*reading.said("quantity")}) > 1
        # A number that the reader gave no role may be the quantity.
        request.unsure |= not self.quantity and bool(spelled_numbers(reading.unmarked))
        return request

    def _remove(self) -> Request:
        phrase = self.phrase
        quantity = self.quantity or (1 if phrase.determiner in ("a", "an") else None)
        every = phrase.wanted != 1 and (
            phrase.noun not in _PAIRS or phrase.determiner in ("all", "both")
        )
        size = self.size or self.reading.joined("line")
        request = call(
            REMOVE,
            [phrase.text],
            quantity=quantity,
            size=size,
            every_size=(every and not quantity) or None,
        )
        return request.but(hints=["again"] * (not phrase.describes))

    def _change(self) -> Request | list[Request]:
        reading = self.reading
        if self.quantity is None and not self.size and self.phrase.describes and self._just_added:
            return self.taken_as("add", "instead")
        after = [
            reading.text[s.start + len(s.text) :] for s in reading.spans if s.role == "quantity"
        ]
        partly = self.size and any(set(plain_words(each)[:1]) & {*_PARTITIVES} for each in after)
        request = call(
            CHANGE,
            [self.phrase.text],
            quantity=self.quantity,
            size=self.size,
            line=reading.joined("line"),
            partly=partly or None,
        )
        return request.but(hints=["again"] * (not self.phrase.describes))

    @property
    def _just_added(self) -> bool:
        return bool(self.turn.previous and self.turn.previous.tool in (ADD, SWAP))

    def _empty(self) -> Request:
        kept = self.reading.said("not")
        return call("keep_only", kept) if kept else call("empty_cart")

    def _undo(self) -> Request:
        return call("undo")

    def _cart(self) -> Request:
        return call("show_cart")

    def _checkout(self) -> Request:
        return call("checkout")

    def _policy(self) -> Request:
        # "Where is the gate?" is about the photo, if there is no shop to have terms.
        only_a_photo = self.shop.picture and not self.shop.has_catalogue
        return call("look_around" if only_a_photo else "policy", question=self.reading.text)

    @property
    def _is_about_the_photo(self) -> bool:
        """Whether it points into a shopper's own photo, and so asks for products like that."""
        reading, turn, shop = self.reading, self.turn, self.shop
        flagged = reading.act == "similar" and "photo" in reading.flags
        if not shop.has_shoppers_photo:
            return flagged and bool(shop.catalogue) and not (shop.picture or turn.in_focus)
        if reading.act not in ("similar", "look_up", "locate", "add", "point", "find"):
            return False
        since = turn.history[turn.memory.get("photo_at", 0) :]
        phrase, fresh = self.phrase, not any(each.mentioned for each in since)
        if phrase.names or (reading.act == "find" and not self.items):
            return False
        if flagged or (reading.act == "similar" and phrase.places):
            again = turn.previous and turn.previous.tool == MATCH_PHOTO
            return bool(fresh or again or phrase.describes)
        points = not phrase.describes or phrase.determiner in ("this", "these", "her", "his")
        unnamed = reading.act == "similar" and not any(
            map(shop.vocabulary.is_quality, phrase.words)
        )
        return fresh and (points or unnamed) and reading.flags != {"colour"}

    def _match_photo(self) -> Request:
        return call(
            MATCH_PHOTO,
            thing="".join(self.items[:1]),
            wanted=self.reading.joined("want"),
            cheapest="cheap" in self.reading.flags or None,
            **self.conditions,
        )

    def _look_up(self) -> Request:
        attributes = self.reading.flagged(*ATTRIBUTES, "sale")
        unlisted = {"material"} - self.shop.vocabulary.attributes
        if self.shop.picture and attributes and set(attributes) <= unlisted:
            return call("look_at", self.items[:1] or ["it"], question=self.reading.text)
        total = "total" in self.reading.flags
        return call(
            "look_up",
            self.items or ["it"],
            attributes=attributes or ["price"] * bool(total or self.quantity),
            size=self.size,
            quantity=self.quantity,
            total=total or None,
        )

    def _ask(self) -> Request:
        shop, reading = self.shop, self.reading
        visible = "visual" in reading.flags
        if shop.picture and not (self.phrase.describes or self.in_focus or shop.has_catalogue):
            return self._scene()  # Nothing has been mentioned, so "it" is the picture.
        words = (self.items or ["it"])[0]
        # The model is shown the item alone, where "on the left" would mislead it.
        phrase = shop.phrase(words)
        placed = phrase.places or phrase.relations or phrase.ordinal or phrase.ranking
        short = f"the {phrase.noun}" if phrase.noun else "it"
        question = reading.text.replace(words, short) if placed else reading.text
        return call(
            "look_at",
            self.items or ["it"],
            question=question,
            aspect=reading.joined("aspect"),
            visible=visible,
        )

    def _scene(self) -> Request:
        return call("look_around", question=self.reading.text)

    def _locate(self) -> Request:
        return call("locate", self.items or ["it"])

    def _overview(self) -> Request:
        return call("overview", attribute="".join(self.reading.flagged(*ATTRIBUTES[:-1])[:1]))

    def _compare(self) -> Request:
        which = "".join(self.reading.flagged(*EXTREMES, "big", "small")[:1])
        phrases = self.items
        if not (phrases[1:] or self.phrase.describes):
            if which in EXTREMES and not self.in_focus:
                return self._find()
            phrases = ["them" if self.in_focus[1:] else "both"]
        elif (
            not phrases[1:]
            and self.phrase.wanted == 1
            and self.phrase.determiner in lexicon.DEFINITE
        ):
            phrases = ["it", *phrases]
        elif not phrases[1:]:
            phrases = [self.shop.sort(phrases[0])]
        return call("compare", phrases, which=which, attributes=self.reading.flagged(*ATTRIBUTES))

    def _find(self, tool: str = "find") -> Request:
        reading = self.reading
        stock = False if "sold_out" in reading.flags else "stock" in reading.flags or None
        only = "".join(reading.flagged(*EXTREMES)[:1])
        brands = self.shop.vocabulary.brands
        unmarked = [
            each
            for each in brands
            if each and f" {each} " in f" {' '.join(plain_words(reading.unmarked))} "
        ]
        sorts = [self.shop.sort(each) for each in self.items or unmarked]
        return call(
            tool,
            sorts or ["anything"],
            size=self.size,
            qualities=self._needs,
            in_stock=stock,
            on_sale="sale" in reading.flags or None,
            only=only,
            **self.conditions,
        )

    @property
    def _needs(self) -> list[str]:
        """All the words from the first of a need to its last."""
        spans = [each for each in self.reading.spans if each.role in ("need", "want")]
        if not self.reading.said("need"):
            return []
        start, end = spans[0].start, spans[-1].start + len(spans[-1].text)
        between = [each for each in self.reading.spans if start <= each.start < end]
        return [self.reading.text[start:end] if between == spans else self.reading.joined("need")]

    def _count(self) -> Request:
        return self._find("count")

    def _recommend(self) -> Request:
        return self._find("recommend")

    def _similar(self, relation: str = "like") -> Request:
        reading = self.reading
        if not (self.in_focus or self.phrase.describes):
            spans = (
                s._replace(role="item") if s.role == "want" else s
                for s in reading.spans
                if s.role != "item"
            )
            return replace(self, reading=replace(reading, spans=tuple(spans)))._find()
        return call(
            "suggest",
            self.items[:1] or ["them" if self.in_focus[1:] else "it"],
            relation=relation,
            wanted=reading.joined("want"),
            better="".join(reading.flagged("cheap", "expensive", "best")[:1]),
            **self.conditions,
        )

    def _match(self) -> Request:
        return self._similar("goes_with")


def _stands_alone(phrase: Phrase, shop: Shop) -> bool:
    noun = phrase.noun and not shop.vocabulary.is_quality(phrase.noun)
    named = set(phrase.names) - shop.vocabulary.brands
    return bool(noun or named or phrase.determiner or phrase.pronoun)
