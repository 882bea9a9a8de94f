"""Small facts of English: words, numbers, plurals and lists."""

import re
import unicodedata
from collections.abc import Sequence


def word_set(text: str) -> frozenset[str]:
    """The words of a text, in which an underscore stands for a space."""
    return frozenset(word.replace("_", " ") for word in text.split())


def _counted(text: str) -> dict[str, int]:
    return {word: at for at, word in enumerate(text.split(), 1)}


_CARDINALS = _counted("one two three four five six seven eight nine ten eleven twelve")
ORDINALS = _counted("first second third fourth fifth sixth seventh eighth ninth tenth")
ORDINALS |= {"last": -1, "final": -1}
ORDINALS |= {"1st": 1, "2nd": 2, "3rd": 3} | {f"{at}th": at for at in range(4, 21)}

PAIRS = word_set("""
    jeans trousers pants shorts joggers leggings slacks chinos tights pyjamas pajamas overalls
    dungarees sweatpants glasses sunglasses goggles scissors skis headphones earphones earbuds
    binoculars shoes boots sneakers trainers sandals heels loafers slippers socks gloves mittens
    earrings shelves curtains drawers
""")
"""Plurals that name one thing."""
_IRREGULAR = {
    "people": "person",
    "men": "man",
    "women": "woman",
    "children": "child",
    "mice": "mouse",
    "feet": "foot",
    "knives": "knife",
    "shelves": "shelf",
    "scarves": "scarf",
    "leaves": "leaf",
    "buses": "bus",
    "lenses": "lens",
    "tomatoes": "tomato",
    "potatoes": "potato",
    "skis": "ski",
}
_PLURAL_OF = {one: many for many, one in _IRREGULAR.items()} | {"sheep": "sheep"}
_ENDS_IN_IE = word_set("hoodie beanie tie pie cookie movie necktie bowtie onesie brownie")


def folded(text: str) -> str:
    """In lower case, with no accents and with plain apostrophes."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("\u2019", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def plain_words(text: str) -> list[str]:
    return re.findall(r"\d+(?:\.\d+)+|[^\W_]+(?:'[a-z]+)?", folded(text))


def number_of(word: str) -> int | None:
    """3 for "3" or "three"."""
    if word.isascii() and word.isdigit() and len(word) < 10:
        return int(word)
    return _CARDINALS.get(word)


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 3 or not word.endswith("s") or word.endswith(("ss", "us", "is", "'s")):
        return word
    if word in ("shorts", "glasses", "canvas", "lens", "christmas"):
        return word
    if word.endswith("ies") and word[:-1] not in _ENDS_IN_IE:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes")) else word[:-1]


def plural(noun: str) -> str:
    *front, word = noun.split() or [""]
    if word in _PLURAL_OF:
        word = _PLURAL_OF[word]
    elif word not in PAIRS and singular(word) == word:
        word = re.sub(r"(?<=[^aeiou])y$", "ie", word)
        word += "es" if word.endswith(("s", "sh", "ch", "x")) else "s"
    return " ".join([*front, word])


def listed(items: Sequence[str], joiner: str = "and") -> str:
    """Items as in a sentence: "a, b and c"."""
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if items[1:] else "".join(items)


def with_article(words: str) -> str:
    vowel = re.match(r"(?i)(?!uni|uk|use|one\b|eu)[aeiou]", words)
    return f"{'an' if vowel else 'a'} {words}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
