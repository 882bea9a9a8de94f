"""Attributes of what the picture shows, put in front of the text's own nouns."""

import re
from random import Random

from pydantic import Field

from deixis.core.errors import NoAnswer
from deixis.core.plugin import part
from deixis.models.base import Model
from deixis.tools.perturbations.attributes import (
    ATTRIBUTES,
    COLOUR,
    SEEN,
    SHAPE,
    SIZE,
    WORDINGS,
    Sighting,
    ask,
)
from deixis.tools.perturbations.base import Constraint, Edit, Original, Perturbation, Unsuitable
from deixis.tools.perturbations.constraints import OnlyWords
from deixis.tools.perturbations.nouns import Noun, find_nouns

MOST_NOUNS = 6
"""How many of a text's nouns the generator is asked about."""
SURE = 0.3


class Insertion(Perturbation):
    """Insert words for the colour, shape or size of things in the picture, and no sentence.

    A small model follows no free-form prompt for this, so the nouns are found here and the model
    only answers questions about each.
    """

    generator: Model = part(Model, "local")
    words: int = Field(default=3, ge=1, le=MOST_NOUNS)
    """The most attributes to insert."""
    only_seen: bool = False
    """Fail where the generator sees none of the nouns, rather than size the likeliest one."""
    fits_picture: Constraint | None = part(Constraint, "fits_picture", beats=0.5)

    def propose(self, original: Original, attempt: int) -> Edit:
        if not original.pictures:
            raise Unsuitable("There is no picture to take attributes from.")
        nouns = _describable(original.text)
        if not nouns:
            raise Unsuitable("The text has no noun that could take a colour, shape or size.")
        answers = ask(self.generator, original, [SEEN.about(noun.phrase) for noun in nouns])
        if not any(answer.word for answer in answers):
            raise NoAnswer("unparsable", "The generator answered neither yes nor no.")
        chance = {
            noun: answer.confidence if answer.word == "yes" else 1 - answer.confidence
            for noun, answer in zip(nouns, answers, strict=True)
            if answer.word
        }
        ranked = sorted(chance, key=lambda noun: -chance[noun])
        seen = [noun for noun in ranked if chance[noun] > 0.5]
        if self.only_seen and not seen:
            raise Unsuitable("The generator sees none of the text's nouns in the picture.")
        # One unfitting word gets the whole edit rejected, so a retry changes only one noun.
        pool = seen if self.only_seen else ranked
        chosen = seen[: self.words] if seen and not attempt else [pool[attempt % len(pool)]]
        return self._described(original, {noun: noun in seen for noun in chosen}, attempt)

    def checks(self) -> list[Constraint]:
        fits = [self.fits_picture] if self.fits_picture else []
        return [OnlyWords(allowed=ATTRIBUTES), *fits, *self.constraints]

    def _described(self, original: Original, seen: dict[Noun, bool], attempt: int) -> Edit:
        random = original.random(attempt)
        queries = []
        for noun in sorted(seen, key=lambda noun: -noun.start):
            # A colour or shape suits only a thing in view, and not its name.
            visible = seen[noun] and not noun.named
            first = random.choices([COLOUR, SHAPE, SIZE], [7, 1, 2])[0] if visible else SIZE
            queries += [(noun, query.about(noun.phrase)) for query in (first, SIZE)]
        answers = ask(self.generator, original, [query for _, query in queries])
        text = original.text
        claims: dict[Noun, str] = {}
        for (noun, _), answer in zip(queries, answers, strict=True):
            if noun not in claims and (word := _wording(answer, noun, random)):
                ahead, rest = text[: noun.start], text[noun.start :]
                opens = not re.search(r"[\w,]\s*$", ahead) and rest.lstrip("#")[0].isupper()
                text = f"{ahead}{word.title() if opens else word} {rest}"
                claims[noun] = f"{word} {noun.phrase}"
        return Edit(original, text, tuple(claims.values()))


def _describable(text: str) -> list[Noun]:
    """The first mention of each noun that is no person and has no attribute yet."""
    first: dict[str, Noun] = {}
    for noun in find_nouns(text):
        if not noun.is_person and not ATTRIBUTES & {noun.before, *noun.words}:
            first.setdefault(noun.phrase, noun)
    return list(first.values())[:MOST_NOUNS]


def _wording(answer: Sighting, noun: Noun, random: Random) -> str | None:
    """A word for the answer that agrees with an "a" or "an" ahead of it."""
    if noun.may_be_a_name and answer.word in COLOUR.answers:
        return None
    options = [
        word
        for word in WORDINGS.get(answer.word, [answer.word])
        if answer.confidence >= SURE and noun.before != ("a" if word[0] in "aeiou" else "an")
    ]
    return random.choice(options[:3]) if options else None
