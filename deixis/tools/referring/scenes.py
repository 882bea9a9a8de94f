"""The default scorer of references: the rules, helped in SIMMC scenes by the trained scorer."""

from dataclasses import replace

import numpy as np

from deixis.core.choice import Scores
from deixis.core.plugin import part
from deixis.core.reference import SceneReference
from deixis.language.phrases.parsing import parse
from deixis.language.phrases.phrase import Phrase
from deixis.tools.referring.scorer import WordScorer
from deixis.tools.referring.search import PLAUSIBLE, ObjectSearch
from deixis.tools.scoring import Scorer

AS_LIKELY = 0.6
"""An object stays in if its probability is this share of the likeliest one's."""


class SceneScorer(WordScorer):
    """`words`, except that in a SIMMC scene the trained scorer judges where an item is said to be.

    Its shoppers say "on the back wall" and "in the second cubby", which no box shows. The rules
    still decide what kind and colour can be meant, so a thing that isn't there is never found.
    """

    trained: Scorer = part(Scorer, "coreference")

    def score(self, choice: SceneReference) -> Scores:
        objects = choice.scene.objects
        from_simmc = objects and all("prefab_path" in each.attributes for each in objects)
        # Fewer candidates mean a reply to a clarifying question, which the rules read better.
        if not from_simmc or len(choice.candidates) < len(objects):
            return super().score(choice)
        search = ObjectSearch(choice, None)
        phrases = parse(choice.utterance, search.vocabulary).phrases
        if not any(map(_is_placed, phrases)) or not all(map(_is_plain, phrases)):
            return super().score(choice)
        fit = np.max([search.matcher.fit(phrase)[0] for phrase in phrases], axis=0)
        fits = fit[[search.places[each.id] for each in choice.candidates]] >= PLAUSIBLE
        scores = self.trained.score(choice)
        probabilities = scores.probabilities * fits
        if not probabilities.any():
            return super().score(choice)
        ranked = np.sort(probabilities[probabilities > 0])[::-1][: len(phrases)]
        # On the rules' scale, so that one cut-off serves both.
        scaled = np.minimum(
            probabilities / (AS_LIKELY * ranked[-1]), 2 - 1e-3 * (1 - probabilities)
        )
        return replace(scores, probabilities=scaled / 2, threshold=None)


def _is_placed(phrase: Phrase) -> bool:
    return bool(phrase.places or phrase.relations or phrase.words)


def _is_plain(phrase: Phrase) -> bool:
    """Whether it points at one thing, and not by a count or an extreme, where rules are exact."""
    extreme = any(place.endswith("most") for place in phrase.places)
    counted = phrase.ranking or phrase.excluded or (phrase.ordinal and "from" in phrase.text)
    return phrase.wanted == 1 and not (phrase.indefinite or extreme or counted)
