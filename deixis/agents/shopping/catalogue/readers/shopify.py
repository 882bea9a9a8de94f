"""Shopify's product CSV, under its old and new headers, and its `products.json`."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from deixis.agents.shopping.catalogue.cells import IN_STOCK, NO, ON_ORDER, SOLD_OUT, YES, Stock
from deixis.agents.shopping.catalogue.products import Product, Variant
from deixis.agents.shopping.catalogue.readers.base import (
    CatalogueReader,
    options,
    product,
    variants_of,
)
from deixis.agents.shopping.catalogue.records import Export, NotForSale, Record, grouped
from deixis.core import cells
from deixis.core.glimpses import Glimpse, dig, items
from deixis.core.rows import as_text

_HANDLE, _PRICE = "Handle|URL handle", "Variant Price|Price"
_TRACKER = "Variant Inventory Tracker|Inventory tracker"
_NUMBERS = (1, 2, 3)


class Shopify(CatalogueReader):
    """The product CSV, the storefront's `products.json`, or the Admin API's list of products."""

    def recognises(self, file: Glimpse) -> bool:
        if file.is_json:
            return file.has("title", "variants", "option1|body_html")
        return file.has(_HANDLE, "Title", "Option1 Value|Variant Price|Published on online store")

    def products(self, export: Export) -> Iterator[tuple[Record, Product]]:
        for first, rows, pictures in (_from_json if export.file.is_json else _from_csv)(export):
            with first.reading():
                yield _product(first, rows, pictures)


Found = Iterator[tuple[Record, list[Record], list[str]]]
"""Each product's own row, its variants' rows and its pictures."""


def _from_csv(export: Export) -> Found:
    records = export.table(*_HANDLE.split("|"))
    for rows in grouped(records, lambda row: row.setting(f"{_HANDLE}|Title")).values():
        first = next((row for row in rows if row.text("Title")), rows[0])
        # A row with neither is there for one more picture.
        sold = [row for row in rows if row.text(f"Option1 Value|{_PRICE}")] or [first]
        yield first, sold, [row.text("Image Src|Product image URL") for row in rows]


def _from_json(export: Export) -> Found:
    for line, value in cells.records(export.file.path):
        for each in items(value, "products") or items([dig(value, "product") or value]):
            pictures = {
                image.get("id"): as_text(image.get("src")) for image in items(each, "images")
            }
            own = {k: v for k, v in each.items() if k not in ("variants", "options", "images")}
            own |= {f"Option{n} Name": dig(each, "options", n - 1, "name") for n in _NUMBERS}
            own["Published"] = each.get("published_at", True) is not None
            rows = [export.record(_as_row(v, pictures), line) for v in items(each, "variants")]
            yield export.record(own, line), rows, [*pictures.values()]


def _as_row(variant: dict[str, Any], pictures: dict[Any, str]) -> dict[str, Any]:
    names = {"id": "Variant ID", "inventory_management": "Inventory tracker"}
    names |= {f"option{n}": f"Option{n} Value" for n in _NUMBERS}
    picture = dig(variant, "featured_image", "src") or pictures.get(variant.get("image_id", ""))
    return {names.get(key, key): value for key, value in variant.items()} | {
        "Variant Image": picture
    }


def _product(first: Record, rows: list[Record], pictures: list[str]) -> tuple[Record, Product]:
    name, published = first.text("Title"), first.setting("Published|Published on online store")
    if published in NO or first.setting("Status") not in ("", "active"):
        raise NotForSale(f'"{name}" is not published')
    names = [first.text(f"Option{n} Name") for n in _NUMBERS]
    if not rows[1:] and names[0] == "Title":  # What Shopify gives a product that has no options.
        names = []
    tags = first.cell("Tags")
    facts = {
        "description": first.text("Body (HTML)|Description"),
        "brand": first.text("Vendor"),
        "category": [first.text("Type|product_type"), first.text("Product Category")],
        "tags": tags if isinstance(tags, list) else as_text(tags).split(","),
    }
    variants = variants_of(rows, partial(_variant, names))
    return product(first, first.code(_HANDLE) or name, name, facts, variants, pictures)


def _variant(names: Sequence[str], row: Record) -> Variant:
    price, before = row.price(_PRICE), row.price("Variant Compare At Price|Compare-at price")
    reduced = price is not None and before is not None and before > price
    values = [row.text(f"Option{n} Value") for n in _NUMBERS]
    return Variant(
        sku=row.code("Variant SKU|SKU"),
        id=row.code("Variant ID", "used"),
        options=options(zip(names, values, strict=False)),
        price=before if reduced else price,
        sale_price=price if reduced else None,
        stock=_stock(row),
        picture=row.text("Variant Image|Variant image URL"),
    )


def _stock(row: Record) -> Stock:
    count = row.count("Variant Inventory Qty|Inventory quantity")
    policy = row.setting(
        "Variant Inventory Policy|Continue selling when out of stock|inventory_policy"
    )
    if available := row.setting("available"):
        return IN_STOCK if available in YES else SOLD_OUT
    if row.export.has(_TRACKER) and not row.setting(_TRACKER):
        return IN_STOCK  # Shopify sells an untracked variant whatever its quantity.
    if policy in ("continue", *YES):
        return IN_STOCK if count else ON_ORDER
    return count
