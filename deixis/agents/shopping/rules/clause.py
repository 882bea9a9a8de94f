"""One request's worth of a message, with its phrases found."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from deixis.agents.shopping.replies import MAX_LISTED
from deixis.agents.shopping.shop import Shop
from deixis.core.reference import Id
from deixis.graphs.turn import Request, Turn
from deixis.language import lexicon
from deixis.language.lexicon import ORDINALS
from deixis.language.phrases.parsing import parse
from deixis.language.phrases.phrase import SLOT, Phrase, Sentence
from deixis.language.tokens import plain_words
from deixis.language.vocabulary import Vocabulary, term

_COURTESIES = re.compile(
    r"^(?:\W*(?:ok(?:ay)?|(?:great|good|cool|nice|perfect|fine)(?=[,!])|alright|so|well(?![- ]r)|oh"
    r"|hi|hello|hey|now|and|also|then|but|please|thanks|thank you|actually|hmm+|um+|excuse me|yes"
    r"|yeah)\b(?=\W+\w))*\W*?(?=[\w$€£])"
    r"(?:(?:can|could|would|will) you (?:please )?(?:(?:tell me|let me know) (?!about|more))?"
    r"|(?:do you know|i(?: want| need| would like|'d like) to know|tell me) (?!about|more)"
    r"|i wonder |i was wondering )?",
    re.IGNORECASE,
)
_CART = re.compile(
    r"\b(?:(?:my|our|shopping) )+(?:cart|basket|bag|trolley|order)\b|\b(?:cart|trolley)\b"
    r"|(?:(?<=to the )|(?<=from the )|(?<=in the )|(?<=of the )|(?<=empty the )|(?<=clear the )"
    r"|(?<=to )|(?<=from )|(?<=show )|(?<=view )|(?<=empty )|(?<=clear )|^)basket\b"
    r"|(?<!next to )(?<=\bto )bag\b",
    re.IGNORECASE,
)
_SIZES = r"(?:extra[- ])?(?:small|large)|medium|\d?x{0,3}[sl]|m|\d\d?(?:\.5)?"
_SIZE = re.compile(
    rf"\b(?:(?:in|to) )?(?:an? )?size (?:to )?({_SIZES}|\d{{3}})\b"
    rf"|(?:\bin (?:an? )?|(?:(?<=\bto )|(?<=\bit )|(?<=that )|(?<=\bhave ))an? )({_SIZES})"
    r"(?= ?$| ?[,.?!](?!\d)| (?:to|please|and|or|instead|too|for|under)\b)"
    r"|\b(x{1,3}[sl]|medium)\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"(what|whats|which|who|whose|where|why|when|how|is|are|was|were|does|did|has|should|would|will"
    r"|if|whether|do (?!you|not)\w+|can (?!i\b|we\b)\w+|have i)\b"
)
_CUES = {
    "price": r"how much(?! (does|do) § weigh)|expensive|cheap|pricey|go(es|ing)? for|charge"
    r"|set me back|worth|<limit>",
    "rating": r"any good|^(is|are) § good|(people|customers|others) (think|say)|popular|how good",
    "stock": "sold out",
    "brand": "made by|who (made|designed|sells)",
}
_SORTS = {"colour": lexicon.COLOURS, "material": lexicon.MATERIALS, "pattern": lexicon.PATTERNS}


@dataclass(frozen=True)
class Clause:
    original: str
    text: str
    """Without its courtesies and its size, and with one word for the cart."""
    size: str
    shop: Shop
    turn: Turn

    @classmethod
    def of(cls, original: str, shop: Shop, turn: Turn) -> Self:
        vocabulary = shop.view.vocabulary
        text = _COURTESIES.sub("", original.replace("\u2019", "'"), count=1) or original
        text = _CART.sub(lambda said: said[0] if said[0] in vocabulary.nouns else "cart", text)
        text = re.sub(r"#(?=\w)", "item ", text)
        if re.fullmatch(r"\d{1,9}\W*", text, re.ASCII) and not turn.options:
            listed = len(turn.history[-1].mentioned) if turn.history else 0
            place = int(plain_words(text)[0])
            counted = 1 <= place <= min(listed, MAX_LISTED) and listed > 1
            text = f"the {[*ORDINALS][place - 1]} one" if counted else f"item {text}"
        size = _SIZE.search(text)
        if not size or (size[3] and vocabulary.knows(size[3].lower())):
            return cls(original, text, "", shop, turn)
        text = text[: size.start()] + text[size.end() :]
        return cls(original, text, next(filter(None, size.groups())), shop, turn)

    def reworded(self, text: str) -> Self:
        return replace(self, text=text)

    def without(self, found: re.Match[str], filler: str = " ") -> Self:
        return self.reworded(self.text[: found.start()] + filler + self.text[found.end() :])

    @property
    def vocabulary(self) -> Vocabulary:
        return self.shop.view.vocabulary

    @cached_property
    def sentence(self) -> Sentence:
        return parse(self.text, self.vocabulary)

    @cached_property
    def phrases(self) -> list[Phrase]:
        """Those that the speaker doesn't rule out with "not"."""
        pairs = zip(self.sentence.phrases, self.sentence.frame.split(SLOT), strict=False)
        return [each for each, lead in pairs if not lead.endswith(("not ", "instead of "))]

    @property
    def sure(self) -> list[Phrase]:
        """The phrases that are more than unknown words."""
        return [each for each in self.phrases if not each.guessed]

    def is_familiar(self, phrase: Phrase) -> bool:
        return not phrase.noun or self.vocabulary.knows(phrase.noun)

    @cached_property
    def words(self) -> str:
        return " ".join(plain_words(self.text))

    def says(self, pattern: str) -> bool:
        """Whether a pattern is in the words outside the phrases, in which § stands for a phrase."""
        return bool(re.search(rf"(?<![\w'])(?:{pattern})(?![\w'])", self.sentence.frame))

    def holds(self, pattern: str) -> bool:
        """Whether a pattern is anywhere in the words."""
        return bool(re.search(rf"\b(?:{pattern})\b", self.words))

    @property
    def asks(self) -> bool:
        """Whether it is a question, as against an order, however polite."""
        return bool(_QUESTION.match(self.words))

    @property
    def last(self) -> tuple[Id, ...]:
        """What was last talked about."""
        return next((each.mentioned for each in reversed(self.turn.history) if each.mentioned), ())

    def follows(self, *tools: str) -> bool:
        return bool(self.turn.previous and self.turn.previous.tool in tools)

    @cached_property
    def facets(self) -> list[str]:
        """The attributes that it asks for, in the order asked."""
        frame = f" {self.sentence.frame} "
        places = {
            name: at
            for word, name in self.vocabulary.facets.items()
            if (at := frame.find(f" {word} ")) >= 0
        }
        if self.holds("made (in|by)|who made|^where .* made"):
            places.pop("material", None)
        found = sorted(places, key=places.__getitem__)
        found += [name for name, cue in _CUES.items() if self.says(cue)]
        if self.holds("^(is|are)"):  # "Is it leather?"
            left = set(map(term, frame.split()))
            found += [name for name, words in _SORTS.items() if left & words.keys()]
        if found[1:] and self.says("available") and not self.says("stock"):
            found = [name for name in found if name != "stock"]  # "What sizes are available?"
        return list(dict.fromkeys(found))

    def about(self, tool: str, **arguments: Any) -> list[Request]:
        """A call of a tool on the clause's phrases, or else on what was last mentioned."""
        return [call(tool, [each.text for each in self.phrases] or ["it"], **arguments)]


def call(tool: str, phrases: list[str] | None = None, **arguments: Any) -> Request:
    given = {key: value for key, value in arguments.items() if value not in ("", None, [])}
    return Request(tool=tool, phrases=phrases or [], arguments=given)


def say(text: str) -> list[Request]:
    return [Request(says=text)]
