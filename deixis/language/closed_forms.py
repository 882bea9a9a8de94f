"""Numbers and sizes as people type them, in the five languages that the reader was trained on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import yaml
from price_parser import Price

from deixis.language.lexicon import CARDINALS, word_set
from deixis.language.spelling import respelled
from deixis.language.tokens import folded

_TABLES = yaml.safe_load(Path(__file__).with_name("glossary.yaml").read_bytes())


def glossary(name: str) -> dict[str, str]:
    """Each word of one of glossary.yaml's tables, with what it stands for."""
    rows = _TABLES[name].items()
    return {word: str(key).replace("_", " ") for key, text in rows for word in word_set(text)}


_NUMBERS = glossary("numbers") | {word: str(value) for word, value in CARDINALS.items()}
_SIZES = glossary("sizes") | glossary("units")
_SIZE_WORDS = word_set(
    "size sizes talla taille grosse tamanho numero pointure a an the la le in uk us eu waist"
)


def looked_up(words: Sequence[str], table: Mapping[str, str]) -> Iterator[tuple[str, bool]]:
    """Each word or run of words as a table has it, and whether it has."""
    at = 0
    while at < len(words):
        runs = (" ".join(words[at : at + size]) for size in (3, 2, 1))
        run = next((each for each in runs if each in table), None)
        yield (table[run], True) if run else (words[at], False)
        at += len(run.split()) if run else 1


def _parts(text: str) -> list[str]:
    return re.findall(r"\d+(?:[.,/]\d+)*|[^\W\d_]+", folded(text))


def whole_number(text: str) -> int | None:
    """The number in "3", "x3", "a couple", "two dozen" or "twenty five"."""
    if figures := re.findall(r"-?\d+(?:[.,]\d+)*", text):
        plain = len(figures) == 1 and figures[0].isascii() and figures[0].isdigit()
        return int(figures[0][:12]) * (12 if "dozen" in text else 1) if plain else None
    words = [respelled(word, _NUMBERS) for word in _parts(text)]
    total = 1 if words in (["a"], ["an"]) else None
    for value in (int(value) for value, known in looked_up(words, _NUMBERS) if known):
        scales = total is not None and (value > total or value == 1)
        total = value if total is None else total * value if scales else total + value
    return total


def is_number(text: str) -> bool:
    """Whether some words are a number in words, and nothing else: "one", "une paire"."""
    words = [word for word in _parts(text) if word != "a"]
    return bool(words) and all(known for _, known in looked_up(words, _NUMBERS))


def amount(text: str) -> float | None:
    """The number in "$49.99", "50 bucks" or "fifty"."""
    return Price.fromstring(text).amount_float if re.search(r"\d", text) else whole_number(text)


def spelled_numbers(text: str) -> set[int]:
    """The numbers above one that a text writes in words."""
    numbers = (int(value) for value, known in looked_up(_parts(text), _NUMBERS) if known)
    return {number for number in numbers if number > 1}


def size_among(sizes: Sequence[str], said: str) -> str | None:
    """The one of some sizes that "medium", "talla m", "28 cm" or a bare "28" means."""
    key = _size_key(said)
    if sizes and (end := next((word for word in key if word in ("first", "last")), None)):
        return sizes[0 if end == "first" else -1]
    exact = [each for each in sizes if folded(each) == folded(said)]
    same = [each for each in sizes if key and _size_key(each) == key]
    figure = [each for each in sizes if _size_key(each)[:1] == key and "".join(key)[:1].isdigit()]
    return next((found[0] for found in (exact, same, figure) if len(found) == 1), None)


@lru_cache(4096)
def _size_key(text: str) -> list[str]:
    words = [
        respelled(word, _SIZES)
        for word in _parts(re.sub(r"(?<=\d)'?s\b", "", text.replace("½", ".5")))
    ]
    kept = [word.replace(",", ".") for word in words if word not in _SIZE_WORDS] or words
    key = [word for word, _ in looked_up(kept, _SIZES)]
    spelled = key and all(word in _NUMBERS for word in key)
    return [str(whole_number(" ".join(key)))] if spelled else key
