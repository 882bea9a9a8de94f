"""What a reader of one system's export does, and the pieces that all readers share."""

import html
import json
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar

from deixis.agents.shopping.catalogue.cells import plain_text
from deixis.agents.shopping.catalogue.products import COLOUR, SIZE, Product, Variant, options_of
from deixis.agents.shopping.catalogue.records import Export, NotForSale, Record
from deixis.agents.shopping.catalogue.report import spoken
from deixis.core.glimpses import ExportReader
from deixis.core.reference import Id
from deixis.core.rows import as_text, column_key
from deixis.language import kinds
from deixis.language.english import listed, plural
from deixis.language.lexicon import PAIRS, word_set
from deixis.language.object_words import colour_words, head_noun
from deixis.language.phrases.lexemes import stem
from deixis.language.tokens import plain_words

MAX_CELL, MAX_NAME, MAX_VARIANTS = 20_000, 500, 2048
"""A longer description is cut. A longer name, or more variants, is an error."""
_OPTIONS = {
    SIZE: word_set("size sizes talla taille grosse groesse tamanho pointure"),
    COLOUR: word_set("colour color colours colors farbe couleur cor"),
}
_WEARERS = {
    who + ending
    for who in word_set("man men woman women boy girl kid baby lady ladies child children adult")
    for ending in ("", "s", "'s")
}
_TAKEN = ("name", "price", "currency", "stock", "sku", "image", "kind", "description", "link")


class CatalogueReader(ExportReader):
    """Turns one system's export into products. It passes on only what shoppers may know."""

    kind: ClassVar[str] = "catalogue_reader"

    @abstractmethod
    def products(self, export: Export) -> Iterator[tuple[Record, Product]]:
        """Each product that is for sale, after the row that the report is to name for it."""


def options(values: Iterable[tuple[str, str | list[str]]]) -> dict[str, list[str]]:
    """A variant's options from their names and values, with `size` and `colour` so named."""
    found: dict[str, list[str]] = {}
    for name, value in values:
        words = plain_words(name)
        usual = next((key for key, names in _OPTIONS.items() if names & {*words}), "")
        key = usual if usual and usual not in found else spoken(name) or "option"
        if value:
            found[key + " option" * (key in _TAKEN)] = [value] if isinstance(value, str) else value
    return found


def variants_of(rows: Iterable[Record], read: Callable[[Record], Variant]) -> list[Variant]:
    """The variants that can be read. The other rows are reported."""
    found: dict[str, Variant] = {}
    for row in rows:
        with row.reading():
            variant = read(row)
            if found.setdefault(json.dumps(variant.options), variant) != variant:
                raise ValueError("an earlier row of its product has the same options")
    return [*found.values()]


def product(
    row: Record,
    id_: Id,
    name: str,
    facts: Mapping[str, Any],
    variants: Sequence[Variant],
    pictures: Iterable[str] = (),
) -> tuple[Record, Product]:
    """`facts` are the public ones. Any column that the owner `shows` is added."""
    name = " ".join(html.unescape(name).split())
    if not 0 < len(name) <= MAX_NAME:
        raise ValueError(f"its name has over {MAX_NAME} characters" if name else "it has no name")
    if not variants:
        raise NotForSale(f'"{name}" has no variant that can be sold')
    if len(variants) > MAX_VARIANTS:
        raise ValueError(f'"{name}" has over {MAX_VARIANTS:,} variants')
    unread = (each for each in row.export.shows if column_key(each) in row.cells)
    cells = {
        "currency": row.currency,
        **{spoken(each): row.cell(each) for each in unread},
    }
    known = {
        key: value for key, cell in (cells | dict(facts)).items() if (value := as_fact(key, cell))
    }
    known = {"name": name} | {key: value for key, value in known.items() if key != "name"}
    own = options_of(variants).get(COLOUR) or [*filter(None, [known.get(COLOUR)])]
    colours = colour_words(" ".join(own) or name)
    if colours and not own:
        known[COLOUR] = listed(colours)
    colour = own[0].lower() if len(own) == 1 else ""
    named = colour_words(name) or {*colour.split()} & {*name.lower().split()} or colour.split()[3:]
    return row, Product(
        id=id_,
        description=name if named or not colour else f"{colour} {re.sub('^[Tt]he ', '', name)}",
        kind=_kind(name, known.get("category", ""), known.get("tags", "")),
        colours=colours,
        attributes=known,
        variants=[*variants],
        pictures=[*dict.fromkeys(filter(None, [*pictures, *(each.picture for each in variants)]))],
    )


def as_fact(name: str, cell: Any) -> Any:
    """A cell as an attribute: a number for a rating, a list for a list, and otherwise text."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if not cell and cell != 0:
        return ""
    lines = [*map(as_text, cell)] if isinstance(cell, list) else as_text(cell).split("\n")
    if (lines[1:] or isinstance(cell, list)) and not re.search("[<.!?]", "".join(lines)):
        values = [*dict.fromkeys(filter(None, map(str.strip, lines)))]
        return (
            values if values[1:] and name not in (COLOUR, "brand", *_TAKEN) else ", ".join(values)
        )
    text = plain_text((", " if isinstance(cell, list) else "\n").join(lines))[:MAX_CELL]
    stars = name == "rating" and re.fullmatch(r"(\d+(?:[.,]\d+)?)( ?(stars?|/ ?5|out of 5))?", text)
    return float(stars[1].replace(",", ".")) if stars else text


def shared_name(names: Sequence[str]) -> str:
    """ "Ridge trousers", for "Ridge trousers - Size 8" and "Ridge trousers - Size 10"."""
    first, *others = (re.findall(r"[\w'\u2019.]+(?:-[^\W\d]{3,})?|\S", name) for name in names)
    kept = [word for word in first if all(word in each for each in others)]
    if kept == first:
        return names[0]
    labels = _OPTIONS[SIZE] | _OPTIONS[COLOUR] | {"in"}
    while kept and (not kept[-1][0].isalnum() or kept[-1].lower() in labels):
        kept.pop()
    return re.sub(r" (?=[,)])|(?<=\() ", "", " ".join(kept)).lstrip("-,:| ") or names[0]


def _kind(name: str, *groups: str | list[str]) -> str:
    """By its name's last noun, unless a category or a tag knows better."""
    categories, tags = ([each] if isinstance(each, str) else each for each in groups)
    leaves = [each.split(">")[-1] for each in categories]
    kind, tagged = _noun(name), [*map(_noun, tags)]
    leaf = next((each for each in leaves if _noun(each) in kinds.NOUNS), "")
    sort, last = _noun(leaf), stem("".join(plain_words(name)[-1:]))
    # "Of Mice and Men" is a book, but a cap under "Hats and scarves" is no scarf.
    overrules = kinds.is_particular(sort) and not re.search(r"[&,/]| and ", leaf)
    worn = [noun for noun in tagged if kinds.is_clothing(noun)]
    if (overrules and not kinds.fit(sort, kind)) or (sort and kind not in kinds.NOUNS):
        kind = sort
    elif last not in kinds.NOUNS and last in (*tagged, *map(_noun, leaves)):
        kind = last or kind  # A "Clay Plant Pot" among the pots is no plant.
    elif kind not in kinds.NOUNS and len(worn) == 1:
        kind = worn[0]
    return plural(kind) if plural(kind) in PAIRS else re.sub("^t ?shirt", "t-shirt", kind)


@lru_cache(1 << 14)
def _noun(name: str) -> str:
    """What is sold, as against whom it is for."""
    words = [each for each in name.split() if "".join(plain_words(each)) not in _WEARERS]
    return head_noun(" ".join(words))
