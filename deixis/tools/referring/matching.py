"""How well each object fits the words for what it is and how it looks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from deixis.core.boxes import Floats
from deixis.core.choice import Mask
from deixis.core.picture import Picture
from deixis.core.scene import SceneObject
from deixis.language import kinds, lexicon
from deixis.language.phrases.phrase import Phrase
from deixis.language.vocabulary import ObjectWords, Vocabulary, term, words_of
from deixis.models.embedders import SiglipEmbedder
from deixis.tools.describers import colours as pixels

IN_NAME, IN_PROSE = 0.8, 0.55
"""The fit of a word that is not an object's kind, but is in its labels or its description."""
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
        objects: Sequence[SceneObject],
        vocabulary: Vocabulary,
        picture: Picture | None,
        embedder: SiglipEmbedder | None,
    ) -> None:
        self.objects, self.vocabulary = objects, vocabulary
        self.picture, self.embedder = picture, embedder
        self.wordings = [words_of(each) for each in objects]

    def fit(self, phrase: Phrase) -> tuple[Floats, list[str]]:
        """From 0 to 1 for each object, and the words that only its looks can settle."""
        fit = np.ones(len(self.objects))
        unexplained = []
        for name in phrase.names:
            fit *= [name in each.names for each in self.wordings]
        if phrase.noun:
            named = self._noun(phrase)
            fit *= named
            if named.max(initial=0) in (kinds.VAGUER, WEARER):
                unexplained.append(phrase.noun)
        for word in phrase.words:
            found = np.array([_word_fit(word, each) for each in self.wordings])
            if (fit * found).any():
                fit *= found
            else:
                fit *= [not self._contradicts(word, at) for at in range(len(fit))]
                unexplained.append(word)
        if phrase.colours:
            fit *= [self._colours(phrase.colours, at) if fit[at] else 0 for at in range(len(fit))]
        for limit in phrase.limits:
            values = self.numbers(limit.attribute)
            fit *= (limit.low <= values) & (values <= limit.high)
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

    def numbers(self, attribute: str) -> Floats:
        """Each object's value, or NaN."""
        values = (each.attributes.get(attribute) for each in self.objects)
        return np.array([value if isinstance(value, int | float) else np.nan for value in values])

    def likeness(self, text: str, among: Mask) -> Floats | None:
        """SigLIP's log-odds that a text describes each of some objects, if it has seen them all."""
        objects = [self.objects[at] for at in among.nonzero()[0].tolist()]
        boxes = [each.box for each in objects if each.box]
        if not (self.embedder and objects and len(boxes) == len(objects)):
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
        labels, box = self.wordings[at].labels, self.objects[at].box
        if "dark" in labels or "light" in labels:
            return float("light" in labels)
        if self.picture and box:
            middle = self.picture.crop(box).image.convert("L").resize((5, 5))
            return float(np.asarray(middle)[1:4, 1:4].mean() / 255)
        shades = dict.fromkeys(("black", "navy", "charcoal", "maroon", "brown"), 0.1)
        shades |= dict.fromkeys(("white", "cream", "beige", "yellow", "pink"), 0.9)
        return float(np.mean([shades.get(each, 0.5) for each in self.wordings[at].colours] or 0.5))

    @cached_property
    def _described(self) -> Mask:
        return np.array([each.features is not None for each in self.objects], bool)

    def _noun(self, phrase: Phrase) -> Floats:
        noun = phrase.noun
        fit = np.array(
            [max(kinds.fit(noun, each.kind), _word_fit(noun, each)) for each in self.wordings]
        )
        exact = np.array([kinds.fit(noun, each.kind) == kinds.SAME for each in self.wordings])
        fit = np.where(exact, 1.0, np.minimum(fit, IN_NAME))
        if fit.any():
            return fit
        if kinds.is_clothing(noun) and phrase.colours and not phrase.indefinite:
            return WEARER * np.array([each.kind == "person" for each in self.wordings])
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

    def _contradicts(self, word: str, at: int) -> bool:
        """Whether a catalogue says otherwise: "leather" of a denim jacket, or another's brand."""
        if not self.objects[at].attributes:
            return False
        for sort in (lexicon.MATERIALS, lexicon.PATTERNS):
            if term(word) in sort:
                return any(label in sort for label in self.wordings[at].labels)
        return word in self.vocabulary.names

    def _colours(self, said: list[str], at: int) -> float:
        fits = [self._colour(word, at) for word in said if word != "or"]
        if "or" in said:
            return max(fits)
        whole = len(fits) > 1 and min(fits) >= 0.75
        guessed = "colour" not in self.objects[at].attributes
        return 1.0 if whole else float(np.mean(fits)) * 0.8 if guessed and fits[1:] else min(fits)

    def _colour(self, word: str, at: int) -> float:
        each, own = self.objects[at], self.wordings[at].colours
        word, basic = "grey" if word == "gray" else word, lexicon.COLOURS[word]
        fit = 0.0
        for place, colour in enumerate(own):
            weight = 1.0 if len(own) == 1 else 0.9 if place == 0 else 0.75
            if lexicon.COLOURS[colour] == basic:
                fit = max(fit, weight * (1.0 if colour == word else 0.9 if word == basic else 0.7))
        if not fit and word in self.wordings[at].labels:
            return 0.7
        if "colour" in each.attributes:
            return fit
        # The describer's colour is a guess, so a close colour or the pixels may overrule it.
        if any({basic, lexicon.COLOURS[colour]} in lexicon.CLOSE_COLOURS for colour in own):
            fit = max(fit, 0.4)
        if fit < 0.75 and self.picture and each.box:
            share = pixels.shares(self.picture.crop(each.box))[lexicon.BASIC_COLOURS.index(basic)]
            fit = max(fit, min(0.25 + 1.2 * share, 0.8) if share > 0.08 else 0.0)
        return fit


def _stands_for_a_person(phrase: Phrase) -> bool:
    """Whether it names someone by clothes or a limb: "striped shirt", "left arm", "red plaid"."""
    noun = phrase.noun
    worn = kinds.is_clothing(noun) or noun in lexicon.PATTERNS
    described = bool(phrase.colours or phrase.places or phrase.shade or phrase.words)
    terse = worn and described and not phrase.determiner
    return terse or (noun in lexicon.BODY_PARTS and not phrase.indefinite)


def _word_fit(word: str, words_of: ObjectWords) -> float:
    said = term(word)
    if said in words_of.labels:
        return 1.0
    return IN_PROSE if said in words_of.prose else 0.0
