"""The tables of lexicon.yaml, which says what each one holds."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

# libyaml is ten times as fast, and every command that reads words waits for this.
ENTRIES: dict[str, Any] = yaml.load(
    Path(__file__).with_name("lexicon.yaml").read_bytes(),
    getattr(yaml, "CSafeLoader", yaml.SafeLoader),
)


def word_set(text: str) -> frozenset[str]:
    """The words of a text, in which an underscore stands for a space."""
    return frozenset(word.replace("_", " ") for word in text.split())


def meanings(groups: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Each key and each of its listed words, with that key."""
    return {word: key for key, others in groups.items() for word in (key, *others)}


BASIC_COLOURS: tuple[str, ...] = tuple(ENTRIES["colours"])
PLAIN_COLOURS = meanings(ENTRIES["colours"])
COLOURS = PLAIN_COLOURS | meanings(ENTRIES["shade_names"])
CLOSE_COLOURS = frozenset(map(frozenset, ENTRIES["close_colours"]))
SHADES = meanings(ENTRIES["shades"])
MATERIALS = meanings(ENTRIES["materials"])
PATTERNS = meanings(ENTRIES["patterns"])
PLACES = meanings(ENTRIES["places"])
RANKINGS = meanings(ENTRIES["rankings"])
FACETS = meanings(ENTRIES["facets"])
MEASURES = meanings(ENTRIES["measures"])
RELATIONS = {word: key.replace(" ", "_") for word, key in meanings(ENTRIES["relations"]).items()}

CARDINALS = {word: at for at, word in enumerate(ENTRIES["cardinals"], 1)}
ORDINALS = {word: at for at, word in enumerate(ENTRIES["ordinals"], 1)}
ORDINALS |= {"last": -1, "final": -1}
ORDINALS |= {"1st": 1, "2nd": 2, "3rd": 3} | {f"{at}th": at for at in range(4, 21)}

AROUND_PLACES: frozenset[str] = frozenset(ENTRIES["around_places"])
DEFINITE: frozenset[str] = frozenset(ENTRIES["definite"])
INDEFINITE: frozenset[str] = frozenset(ENTRIES["indefinite"])
PRONOUNS: frozenset[str] = frozenset(ENTRIES["pronouns"])
PLURAL: frozenset[str] = frozenset(ENTRIES["plural"])
ONES: frozenset[str] = frozenset(ENTRIES["ones"])
UNITS: frozenset[str] = frozenset(ENTRIES["units"])
PORTIONS: frozenset[str] = frozenset(ENTRIES["portions"])
BODY_PARTS: frozenset[str] = frozenset(ENTRIES["body_parts"])
SOMETHING: frozenset[str] = frozenset(ENTRIES["something"])
OTHER: frozenset[str] = frozenset(ENTRIES["other"])
EMPTY_ADJECTIVES: frozenset[str] = frozenset(ENTRIES["empty_adjectives"])
SETTING: frozenset[str] = frozenset(ENTRIES["setting"])
FUNCTION_WORDS: frozenset[str] = frozenset(ENTRIES["function_words"])
PAIRS: frozenset[str] = frozenset(ENTRIES["pairs"])
