"""Square's item library."""

import re
from collections.abc import Iterator
from functools import partial

from deixis.agents.shopping.catalogue.cells import IN_STOCK, NO, YES
from deixis.agents.shopping.catalogue.products import SIZE, Product, Variant
from deixis.agents.shopping.catalogue.readers.base import (
    CatalogueReader,
    options,
    product,
    variants_of,
)
from deixis.agents.shopping.catalogue.records import Export, NotForSale, Record, grouped
from deixis.core.glimpses import Glimpse
from deixis.language.closed_forms import size_among

_LETTERED = ("XXS", "XS", "S", "M", "L", "XL", "XXL")


class Square(CatalogueReader):
    """The export from Items. Stock is that of all locations together."""

    def recognises(self, file: Glimpse) -> bool:
        return file.has("Item Name", "Variation Name", "Token|Reference Handle|Price")

    def products(self, export: Export) -> Iterator[tuple[Record, Product]]:
        records = export.table("Item Name")
        for rows in grouped(records, _item).values():
            with rows[0].reading():
                yield _product(rows)


def _item(row: Record) -> str:
    name, state = row.text("Item Name"), row.setting("Square Online Item Visibility|Visibility")
    if row.setting("Archived") in YES or row.setting("Sellable") in NO:
        raise NotForSale(f'"{name}" is archived or not sellable')
    if state in ("hidden", "unavailable", "private"):
        raise NotForSale(f'"{name}" is {state} online')
    return name


def _product(rows: list[Record]) -> tuple[Record, Product]:
    first, names = rows[0], [row.text("Variation Name") for row in rows]
    # A variation that is only named, with no options, is mostly a size.
    sized = any(size_among(_LETTERED, name) or name[:1].isdigit() for name in names)
    option = SIZE if sized else "option" if rows[1:] else ""
    categories = re.sub(r" \([A-Z0-9]{20,}\)", "", first.text("Categories|Category"))
    facts = {
        "description": next(filter(None, (row.text("Description") for row in rows)), ""),
        "category": re.split(r"(?<!\\),", categories),
        "link": first.text("Permalink") * ("://" in first.text("Permalink")),
    }
    variants = variants_of(rows, partial(_variant, option))
    facts["price"] = "on request" * all(each.price is None for each in variants)
    id_ = first.code("SKU") or first.code("Token", "used") or first.text("Item Name")
    return product(first, id_, first.text("Customer-facing Name|Item Name"), facts, variants)


def _variant(option: str, row: Record) -> Variant:
    chosen = [(row.text(f"Option Name {n}"), row.text(f"Option Value {n}")) for n in range(1, 7)]
    places = [
        key.removeprefix("currentquantity")
        for key in row.export.columns
        if key.startswith("currentquantity")
    ]
    counts = [
        row.count(f"currentquantity{at}") for at in places if row.setting(f"enabled{at}") not in NO
    ]
    known = [each for each in counts if each is not None]
    return Variant(
        sku=row.code("SKU"),
        id=row.code("Token", "used"),
        options=options(chosen) or options([(option, row.text("Variation Name") * bool(option))]),
        price=None if row.text("Price").lower() == "variable" else row.price("Price"),
        sale_price=row.price("Online Sale Price"),
        stock=sum(known) if known else IN_STOCK,
    )
