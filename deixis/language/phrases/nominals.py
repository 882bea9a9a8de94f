"""Reading a phrase as far as its noun. Methods take a token's place and return a later one."""

from deixis.language import lexicon
from deixis.language.english import number_of
from deixis.language.kinds import MASS_NOUNS
from deixis.language.lexicon import ORDINALS, PAIRS, word_set
from deixis.language.phrases.lexemes import Lexeme, stem
from deixis.language.phrases.phrase import Phrase
from deixis.language.vocabulary import Vocabulary

GRAMMAR = frozenset().union(
    lexicon.FUNCTION_WORDS,
    lexicon.DEFINITE,
    lexicon.INDEFINITE,
    lexicon.PRONOUNS,
    lexicon.SETTING,
    lexicon.RELATIONS,
    lexicon.SOMETHING,
)
DESCRIBING = frozenset().union(
    lexicon.COLOURS, lexicon.SHADES, lexicon.PLACES, lexicon.RANKINGS, lexicon.OTHER, ORDINALS
)
WH = word_set("what whats which who")
_ASKS_YES_OR_NO = word_set("is are was were does do isn't aren't")


class Nominals:
    def __init__(self, text: str, tokens: list[Lexeme], vocabulary: Vocabulary) -> None:
        self.text, self.tokens, self.vocabulary = text, tokens, vocabulary
        # In a question, what follows a noun is what is asked, and no part of the phrase.
        self.asking = self.word(0) in _ASKS_YES_OR_NO | WH | {"where", "how", "why"}
        self.yes_or_no = self.word(0) in _ASKS_YES_OR_NO and self.word(1) not in ("there", "you")

    def word(self, at: int) -> str:
        return self.tokens[at].word if 0 <= at < len(self.tokens) else ""

    def is_setting(self, at: int) -> bool:
        return self.word(at) in lexicon.SETTING or self.word(at) in self.vocabulary.facets

    def is_content(self, at: int) -> bool:
        word = self.word(at)
        if not word[:1].isalnum() or word in self.vocabulary.facets:
            return False
        return word not in GRAMMAR or self.tokens[at].is_name or word in self.vocabulary.nouns

    def determiners(self, phrase: Phrase, at: int) -> int:
        """Read "all of the", "two pairs of those", "a", "it"."""
        while True:
            word, following = self.word(at), self.word(at + 1)
            number = number_of(word)
            if word == "its" and self.word(at - 1) in lexicon.RELATIONS and self.is_content(at + 1):
                phrase.determiner = "the"  # "With its trunk raised".
                return at + 1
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
            at += 1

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

    def nominal(self, phrase: Phrase, start: int) -> int:
        """Read up to the noun: "second dark red leather jacket"."""
        words: list[str] = []
        at, closed = start, False  # It is closed once it has a noun.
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
                if (
                    words
                    and (closed or not self.vocabulary.knows(words[-1]))
                    and not phrase.determiner
                ):
                    break  # "Who wrote The Great Gatsby?"
                if closed and not phrase.names and words:
                    break
                phrase.names.append(word)
                closed = True
            elif not closed and (link := self.part_of(at)):
                at += link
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
            elif words and phrase.determiner and self.follows_unknown_noun(at):
                break
            elif not self.adjective(phrase, word):
                words.append(word)
            at += 1
        has_one = self.word(at - 1) in lexicon.ONES and at > start
        if words and not has_one:
            *words, noun = words
            phrase.noun = stem(noun)
            of_one = noun in PAIRS or phrase.noun in lexicon.BODY_PARTS
            phrase.plural |= (phrase.noun != noun and not of_one) or noun in MASS_NOUNS
            phrase.plural |= noun in PAIRS and not phrase.determiner and self.asking
        phrase.words = words
        return at

    def part_of(self, at: int) -> int:
        """How many words lead from a part to its whole: "slice of pizza", "head of the zebra"."""
        part = self.word(at)
        if part not in lexicon.PORTIONS | lexicon.BODY_PARTS or self.word(at + 1) != "of":
            return 0
        link = 1 + (self.word(at + 2) in ("the", "a"))
        return link if self.is_content(at + link + 1) and part not in self.vocabulary.nouns else 0

    def follows_unknown_noun(self, at: int) -> bool:
        """Whether this is the last word of "is the ukulele red" or "is the lemur eating"."""
        word = self.word(at)
        says = word in DESCRIBING or (self.asking and word.endswith("ing"))
        return says and not self.is_content(at + 1) and not self.vocabulary.knows(self.word(at - 1))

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
        if word in DESCRIBING or word in lexicon.MATERIALS or word in lexicon.PATTERNS:
            return word == "top" and bool(words)
        return self.vocabulary.is_noun(word) or (not self.yes_or_no and self.vocabulary.knows(word))

    def is_noun_here(self, at: int, phrase: Phrase, after_words: bool) -> bool:
        word = self.word(at)
        if word not in DESCRIBING:
            return self.vocabulary.is_noun(word)
        # "Top", "orange" and "light" name things too, unless more of the phrase follows.
        if not self.vocabulary.is_noun(word) or self.is_content(at + 1):
            return False
        modified = bool(phrase.colours) or after_words
        # Where nothing is on sale in colours, "the orange" is a fruit.
        alone = bool(phrase.determiner) and (word == "top" or not self.vocabulary.attributes)
        return modified or word in self.vocabulary.nouns or alone

    def adjective(self, phrase: Phrase, word: str) -> bool:
        """Note a word of colour, place or rank. False if it is some other word."""
        if word in lexicon.COLOURS:
            phrase.colours.append(word)
        elif word in lexicon.SHADES:
            phrase.shade = lexicon.SHADES[word]
        elif word in ORDINALS:
            phrase.ordinal = phrase.ordinal or ORDINALS[word]
        elif word in lexicon.RANKINGS:
            phrase.ranking = word
        elif word in lexicon.PLACES:
            phrase.places = [*(each for each in phrase.places if each != "far"), word]
        elif word in lexicon.OTHER:
            phrase.other = True
            phrase.plural |= word == "others"
        else:
            around = word in lexicon.AROUND_PLACES and bool(phrase.places)
            return around or word in lexicon.EMPTY_ADJECTIVES or word in ("previous", "same")
        return True
