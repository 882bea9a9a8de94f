"""Which objects a phrase means, by its words, the boxes and what was said before."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from deixis.core.boxes import Floats
from deixis.core.choice import Choice, Scores
from deixis.core.plugin import part
from deixis.core.reference import SceneReference
from deixis.core.scene import SceneObject
from deixis.language.object_index import ObjectIndex
from deixis.language.phrases.parsing import parse
from deixis.language.phrases.phrase import SLOT, total_wanted
from deixis.language.vocabulary import Vocabulary
from deixis.models.embedders import SiglipEmbedder
from deixis.tools.referring.search import ObjectSearch
from deixis.tools.scoring import Scorer


class WordScorer(Scorer[SceneReference]):
    """Match a phrase's kind, colour, place, rank and relations. Nothing in it is trained.

    Objects that fit score over 0.5 and the rest under it. The scores rank, and are not calibrated.
    """

    takes: ClassVar[type[Choice]] = SceneReference

    embedder: SiglipEmbedder | None = part(SiglipEmbedder, "siglip")
    """Judges words that no description holds, such as "striped". With null, they are ignored."""

    def score(self, choice: SceneReference) -> Scores:
        search = ObjectSearch(choice, self.embedder)
        scores: Floats = np.zeros(len(choice.candidates))
        sentence = parse(choice.utterance, search.vocabulary)
        for phrase, lead in zip(sentence.phrases, sentence.frame.split(SLOT), strict=False):
            found = search.scores(phrase)
            if not f" {lead}".endswith((" not ", " except ")):
                scores = np.maximum(scores, found)
            elif len(sentence.phrases) == 1:
                scores = np.where(found < 0.5, 0.75, 0.0)
        return Scores(scores, basis="rules", source="words")


def wanted_by(utterance: str, objects: Sequence[SceneObject]) -> int | None:
    """How many objects an utterance calls for. None is as many as fit."""
    sentence = parse(utterance, Vocabulary(ObjectIndex.of(objects)))
    existential = any(cue in sentence.frame for cue in ("is there §", "you have §", "you see §"))
    if existential and sentence.phrases[0].indefinite:
        return None
    return total_wanted([phrase.wanted for phrase in sentence.phrases])
