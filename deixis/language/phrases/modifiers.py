"""Reading what follows a phrase's noun: places, landmarks, limits and exceptions."""

from abc import ABC, abstractmethod

from deixis.language import lexicon
from deixis.language.kinds import fit, is_clothing
from deixis.language.lexicon import word_set
from deixis.language.phrases.nominals import DESCRIBING, WH, Nominals
from deixis.language.phrases.phrase import Phrase

MAX_DEPTH = 3
"""How many landmarks deep a phrase is read: "the cup on the table by the door"."""
LINKS = word_set("that which who 's is are has have costs cost costing priced for just directly")
_TURNED = word_set("facing pointing turned")
"""After these, "left" is a direction and not a place."""
_TO_A_PLACE = word_set("on in at to from towards toward near over up down")


class Modifiers(Nominals, ABC):
    @abstractmethod
    def phrase(self, start: int, depth: int) -> tuple[Phrase, int] | None:
        """The phrase that starts here, and where it ends."""

    def modifier(self, phrase: Phrase, start: int, depth: int) -> int:
        """Read one thing that follows the noun. Like each reader, it returns `start` for none."""
        at = opening = start + (self.word(start) == ",")
        relative = self.word(at) in ("that", "which", "who") or phrase.indefinite
        relative |= not phrase.describes and self.word(start - 1) in WH
        while self.word(at) in LINKS and (relative or self.word(at) not in ("is", "are", "'s")):
            at += 1
        participle = self.word(at).endswith(("ing", "ed")) and self.is_content(at)
        if participle and self.word(at + 1) in {*lexicon.RELATIONS, *_TO_A_PLACE}:
            at += 1  # "Hanging on the left".
        readers = [self.limit, self.place, self.exclusion, self.ranking, self.relation]
        readers += [self.recipient, self.whole, self.source]
        readers += [self.predicate] * (at > opening and relative)
        for read in readers:
            if (end := read(phrase, at, depth)) > at:
                return end
        return self.trailing(phrase, start)

    def limit(self, phrase: Phrase, at: int, depth: int) -> int:
        at_limit = at + (self.word(at) in ("with", "at", "and"))
        if self.word(at_limit) == "<limit>" and (limit := self.tokens[at_limit].limit):
            phrase.limits.append(limit)
            return at_limit + 1
        return at

    def place(self, phrase: Phrase, start: int, depth: int) -> int:
        """Read "on the far left", "in the top right corner" or "to the left of the jeans"."""
        if self.word(start - 1) in _TURNED:
            return start
        at = start
        while self.word(at) in _TO_A_PLACE:
            at += 1
        led = at > start
        if self.word(at) in ("its", "their") and self.word(at + 1) in ("left", "right"):
            landmark = Phrase(text="it", determiner="the", pronoun=True)
            phrase.relations.append((self.word(at + 1), [landmark]))
            return at + 2
        at += self.word(at) in ("the", "my", "your", "our")
        places = []
        while self.word(at) in lexicon.PLACES or self.word(at) in lexicon.AROUND_PLACES:
            places += [self.word(at)] if self.word(at) in lexicon.PLACES else []
            at += 1
        places = [each for each in places if each != "far"] or places
        if not places or self.word(at) in lexicon.ONES or self.word(at) in ("now", "away"):
            return start
        if self.word(at) == "of" and (read := self.phrase(at + 1, depth + 1)):
            side = lexicon.PLACES[places[-1]]
            turned = {"top": "on", "bottom": "below", "back": "behind", "front": "in_front_of"}
            if side in ("left", "right", *turned):
                phrase.relations.append((turned.get(side, side), [read[0]]))
            else:
                phrase.places += places
            return read[1]
        if not led and (self.asking or self.word(start) == "the" or places == ["back"]):
            return start
        phrase.places += places
        if self.word(at) == "of" and self.word(at + 2) in lexicon.SETTING:
            return at + 3
        return at + (led and self.word(at) in ("shelf", "rack", "rail", "wall"))

    def exclusion(self, phrase: Phrase, start: int, depth: int) -> int:
        at = start + (self.word(start) == "but")
        if self.word(at) in ("not", "except", "isn't", "aren't", "without"):
            at += 1 + (self.word(at + 1) in ("for", "in"))
        elif self.word(start) != "but" or not phrase.plural:
            return start
        if read := self.phrase(at, depth + 1):
            phrase.excluded.append(read[0])
            return read[1]
        return start

    def relation(self, phrase: Phrase, at: int, depth: int) -> int:
        """Read "next to the jeans", "in red", "by Northline" or "riding a horse"."""
        word = self.word(at)
        acts = not self.asking and word.endswith("ing") and self.is_content(at) and phrase.noun
        relation = lexicon.RELATIONS.get(word) or ("with" if acts else "")
        read = self.phrase(at + 1, depth + 1) if relation else None
        if not read or (word == "with" and self.compares()):
            return at
        landmark, end = read
        if word == "in" and landmark.colours and not (landmark.noun or landmark.determiner):
            if phrase.colours or phrase.pronoun:
                return at  # "The red jacket in blue" asks for another jacket.
        elif not (landmark.noun or landmark.determiner or landmark.names):
            return at
        if self.is_feature(word, landmark, end):
            # A person's colours are those of their clothes, but a dress's are not its belt's.
            if not landmark.noun or not phrase.noun or fit(phrase.noun, "person"):
                phrase.colours += landmark.colours
                phrase.shade = landmark.shade
            phrase.words += [*landmark.words, *filter(None, [landmark.noun])]
            phrase.names += landmark.names
            phrase.take_over(landmark)
            return end
        joined = relation == "between" and self.word(end) == "and"
        second = self.phrase(end + 1, depth + 1) if joined else None
        phrase.relations.append((relation, [landmark, second[0]] if second else [landmark]))
        return second[1] if second else end

    def is_feature(self, preposition: str, landmark: Phrase, end: int) -> bool:
        """Whether what follows is clothing, a colour, a material or a brand, not a neighbour."""
        if preposition in ("in", "wearing", "with") and is_clothing(landmark.noun):
            return True
        if preposition == "in" and self.word(end - 1) in ("category", "section", "department"):
            return True
        label = not (landmark.determiner or self.vocabulary.is_noun(landmark.noun))
        return label and preposition in ("in", "by", "wearing", "with")

    def compares(self) -> bool:
        return any(each.word.startswith("compar") for each in self.tokens)

    def ranking(self, phrase: Phrase, start: int, depth: int) -> int:
        """Read "with the best reviews"."""
        at = start + 1 + (self.word(start + 1) == "the")
        if self.word(start) != "with" or self.word(at) not in lexicon.RANKINGS:
            return start
        phrase.ranking = self.word(at)
        return at + 1

    def recipient(self, phrase: Phrase, at: int, depth: int) -> int:
        """Pass over the end of "a scarf for my mum"."""
        opens = self.word(at - 1) == "for" and self.word(at) in ("my", "a", "the", "our")
        unknown = self.is_content(at + 1) and not self.vocabulary.is_noun(self.word(at + 1))
        return at + 2 if phrase.indefinite and opens and unknown else at

    def whole(self, phrase: Phrase, at: int, depth: int) -> int:
        """Read the end of "the cheaper of the two jackets"."""
        opens = self.word(at) == "of" and self.word(at + 1) in lexicon.DEFINITE | {"them"}
        read = self.phrase(at + 1, MAX_DEPTH) if opens and not phrase.noun else None
        if not read:
            return at
        phrase.noun, phrase.words = read[0].noun, read[0].words
        phrase.colours += read[0].colours
        return read[1]

    def source(self, phrase: Phrase, start: int, depth: int) -> int:
        """Read "from Northline", "made of wool" or "of water"."""
        at = start + 1 + (self.word(start) == "made")
        opens = self.word(start) in ("from", "of") or (
            self.word(start) == "made" and not self.yes_or_no
        )
        named = self.is_content(at) and self.word(at) not in DESCRIBING
        if not (opens and named and (phrase.noun or phrase.determiner)):
            return start
        (phrase.names if self.tokens[at].is_name else phrase.words).append(self.word(at))
        return at + 1

    def predicate(self, phrase: Phrase, start: int, depth: int) -> int:
        """Read the end of "the one that is red" or "which is the cheapest"."""
        at = start + (self.word(start) == "the")
        with_one = self.word(at + 1) in lexicon.ONES
        if self.word(at) not in DESCRIBING or (self.is_content(at + 1) and not with_one):
            return start
        self.adjective(phrase, self.word(at))
        return at + 1 + with_one

    def trailing(self, phrase: Phrase, at: int) -> int:
        """Read the end of "man smiling"."""
        word = self.word(at)
        opens = phrase.noun and not self.asking and self.is_content(at)
        if not opens or word in lexicon.ONES or self.vocabulary.is_noun(word):
            return at
        if self.word(at - 1) in _TURNED or not self.adjective(phrase, word):
            phrase.words.append(word)
        return at + 1
