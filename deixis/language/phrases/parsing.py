"""Find the phrases in a sentence that point at things."""

from dataclasses import replace
from itertools import pairwise

from deixis.language import lexicon
from deixis.language.lexicon import word_set
from deixis.language.phrases.lexemes import lexemes
from deixis.language.phrases.modifiers import LINKS, MAX_DEPTH, Modifiers
from deixis.language.phrases.nominals import DESCRIBING, GRAMMAR, WH
from deixis.language.phrases.phrase import SLOT, Phrase, Sentence
from deixis.language.vocabulary import Vocabulary

_LISTED = GRAMMAR | DESCRIBING | lexicon.ONES | lexicon.EMPTY_ADJECTIVES | lexicon.AROUND_PLACES
_WITHIN = word_set("is are that which who and , of 's up down has have to from just being")
_LISTING = word_set("and or , ? vs versus than plus but")

Found = tuple[Phrase, int, int]
"""A phrase, with the places of its first token and of the one after its last."""


def parse(text: str, vocabulary: Vocabulary) -> Sentence:
    tokens = [
        each
        if each.is_name or each.word in _LISTED
        else replace(each, word=vocabulary.respelled(each.word))
        for each in lexemes(text, vocabulary)
    ]
    return _Parser(text, tokens, vocabulary).sentence()


class _Parser(Modifiers):
    def sentence(self) -> Sentence:
        found: list[Found] = []
        at = 0
        while at < len(self.tokens):
            read = self.phrase(at, 0)
            # In "is the jacket on the left?" the last words are the question itself.
            if read and self.yes_or_no and at == 1 and self.word(read[1]) in ("", "?"):
                read = self.phrase(at, MAX_DEPTH)
            if read and not (found and self.is_predicate(read[0], at, found[-1][2])):
                found.append((read[0], at, read[1]))
            at = read[1] if read else at + 1
        found = [each for each in found if not each[0].guessed] or found[-1:]
        found = self.as_one(self.joined(found))
        self.attach_limits(found)
        frame = [each.word for each in self.tokens]
        for _, start, end in reversed(found):
            frame[start:end] = [SLOT]
        words = (word for word in frame if word not in ",.;:?!")
        return Sentence([phrase for phrase, _, _ in found], " ".join(words))

    def joined(self, found: list[Found]) -> list[Found]:
        """Settle how each phrase bears on the next."""
        for (first, _, end), (second, start, _) in pairwise(found):
            link = [each.word for each in self.tokens[end:start]]
            # "It's the red one", "what would it cost to buy the hat".
            dummy = link[:1] in (["cost"], ["be"], ["possible"]) and {"to", "for"} & {*link}
            if first.pronoun and (dummy or link in (["is"], ["'s"])):
                found = [each for each in found if each[0] is not first]
            elif first.noun and not link and second.text.lower() == "that" and not self.asking:
                found = [each for each in found if each[0] is not second]  # "A bag that has".
            elif link in (["and"], ["or"]) and self.word(end - 1) in DESCRIBING and not first.noun:
                first.noun = second.noun  # "The red and the grey jacket."
                first.text = f"{first.text} {second.noun}".strip()
        return found

    def as_one(self, found: list[Found]) -> list[Found]:
        """Keep a description whole: "the chair the man is on" is not also about the man."""
        while found[1:] and found[0][1] == 0:
            (first, _, end), (second, start, last) = found[:2]
            link = {each.word for each in self.tokens[end:start]}
            apart = link <= {"and", ","} and bool(link) and (second.noun or second.determiner)
            # Nothing is bought in a photo, so whatever follows goes on describing the first thing.
            goes_on = not self.vocabulary.attributes and (first.relations or not link & _LISTING)
            within = not apart and link <= _WITHIN and not second.pronoun
            if not (first.describes and (within or goes_on)):
                break
            if second.pronoun or not within:
                first.words += filter(None, [second.noun])
            elif link == {"of"} and not first.noun:
                first = second  # "The back of a man".
            elif second.determiner or self.vocabulary.is_noun(second.noun):
                first.relations.append(("with", [second]))
            else:
                first.words += [*second.words, *filter(None, [second.noun])]
                first.colours += second.colours
                first.take_over(second)
            first.text = self.text[self.tokens[0].start : self.tokens[last - 1].end]
            found[:2] = [(first, 0, last)]
        return found

    def attach_limits(self, found: list[Found]) -> None:
        """Give a stray limit to what is sought: "I need a sofa, and my budget is 900"."""
        for at, token in enumerate(self.tokens):
            sought = [each for each, start, _ in found if start < at and each.indefinite]
            if token.limit and sought and not any(start <= at < end for _, start, end in found):
                sought[-1].limits.append(token.limit)
                sought[-1].text += f" {self.text[token.start : token.end]}"

    def is_predicate(self, phrase: Phrase, at: int, last_end: int) -> bool:
        """Whether words that follow a phrase say something of it: "is it red", "is it a coat"."""
        if (
            self.word(at - 1) in ("and", "or", ",", "vs", "versus", "than", "plus")
            and at > last_end
        ):
            return self.yes_or_no and not phrase.determiner and not phrase.noun
        if self.yes_or_no and at == last_end:
            return not phrase.pronoun
        bare = not (phrase.determiner or phrase.noun or phrase.pronoun or phrase.names)
        return bare or (self.yes_or_no and self.word(at) in ("a", "an", "any"))

    def phrase(self, start: int, depth: int) -> tuple[Phrase, int] | None:
        if self.word(start - 1) == "how" and self.word(start) != "many":
            return None  # "How expensive", "how tall".
        phrase = Phrase()
        after = self.determiners(phrase, start)
        at = after if phrase.pronoun else self.nominal(phrase, after)
        if at == after and not phrase.pronoun:
            at = self.headless(phrase, start, at, depth)
            if at < 0:
                return None
        elif self.is_setting(at) and not (phrase.noun or phrase.pronoun or phrase.number):
            picks = phrase.ranking and self.word(at + 1) != "of"
            if not (picks or phrase.names or self.word(at - 1) in lexicon.ONES or phrase.colours):
                return None  # "The full price", "the whole picture".
        if depth < MAX_DEPTH and (not phrase.pronoun or self.word(start) not in lexicon.PRONOUNS):
            while (further := self.modifier(phrase, at, depth)) > at:
                at = further
        known = phrase.names or any(map(self.vocabulary.knows, [phrase.noun, *phrase.words]))
        only_words = not replace(phrase, noun="", words=[]).describes
        phrase.guessed = bool(phrase.noun and only_words and not known and not phrase.determiner)
        phrase.text = self.text[self.tokens[start].start : self.tokens[at - 1].end]
        spoken = {each.word for each in self.tokens[after:at]}
        phrase.generic = bool(spoken & lexicon.ONES - {"one", "ones", "pair", "pairs"})
        if not phrase.determiner and spoken and spoken <= self.vocabulary.brands:
            phrase.plural = True  # "Do you have Northline?"
        if spoken and spoken <= lexicon.EMPTY_ADJECTIVES:
            return None
        return phrase, at

    def headless(self, phrase: Phrase, start: int, at: int, depth: int) -> int:
        """Read "that", "both", "anything", "what is next to it". -1 if it is none of these."""
        word, opener = self.word(at), self.word(at - 1) if at > start else ""
        if word in lexicon.SOMETHING:
            phrase.determiner, phrase.plural = "all" if word == "everything" else "any", True
            phrase.noun = "person" if word in ("anyone", "anybody") else ""
            at += 1
            while self.is_content(at) and self.word(at) not in lexicon.ONES:
                if not self.adjective(phrase, self.word(at)):
                    phrase.words.append(self.word(at))
                at += 1
            return at
        if self.is_setting(at) and opener not in ("her", "his", "their"):
            return -1
        if opener in WH or (word in WH and at == start) or (at == start and depth == 0):
            after = at + (word in WH)
            if self.modifier(Phrase(), after, depth) == after or self.word(after) in ("with", "of"):
                return -1
            if opener not in WH and word not in WH and not self.opens_with_modifier(at):
                return -1
            phrase.determiner = "what" if opener in WH or word in WH else ""
            phrase.noun = "person" if word == "who" else ""
            phrase.plural = bool(self.tokens[at].limit)
            return after
        if opener in ("this", "that", "these", "those", "both", "her", "his", "their") or (
            phrase.number and (phrase.determiner or opener == "more")
        ):
            phrase.pronoun = True
            phrase.noun = "person" if opener in ("her", "his") else ""
            return at
        return at if opener == "another" else -1

    def opens_with_modifier(self, at: int) -> bool:
        """Whether a reply such as "on the left" or "under $50" starts here."""
        lead = {each.word for each in self.tokens[:at]} - {",", "."}
        led_up_to = lead <= GRAMMAR - lexicon.SETTING
        return led_up_to and self.word(at) not in LINKS - {"for"}
