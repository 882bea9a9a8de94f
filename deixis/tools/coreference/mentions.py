"""Split an utterance into the phrases that each point at something."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache

import numpy as np

from deixis.language import lexicon
from deixis.language.lexicon import word_set
from deixis.tools.coreference.terms import (
    COLOURS,
    KIND,
    KINDS,
    PATTERNS,
    PLACE,
    PLACES,
    SIZE,
    term_of,
    term_words,
)

MAX_PHRASES = 6
LAST = -1
ORDINALS = lexicon.ORDINALS | {"former": 1, "latter": LAST}
Relation = IntEnum("Relation", "NONE LEFT RIGHT ABOVE BELOW BEHIND BEFORE NEAR ON", start=0)
RELATIONS = {
    word: relation
    for relation, words in {
        Relation.LEFT: "left",
        Relation.RIGHT: "right",
        Relation.ABOVE: "above over",
        Relation.BELOW: "below under underneath beneath",
        Relation.BEHIND: "behind",
        Relation.BEFORE: "front",
        Relation.NEAR: "next beside near by between across opposite closest nearest",
    }.items()
    for word in words.split()
}
_STOPS = frozenset(".?!;")
_JOINERS = word_set(", : and or plus versus vs than while whereas also")
_DETERMINERS = word_set("the that this those these a an another one two three some both my")
_PRONOUNS = word_set("one ones pair pairs item items other")
_PLURALS = word_set("ones two both those these three pairs items them they couple")
_LOCATIVES = word_set("on in at from against inside atop towards toward along")
_FURNISHINGS = word_set("table tables shelf shelves shelving top")


@dataclass
class Mention:
    """One referring phrase: "the second grey coat on the left, behind the jeans"."""

    terms: np.ndarray = field(default_factory=lambda: np.zeros(SIZE, dtype=np.float32))
    landmark: np.ndarray = field(default_factory=lambda: np.zeros(SIZE, dtype=np.float32))
    """The terms of the thing that it is placed by."""
    relation: Relation = Relation.NONE
    ordinal: int = 0
    plural: bool = False
    other: bool = False
    definite: bool = False
    has_noun: bool = False


@lru_cache(maxsize=1 << 15)
def mentions_in(text: str, own: tuple[str, ...] = ()) -> tuple[Mention, ...]:
    """The phrases in `text`; at least one, which may say nothing. `own`: the scene's own words."""
    read = (_read(words, own) for words in _split(term_words(text)))
    found: list[Mention] = []
    for each in read:
        names_nothing = not (each.has_noun or each.definite or each.terms[: PLACE.start].any())
        if found and names_nothing and each.terms.any() and not each.ordinal:
            found[-1].terms = np.maximum(found[-1].terms, each.terms)  # "It is on the right."
        elif each.terms.any() or each.ordinal or each.relation or each.other:
            found.append(each)
    return tuple(found[:MAX_PHRASES]) or (
        Mention(plural=not _PLURALS.isdisjoint(term_words(text))),
    )


def _split(words: tuple[str, ...]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    comparing = not {"compare", "compares", "compared"}.isdisjoint(words)
    named = False
    for before, word, after in zip(("", *words), words, (*words[1:], ""), strict=False):
        joins = word in _JOINERS or (
            comparing and word in ("to", "with") and before not in RELATIONS and after not in PLACES
        )
        # "The grey and black coat" is one phrase; "the grey coat and black hat" is two.
        opens = after in _DETERMINERS or (
            named and (after in COLOURS or after in ("light", "dark"))
        )
        opens = opens or (comparing and word in ("to", "with") and after in COLOURS)
        if word in _STOPS or (joins and opens and not (before in COLOURS and after in COLOURS)):
            parts.append([])
            named = False
        else:
            parts[-1].append(word)
            named = named or word in _PRONOUNS or (word in KINDS and before != "any")
    return parts


def _read(words: list[str], own: tuple[str, ...]) -> Mention:
    phrase = Mention()
    located = started = False
    relation = Relation.NONE
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if started and (word == "but" or (word == "in" and after in COLOURS)):
            break  # What follows describes what is wanted, not what is pointed at.
        if started and not phrase.landmark.any():
            if word in ("brand", "same", "makes", "similar", "like", "as"):
                relation = Relation.NONE  # "By the same brand as the coat" places nothing.
            elif word in RELATIONS and (word not in ("left", "right", "front") or after == "of"):
                relation = RELATIONS[word]
            elif word == "on" and phrase.has_noun and not relation:
                relation = Relation.ON
        located = located or word in _LOCATIVES or bool(relation)
        # In "on the round rack" and "the small shelf", the adjective is not about any goods.
        term = None if word in PATTERNS and after in PLACES else term_of(word, own)
        after_adjective = before in COLOURS or (before in PATTERNS and not located)
        if word in _FURNISHINGS and not after_adjective and (located or word == "top"):
            term = None
        elif word == "top":
            term = KINDS["garmenttop"]
        if term is not None and relation:
            phrase.landmark[term] = 1
            phrase.relation = relation
        elif term is not None:
            phrase.terms[term] = 1
            started = True
            if KIND.start <= term < KIND.stop:
                phrase.has_noun = True
                phrase.plural |= word.endswith("s") and word not in (
                    "dress",
                    "jeans",
                    "pants",
                    "trousers",
                    "shoes",
                )
        elif phrase.landmark.any() and relation != Relation.ON:
            continue
        elif word in PLACES:
            phrase.terms[PLACES[word]] = 1
        elif word in ORDINALS:
            phrase.ordinal = phrase.ordinal or ORDINALS[word]
        if not relation:
            phrase.plural |= word in _PLURALS
            phrase.other |= word == "other"
            phrase.definite |= word in ("the", "that", "this", "those", "these") and not (
                started or located
            )
            if word in _PRONOUNS:
                phrase.has_noun = started = True
    return phrase


def terms_of(found: tuple[Mention, ...]) -> np.ndarray:
    """[phrase, term]"""
    return np.array([phrase.terms for phrase in found])
