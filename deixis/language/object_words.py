"""The words that fit an object."""

from functools import lru_cache

from deixis.core.scene import SceneObject
from deixis.language import kinds, lexicon
from deixis.language.phrases.lexemes import lexemes, spelling, stem

UNSPOKEN = frozenset(
    {
        "sizes",
        "size",
        "sold out sizes",
        "image",
        "currency",
        "prefab_path",
        "url",
        "link",
        "sku",
        "sold at",
    }
)
"""Attributes whose words say nothing of which item is meant."""
PROSE = 8
"""From this many words on, a value is a description and not a label."""
_GRAMMAR = lexicon.FUNCTION_WORDS | lexicon.DEFINITE | lexicon.INDEFINITE | {*lexicon.RELATIONS}

Entry = tuple[str, str]
"""A field, and an object's value in it."""


def entries_of(each: SceneObject) -> list[Entry]:
    """All that an object can be found by.

    | Field | Holds |
    |---|---|
    | `kind`, `sort` | "pin", "rolling pin" |
    | `label`, `prose` | The terms of its name and short attributes; those of the longer ones |
    | `name`, `brand` | What names it outright: its whole name, its id, its SKUs, its brand |
    | `colour`, `main colour`, `minor colour` | All of it is, or can be; most is; some is |
    | `has`, `several` | Its attributes' names; those of the ones that are lists |
    | `=` and an attribute's name | That attribute's short values, as they are written |
    """
    facts, kind = each.attributes, head_noun(each.kind or each.description)
    labels = {*terms(each.kind), *terms(each.description)}
    prose: set[str] = set()
    found = [("kind", kind), ("sort", sort_of(str(facts.get("name", "")), each.kind or kind))]
    for key, value in ({"kind": each.kind} | facts).items():
        for text in value if isinstance(value, list) else [value]:
            if not isinstance(text, str):
                continue
            short = len(text.split()) < PROSE
            if short and key not in ("name", "sku", "image", "url", "link"):
                found.append((f"={key}", text))
            if key not in UNSPOKEN and key != "stock":
                (labels if short else prose).update(terms(text))
    skus = facts.get("sku", [])
    names = [facts.get("name"), facts.get("brand"), each.id if facts else None]
    names += skus if isinstance(skus, list) else [skus]
    colours = colour_words(" ".join(each.colours))
    whole = not colours[1:] or isinstance(facts.get("colour"), list)
    found += [
        *(("label", word) for word in sorted(labels)),
        *(("prose", word) for word in sorted(prose - labels)),
        *(("name", as_name(str(name))) for name in names if name is not None),
        *(("brand", as_name(str(facts[key]))) for key in facts.keys() & {"brand"}),
        *(
            ("colour" if whole else "minor colour" if at else "main colour", colour)
            for at, colour in enumerate(colours)
        ),
        *(("has", key) for key in facts),
        *(("several", key) for key, value in facts.items() if isinstance(value, list)),
    ]
    return [*dict.fromkeys(found)]


@lru_cache(maxsize=1 << 14)
def as_name(text: str) -> str:
    """The parser takes a leading "the" as the start of a phrase, so no name keeps it."""
    return spelling(text).removeprefix("the ")


@lru_cache(maxsize=1 << 14)
def terms(text: str) -> frozenset[str]:
    """The content words of a text, each in its one spelling."""
    words = {part for token in lexemes(text) for part in (token.word, *token.word.split())}
    return frozenset(term(word) for word in words - _GRAMMAR if word[0].isalnum())


@lru_cache(maxsize=1 << 16)
def term(word: str) -> str:
    word = stem(word)
    return lexicon.MATERIALS.get(word) or lexicon.PATTERNS.get(word) or kinds.canonical(word)


def colour_words(text: str) -> list[str]:
    return [*_colours_in(text)]


@lru_cache(maxsize=1 << 14)
def _colours_in(text: str) -> dict[str, None]:
    found = (token.word for token in lexemes(text) if token.word in lexicon.COLOURS)
    return dict.fromkeys("grey" if word == "gray" else word for word in found)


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
