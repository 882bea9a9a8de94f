"""What is exact in a phrase: facts, counts, order, and what "it" or "the other one" stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from deixis.core.boxes import Floats
from deixis.core.choice import Mask
from deixis.core.reference import SceneReference
from deixis.core.scene import SceneObject
from deixis.language import lexicon
from deixis.language.english import plural
from deixis.language.object_index import ObjectIndex
from deixis.language.phrases.phrase import Phrase
from deixis.language.tokens import plain_words
from deixis.language.vocabulary import Vocabulary
from deixis.tools.describers.looking import pointed
from deixis.tools.referring import geometry
from deixis.tools.referring.matching import AS_GOOD, Matcher

PLAUSIBLE = 0.3
"""The least fit at which an object can be meant."""
PROMINENT = 0.15
"""In a photo, "the second dog" skips a dog with under this share of the largest one's area."""
BY_NUMBER = {"cheap": "price", "expensive": "price", "best": "rating", "worst": "rating"}
RECALL = 6
"""For how many turns "the jacket" goes on meaning the jacket that was last discussed."""


@dataclass(frozen=True, kw_only=True)
class Shortlisted(SceneReference):
    """A reference whose scene holds only the part of a catalogue that it could mean."""

    vocabulary: Vocabulary | None = None
    """The whole catalogue's."""


class ObjectSearch:
    """Narrows a reference's objects, or else those of an `index`, a part of a phrase at a time."""

    def __init__(self, reference: SceneReference, index: ObjectIndex | None = None) -> None:
        self.reference = reference
        objects = _everything_in(reference)
        self.index = index = ObjectIndex.of(objects) if index is None else index
        known = reference.vocabulary if isinstance(reference, Shortlisted) else None
        self.vocabulary = known or Vocabulary(index)
        self.matcher = Matcher(index, self.vocabulary, reference.picture)
        self.places, self.listed = index.places, self.matcher.listed
        self.in_view = self.only([self.places[e.id] for e in reference.scene.objects if e.box])
        self.boxes = np.array([each.box or (0, 0, 0, 0) for each in objects], float).reshape(-1, 4)
        self.areas = geometry.sides(self.boxes).prod(1)
        self.size = np.array(reference.scene.size or self.boxes[:, 2:].max(0, initial=1), float)
        self.mentions = [
            mentioned
            for exchange in reversed(reference.history)
            if (mentioned := [self.places[at] for at in exchange.mentioned if at in self.places])
        ]
        self.rows = [self.places[each.id] for each in reference.candidates]
        self.candidates = self.only(self.rows)
        offered = [each for each in reference.objects if each.box]
        self.pointed = (
            [self.places[e.id] for e in pointed(offered, reference.at)] if reference.at else []
        )
        self.mentions[:0] = [self.pointed[:1]] if self.pointed else []
        self.narrowed = len(self.rows) < len(self.places)
        """Whether the candidates are only some of the objects, such as a question's options."""
        recent = self.only([at for each in self.mentions[:RECALL] for at in each])
        doubtful = self.only([self.places[each.id] for each in objects if each.doubtful]) & ~recent
        self.plain = self.in_view & ~doubtful
        # What was merely seen in an earlier photo has gone with it. Goods can still be bought.
        current = self.only([self.places[each.id] for each in reference.scene.objects])
        offered_anyway = self.narrowed or not reference.scene.picture
        self.known = ~doubtful & (current | self.listed | offered_anyway)

    def scores(self, phrase: Phrase) -> Floats:
        """Over 0.5 for each candidate that fits a phrase exactly, and under it for the rest."""
        if self.narrowed and phrase.words and not self.vocabulary.knows(phrase.noun):
            # Among a question's few options, the "2" of "the 2 seater" is enough.
            phrase = replace(phrase, noun="")
        meant, rank = self.find(phrase, self.candidates & self.known)
        rank = rank / (rank[meant].max() if meant.any() else 1)
        return np.where(meant, 0.55 + 0.4 * rank, 0.45 * rank.clip(0, 1))

    def possible(self, phrase: Phrase, among: Mask) -> Mask:
        """Those that the exact parts of a phrase leave, whatever they look like."""
        for excluded in phrase.excluded:
            if not self.matcher.fit(excluded)[1]:
                among = among & ~self.find(excluded, among)[0]
        fitting = prefer(among, self.fitting(phrase))
        if phrase.other:
            return among & self.others(phrase, fitting)
        if self.mentions and not (phrase.noun or phrase.generic):
            return self.in_focus(fitting, phrase)
        return among

    def fitting(self, phrase: Phrase) -> Mask:
        """All that are what a phrase describes, wherever they are and whichever it then picks."""
        fit = self.matcher.fit(phrase)[0]
        for excluded in phrase.excluded:
            fit *= ~self.fitting(excluded)
        return _as_good_as_the_best(fit)

    def likeliest(self, phrase: Phrase, most: int) -> list[int]:
        """Enough of those that fit for `find` to pick as it would from them all."""
        kept = self.fitting(phrase)
        groups = [kept]
        if phrase.ranking:
            groups.append(kept & self.index.having("label", phrase.ranking))
        if self.mentions and not phrase.noun:
            groups.append(kept & self.of_kind(self.mentions[0]))
        costs = self.costs(phrase) if lexicon.RANKINGS.get(phrase.ranking) in BY_NUMBER else None
        found: list[int] = []
        for rows in map(np.flatnonzero, groups):
            if costs is not None and len(rows) > most:
                rows = rows[np.argsort(costs[rows], stable=True)]
            found += rows[:most].tolist()
        return found

    def find(self, phrase: Phrase, among: Mask) -> tuple[Mask, Floats]:
        """The objects that a phrase may mean, and a rank for each, by which to guess among them."""
        fit, unexplained = self.matcher.fit(phrase)
        fit = fit * among
        for excluded in phrase.excluded:
            fit *= ~self.find(excluded, among)[0]
        if phrase.other:
            fit *= self.others(phrase, fit >= PLAUSIBLE)
        kept = _as_good_as_the_best(fit)
        if not kept.any():
            return kept, fit
        for relation, landmarks in phrase.relations:
            kept = self.related(kept, relation, landmarks, phrase)[0]
        if not (phrase.noun and (phrase.places or phrase.ordinal)):
            kept = prefer(kept, self.listed)
        if not (
            phrase.noun or phrase.names or phrase.other or (phrase.generic and phrase.describes)
        ):
            kept = self.in_focus(kept, phrase)
        if phrase.wanted and not phrase.indefinite and not phrase.ranking:
            kept = self.at_hand(kept, phrase.wanted)
        rank = fit * (0.6 + 0.4 * np.sqrt(self.areas / self.areas[kept].max(initial=1)).clip(0, 1))
        for narrow in (self.by_shade, self.by_place, self.by_ranking, self.by_ordinal):
            kept = narrow(kept, phrase) if kept.any() else kept
        if phrase.wanted and not phrase.indefinite and kept.sum() > phrase.wanted:
            # A shop may have a "Beanie", and a "Beanie with Logo". A capital says which is meant.
            bare = phrase.wanted == 1 and not (unexplained or phrase.relations)
            named = self.index.having("name", phrase.noun, plural(phrase.noun)) & bare
            kept = prefer(kept, named) if phrase.noun.title() in phrase.text else kept
            kept = self.prominent(self.recent(kept, phrase.wanted), PROMINENT, phrase.wanted)
            kept = prefer(kept, named)
        return kept, rank

    def only(self, places: Sequence[int]) -> Mask:
        mask = np.zeros(len(self.index), bool)
        mask[list(places)] = True
        return mask

    def of_kind(self, places: Sequence[int]) -> Mask:
        kinds = self.index.codes("kind")
        return np.isin(kinds, np.unique(kinds[list(places)]))

    def others(self, phrase: Phrase, fitting: Mask) -> Mask:
        """Those that "the other one" leaves: the rest of the last group, or else of the kind."""
        for turn, mentioned in enumerate(self.mentions[:RECALL]):
            last = self.only(mentioned)
            if phrase.describes and not (last & fitting).any():
                continue
            groups = [self.only(each) for each in self.mentions[turn + 1 : turn + RECALL]]
            groups = [each for each in groups if each[last].all() and not phrase.indefinite]
            groups += [fitting if phrase.noun else self.of_kind(mentioned)]
            rest = (group & fitting & ~last for group in groups)
            return next((each for each in rest if each.any()), ~last)
        return fitting

    def in_focus(self, kept: Mask, phrase: Phrase) -> Mask:
        """What "it" or "the red one" can stand for, given what has been talked about."""
        if not self.mentions:
            return kept
        last = self.mentions[0]
        if not phrase.describes and not phrase.indefinite:
            recent = dict.fromkeys(at for mentioned in self.mentions[:RECALL] for at in mentioned)
            if len(last) < (phrase.number or 0):
                group = next((each for each in self.mentions[:2] if len(each) == phrase.number), [])
                last = group or list(recent)[: phrase.number]
            return kept & self.only(last)
        if phrase.determiner == "which" and last[1:] and not phrase.generic:
            return prefer(kept, self.only(last))
        if phrase.determiner in ("any", "all") or (phrase.determiner == "what" and phrase.plural):
            return kept
        if phrase.relations or (phrase.determiner == "what" and not phrase.ranking):
            return kept if phrase.indefinite or phrase.generic else prefer(kept, self.of_kind(last))
        # To pick by place or rank takes at least two to pick from.
        picks = phrase.places or phrase.ordinal or phrase.ranking or phrase.shade
        least = max(2, phrase.ordinal) if picks else 1
        groups = [each for each in self.mentions[:RECALL] if set(last) <= set(each)]
        for focus in (*map(self.only, groups), self.of_kind(last)):
            if (kept & focus).sum() >= least:
                return kept & focus
        return kept

    def at_hand(self, kept: Mask, wanted: int) -> Mask:
        """Those in view or lately mentioned, if there are enough."""
        near = kept & (self.in_view | self.only(self.mentions[0] if self.mentions else []))
        return near if near.sum() >= wanted and (kept & self.in_view).any() else kept

    def related(
        self, kept: Mask, relation: str, landmarks: Sequence[Phrase], phrase: Phrase
    ) -> tuple[Mask, bool]:
        """Those in a relation to the landmarks, and whether the landmarks were found."""
        found = [self.find(landmark, self.plain)[0] for landmark in landmarks]
        if not all(each.any() for each in found) or not (kept & self.in_view).any():
            # "What is next to the piano?" has no answer without a piano.
            vague = phrase.determiner in ("what", "any") and not phrase.noun
            return kept & (not vague), False
        shown, ends = kept & self.in_view, self.boxes[np.any(found, axis=0)]
        result = np.zeros_like(kept)
        if relation == "between":
            result[shown] = geometry.between(self.boxes[shown], ends)
        else:
            several = phrase.wanted != 1 or bool(phrase.ordinal or phrase.ranking)
            several &= phrase.plural or relation in ("on", "near") or phrase.determiner != "what"
            result[shown] = geometry.related(relation, self.boxes[shown], ends, several)
        # A flat picture shows left and right for certain, but not what touches or hides what.
        certain = relation in ("left", "right", "above", "below", "between") or phrase.indefinite
        return (result, True) if result.any() or certain else (kept, False)

    def by_shade(self, kept: Mask, phrase: Phrase) -> Mask:
        if not phrase.shade:
            return kept
        darkness = np.full(len(kept), np.inf)
        sign = 1 if phrase.shade == "dark" else -1
        darkness[kept] = [sign * self.matcher.lightness(int(at)) for at in kept.nonzero()[0]]
        return darkness <= darkness.min() + 0.1

    def by_place(self, kept: Mask, phrase: Phrase) -> Mask:
        if not phrase.places or phrase.ordinal:
            return kept
        if not (kept & self.in_view).any():
            return kept
        kept = self.prominent(kept & self.in_view, 0 if "back" in phrase.places else PROMINENT, 2)
        places = [lexicon.PLACES[place] for place in phrase.places]
        wanted = None if phrase.ranking else phrase.wanted
        result = np.zeros_like(kept)
        # In answer to a question, or with "rightmost", the smallest lead decides.
        strictly = self.narrowed or any(each.endswith("st") for each in plain_words(phrase.text))
        result[kept] = geometry.at_place(self.boxes[kept], places, self.size, wanted, strictly)
        return result

    def by_ranking(self, kept: Mask, phrase: Phrase) -> Mask:
        if not phrase.ranking:
            return kept
        if (named := kept & self.index.having("label", phrase.ranking)).any():
            return named  # The catalogue's own "large mug".
        if phrase.ranking in ("small", "little"):  # "The little girl" is no speck in the distance.
            kept = self.prominent(kept, PROMINENT, 1)
        costs = self.costs(phrase)
        slack = 0.0 if lexicon.RANKINGS[phrase.ranking] in BY_NUMBER else 0.1
        if not (known := kept & ~np.isnan(costs)).any():
            return kept
        ordered = np.sort(costs[known])
        if phrase.ordinal > 0:
            return known & np.isin(costs, ordered[phrase.ordinal - 1 : phrase.ordinal])
        superlative = phrase.ranking.endswith("st") or "st " in phrase.ranking
        count = phrase.wanted or (min(3, len(ordered) // 2) if superlative else len(ordered) // 2)
        count = 1 if not phrase.plural and not phrase.number else count
        return known & (costs <= ordered[: max(count, 1)][-1] + slack)

    def costs(self, phrase: Phrase) -> Floats:
        """Lowest for what a phrase's ranking puts first, and NaN for what it can't rank."""
        sense = lexicon.RANKINGS[phrase.ranking]
        if sense in BY_NUMBER:
            values = self.index.numbers(BY_NUMBER[sense])
        else:
            extent = self.areas if sense in ("big", "small") else geometry.sides(self.boxes)[:, 1]
            values = np.where(self.in_view, np.log(extent), np.nan)
        return values if sense in ("cheap", "worst", "small", "shorter") else -values

    def by_ordinal(self, kept: Mask, phrase: Phrase) -> Mask:
        if not phrase.ordinal or phrase.ranking:
            return kept
        lists = ([at for at in each if kept[at]] for each in self.mentions[:3])
        order = next((each for each in lists if len(each) >= max(2, phrase.ordinal)), [])
        if phrase.places or not order:
            order = list(self.prominent(prefer(kept, self.in_view), PROMINENT, 2).nonzero()[0])
            start = [lexicon.PLACES[place] for place in phrase.places[-1:]] or ["left"]
            if self.in_view[order].all():
                cost = geometry.remoteness(self.boxes[order], start, self.size)
                order = [order[at] for at in np.argsort(cost, kind="stable")]
        count = phrase.number or 1
        first = phrase.ordinal - 1
        return self.only(order[-count:] if phrase.ordinal < 0 else order[first : first + count])

    def recent(self, kept: Mask, wanted: int) -> Mask:
        for mentioned in self.mentions[:RECALL]:
            if (again := kept & self.only(mentioned)).sum() >= wanted:
                return again
        return kept

    def prominent(self, kept: Mask, share: float, least: int) -> Mask:
        """Leave out what is too small to be noticed. Goods for sale count whatever their size."""
        large = kept & (self.listed | (self.areas >= share * self.areas[kept].max(initial=0)))
        return large if large.sum() >= least else kept


def _as_good_as_the_best(fit: Floats) -> Mask:
    return fit >= max(PLAUSIBLE, AS_GOOD * fit.max(initial=0))


def prefer(kept: Mask, better: Mask) -> Mask:
    return kept & better if (kept & better).any() else kept


def _everything_in(reference: SceneReference) -> list[SceneObject]:
    """The objects of every scene, whether or not they are still candidates."""
    scenes = (*reference.earlier, reference.scene)
    return list({each.id: each for scene in scenes for each in scene.objects}.values())
