"""Magento's (Adobe Commerce's) product CSV."""

import re
from collections.abc import Iterator
from datetime import datetime

from deixis.agents.shopping.catalogue.cells import IN_STOCK, NO, ON_ORDER, SOLD_OUT, YES, Stock
from deixis.agents.shopping.catalogue.products import SIZE, Product, Variant
from deixis.agents.shopping.catalogue.readers.base import (
    CatalogueReader,
    options,
    product,
    variants_of,
)
from deixis.agents.shopping.catalogue.records import Export, NotForSale, Record, grouped
from deixis.core.glimpses import Glimpse

_PUBLIC = {
    "brand": "manufacturer|brand",
    "colour": "color",
    "style": "style_general|style_bottom|style_bags",
    "features": "features_bags",
    **{name: name for name in ("material", "pattern", "climate", "activity", "gender", "sleeve")},
}
_PAIR = re.compile(r'(?:^|,)(\w+)=((?:"(?:[^"]|"")*"\|?)+(?=,|$)|.*?(?=,\w+=|$))', re.DOTALL)


class Magento(CatalogueReader):
    """The export from System, Data Transfer. Its default store view is read."""

    def recognises(self, file: Glimpse) -> bool:
        return file.has("sku", "product_type", "attribute_set_code|product_online")

    def products(self, export: Export) -> Iterator[tuple[Record, Product]]:
        skus = grouped(export.table("sku"), _default_sku)
        rows = {sku: first for sku, (first, *_) in skus.items()}
        for row in rows.values():
            row.add(_pairs(row.text("additional_attributes", "used")))
        parts = {
            sku: [*map(_pairs, row.text("configurable_variations").split("|"))]
            for sku, row in rows.items()
        }
        children = {each.get("sku") for own in parts.values() for each in own}
        for sku, (row, *again) in skus.items():
            if sku not in children:
                with row.reading():
                    yield _product(
                        row, {rows[e["sku"]]: e for e in parts[sku] if e.get("sku") in rows}
                    )
            for each in again:
                with each.reading():
                    raise ValueError(f'the SKU "{sku}" is on line {row.line} too')


def _default_sku(row: Record) -> str:
    if view := row.setting("store_view_code"):
        raise NotForSale(f'it is for the store view "{view}"')
    if not row.code("sku"):
        raise ValueError("it has no SKU")
    return row.code("sku")


def _pairs(text: str) -> dict[str, str]:
    """The values in `color=Red,size=M`, which may hold commas, and may be in quotes."""
    return {
        name: value[1:-1].replace('"|"', "|").replace('""', '"') if value[:1] == '"' else value
        for name, value in _PAIR.findall(text)
    }


def _product(row: Record, parts: dict[Record, dict[str, str]]) -> tuple[Record, Product]:
    name, sort = row.text("name"), row.setting("product_type")
    _must_be_enabled(row)
    if row.setting("visibility").startswith("not visible"):
        raise NotForSale(f'"{name}" is not visible by itself')
    if sort in ("grouped", "bundle"):
        raise NotForSale(f'"{name}" is made up of other products')
    labels = _pairs(row.text("configurable_variation_labels"))

    def child(each: Record) -> Variant:
        _must_be_enabled(each)
        own = {
            k: v for k, v in parts[each].items() if k not in ("sku", "price", "display", "image")
        }
        variant = _variant(each, [(labels.get(code, code), value) for code, value in own.items()])
        gone = row.setting("is_in_stock") in NO
        return variant.model_copy(update={"stock": SOLD_OUT}) if gone else variant

    if sort == "configurable":
        variants = variants_of(parts, child)
    else:
        variants = [_variant(row, [(SIZE, row.text("size"))])]
    paths = (each.split("/")[1:] for each in re.split(r"[,|](?! )", row.text("categories")))
    facts = {key: row.text(names).split("|") for key, names in _PUBLIC.items()}
    facts["category"] = [" > ".join(path) for path in paths]
    text = "<p>".join(filter(None, map(row.text, ("short_description", "description"))))
    hidden = row.text("hide_from_product_page", "used").split(",")
    files = [row.text("base_image"), *row.text("additional_images").split(",")]
    pictures = [_file(each) for each in files if each not in hidden]
    return product(row, row.code("sku"), name, {"description": text, **facts}, variants, pictures)


def _must_be_enabled(row: Record) -> None:
    if row.export.has("product_online") and row.setting("product_online") not in YES:
        raise NotForSale(f'"{row.text("name")}" is disabled')


def _variant(row: Record, chosen: list[tuple[str, str]]) -> Variant:
    def time(column: str, end: bool = False) -> datetime | None:
        # Of the locales that export dates with slashes, the American one has two-digit years.
        cell = row.cell(column, "used")
        return row.time(cell, end, "mdy" if re.match(r"\d\d?/\d\d?/\d\d\b", str(cell)) else None)

    return Variant(
        sku=row.code("sku"),
        options=options(chosen),
        price=row.price("price"),
        sale_price=row.price("special_price"),
        sale_from=time("special_price_from_date"),
        sale_until=time("special_price_to_date", end=True),
        stock=_stock(row),
        most=_own(row, "max_cart_qty", "use_config_max_sale_qty") or None,
        picture=_file(row.text("base_image")),
    )


def _own(row: Record, column: str, default: str) -> int | None:
    """A setting, unless the row leaves it to the store's config."""
    return None if row.setting(default) in YES else row.count(column, "used")


def _stock(row: Record) -> Stock:
    if _own(row, "manage_stock", "use_config_manage_stock") == 0:
        return IN_STOCK
    if row.setting("is_in_stock") in NO:
        return SOLD_OUT
    if (left := row.count("qty")) is None:
        return IN_STOCK
    left = max(left - (_own(row, "out_of_stock_qty", "use_config_min_qty") or 0), 0)
    if _own(row, "allow_backorders", "use_config_backorders"):
        return IN_STOCK if left else ON_ORDER
    return left


def _file(path: str) -> str:
    """Its paths start at the store's media folder."""
    return "" if path == "no_selection" else path.strip().lstrip("/")
