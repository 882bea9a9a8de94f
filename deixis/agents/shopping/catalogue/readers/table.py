"""A shop's own table: a row for each product, or for each size."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from deixis.agents.shopping import money
from deixis.agents.shopping.catalogue.cells import IN_STOCK, NO, SOLD_OUT, sizes_in, stock_in
from deixis.agents.shopping.catalogue.products import COLOUR, SIZE, Product, Variant
from deixis.agents.shopping.catalogue.readers.base import (
    CatalogueReader,
    options,
    product,
    shared_name,
    variants_of,
)
from deixis.agents.shopping.catalogue.records import Export, NotForSale, Record, cells_of, grouped
from deixis.agents.shopping.catalogue.report import is_private, spoken
from deixis.core.decision import Box
from deixis.core.glimpses import Glimpse, items
from deixis.core.rows import as_text, column_key
from deixis.language.lexicon import word_set
from deixis.language.tokens import folded

CORNERS = ("x0", "y0", "x1", "y1")
NAMES = [
    *("title", "product name", "item name", "product title", "product display name"),
    *("display name", "product", "item", "article", "description"),
]
_SALE = "(sale|special|offer)(price)?"
# Each usual column, with patterns for its name as `column_key` gives it, the best first.
_USUAL = {
    "id": ["id", "sku", "(item|product)id|(item|article)(number|no)|(item|product)?code|ref"],
    "sku": ["(variant)?sku"],
    "variant id": ["variantid"],
    "group": ["(parent|itemgroup|group)(id|sku|code)|parent|handle"],
    "box": ["(bounding)?box"],
    "image": ["(image|picture|photo|img)s?(path|file|url|link|src)?s?"],
    "link": ["(product)?(link|url)"],
    "price": [
        "price",
        "(unit|retail|list|item|product|selling|regular)?price(in)?(?!per|min|max|old)([a-z]{3})?",
        "preis|prix|precio|preço",
        "sales?price|cost(in)?([a-z]{3})?|rrp|msrp",
    ],
    "sale price": ["(sale|special|offer|discount|discounted|reduced|promo)price([a-z]{3})?"],
    "was": ["(compareat|was|old|original|regular|list)price([a-z]{3})?|was"],
    "sale from": [f"{_SALE}(from|starts?)(date)?"],
    "sale until": [f"{_SALE}(to|until|ends?)(date)?"],
    "currency": ["currency(code)?"],
    "sizes": ["(available)?sizes(available)?", "size|grösse|taille|talla"],
    "brand": ["brand(name)?", "make|maker|manufacturer"],
    "rating": [
        "rating",
        "(customer|average|avg|star|user)?ratings?|customerreview|reviewscore|stars",
    ],
    "colour": ["(base)?colou?rs?(name)?|farbe|couleur"],
    "material": ["materials?|fabric"],
    "category": ["(article|product|item)type", "(product|item|sub)?categor(y|ies)|type|kind"],
    "description": ["(product|long)?description"],
    "stock": [
        "(units|qty|quantity)?stock(level|count|quantity|qty)?|inventory|(qty|quantity)?onhand",
        "(units|qty|quantity)(instock|available)?",
    ],
    "available": ["(is)?instock|available|availability|stockstatus"],
}
_FACTS = ("brand", "rating", "material", "category", "description", "link")
_PUBLISHING = "published|is published|status|active|is active|visible|visibility|enabled|online"
_UNPUBLISHED = NO | word_set(
    "-1 draft archived hidden inactive disabled private pending unpublished unlisted discontinued"
)


def usual_columns(columns: Mapping[str, str]) -> dict[str, str]:
    """The column that holds each usual thing. `columns` are names, by their `column_key`."""
    found: dict[str, str] = {}
    free = dict(columns)
    for usual, patterns in _USUAL.items():
        keys = (key for pattern in patterns for key in free if re.fullmatch(pattern, key))
        if key := next(keys, None):
            found[usual] = free.pop(key)
    return found


class Table(CatalogueReader):
    """A plain table in CSV, Excel or JSON, for a file that no other reader recognises."""

    priority: ClassVar[int] = -1

    def recognises(self, file: Glimpse) -> bool:
        return True

    def products(self, export: Export) -> Iterator[tuple[Record, Product]]:
        sheets: dict[str, tuple[dict[str, str], list[Record]]] = {}
        for row in export.rows({"name": NAMES, "price": [], "id": ["sku"]}, "name"):
            columns, records = sheets.setdefault(row.sheet, ({}, []))
            named = {row.names["name"]: None, "name": row.cells["name"]}
            for cells in _flattened(cells_of(row), row.line):
                columns |= {column_key(name): name for name in cells if name not in named}
                records.append(export.record(cells, row.line, row.sheet))
                records[-1].cell(row.names["name"])
                records[-1].cells["name"] = as_text(row.cells["name"])
        numbers = {record: at for at, record in enumerate(export.records, 1)}
        for columns, records in sheets.values():
            yield from _Sheet.of(columns, records).products(numbers)


@dataclass
class _Sheet:
    records: list[Record]
    usual: dict[str, str]
    further: list[str]
    """The other columns that shoppers may see."""
    flags: bool
    """Whether a 1 under "in stock" says only yes."""

    @classmethod
    def of(cls, columns: dict[str, str], records: list[Record]) -> "_Sheet":
        usual = usual_columns(columns)
        read = {*map(column_key, [*usual.values(), *_PUBLISHING.split("|"), *CORNERS])}
        further = [
            name for key, name in columns.items() if key not in read and not is_private(name)
        ]
        states = {stock_in(each.cell(usual.get("available", ""))) for each in records}
        flags = not any(isinstance(each, int) and each > 1 for each in states)
        return cls(records, {name: usual.get(name, "") for name in _USUAL}, further, flags)

    def products(self, numbers: Mapping[Record, int]) -> Iterator[tuple[Record, Product]]:
        for rows in grouped(self.records, self._family).values():
            for group in self._products_among(rows):
                with group[0].reading():
                    yield self._product(group, numbers[group[0]])

    def _family(self, row: Record) -> Any:
        """The same for rows that may be one product."""
        usual, name = self.usual, row.text("name")
        if not name:
            raise ValueError("it has no name")
        alone = all(cell == name for cell in row.cells.values())
        if alone and usual["price"] and len(row.export.columns) > 2:
            raise ValueError(f'"{name}" stands alone, as a heading does')
        if any(row.setting(each) in _UNPUBLISHED for each in _PUBLISHING.split("|")):
            raise NotForSale(f'"{name}" is not published')
        group = row.code(usual["group"], "used")
        return group or (name.casefold(), row.text(usual["brand"]), row.text(usual["box"], "used"))

    def _products_among(self, rows: list[Record]) -> list[list[Record]]:
        """Rows of one name are one product if it has a row for each size, or they share an id."""
        usual, spelled = self.usual, dict[str, str]()
        for row in rows:  # "Red" and "RED" are one colour.
            if colour := row.text(usual["colour"]):
                same = spelled.setdefault(folded(colour).strip("."), colour)
                row.cells[column_key(usual["colour"])] = same
        looks = [(row.text(usual["colour"]), row.text(usual["sizes"])) for row in rows]
        by_size = len({colour for colour, _ in looks}) < len({*looks}) == len(rows)
        by_size &= not any(sizes_in(size)[1:] for _, size in looks)
        ids = {row.text(usual["id"]) for row in rows}
        together = by_size or rows[0].text(usual["group"], "used") or (len(ids) == 1 and all(ids))
        return [rows] if together else [[row] for row in rows]

    def _product(self, rows: list[Record], number: int) -> tuple[Record, Product]:
        usual, first = self.usual, rows[0]
        id_: Any = first.code(usual["group"], "used") or first.code(usual["id"]) or number
        if usual["id"] and id_ is number:
            raise ValueError("it has no id")
        first.export.report.numbered |= id_ is number
        id_ = (
            cell if type(cell := first.cell(usual["group"] or usual["id"], "used")) is int else id_
        )
        varying = [usual["colour"]] if len({r.text(usual["colour"]) for r in rows}) > 1 else []
        if len({(r.text(usual["colour"]), r.text(usual["sizes"])) for r in rows}) < len(rows):
            varying += [name for name in self.further if len({r.text(name) for r in rows}) > 1][:1]
        read = partial(self._variant, varying)
        variants = variants_of(rows, read) if rows[1:] else [read(first)]

        def given(column: str) -> Any:
            return next((cell for row in rows if (cell := row.cell(column)) is not None), None)

        facts = {spoken(name): given(name) for name in self.further if name not in varying}
        facts |= {name: given(usual[name]) for name in _FACTS}
        facts |= {} if usual["colour"] in varying else {COLOUR: given(usual["colour"])}
        stated = as_text(given(usual["currency"]))
        named = money.currency_in(stated) or stated or money.currency_in(spoken(usual["price"]))
        facts["currency"] = first.currency or named
        facts["price"] = given(usual["price"]) if variants and variants[0].price is None else None
        pictures = [each for row in rows for each in _pictures(row.cell(usual["image"]))]
        name = shared_name([row.text("name") for row in rows])
        _, made = product(first, id_, name, facts, variants, pictures)
        made.box = _box(first, usual["box"])
        return first, made

    def _variant(self, varying: list[str], row: Record) -> Variant:
        usual = self.usual
        cell = row.cell(usual["price"])
        in_words = cell is not None and money.amount_in(cell, row.export.decimal_mark) is None
        price = None if in_words else row.price(usual["price"])
        sale, was = row.price(usual["sale price"]) or None, row.price(usual["was"])
        if was and price is not None and was > price:
            price, sale = was, sale or price
        count, state = (stock_in(row.cell(usual[name])) for name in ("stock", "available"))
        state = IN_STOCK if state == 1 and self.flags else state
        own = [(name, row.text(name)) for name in varying]
        return Variant(
            sku=row.code(f"{usual['sku']}|{usual['id']}"),
            id=row.code(usual["variant id"], "used"),
            options=options([*own, (SIZE, sizes_in(row.cell(usual["sizes"])))]),
            price=sale if price is None else price,
            sale_price=sale,
            sale_from=row.time(row.cell(usual["sale from"], "used")),
            sale_until=row.time(row.cell(usual["sale until"], "used"), end=True),
            stock=state if count is None or state in (0, SOLD_OUT) else count,
            picture="".join(_pictures(row.cell(usual["image"]))[:1]) if varying else "",
        )


def _flattened(cells: Mapping[str, Any], line: int) -> list[dict[str, Any]]:
    """JSON's `"attributes": {...}` and `"price": {...}` as columns, and `variants` as rows."""
    flat: dict[str, Any] = {}
    for name, cell in cells.items():
        if not isinstance(cell, dict):
            flat |= {} if name == "variants" and items(cell) else {name: cell}
        elif is_private(name) and not re.fullmatch("prices?", name):
            flat[name] = cell
        else:
            flat |= {name if key in ("amount", "value") else key: cell[key] for key in cell}
    return [
        flat | {"parent": flat.get("id", flat.get("sku", line))} | _flattened(each, line)[0]
        for each in items(cells, "variants")
    ] or [flat]


def _pictures(cell: Any) -> list[str]:
    parts = (
        cell
        if isinstance(cell, list)
        else re.split(r"(?i)[|\n]|(?<=\.jpg|\.png|jpeg|webp)[,;]", as_text(cell))
    )
    return [text for each in parts if (text := as_text(each))]


def _box(row: Record, column: str) -> Box | None:
    given = row.cell(column, "used")
    if all(corner in row.cells for corner in CORNERS):
        given = [row.cell(corner, "used") for corner in CORNERS]
    elif not as_text(given).strip("[]() "):
        return None
    text = as_text(given).strip("[]() ")
    parts = given if isinstance(given, list) else re.split(r"[\s,;|]+", text)
    try:
        x0, y0, x1, y1 = (float(as_text(each).replace(",", ".")) for each in parts)
    except ValueError:
        raise ValueError("the box is not four numbers: x0, y0, x1, y1") from None
    if not (x0 < x1 and y0 < y1 and math.isfinite(x1 - x0 + y1 - y0)):
        raise ValueError("the box has no area: give its corners x0, y0, x1, y1, not its size")
    if max(x1, y1) <= 1:
        raise ValueError("the box is in fractions of the picture: give it in pixels")
    return x0, y0, x1, y1
