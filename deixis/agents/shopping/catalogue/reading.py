"""Reading a catalogue file into products, with a report on it."""

import os
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from deixis.agents.shopping import money
from deixis.agents.shopping.catalogue.downloads import downloaded, is_url
from deixis.agents.shopping.catalogue.products import Product
from deixis.agents.shopping.catalogue.readers.base import CatalogueReader
from deixis.agents.shopping.catalogue.records import Export, Record
from deixis.agents.shopping.catalogue.report import Report, is_private
from deixis.core import registry
from deixis.core.errors import UserError
from deixis.core.glimpses import Glimpse
from deixis.core.tables import UNREADABLE

MAX_PRODUCTS = 100_000
Locate = Callable[[str], Path | None]


class Listing(NamedTuple):
    products: list[Product]
    report: Report
    urls: list[str]
    """Those of all the products' pictures."""


def read_catalogue(
    path: Path | str, locate: Locate | None = None, shows: Collection[str] = (), currency: str = ""
) -> Listing:
    """The products that a file has for sale, with only what shoppers may know of them.

    `locate` gives the file that a picture's cell names. By default that is a path from the
    catalogue's folder, so pass your own for a catalogue that someone else has uploaded.
    `shows` are further columns to make public, and `currency` is for prices that name none.
    """
    path = Path(path)
    if not path.is_file():
        raise UserError(f"{path} is a folder." if path.is_dir() else f"{path}: no such file.")
    file = Glimpse(path, "", []) if path.suffix.lower() in UNREADABLE else Glimpse.of(path)
    reader, export = CatalogueReader.suiting(file), Export(file, shows)
    assert reader
    found: dict[str, tuple[Record, Product]] = {}
    for row, each in reader.products(export):
        with row.reading():
            first, kept = found.setdefault(str(each.id), (row, each))
            if kept != each:
                raise ValueError(f'the id "{each.id}" is that of {first.unit} {first.line} too')
        if len(found) > MAX_PRODUCTS:
            raise UserError(f"{path} has over {MAX_PRODUCTS:,} products: split it by department.")
    products, report = [each for _, each in found.values()], export.report
    if not products:
        why = "".join([*report.skipped, *report.left_out][:1])
        raise UserError(f"{path} lists no items for sale. {why}".strip())
    for each in products if currency else ():
        each.attributes.setdefault("currency", money.currency_in(currency) or currency)
    folder = path.absolute().parent
    urls = _find_pictures(
        products, locate or (lambda name: folder / name.replace("\\", "/")), report
    )
    report.reader = registry.name_of(type(reader))
    _count(products, export)
    return Listing(products, report, urls)


def _find_pictures(products: list[Product], locate: Locate, report: Report) -> list[str]:
    """Leave each product with the paths of those of its pictures that are on this machine."""
    files: dict[str, str] = {}
    for name in dict.fromkeys(name for each in products for name in each.pictures):
        file = downloaded(name) if is_url(name) else locate(name)
        files[name] = str(file) if file and os.path.isfile(file) else ""  # noqa: PTH113
    for each in products:
        each.pictured = bool(each.pictures)
        each.pictures = [*filter(None, map(files.get, each.pictures))]
        for variant in each.variants:
            variant.picture = files.get(variant.picture, "")
    report.missing_pictures = [name for name in files if not (files[name] or is_url(name))]
    report.picture_urls = sum(is_url(name) and not files[name] for name in files)
    return [*filter(is_url, files)]


def _count(products: list[Product], export: Export) -> None:
    report, now = export.report, datetime.now(UTC)
    report.products, report.variants = len(products), sum(len(each.variants) for each in products)
    for each in products:
        prices = [(variant.price_at(now), variant.price) for variant in each.variants]
        report.unpriced += all(at is None for at, _ in prices) and "price" not in each.attributes
        report.on_sale += any(at != regular for at, regular in prices)
        report.sold_out += all(variant.sold_out for variant in each.variants)
    for key, name in export.columns.items():
        use = export.uses.get(key) or ("hidden" if is_private(name) else "unused")
        getattr(report, use).append(name)
