"""A Google Merchant Center feed, as a table or as XML."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from deixis.agents.shopping.catalogue.cells import stock_in
from deixis.agents.shopping.catalogue.products import COLOUR, SIZE, Product, Variant
from deixis.agents.shopping.catalogue.readers.base import (
    CatalogueReader,
    options,
    product,
    shared_name,
    variants_of,
)
from deixis.agents.shopping.catalogue.records import Export, Record, grouped
from deixis.core.errors import UserError, first_line
from deixis.core.glimpses import Glimpse

_VARYING = {COLOUR: "color", **{e: e for e in ("material", "pattern", "age group", "gender")}}


class GoogleMerchant(CatalogueReader):
    """Tab-separated text, RSS 2.0 or Atom, with its attributes' names in English."""

    def recognises(self, file: Glimpse) -> bool:
        own = "image_link|item_group_id|google_product_category|sale_price_effective_date"
        return _is_xml(file) or file.has("id", "title", "availability", own)

    def products(self, export: Export) -> Iterator[tuple[Record, Product]]:
        records = [*_from_xml(export)] if _is_xml(export.file) else export.table("title")
        for rows in grouped(records, lambda row: row.setting("item_group_id") or row).values():
            with rows[0].reading():
                yield _product(rows)


def _is_xml(file: Glimpse) -> bool:
    return bool(re.match(r"\s*<(\?xml|rss|feed)\b", file.text))


def _from_xml(export: Export) -> Iterator[Record]:
    try:
        for _, element in iterparse(export.file.path):
            if element.tag.rpartition("}")[2] in ("item", "entry"):
                cells: dict[str, list[str]] = {}
                for each in element:
                    text = "".join(each.itertext()).strip() or each.get("href", "")
                    cells.setdefault(each.tag.rpartition("}")[2], []).append(text)
                own = {
                    k: v if v[1:] and k not in ("title", "link") else v[0] for k, v in cells.items()
                }
                yield export.record(own, len(export.records) + 1, unit="item")
                element.clear()
    except (ParseError, DefusedXmlException, LookupError) as error:
        raise UserError(f"{export.file.path} is not valid XML ({first_line(error)}).") from None


def _product(rows: list[Record]) -> tuple[Record, Product]:
    first = rows[0]
    varying = {
        k: column for k, column in _VARYING.items() if len({r.text(column) for r in rows}) > 1
    }
    looks = {tuple(map(row.text, [*varying.values(), "size"])) for row in rows}
    varying |= {"option": "title"} if len(looks) < len(rows) else {}
    variants = variants_of(rows, partial(_variant, varying))
    taxonomy = first.text("google_product_category")
    facts = {name: first.text(column) for name, column in _VARYING.items() if name not in varying}
    facts |= {name: first.text(name) for name in ("brand", "condition", "link")}
    known = {
        "description": first.cell("description|summary"),
        "highlights": first.cell("product_highlight"),
        "category": [*_listed(first, "product_type"), taxonomy * (not taxonomy.isdigit())],
    }
    id_ = first.code("item_group_id", "used") or first.code("id")
    if not id_:
        raise ValueError("it has no id")
    name = first.text("item_group_title") or shared_name([row.text("title") for row in rows])
    pictures = [first.text("image_link"), *_listed(first, "additional_image_link")]
    return product(first, id_, name, facts | known, variants, pictures)


def _variant(varying: dict[str, str], row: Record) -> Variant:
    start, _, end = row.text("sale_price_effective_date", "used").partition("/")
    chosen = [(name, row.text(column)) for name, column in (varying | {SIZE: "size"}).items()]
    return Variant(
        sku=row.code("id"),
        options=options(chosen),
        price=row.price("price"),
        sale_price=row.price("sale_price"),
        sale_from=row.time(start.strip()),
        sale_until=row.time(end.strip(), end="T" not in end),
        stock=stock_in(row.cell("availability")),
        picture=row.text("image_link"),
    )


def _listed(row: Record, column: str) -> list[str]:
    cell = row.cell(column)
    return cell if isinstance(cell, list) else [e.strip('" ') for e in row.text(column).split(",")]
