"""WooCommerce's product CSV."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import count, takewhile

from deixis.agents.shopping.catalogue.cells import IN_STOCK, NO, ON_ORDER, SOLD_OUT, YES, Stock
from deixis.agents.shopping.catalogue.products import SIZE, SOLD_AT, Product, Variant
from deixis.agents.shopping.catalogue.readers.base import (
    CatalogueReader,
    options,
    product,
    variants_of,
)
from deixis.agents.shopping.catalogue.records import Export, NotForSale, Record, grouped
from deixis.agents.shopping.catalogue.report import is_private
from deixis.core.glimpses import Glimpse

_MEASURE = r"(?i)(weight|length|width|height) \("


class WooCommerce(CatalogueReader):
    """The export from Products, with its headers in English."""

    def recognises(self, file: Glimpse) -> bool:
        own = "Visibility in catalog|Is featured?|Backorders allowed?|Attribute 1 name|Tax status"
        return file.has("Type", "Name", "Regular price", own)

    def products(self, export: Export) -> Iterator[tuple[Record, Product]]:
        rows = export.table("Regular price")
        families = grouped(
            rows, lambda r: "variation" in r.setting("Type") and r.code("Parent", "used")
        )
        for row in families.pop(False, ()):
            with row.reading():
                keys = (f"id:{row.code('ID', 'used')}", row.code("SKU") or None)
                yield _product(row, [each for key in keys for each in families.pop(key, ())])
        for orphan in (each for family in families.values() for each in family):
            with orphan.reading():
                raise ValueError("its parent is not in the file")


def _product(row: Record, variations: list[Record]) -> tuple[Record, Product]:
    name, sort = row.text("Name"), row.setting("Type")
    _must_be_published(row)
    if row.setting("Visibility in catalog") == "hidden":
        raise NotForSale(f'"{name}" is hidden from the catalogue')
    if "grouped" in sort:
        raise NotForSale(f'"{name}" only groups other products')
    own = _attributes(row)
    varied = {name for each in variations for name in _attributes(each)}
    shown = {k: v for k, v in _attributes(row, visible=True).items() if not is_private(k)}
    facts = options((name, values) for name, values in shown.items() if name not in varied)
    sizes = {SIZE: facts.pop(SIZE)} if SIZE in facts else {}
    if "variable" in sort:
        variants = variants_of(variations, partial(_variation, row, own))
    else:
        variants = [_variant(row, row, sizes)]
    texts = (row.text(each) for each in ("Short description", "Description"))
    known = {
        "description": "<p>".join(text.replace("\\n", "\n") for text in texts if text),
        "brand": _values(row.text("Brands")),
        "category": _values(row.text("Categories")),
        "tags": _values(row.text("Tags")),
        SOLD_AT: row.text("External URL") * ("external" in sort),
    }
    measures = (name for name in row.export.columns.values() if re.match(_MEASURE, name))
    known |= {name.lower(): row.text(name) for name in measures}
    filled = {key: value for key, value in known.items() if value}
    id_ = row.code("SKU") or row.code("ID", "used") or name
    return product(row, id_, name, facts | filled, variants, _values(row.text("Images")))


def _must_be_published(row: Record) -> None:
    if row.export.has("Published") and row.setting("Published") not in YES:
        raise NotForSale(f'"{row.text("Name")}" is not published')


def _variation(parent: Record, offered: dict[str, list[str]], row: Record) -> Variant:
    _must_be_published(row)
    if row.price("Regular price") is None:
        raise NotForSale(f'"{row.text("Name")}" has no price')
    # An empty value stands for any of the parent's.
    own = [(name, values or offered.get(name, [])) for name, values in _attributes(row).items()]
    return _variant(row, parent, options(own))


def _variant(row: Record, parent: Record, chosen: dict[str, list[str]]) -> Variant:
    inherits = row.setting("Stock") in ("", "parent") and row is not parent
    shares = inherits and parent.count("Stock") is not None
    return Variant(
        sku=row.code("SKU") or parent.code("SKU"),
        id=row.code("ID", "used"),
        options=chosen,
        price=row.price("Regular price"),
        sale_price=row.price("Sale price"),
        sale_from=row.time(row.cell("Date sale price starts", "used")),
        sale_until=row.time(row.cell("Date sale price ends", "used"), end=True),
        stock=_stock(parent if shares else row),
        shares_stock=shares,
        most=1 if parent.setting("Sold individually?") in YES else None,
        picture="".join(_values(row.text("Images"))[:1]),
    )


def _stock(row: Record) -> Stock:
    state = row.text("In stock?").lower()
    left = None if row.setting("Stock") == "parent" else row.count("Stock")
    if state in NO or state == ON_ORDER:
        return SOLD_OUT if state in NO else ON_ORDER
    if left is not None and row.setting("Backorders allowed?") in ("notify", *YES):
        return IN_STOCK if left else ON_ORDER
    return IN_STOCK if left is None else left


def _attributes(row: Record, visible: bool = False) -> dict[str, list[str]]:
    columns = takewhile(
        lambda at: row.export.has(f"{at} name"), (f"Attribute {n}" for n in count(1))
    )
    return {
        row.text(f"{at} name"): _values(row.text(f"{at} value(s)"))
        for at in columns
        if row.text(f"{at} name") and not (visible and row.setting(f"{at} visible") in NO)
    }


def _values(text: str) -> list[str]:
    parts = (each.strip().replace("\\,", ",") for each in re.split(r"(?<!\\),", text))
    return [*filter(None, parts)]
