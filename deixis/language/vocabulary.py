"""All the words that a scene or a catalogue knows."""

from collections import ChainMap, defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import chain
from typing import Any

from rapidfuzz import fuzz, process

from deixis.language import kinds, lexicon
from deixis.language.english import plural
from deixis.language.object_index import ObjectIndex
from deixis.language.object_words import UNSPOKEN, term
from deixis.language.phrases.lexemes import spelling, stem


class Vocabulary:
    """What some objects add to the language."""

    def __init__(self, *indexes: ObjectIndex) -> None:
        def joined(field: str) -> Mapping[str, int]:
            parts: list[Any] = [each.values(field) for each in indexes]
            return ChainMap(*parts)

        self._indexes = indexes
        self.nouns, self.brands = set(joined("kind")), set(joined("brand"))
        self.labels, self.names = joined("label"), joined("name")
        self.attributes = set(joined("has"))
        self.facets = dict(lexicon.FACETS)
        for column in sorted(self.attributes - UNSPOKEN - {"name", "kind", "category"}):
            if (name := spelling(column)) and not self.is_noun(name):
                self.facets.setdefault(name, column)
                self.facets.setdefault(stem(name), column)
                for word, measure in lexicon.MEASURES.items():
                    if measure == name.split()[0] and word not in self.labels:
                        self.facets.setdefault(word, column)

    def __contains__(self, words: object) -> bool:
        """Whether some words are to be read as one: a name, or an attribute's."""
        return words in self.facets or words in self.names

    def is_noun(self, word: str) -> bool:
        return stem(word) in kinds.NOUNS or stem(word) in self.nouns

    def is_quality(self, word: str) -> bool:
        """Whether a word describes some things, and names none: "wool"."""
        return self.knows(word) and not self.is_noun(word)

    def knows(self, word: str) -> bool:
        return self.is_noun(word) or term(word) in self.labels or word in self.names

    @cached_property
    def sorts(self) -> list[str]:
        """The commonest first."""
        return [*{sort: 0 for each in self._indexes for sort in each.counts("sort") if sort}]

    @cached_property
    def spellings(self) -> set[str]:
        """Its nouns with their synonyms and plurals."""
        synonyms = {
            each
            for each in kinds.NOUNS
            if any(kinds.fit(each, n) == 1 for n in self.nouns & kinds.NOUNS)
        }
        return {form for noun in self.nouns | synonyms for form in (noun, plural(noun))}

    @cached_property
    def typeable(self) -> list[str]:
        """The words that a slip of the finger may stand for."""
        labels = (each for each in self.labels if each.replace(" ", "").isalpha())
        return [*{*labels, *self.spellings, *lexicon.BASIC_COLOURS, "the", "one", "them"}]

    def respelled(self, word: str) -> str:
        """The word that a slip of the finger stands for, if the scene has one."""
        if len(word) < 5 or self.knows(word) or not word.isalpha():
            return word
        groups = (self._alike.get((word[0], len(word) + more), ()) for more in range(-2, 3))
        near = process.extract(word, [*chain(*groups)], scorer=fuzz.ratio, limit=20)
        # A word that only adds an ending is another word: "booth", "plaited".
        alike = [(each, ratio) for each, ratio, _ in near if not word.startswith(each)]
        swapped = [each for each, _ in alike if sorted(each) == sorted(word)]
        return (swapped or [each for each, ratio in alike if ratio >= 88] or [word])[0]

    @cached_property
    def _alike(self) -> dict[tuple[str, int], list[str]]:
        """The known words, by their first letter and their length."""
        synonyms = (each for each in kinds.NOUNS if kinds.canonical(each) in self.nouns)
        groups = defaultdict(list)
        for word in (
            *self.nouns,
            *sorted(synonyms),
            *self.labels,
            *lexicon.COLOURS,
            *lexicon.FACETS,
        ):
            groups[word[:1], len(word)].append(word)
        return groups
