"""How well each object's description and attributes fit the words of a phrase."""

from functools import partial

import numpy as np

from deixis.core.boxes import Floats
from deixis.core.choice import Mask
from deixis.core.picture import Picture
from deixis.language import kinds, lexicon
from deixis.language.object_index import ObjectIndex
from deixis.language.object_words import term
from deixis.language.phrases.lexemes import Limit
from deixis.language.phrases.phrase import Phrase
from deixis.language.vocabulary import Vocabulary
from deixis.tools.describers import colours as pixels

AS_GOOD = 0.85
"""An object stays in if its fit is this share of the best one's."""
IN_NAME, IN_PROSE = 0.8, 0.55
"""The fit of a word that is not an object's kind, but is in its labels or its description."""
COLOUR_FIELDS = {"colour": 1.0, "main colour": 0.9, "minor colour": 0.75}
"""The fit of a colour, by how much of an object has it."""


class Matcher:
    """Fits phrases to what is written of some objects."""

    def __init__(self, index: ObjectIndex, vocabulary: Vocabulary, picture: Picture | None) -> None:
        self.index, self.objects, self.vocabulary = index, index.objects, vocabulary
        self.picture = picture
        self.listed = index.having("has", *index.values("has"))

    def fit(self, phrase: Phrase) -> tuple[Floats, list[str]]:
        """From 0 to 1 for each object, and the words that only its looks can settle."""
        fit = np.ones(len(self.index))
        unexplained = []
        for name in phrase.names:
            fit *= self.index.having("name", name)
        if phrase.noun:
            named = self._noun(phrase.noun)
            fit *= named
            if named.max(initial=0) == kinds.VAGUER:
                unexplained.append(phrase.noun)
        for word in phrase.words:
            found = self._word_fit(word)
            if (fit * found).any():
                fit *= found
            else:
                fit *= ~self._contradicted(word)
                unexplained.append(word)
        # In a catalogue, "with a zip" is something that a product's own words may say.
        parts = (e for relation, some in phrase.relations if relation == "with" for e in some)
        for word in (word for each in parts for word in (each.noun, *each.words) if word):
            if (found := fit * self.listed * self._word_fit(word)).any():
                fit = np.where(found >= AS_GOOD * found.max(), fit, 0)
        if phrase.colours:
            fit *= self._colours(phrase.colours, fit > 0)
        for limit in phrase.limits:
            fit *= within(self.index, limit)
        return fit, unexplained

    def lightness(self, at: int) -> float:
        """From 0 for black to 1 for white: by its own words, or else by its pixels."""
        entries, box = self.index.entries_at(at), self.objects[at].box
        if ("label", "dark") in entries or ("label", "light") in entries:
            return float(("label", "light") in entries)
        if self.picture and box:
            middle = self.picture.crop(box).image.convert("L").resize((5, 5))
            return float(np.asarray(middle)[1:4, 1:4].mean() / 255)
        shades = dict.fromkeys(("black", "navy", "charcoal", "maroon", "brown"), 0.1)
        shades |= dict.fromkeys(("white", "cream", "beige", "yellow", "pink"), 0.9)
        own = [shades.get(value, 0.5) for field, value in entries if field in COLOUR_FIELDS]
        return float(np.mean(own or 0.5))

    def _noun(self, noun: str) -> Floats:
        fit = self.index.best("kind", partial(kinds.fit, noun))
        named = np.maximum(fit, self._word_fit(noun)).clip(0, IN_NAME)
        return np.where(fit == kinds.SAME, 1.0, named)

    def _word_fit(self, word: str) -> Floats:
        labelled = self.index.having("label", term(word))
        return np.where(labelled, 1.0, IN_PROSE * self.index.having("prose", term(word)))

    def _contradicted(self, word: str) -> Mask:
        """Where a catalogue says otherwise: "leather" of a denim jacket, or another's brand."""
        for sort in (lexicon.MATERIALS, lexicon.PATTERNS):
            if term(word) in sort:
                return self.listed & self.index.having("label", *sort)
        return self.listed & (word in self.vocabulary.names)

    def _colours(self, said: list[str], among: Mask) -> Floats:
        guessed = among & ~self.index.having("has", "colour")
        fits = np.array([self._colour(word, guessed) for word in said if word != "or"])
        if "or" in said or len(fits) == 1:
            return np.asarray(fits.max(0))
        least = fits.min(0)
        return np.where(least >= 0.75, 1.0, np.where(guessed, 0.8 * fits.mean(0), least))

    def _colour(self, word: str, guessed: Mask) -> Floats:
        word, basic = "grey" if word == "gray" else word, lexicon.COLOURS[word]

        def same(own: str) -> float:
            exact = 1.0 if own == word else 0.9 if word == basic else 0.7
            return exact * (lexicon.COLOURS[own] == basic)

        def close(own: str) -> float:
            return 0.4 * ({basic, lexicon.COLOURS[own]} in lexicon.CLOSE_COLOURS)

        index = self.index
        fit = np.max([share * index.best(name, same) for name, share in COLOUR_FIELDS.items()], 0)
        labelled = (fit == 0) & index.having("label", word)
        fit[labelled], guessed = 0.7, guessed & ~labelled
        # The describer's colour is a guess, so a close colour or the pixels may overrule it.
        for name in COLOUR_FIELDS if guessed.any() else ():
            fit = np.maximum(fit, guessed * index.best(name, close))
        for at in np.flatnonzero(guessed & (fit < 0.75)).tolist() if self.picture else ():
            if self.picture and (box := self.objects[at].box):
                share = pixels.shares(self.picture.crop(box))[lexicon.BASIC_COLOURS.index(basic)]
                fit[at] = max(fit[at], min(0.25 + 1.2 * share, 0.8) if share > 0.08 else 0.0)
        return fit


def within(index: ObjectIndex, limit: Limit) -> Mask:
    """The objects whose value, or one of whose variants' prices, may lie within a limit."""
    lowest = index.numbers(limit.attribute)
    highest = np.fmax(lowest, index.numbers(f"highest {limit.attribute}"))
    return (limit.low <= highest) & (lowest <= limit.high)
