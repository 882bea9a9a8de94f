"""Names for kinds of thing: which mean the same, which are close, and which cover others."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from deixis.language.english import singular
from deixis.language.lexicon import ENTRIES, meanings


def _stem(name: str) -> str:
    return " ".join(map(singular, re.split("[-_ ]", name)))


def _stemmed(groups: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    return {_stem(key): list(map(_stem, others)) for key, others in groups.items()}


_CANONICAL = meanings(_stemmed(dict.fromkeys(ENTRIES["kinds"], ()) | ENTRIES["synonyms"]))
_PARENT = {sort: kind for kind, sorts in _stemmed(ENTRIES["sorts"]).items() for sort in sorts}
_MEMBERS = _stemmed(ENTRIES["families"])
_CLOSE = [set(map(_stem, pair)) for pair in ENTRIES["close_kinds"]]
NOUNS = frozenset({*_CANONICAL, *_PARENT, *_MEMBERS})
"""Every name, in the singular."""
MASS_NOUNS = frozenset(ENTRIES["mass_nouns"])
EASILY_MISSED = frozenset(ENTRIES["easily_missed"])

SAME, CLOSE = 1.0, 0.6
"""How well a word fits a kind."""
VAGUER = 0.7
"""The fit of "woman" to what is known only as a person."""


def canonical(name: str) -> str:
    return _CANONICAL.get(name, name)


@lru_cache(maxsize=1 << 16)
def fit(said: str, kind: str) -> float:
    """How well a noun names a thing of some kind, from 0 to 1."""
    said, kind = canonical(_stem(said)), canonical(_stem(kind))
    parent = _PARENT.get(kind, kind)
    if said in (kind, parent):
        return SAME
    if any(fit(member, kind) == SAME for member in _MEMBERS.get(said, ())):
        return SAME
    if _PARENT.get(said) == kind:
        return VAGUER
    return CLOSE if {said, parent} in _CLOSE else 0.0


def is_particular(noun: str) -> bool:
    """Whether a noun is a known kind, and not a whole family of them."""
    return noun in NOUNS and noun not in _MEMBERS


def is_clothing(noun: str) -> bool:
    return fit("clothes", noun) == SAME or noun in ("helmet", "apron", "top", "uniform", "jersey")
