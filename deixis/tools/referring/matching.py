"""How well each object fits the words for what it is and how it looks."""

from dataclasses import replace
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
from deixis.models.embedders import SiglipEmbedder
from deixis.tools.describers import colours as pixels

AS_GOOD = 0.85
"""An object stays in if its fit is this share of the best one's."""
IN_NAME, IN_PROSE = 0.8, 0.55
"""The fit of a word that is not an object's kind, but is in its labels or its description."""
COLOUR_FIELDS = {"colour": 1.0, "main colour": 0.9, "minor colour": 0.75}
"""The fit of a colour, by how much of an object has it."""
WEARER = 0.5
"""The fit of "the red shirt" to a person who may be wearing one."""
RECOGNISED = -4.0
"""SigLIP's log-odds from which a crop may show a thing that the describer has no word for."""
CLEAR_GAIN = 0.5
"""By how much more than its own kind some words must suit a crop, to overrule its description."""


class Matcher:
    """Fits phrases to some objects. SigLIP is used only for words that nothing else explains."""

    def __init__(
        self,
        index: ObjectIndex,
        vocabulary: Vocabulary,
        picture: Picture | None,
        embedder: SiglipEmbedder | None,
    ) -> None:
        self.index, self.objects, self.vocabulary = index, index.objects, vocabulary
        self.picture, self.embedder = picture, embedder
        self.listed = index.having("has", *index.values("has"))
        self._described = index.having("seen", "")

    def fit(self, phrase: Phrase) -> tuple[Floats, list[str]]:
        """From 0 to 1 for each object, and the words that only its looks can settle."""
        fit = np.ones(len(self.index))
        unexplained = []
        for name in phrase.names:
            fit *= self.index.having("name", name)
        if phrase.noun:
            named = self._noun(phrase)
            fit *= named
            if named.max(initial=0) in (kinds.VAGUER, WEARER):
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

    def second_look(self, phrase: Phrase) -> Floats:
        """A looser fit, for a phrase that no description fits.

        Looks may overrule a guessed colour, or find a kind that the detector lacks. They never
        find a kind that the detector knows and did not see.
        """
        among = self._noun(phrase) > 0 if phrase.noun else self._described
        if not among.any() and _stands_for_a_person(phrase):
            return self.fit(replace(phrase, noun="person"))[0]
        unnamed = phrase.noun not in kinds.NOUNS or phrase.noun in kinds.EASILY_MISSED
        if not among.any() and unnamed:
            among = self._described
        # Without its landmarks, or "the violin by the dog" would suit the dog.
        text = " ".join(["a", *phrase.colours, *phrase.words, phrase.noun or "thing"])
        return np.where(self._recognised(text, among, CLEAR_GAIN), kinds.CLOSE, 0.0)

    def likeness(self, text: str, among: Mask) -> Floats | None:
        """SigLIP's log-odds that a text describes each of some objects, if it has seen them all."""
        if not (self.embedder and among.any()):
            return None
        objects = [self.objects[at] for at in among.nonzero()[0].tolist()]
        boxes = [each.box for each in objects if each.box]
        if len(boxes) < len(objects):
            return None
        seen = [each.features for each in objects if each.features]
        if len(seen) < len(objects) and not self.picture:
            return None
        vector = self.embedder.embed_texts([f"a photo of {text}."])
        # Another describer's features are in another space.
        if len(seen) == len(objects) and {len(each) for each in seen} == {vector.shape[1]}:
            features = np.array(seen, np.float32)
        elif self.picture:
            features = self.embedder.embed_pictures([self.picture.crop(box) for box in boxes])
        else:
            return None
        return self.embedder.logits(features, vector)[:, 0].astype(np.float64)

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

    def _noun(self, phrase: Phrase) -> Floats:
        noun = phrase.noun
        fit = self.index.best("kind", partial(kinds.fit, noun))
        fit = np.where(
            fit == kinds.SAME, 1.0, np.maximum(fit, self._word_fit(noun)).clip(0, IN_NAME)
        )
        if fit.any():
            return fit
        if kinds.is_clothing(noun) and phrase.colours and not phrase.indefinite:
            return WEARER * self.index.having("kind", "person").astype(np.float64)
        if noun not in kinds.NOUNS and noun not in lexicon.BODY_PARTS:
            return np.where(self._recognised(f"a {noun}", self._described), kinds.CLOSE, 0.0)
        return fit

    def _recognised(self, text: str, among: Mask, gain: float = 0.0) -> Mask:
        """Which of some objects look more like a text than like their own kind."""
        found = np.zeros_like(among)
        if (odds := self.likeness(text, among)) is None:
            return found
        for at, said in zip(among.nonzero()[0].tolist(), odds, strict=True):
            if said > RECOGNISED:
                own = self.likeness(f"a {self.objects[at].kind}", np.arange(len(among)) == at)
                found[at] = own is None or said > own[0] + gain
        return found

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


def _stands_for_a_person(phrase: Phrase) -> bool:
    """Whether it names someone by clothes or a limb: "striped shirt", "left arm", "red plaid"."""
    noun = phrase.noun
    worn = kinds.is_clothing(noun) or noun in lexicon.PATTERNS
    described = bool(phrase.colours or phrase.places or phrase.shade or phrase.words)
    terse = worn and described and not phrase.determiner
    return terse or (noun in lexicon.BODY_PARTS and not phrase.indefinite)
