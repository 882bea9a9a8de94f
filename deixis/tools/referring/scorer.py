"""Which objects a phrase means. Code settles what is exact, and one network weighs the rest."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from deixis.core.boxes import Floats, inside, iou
from deixis.core.choice import Choice, Mask, Scores
from deixis.core.files import HEADS
from deixis.core.plugin import part
from deixis.core.reference import SceneReference
from deixis.core.scene import SceneObject
from deixis.language import kinds, lexicon
from deixis.language.object_index import ObjectIndex
from deixis.language.phrases.parsing import parse
from deixis.language.phrases.phrase import SLOT, Phrase, Sentence, total_wanted
from deixis.language.vocabulary import Vocabulary
from deixis.models.embedders import SiglipEmbedder
from deixis.models.finders import Finder
from deixis.models.heads import SavedHead
from deixis.tools.describers.proposals import CERTAIN
from deixis.tools.elimination.conformal import conformal_threshold
from deixis.tools.referring.evidence import Evidence, gathered, is_bare
from deixis.tools.referring.search import BY_NUMBER, PLAUSIBLE, ObjectSearch
from deixis.tools.scoring import Scorer

if TYPE_CHECKING:
    from deixis.tools.referring.ranker import Ranker

AS_LIKELY = 0.6
"""An object stays in if its probability is this share of the likeliest one's."""
UNLIKE = 0.1
"""A product is ruled out by its looks only if it is under this share as likely as another."""
LEAST = 0.02
"""The cut-off where the held-out phrases can't give the coverage that is asked for."""
MAX_WEIGHED = 200


class WordScorer(Scorer[SceneReference]):
    """Weigh a phrase against each object's looks, place, size, landmarks and earlier mentions.

    A catalogue's facts, and phrases for several things, are matched exactly.
    """

    takes: ClassVar[type[Choice]] = SceneReference

    head: Path | None = HEADS / "resolver"
    """What `deixis train resolver` saved. Without it, or its `embedder`, or anything to look at,
    only descriptions and boxes are matched."""
    coverage: float = Field(default=0.88, gt=0, lt=1)
    """How often the object that is meant in a photo should survive the cut-off."""
    embedder: SiglipEmbedder | None = part(SiglipEmbedder, "siglip")
    """Compares the phrase with each object, alone and in its surroundings."""
    finder: Finder | None = part(Finder, "owl")
    """Says where in a photo it finds the phrase."""

    def score(self, choice: SceneReference) -> Scores:
        scores = self.probabilities(choice)
        if not self._is_only_seen(choice):
            return Scores(scores, basis="rules", source="words")
        fitted = conformal_threshold(self.saved.about["held_out"], self.coverage)
        phrases = parse(choice.utterance, Vocabulary(ObjectIndex.of(choice.objects))).phrases
        # Lowering the cut-off keeps its guarantee. Ten like oranges are each improbable, yet one
        # of them is meant, and "the orange" is no reason to take the clearest.
        lowered = fitted * (AS_LIKELY if any(map(is_bare, phrases)) else 1)
        cutoff = min(lowered or LEAST, AS_LIKELY * scores.max(initial=0) or 1)
        if fitted and self._is_as_fitted(choice):
            return Scores(scores, "resolver", "resolver", cutoff, self.head != HEADS / "resolver")
        # With no threshold, the decision claims no guarantee.
        return Scores(_about_a_half(scores, cutoff), "resolver", "resolver")

    def probabilities(self, choice: SceneReference) -> Floats:
        search = ObjectSearch(choice)
        sentence = read(choice.utterance, search.vocabulary)
        scores: Floats = np.zeros(len(search.index))
        weigh = self._seen if self._is_only_seen(choice) else self._listed
        for phrase, lead in zip(sentence.phrases, sentence.frame.split(SLOT), strict=False):
            if not f" {lead}".endswith((" not ", " except ")):
                scores = np.maximum(scores, weigh(search, phrase))
            elif len(sentence.phrases) == 1:
                scores = np.where((search.scores(phrase) < 0.5) & search.known, 0.75, 0.0)
        return scores[search.rows]

    def evidence(self, search: ObjectSearch, phrase: Phrase, among: Mask) -> Evidence:
        assert self.embedder
        finder = None if search.listed.any() else self.finder
        return gathered(search, phrase, among, self.embedder, finder)

    @cached_property
    def saved(self) -> SavedHead:
        assert self.head
        return SavedHead.read(self.head, "resolver")

    @cached_property
    def ranker(self) -> "Ranker":
        from deixis.tools.referring.ranker import Ranker

        return Ranker.of(self.saved)

    def _can_look(self, choice: SceneReference) -> bool:
        """Whether the network has what it needs: its own encoder, and pixels or their vectors."""
        boxed = [each for each in choice.scene.objects if each.box]
        if not (self.head and self.embedder and boxed):
            return False
        visible = choice.picture or all(map(self._has_own_vector, boxed))
        return bool(visible and self.embedder.name == self.saved.about["encoder"])

    def _has_own_vector(self, each: SceneObject) -> bool:
        return bool(len(each.features or ()) == self.saved.about["shape"][-1])

    def _is_as_fitted(self, choice: SceneReference) -> bool:
        """Another describer finds other boxes, and so the right one survives at another rate."""
        described = any(map(self._has_own_vector, choice.scene.objects))
        return (
            described and bool(choice.picture) and bool(self.finder) == self.saved.about["finder"]
        )

    def _is_only_seen(self, choice: SceneReference) -> bool:
        """Whether nothing is known of the objects but how they look."""
        objects = (each for scene in (choice.scene, *choice.earlier) for each in scene.objects)
        return not any(each.attributes for each in objects) and self._can_look(choice)

    def _seen(self, search: ObjectSearch, phrase: Phrase) -> Floats:
        exact, weighed = search.scores(phrase), np.zeros(len(search.index))
        sets = left_open(search, phrase, exact >= 0.5)
        for among in sets:
            shares, there = self.ranker.weigh(self.evidence(search, phrase, among))
            if there >= 0.5:
                weighed[among] = _pooled(shares, search.boxes[among])
                return weighed
        if sets and phrase.colours and kinds.is_clothing(phrase.noun):
            # "The red shirt" was not found by itself, but someone may be in red.
            exact, sets = search.scores(replace(phrase, noun="person")), []
        return weighed if sets else exact * (exact >= 0.5)

    def _listed(self, search: ObjectSearch, phrase: Phrase) -> Floats:
        """Looks can tell apart the products that fit, by words that their catalogue lacks."""
        scores = search.scores(phrase)
        kept = scores >= 0.5
        doubt = phrase.wanted == 1 and 1 < kept.sum() <= MAX_WEIGHED and search.in_view[kept].all()
        if doubt and search.matcher.fit(phrase)[1] and self._can_look(search.reference):
            # A large product suits any words better, so what counts is the gain over its noun.
            bare = Phrase(text=f"the {phrase.noun or 'thing'}", noun=phrase.noun, determiner="the")
            said, plain = (
                self.ranker.weigh(self.evidence(search, each, kept))[0] for each in (phrase, bare)
            )
            scores[kept] = _about_a_half(said / plain / (said / plain).max(), UNLIKE)
        return scores


class SceneScorer(WordScorer):
    """`words`, and in a SIMMC scene also what the dialogue scorer makes of where an item is.

    Its shoppers say "on the back wall" and "in the second cubby", which no box shows. The
    catalogue still decides what kind and colour can be meant.
    """

    trained: Scorer = part(Scorer, "coreference")

    def _listed(self, search: ObjectSearch, phrase: Phrase) -> Floats:
        choice = search.reference
        from_simmc = all("prefab_path" in each.attributes for each in choice.scene.objects)
        extreme = any(place.endswith("most") for place in phrase.places)
        exact = phrase.ranking or phrase.excluded or (phrase.ordinal and "from" in phrase.text)
        placed = (phrase.places or phrase.relations or phrase.words) and not (extreme or exact)
        one = phrase.wanted == 1 and not (phrase.indefinite or search.narrowed or search.pointed)
        if from_simmc and placed and one and choice.scene.objects:
            odds = np.zeros(len(search.index))
            odds[search.rows] = self.trained.score(choice).probabilities
            odds *= search.matcher.fit(phrase)[0] >= PLAUSIBLE
            if odds.any():
                return _about_a_half(odds / odds.max(), AS_LIKELY)
        return super()._listed(search, phrase)


def read(utterance: str, vocabulary: Vocabulary) -> Sentence:
    """Without a catalogue, words that the parser can't place still describe the thing."""
    sentence = parse(utterance, vocabulary)
    if vocabulary.attributes or sentence.phrases[1:] or not sentence.frame.startswith(SLOT):
        return sentence
    return Sentence([replace(sentence.phrases[0], text=utterance.strip(" .?!"))], sentence.frame)


def left_open(search: ObjectSearch, phrase: Phrase, exactly: Mask) -> list[Mask]:
    """The sets of objects for the network to weigh, in turn. None, if the exact reading stands."""
    if search.reference.wanted is None and (exactly.any() or phrase.determiner != "the"):
        return []  # A list or a count has only what plainly fits.
    by_number = phrase.limits or lexicon.RANKINGS.get(phrase.ranking) in BY_NUMBER
    if by_number or not phrase.describes:
        return []
    fit, unexplained = search.matcher.fit(phrase)
    in_context = search.narrowed or (search.mentions and not phrase.noun)
    extreme = phrase.ranking.endswith("st") or in_context
    counted = phrase.wanted != 1 or phrase.ordinal > 1 or (extreme and not unexplained)
    # "The fifth chair" of four is not there, but a terse "third row" may mean something else.
    if counted and (exactly.any() or (fit.any() and phrase.determiner and not unexplained)):
        return []
    among = search.candidates & search.in_view
    among = search.possible(phrase, among)
    if is_bare(phrase) and (plain := among & search.plain & (fit == 1)).any():
        # "The truck" gives no reason to ask about its driver, or about a weaker box on its cab.
        boxes, own = search.boxes, search.boxes[plain]
        within, around = inside(boxes, own), inside(own, boxes).T
        weak = np.array([each.confidence < CERTAIN for each in search.index.objects])
        parts = weak & ((within > 0.6) & (around < 0.4)).any(1)
        again = ~search.plain & (np.maximum(within, around).max(1) > 0.8)
        among &= (fit > 0) & ~parts & ~again
    under = among & search.only(search.pointed) & (not phrase.other and not phrase.relations)
    return [each for each in (under, among) if 0 < each.sum() <= MAX_WEIGHED]


def _pooled(shares: Floats, boxes: Floats) -> Floats:
    """Boxes that mostly overlap are one object, so the likeliest takes the others' shares."""
    pooled, same = np.zeros(len(shares)), iou(boxes, boxes) > 0.6
    for at in np.argsort(-shares, stable=True).tolist():
        pooled[next(iter(np.flatnonzero(same[at] & (pooled > 0))), at)] += shares[at]
    return pooled.clip(0, 1)


def _about_a_half(scores: Floats, cutoff: float) -> Floats:
    """In the same order, with the cut-off at 0.5, where exact matches have theirs."""
    return np.asarray(np.interp(scores, [0, cutoff, 1], [0, 0.5, 0.95]))


def wanted_by(utterance: str, objects: Sequence[SceneObject]) -> int | None:
    """How many objects an utterance calls for. None is as many as fit."""
    sentence = parse(utterance, Vocabulary(ObjectIndex.of(objects)))
    existential = any(cue in sentence.frame for cue in ("is there §", "you have §", "you see §"))
    if existential and sentence.phrases[0].indefinite:
        return None
    return total_wanted([phrase.wanted for phrase in sentence.phrases])
