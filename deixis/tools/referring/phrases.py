"""Find the phrases in a sentence that point at things, and read each one."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from deixis.tools.referring import lexicon
from deixis.tools.referring.kinds import MASS_NOUNS, is_clothing
from deixis.tools.referring.tokens import Limit, Token, stem, tokenise
from deixis.tools.referring.wording import Vocabulary
from deixis.tools.words import ORDINALS, PAIRS, number_of, word_set

MAX_DEPTH = 3
"""How many landmarks deep a phrase is read: "the cup on the table by the door"."""
SLOT = "§"

_GRAMMAR = frozenset().union(
    lexicon.FUNCTION_WORDS,
    lexicon.DEFINITE,
    lexicon.INDEFINITE,
    lexicon.PRONOUNS,
    lexicon.SETTING,
    lexicon.RELATIONS,
    lexicon.SOMETHING,
)
_DESCRIBING = frozenset().union(
    lexicon.COLOURS, lexicon.SHADES, lexicon.PLACES, lexicon.RANKINGS, lexicon.OTHER, ORDINALS
)
_LISTED = _GRAMMAR | _DESCRIBING | lexicon.ONES | lexicon.EMPTY_ADJECTIVES | lexicon.AROUND_PLACES
_LINKS = word_set("that which who 's is are has have costs cost costing priced for just directly")
_TO_A_PLACE = word_set("on in at to from towards toward near over up down")
_ASKS_YES_OR_NO = word_set("is are was were does do isn't aren't")
_WH = word_set("what whats which who")


@dataclass
class Phrase:
    """One referring phrase: "the second grey coat from the left, next to the jeans"."""

    text: str = ""
    noun: str = ""
    """In the singular. Empty for "the red one" and "it"."""
    names: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """Its other content words: "leather", "Nike", "smiling"."""
    colours: list[str] = field(default_factory=list)
    shade: str = ""
    places: list[str] = field(default_factory=list)
    ordinal: int = 0
    ranking: str = ""
    limits: list[Limit] = field(default_factory=list)
    relations: list[tuple[str, list["Phrase"]]] = field(default_factory=list)
    excluded: list["Phrase"] = field(default_factory=list)
    determiner: str = ""
    number: int | None = None
    plural: bool = False
    pronoun: bool = False
    other: bool = False
    generic: bool = False
    """Whether its noun is "item" or "thing", which unlike "one" stands for no earlier noun."""
    guessed: bool = False
    """Whether it is only unknown words, which may not be a phrase at all."""

    @property
    def indefinite(self) -> bool:
        """Whether any that fit will do, as against ones that the speaker has in mind."""
        bare_plural = self.plural and not (self.determiner or self.pronoun)
        return self.determiner in lexicon.INDEFINITE or bare_plural

    @property
    def wanted(self) -> int | None:
        if self.number:
            return self.number
        picks = self.ordinal or self.ranking or self.places
        open_ended = self.determiner in ("any", "some", "many", "what", "which") and not picks
        return None if self.plural or open_ended else 1

    @property
    def describes(self) -> bool:
        """Whether it says anything of the thing, beyond that it was mentioned."""
        looks = self.noun or self.names or self.words or self.colours or self.shade or self.limits
        picks = self.places or self.ordinal or self.ranking or self.relations or self.excluded
        return bool(looks or picks)


@dataclass(frozen=True)
class Sentence:
    phrases: list[Phrase]
    frame: str
    """The words outside the phrases, with `SLOT` for each phrase: "how much is §"."""


def parse(text: str, vocabulary: Vocabulary) -> Sentence:
    tokens = [
        each
        if each.is_name or each.word in _LISTED
        else replace(each, word=vocabulary.respelled(each.word))
        for each in tokenise(text, vocabulary.names | vocabulary.facets.keys())
    ]
    return _Parser(text, tokens, vocabulary).sentence()


class _Parser:
    def __init__(self, text: str, tokens: list[Token], vocabulary: Vocabulary) -> None:
        self.text, self.tokens, self.vocabulary = text, tokens, vocabulary
        self.asking = self.word(0) in _ASKS_YES_OR_NO | _WH | {"where", "how", "why"}
        self.yes_or_no = self.word(0) in _ASKS_YES_OR_NO and self.word(1) not in ("there", "you")

    def word(self, at: int) -> str:
        return self.tokens[at].word if 0 <= at < len(self.tokens) else ""

    def sentence(self) -> Sentence:
        found: list[tuple[Phrase, int, int]] = []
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
        for (first, _, end), (second, start, _) in pairwise(found):
            link = [each.word for each in self.tokens[end:start]]
            # "It's the red one", "what would it cost to buy the hat".
            dummy = link[:1] in (["cost"], ["be"], ["possible"]) and {"to", "for"} & {*link}
            if first.pronoun and (dummy or link in (["is"], ["'s"])):
                found = [each for each in found if each[0] is not first]
            elif link in (["and"], ["or"]) and self.word(end - 1) in _DESCRIBING and not first.noun:
                first.noun = second.noun  # "The red and the grey jacket."
                first.text = f"{first.text} {second.noun}".strip()
        # "I need a sofa, and my budget is 900."
        for at, token in enumerate(self.tokens):
            sought = [each for each, start, _ in found if start < at and each.indefinite]
            if token.limit and sought and not any(start <= at < end for _, start, end in found):
                sought[-1].limits.append(token.limit)
                sought[-1].text += f" {self.text[token.start : token.end]}"
        frame = [each.word for each in self.tokens]
        for _, start, end in reversed(found):
            frame[start:end] = [SLOT]
        words = (word for word in frame if word not in ",.;:?!")
        return Sentence([phrase for phrase, _, _ in found], " ".join(words))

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
            if not phrase.ranking or self.word(at + 1) == "of":
                return None  # "The full price", "the whole picture".
        if depth < MAX_DEPTH and (not phrase.pronoun or self.word(start) not in lexicon.PRONOUNS):
            while (further := self.modifier(phrase, at, depth)) > at:
                at = further
        known = phrase.names or any(map(self.vocabulary.knows, [phrase.noun, *phrase.words]))
        only_words = replace(phrase, noun="", words=[]).describes is False
        phrase.guessed = bool(phrase.noun and only_words and not known and not phrase.determiner)
        phrase.text = self.text[self.tokens[start].start : self.tokens[at - 1].end]
        spoken = {each.word for each in self.tokens[after:at]}
        phrase.generic = bool(spoken & lexicon.ONES - {"one", "ones", "pair", "pairs"})
        if not phrase.determiner and spoken and spoken <= self.vocabulary.brands:
            phrase.plural = True  # "Do you have Northline?"
        if spoken and spoken <= lexicon.EMPTY_ADJECTIVES and not phrase.determiner:
            return None
        return phrase, at

    def is_setting(self, at: int) -> bool:
        return self.word(at) in lexicon.SETTING or self.word(at) in self.vocabulary.facets

    def determiners(self, phrase: Phrase, at: int) -> int:
        """Read "all of the", "two pairs of those", "a", "it"."""
        while True:
            word, following = self.word(at), self.word(at + 1)
            number = number_of(word)
            if word in lexicon.PRONOUNS:
                phrase.pronoun = True
                phrase.plural = word in lexicon.PLURAL
                phrase.noun = "person" if word in ("he", "she", "him") else ""
                phrase.determiner = "the"
                return at + 1
            if word in lexicon.DEFINITE or word in lexicon.INDEFINITE:
                keeps_all = phrase.determiner == "all" and word == "the"
                phrase.determiner = "all" if keeps_all else word
                phrase.plural |= word in lexicon.PLURAL
                phrase.other |= word == "another"
                phrase.number = 2 if word == "both" else phrase.number
            elif number and self.counts(at, phrase):
                phrase.number = number
            elif following == "of" and word in lexicon.UNITS:
                # In a photo "the bottle of water" is a bottle.
                if stem(word) in self.vocabulary.nouns or not self.is_counting(word, phrase):
                    return at
            elif not (word in ("of", "more") and (phrase.determiner or phrase.number)):
                return at
            at += 2 if word == "x" else 1

    def is_counting(self, unit: str, phrase: Phrase) -> bool:
        return not self.vocabulary.is_noun(unit) or bool(phrase.number or self.vocabulary.names)

    def counts(self, at: int, phrase: Phrase) -> bool:
        """Whether a number says how many, as against being a name or the word "one"."""
        word, following = self.word(at), self.word(at + 1)
        if self.word(at - 1) in ("item", "number", "id", "sku", "product", "size"):
            return False
        if word == "one":
            opens = following in ("of", "more", "pair") or self.vocabulary.knows(following)
            return not phrase.determiner and (opens or following in lexicon.COLOURS)
        opens = self.is_content(at + 1) or following in lexicon.DEFINITE | {"of", "more"}
        counted = opens or (phrase.determiner in lexicon.DEFINITE | {"all"})
        return counted and not (word in self.vocabulary.labels and phrase.determiner == "the")

    def is_content(self, at: int) -> bool:
        word = self.word(at)
        if not word[:1].isalnum() or word in self.vocabulary.facets:
            return False
        return word not in _GRAMMAR or self.tokens[at].is_name or word in self.vocabulary.nouns

    def nominal(self, phrase: Phrase, start: int) -> int:
        """Read up to the noun: "second dark red leather jacket"."""
        at, closed, words = start, False, []
        while at < len(self.tokens):
            token, word, following = self.tokens[at], self.word(at), self.word(at + 1)
            if token.limit and not closed and self.is_content(at + 1) and not words:
                phrase.limits.append(token.limit)
            elif word in ("and", ",", "or") and not closed and self.joins_colours(at, start):
                if word == "or":
                    phrase.colours.append("or")
            elif word == "'s" and words and self.vocabulary.is_noun(following) and not closed:
                pass  # "Men's jacket".
            elif not self.is_content(at):
                break
            elif token.is_name or (word in self.vocabulary.names and self.is_code(at, words)):
                if closed and not phrase.names and words:
                    break
                phrase.names.append(word)
                closed = True
            elif word in lexicon.ONES:
                phrase.plural |= word in lexicon.PLURAL
                closed = True
                if following not in self.vocabulary.names and following != "number":
                    at += 1
                    break
            elif word == "number" and number_of(following):
                pass
            elif closed and not self.extends(word, words):
                break
            elif self.is_noun_here(at, phrase, bool(words)):
                words.append(word)
                closed = following != "'s" or not self.vocabulary.is_noun(self.word(at + 2))
            elif number_of(word) and (phrase.other or phrase.ranking or phrase.ordinal):
                phrase.number = number_of(word)
            elif (
                word in _DESCRIBING
                and words
                and not self.vocabulary.knows(words[-1])
                and (not self.is_content(at + 1) and phrase.determiner)
            ):
                break  # "Is the ukulele red?"
            elif not self.adjective(phrase, word):
                if self.asking and words and word.endswith("ing") and not self.is_content(at + 1):
                    break
                words.append(word)
            at += 1
        has_one = self.word(at - 1) in lexicon.ONES and at > start
        if words and not has_one:
            *words, noun = words
            phrase.noun = stem(noun)
            phrase.plural |= (phrase.noun != noun and noun not in PAIRS) or noun in MASS_NOUNS
            phrase.plural |= noun in PAIRS and not phrase.determiner and self.asking
        phrase.words = words
        return at

    def joins_colours(self, at: int, start: int) -> bool:
        before, after = self.word(at - 1), self.word(at + 1)
        return at > start and before in lexicon.COLOURS and after in lexicon.COLOURS

    def is_code(self, at: int, words: list[str]) -> bool:
        """Whether a word is an item's id, and not a word that happens to be spelled like one."""
        word = self.word(at)
        announced = self.word(at - 1) in ("item", "number", "id", "sku", "product")
        coded = any(map(str.isdigit, word)) and not (word.isdigit() and (words or len(word) < 3))
        return announced or coded

    def extends(self, word: str, words: list[str]) -> bool:
        """Whether a word after a noun makes a compound with it, as in "dog bowl"."""
        if word in _DESCRIBING or word in lexicon.MATERIALS or word in lexicon.PATTERNS:
            return word == "top" and bool(words)
        return self.vocabulary.is_noun(word) or (not self.yes_or_no and self.vocabulary.knows(word))

    def is_noun_here(self, at: int, phrase: Phrase, after_words: bool) -> bool:
        word = self.word(at)
        if word not in _DESCRIBING:
            return self.vocabulary.is_noun(word)
        # "Top", "orange" and "light" name things too, unless more of the phrase follows.
        if not self.vocabulary.is_noun(word) or self.is_content(at + 1):
            return False
        modified = bool(phrase.colours) or after_words
        return (
            modified or word in self.vocabulary.nouns or (word == "top" and bool(phrase.determiner))
        )

    def adjective(self, phrase: Phrase, word: str) -> bool:
        if word in lexicon.COLOURS:
            phrase.colours.append(word)
        elif word in lexicon.SHADES:
            phrase.shade = lexicon.SHADES[word]
        elif word in ORDINALS:
            phrase.ordinal = phrase.ordinal or ORDINALS[word]
        elif word in lexicon.RANKINGS:
            phrase.ranking = word
        elif word in lexicon.PLACES:
            phrase.places = [*(at for at in phrase.places if at != "far"), word]
        elif word in lexicon.OTHER:
            phrase.other = True
            phrase.plural |= word == "others"
        else:
            around = word in lexicon.AROUND_PLACES and bool(phrase.places)
            return around or word in lexicon.EMPTY_ADJECTIVES or word in ("previous", "same")
        return True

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
        if opener in _WH or (word in _WH and at == start) or (at == start and depth == 0):
            after = at + (word in _WH)
            if self.modifier(Phrase(), after, depth) == after or self.word(after) == "with":
                return -1
            if opener not in _WH and word not in _WH and not self.opens_with_modifier(at):
                return -1
            phrase.determiner = "what" if opener in _WH or word in _WH else ""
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
        led_up_to = lead <= _GRAMMAR - lexicon.SETTING
        return led_up_to and self.word(at) not in _LINKS - {"for"}

    def modifier(self, phrase: Phrase, start: int, depth: int) -> int:
        """Read one thing that follows the noun, and return where it ends."""
        at = start + (self.word(start) == ",")
        relative = self.word(at) in ("that", "which", "who") or phrase.indefinite
        relative |= not phrase.describes and self.word(start - 1) in _WH
        while self.word(at) in _LINKS and (relative or self.word(at) not in ("is", "are", "'s")):
            at += 1
        if self.word(at).endswith(("ing", "ed")) and self.word(at) not in lexicon.RELATIONS:
            if self.word(at + 1) in lexicon.RELATIONS or self.word(at + 1) in _TO_A_PLACE:
                at += self.is_content(at)  # "Hanging on the left".
        linked = at > start + (self.word(start) == ",")
        for read in (self.limit, self.place, self.exclusion, self.relation):
            if (end := read(phrase, at, depth)) > at:
                return end
        word = self.word(at)
        if self.word(at - 1) == "for" and phrase.indefinite and word in ("my", "a", "the", "our"):
            if self.is_content(at + 1) and not self.vocabulary.is_noun(self.word(at + 1)):
                return at + 2  # "A scarf for my mum".
        if word == "with" and self.word(at + 1 + (self.word(at + 1) == "the")) in lexicon.RANKINGS:
            at += 1 + (self.word(at + 1) == "the")
            phrase.ranking = self.word(at)
            return at + 1
        if linked and relative:
            at += self.word(at) == "the"
            ends = not self.is_content(at + 1) or self.word(at + 1) in lexicon.ONES
            if ends and self.word(at) in _DESCRIBING and self.adjective(phrase, self.word(at)):
                return at + 1 + (self.word(at + 1) in lexicon.ONES)
        if word == "of" and self.word(at + 1) in lexicon.DEFINITE | {"them"} and not phrase.noun:
            if read_whole := self.phrase(at + 1, MAX_DEPTH):  # "The cheaper of the two jackets".
                phrase.noun, phrase.words = read_whole[0].noun, read_whole[0].words
                phrase.colours += read_whole[0].colours
                return read_whole[1]
        if word in ("from", "of", "made") and (end := self.source(phrase, at)) > at:
            return end
        # Outside a question, words that trail a noun describe it: "man smiling", "zebra facing us".
        if not self.asking and not linked and self.is_content(at) and word not in lexicon.ONES:
            if at == start and phrase.noun and not self.vocabulary.is_noun(word):
                if not self.adjective(phrase, word):
                    phrase.words.append(word)
                return at + 1
        return start

    def limit(self, phrase: Phrase, at: int, depth: int) -> int:
        at_limit = at + (self.word(at) in ("with", "at", "and"))
        if self.word(at_limit) == "<limit>" and (limit := self.tokens[at_limit].limit):
            phrase.limits.append(limit)
            return at_limit + 1
        return at

    def place(self, phrase: Phrase, start: int, depth: int) -> int:
        """Read "on the far left", "in the top right corner" or "to the left of the jeans"."""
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
        word = self.word(at)
        acts = not self.asking and word.endswith("ing") and self.is_content(at) and phrase.noun
        relation = lexicon.RELATIONS.get(word) or ("with" if acts else "")
        read = self.phrase(at + 1, depth + 1) if relation else None
        if not read or (word == "with" and self.compares()):
            return at
        landmark, end = read
        if word == "in" and self.word(end - 1) in ("category", "section", "department"):
            phrase.words += landmark.words
            return end
        worn = word in ("in", "wearing", "with") and (
            not landmark.noun or is_clothing(landmark.noun)
        )
        if worn and landmark.colours and not landmark.pronoun:
            if word == "in" and not landmark.noun and (phrase.colours or phrase.pronoun):
                return at  # "The red jacket in blue" asks for another jacket.
            phrase.colours += landmark.colours
            phrase.shade = landmark.shade
        if worn and landmark.noun or (word in ("in", "by") and self.is_label(landmark)):
            phrase.words += [*landmark.words, *filter(None, [landmark.noun])]
            phrase.names += landmark.names
            phrase.places += landmark.places
            phrase.relations += landmark.relations
            phrase.limits += landmark.limits
        elif worn and landmark.colours:
            phrase.places += landmark.places
            phrase.relations += landmark.relations
            phrase.limits += landmark.limits
        elif not (landmark.noun or landmark.determiner or landmark.names):
            return at
        else:
            landmarks = [landmark]
            if relation == "between" and self.word(end) == "and":
                if second := self.phrase(end + 1, depth + 1):
                    landmarks, end = [landmark, second[0]], second[1]
            phrase.relations.append((relation, landmarks))
        return end

    def source(self, phrase: Phrase, at: int) -> int:
        """Read "from Northline", "made of wool" or "of water"."""
        after = at + 1 + (self.word(at) == "made")
        word = self.word(after)
        if (
            not self.is_content(after)
            or word in _DESCRIBING
            or not (phrase.noun or phrase.determiner)
        ):
            return at
        if self.word(at) == "made" and self.yes_or_no:
            return at
        (phrase.names if self.tokens[after].is_name else phrase.words).append(word)
        return after + 1

    def is_label(self, landmark: Phrase) -> bool:
        """Whether what follows "in" or "by" is a material or a brand, and not a thing."""
        named = landmark.names or landmark.noun
        bare = bool(named) and not landmark.determiner
        return bare and not self.vocabulary.is_noun(landmark.noun)

    def compares(self) -> bool:
        return any(each.word.startswith("compar") for each in self.tokens)
