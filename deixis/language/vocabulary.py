"""The words that fit each object, and all the words that a scene knows."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache

from deixis.core.scene import SceneObject
from deixis.language import kinds, lexicon
from deixis.language.english import plural
from deixis.language.phrases.lexemes import lexemes, spelling, stem

UNSPOKEN = frozenset({"sizes", "size", "image", "currency", "prefab_path", "url", "link"})
"""Attributes whose words say nothing of which item is meant."""
PROSE = 8
"""From this many words on, a value is a description and not a label."""
_GRAMMAR = lexicon.FUNCTION_WORDS | lexicon.DEFINITE | lexicon.INDEFINITE | {*lexicon.RELATIONS}


@dataclass(frozen=True)
class ObjectWords:
    kind: str
    labels: frozenset[str]
    """From its name and its short attributes."""
    prose: frozenset[str]
    colours: tuple[str, ...]
    names: frozenset[str]
    """What names it outright: its whole name, its id, its brand."""

    def has(self, word: str) -> bool:
        return term(word) in self.labels or term(word) in self.prose


def words_of(each: SceneObject) -> ObjectWords:
    values = tuple(
        " ".join(map(str, value)) if isinstance(value, list) else value
        for key, value in each.attributes.items()
        if isinstance(value, str | list) and key not in UNSPOKEN and key != "stock"
    )
    names = (each.attributes.get("name"), each.attributes.get("brand"))
    code = each.id if each.attributes else None
    spelled = tuple(str(name) for name in (*names, code) if name is not None)
    return _wording(each.kind, each.description, tuple(each.colours), values, spelled)


@lru_cache(maxsize=1 << 17)
def _wording(
    kind: str,
    description: str,
    colours: tuple[str, ...],
    values: tuple[str, ...],
    names: tuple[str, ...],
) -> ObjectWords:
    labels = [kind, description, *(text for text in values if len(text.split()) < PROSE)]
    return ObjectWords(
        kind=head_noun(kind or description),
        labels=frozenset().union(*map(terms, labels)),
        prose=frozenset().union(*map(terms, values)),
        colours=tuple(colour_words(" ".join(colours))),
        names=frozenset(map(_name, names)),
    )


def _name(text: str) -> str:
    """The parser takes a leading "the" as the start of a phrase, so no name keeps it."""
    return spelling(text).removeprefix("the ")


@lru_cache(maxsize=1 << 14)
def terms(text: str) -> frozenset[str]:
    """The content words of a text, each in its one spelling."""
    words = {part for token in lexemes(text) for part in (token.word, *token.word.split())}
    return frozenset(term(word) for word in words - _GRAMMAR if word[0].isalnum())


def term(word: str) -> str:
    word = stem(word)
    return lexicon.MATERIALS.get(word) or lexicon.PATTERNS.get(word) or kinds.canonical(word)


def colour_words(text: str) -> list[str]:
    found = (token.word for token in lexemes(text) if token.word in lexicon.COLOURS)
    return list(dict.fromkeys("grey" if word == "gray" else word for word in found))


@lru_cache(maxsize=1 << 14)
def head_noun(name: str) -> str:
    """What a name says that its bearer is: "shirt" for "Dress shirt with cuffs, blue"."""
    words: list[str] = []
    for token in lexemes(name.replace("(", ",").replace(" - ", ",")):
        if words and token.word in (",", "with", "in", "for", "by"):
            break
        if token.word[0].isalpha():
            words.append(stem(token.word))
    known = [word for word in words if word in kinds.NOUNS and word not in lexicon.COLOURS]
    plain = [word for word in words if word not in lexicon.COLOURS]
    return (known or plain or words or [""])[-1]


@lru_cache(maxsize=1 << 14)
def sort_of(name: str, kind: str) -> str:
    """A kind with the word that its name puts before it: "rolling pin" for "Baker rolling pin"."""
    words = [each.word for each in lexemes(name)]
    at = next((at for at, word in enumerate(words) if stem(word) == stem(kind)), 0)
    # The first word is mostly the product's own name.
    return f"{words[at - 1]} {words[at]}" if at > 1 and words[at - 1].isalpha() else kind


class Vocabulary:
    """What a scene adds to the language."""

    def __init__(self, objects: Iterable[SceneObject] = ()) -> None:
        self.nouns: set[str] = set()
        self.sorts: set[str] = set()
        self.labels: set[str] = set()
        self.names: set[str] = set()
        self.brands: set[str] = set()
        self.facets = dict(lexicon.FACETS)
        columns: dict[str, None] = {}
        for each in objects:
            words = words_of(each)
            self.nouns.add(words.kind)
            self.sorts.add(sort_of(str(each.attributes.get("name", "")), each.kind or words.kind))
            self.labels |= words.labels
            self.names |= words.names
            self.brands.add(each.attributes.get("brand", ""))
            columns |= dict.fromkeys(each.attributes)
        self.brands = {_name(str(brand)) for brand in self.brands}
        for column in columns.keys() - UNSPOKEN - {"name", "kind", "category"}:
            if (name := spelling(column)) and not self.is_noun(name):
                self.facets.setdefault(name, column)
                self.facets.setdefault(stem(name), column)
                for word, measure in lexicon.MEASURES.items():
                    if measure == name.split()[0] and word not in self.labels:
                        self.facets.setdefault(word, column)

    def is_noun(self, word: str) -> bool:
        return stem(word) in kinds.NOUNS or stem(word) in self.nouns

    def is_quality(self, word: str) -> bool:
        """Whether a word describes some things, and names none: "wool"."""
        return self.knows(word) and not self.is_noun(word)

    def knows(self, word: str) -> bool:
        return self.is_noun(word) or term(word) in self.labels or word in self.names

    @cached_property
    def spellings(self) -> set[str]:
        """Its nouns with their synonyms and plurals."""
        synonyms = {
            each
            for each in kinds.NOUNS
            if any(kinds.fit(each, n) == 1 for n in self.nouns & kinds.NOUNS)
        }
        return {form for noun in self.nouns | synonyms for form in (noun, plural(noun))}

    def respelled(self, word: str) -> str:
        """The word that a slip of the finger stands for, if the scene has one."""
        if len(word) < 5 or self.knows(word) or not word.isalpha():
            return word
        synonyms = (each for each in kinds.NOUNS if kinds.canonical(each) in self.nouns)
        known = (*self.nouns, *sorted(synonyms), *self.labels, *lexicon.COLOURS, *lexicon.FACETS)
        # A word that only adds an ending is another word: "booth", "plaited".
        alike = [each for each in known if each[:1] == word[0] and not word.startswith(each)]
        swapped = [each for each in alike if sorted(each) == sorted(word)]
        return (swapped or get_close_matches(word, alike, n=1, cutoff=0.88) or [word])[0]
