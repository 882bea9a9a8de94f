"""Attributes of what the picture shows, put in front of the text's own nouns."""

import re
from typing import NamedTuple

import numpy as np
from pydantic import Field

from deixis.core.plugin import part
from deixis.language.lexicon import COLOURS
from deixis.models.base import Prompt
from deixis.tools.perturbations.base import Constraint, Edit, Original, Unsuitable, said
from deixis.tools.perturbations.nouns import Noun, find_nouns, is_attribute
from deixis.tools.perturbations.text import prose, prose_words
from deixis.tools.perturbations.writing import Written

MOST_NOUNS = 6
"""How many of a text's nouns the generator is asked about."""
SEEN, TRUE = 0.4, 0.75
"""How sure the generator must be that the picture shows a noun, and that an attribute holds."""
QUESTIONS = (
    ("What does the {} look like?", ""),
    ("Describe the {} with three adjectives.", "It is"),
    ("What color is the {}?", "It is"),
    ("What stands out about the {} in this picture?", "The picture shows a"),
    ("Describe the {} in detail.", "A"),
    ("Give one adjective for the {}.", ""),
)


class Attribute(NamedTuple):
    word: str
    noun: Noun

    @property
    def claim(self) -> str:
        return f"{self.word} {self.noun.phrase}"

    def into(self, text: str) -> str:
        ahead, rest = text[: self.noun.start], text[self.noun.start :]
        capital = rest.lstrip("#")[0].isupper() and (
            not re.search(r"[\w,]\s*$", ahead) or self.noun.in_headline
        )
        return f"{ahead}{self.word.title() if capital else self.word} {rest}"


class Insertion(Written):
    """Insert words that are true of things in the picture, and no sentence.

    The nouns are found here. The generator describes those that it sees, and of its words the
    writer keeps those that read well in the text.
    """

    words: int = Field(default=3, ge=1, le=MOST_NOUNS)
    """The most attributes to insert."""
    only_seen: bool = True
    """Insert only what the generator, when asked, says it sees."""
    strangeness: float = Field(default=8.5, gt=0)
    """How far a word may lower the text's log-probability under a local writer."""
    fits_picture: Constraint | None = part(Constraint, "fits_picture", odds=-7)

    def propose(self, original: Original, attempt: int) -> Edit:
        if not original.pictures:
            raise Unsuitable("There is no picture to take attributes from.")
        note = "insertion", original.text, id(self)
        if note not in original.notes:
            original.notes[note] = self._attributes(original)
        random = original.random(attempt)
        options: list[list[Attribute]] = original.notes[note]
        # Other seeds and attempts give other words, where there are any.
        chosen = [random.choice(own) if attempt or original.seed else own[0] for own in options]
        text, chosen = original.text, chosen[: self.words]
        for attribute in sorted(chosen, key=lambda each: -each.noun.start):
            text = attribute.into(text)
        return Edit(original, text, tuple(attribute.claim for attribute in chosen))

    def checks(self) -> list[Constraint]:
        return [*filter(None, [self.fits_picture]), *self.constraints]

    def _attributes(self, original: Original) -> list[list[Attribute]]:
        """Those of each noun that has any, the most natural first."""
        first = {noun.phrase: noun for noun in reversed(find_nouns(original.text))}
        nouns = [n for n in reversed(first.values()) if not (n.is_person or n.described)][
            :MOST_NOUNS
        ]
        if not nouns:
            raise Unsuitable("The text has no noun that could take an attribute.")
        nouns = [
            noun
            for noun in nouns
            if self._fits(original, noun.phrase)
            and self._agrees(original, f"Does the picture show the {noun.phrase}?", SEEN)
        ]
        if not nouns:
            raise Unsuitable("The picture shows none of the text's nouns.")
        prompts = [
            Prompt.of(question.format(noun.phrase), original.pictures[:1], lead)
            for noun in nouns
            for question, lead in QUESTIONS
        ]
        replies, used = iter(self.generator.generate(prompts, 12)), prose_words(original.text)
        found = []
        for noun in nouns:
            spoken = prose_words(" . ".join(said(next(replies)) for _ in QUESTIONS))
            new = [
                word for word in dict.fromkeys(spoken) if word not in used and _suits(word, noun)
            ]
            own = [Attribute(word, noun) for word in new]
            own = self._fluent(original, [a for a in own if self._fits(original, a.claim)])
            found.append(
                [a for a in own if self._agrees(original, f"Is the {noun.phrase} {a.word}?", TRUE)]
            )
            used += [attribute.word for attribute in found[-1]]
        if not any(found):
            raise Unsuitable("No word both fits the picture and reads well in the text.")
        return [own for own in found if own]

    def _fits(self, original: Original, claim: str) -> bool:
        rule = self.fits_picture
        return not (rule and rule.problem(Edit(original, original.text, (claim,))))

    def _agrees(self, original: Original, asked: str, sure: float) -> bool:
        if not self.only_seen:
            return True
        picture = original.pictures[:1]
        if "likelihood" not in self.generator.abilities:
            (reply,) = self.generator.generate([Prompt.of(f"{asked} Say yes or no.", picture)], 16)
            return prose_words(said(reply))[:1] == ["yes"]
        pairs = [(Prompt.of(asked, picture), answer) for answer in ("Yes", "No")]
        yes, no = (np.exp(tokens.sum()) for tokens in self.generator.likelihood(pairs))
        return bool(yes / (yes + no) >= sure)

    def _fluent(self, original: Original, attributes: list[Attribute]) -> list[Attribute]:
        if not attributes or "likelihood" not in self.pen.abilities:
            return attributes
        # Only the words around the noun are scored, so that a long text costs no more.
        start = attributes[0].noun.start
        texts = [original.text, *(attribute.into(original.text) for attribute in attributes)]
        end = len(original.text) - start - len(re.split(r"(?<=.{60})\s", original.text[start:])[0])
        pairs = [
            (Prompt.of("Write a tweet."), prose(text[max(start - 200, 0) : len(text) - end]))
            for text in texts
        ]
        plain, *longer = (tokens.sum() for tokens in self.pen.likelihood(pairs))
        ranked = sorted(zip(longer, attributes, strict=True), key=lambda pair: -pair[0])
        return [attribute for logs, attribute in ranked if plain - logs <= self.strangeness]


def _suits(word: str, noun: Noun) -> bool:
    """Whether a word is an attribute that agrees with any "a" or "an" ahead of the noun."""
    agrees = noun.before != ("a" if word[0] in "aeiou" else "an")
    return (
        is_attribute(word)
        and f" {word[:4]}" not in f" {noun.phrase}"
        and agrees
        and not ((noun.named or noun.may_be_a_name) and word in COLOURS)
    )
