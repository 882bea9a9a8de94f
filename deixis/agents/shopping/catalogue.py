"""A shop's own list of items, read into objects that can be talked about."""

import json
import math
import re
from collections.abc import Callable, Collection, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from deixis.agents.shopping import money
from deixis.core.decision import Box
from deixis.core.errors import UserError
from deixis.core.reference import Id
from deixis.core.rows import PLACEHOLDER, Row, as_text, column_key
from deixis.core.scene import SceneObject
from deixis.core.tables import read_table
from deixis.language import kinds
from deixis.language.english import listed, plural
from deixis.language.lexicon import PAIRS
from deixis.language.vocabulary import colour_words, head_noun

MAX_ITEMS = 50_000
MAX_CELL = 20_000

CORNERS = ("x0", "y0", "x1", "y1")
COLUMNS = {
    "id": ["sku", "item id", "product id", "item number", "article number", "code", "ref"],
    "name": [
        "title",
        "product name",
        "item name",
        "product title",
        "product",
        "item",
        "description",
    ],
    "box": ["bounding box"],
    "image": ["picture", "photo", "image path", "image file", "img"],
}
# Each usual attribute, with a pattern for its column's name as `column_key` gives it.
_USUAL = {
    "price": r"(unit|retail|list|item|product|selling)?price(in)?([a-z]{3})?",
    "currency": r"currency(code)?",
    "sizes": r"(available)?sizes(available)?",
    "brand": r"brand(name)?|make|maker|manufacturer|vendor",
    "rating": r"(customer|average|avg|star|user)?ratings?|customerreview|reviewscore|stars",
    "colour": r"colou?rs?(name)?",
    "material": r"materials?|fabric",
    "category": r"(product|item)?(category|type)|kind",
    "stock": r"(units|qty|quantity)?(in)?stock(level|count|quantity)?|inventory"
    r"|available|availability|quantity|qty",
}
_SECOND_CHOICE = {"price": r"cost(in)?([a-z]{3})?|rrp|msrp", "sizes": "size"}
_PRIVATE = re.compile(
    r"\b(?:costs?|cogs|margins?|mark ?up|profits?|suppliers?|wholesale|(?:buy|purchase|trade) price"
    r"|notes?|comments?|internal|private)\b"
)
_PUBLISHING = ("published", "is published", "status", "active", "is active", "visible", "enabled")
_UNPUBLISHED = ("false", "no", "0", "-1", "draft", "archived", "hidden", "inactive", "disabled")


Locate = Callable[[str], Path | None]


def read_catalogue(
    path: Path | str, locate: Locate | None = None, shows: Collection[str] = ()
) -> list[SceneObject]:
    """The items of a CSV, JSON or Excel file, with the usual attributes under their usual names.

    `locate` gives the file that an `image` cell names. By default that is a path from the
    catalogue's folder, so pass your own for a catalogue that someone else has uploaded.
    Drafts are left out, as are columns such as cost and supplier unless they are among `shows`.
    """
    folder = Path(path).absolute().parent
    locate = locate or (lambda name: None if "://" in name else folder / name.replace("\\", "/"))
    rows = list(islice(read_table(path, COLUMNS, required=["name"]), MAX_ITEMS + 1))
    if len(rows) > MAX_ITEMS:
        raise UserError(f"{path} has over {MAX_ITEMS:,} items: split it by department.")
    if not rows:
        raise UserError(f"{path} lists no items.")
    cells = [usual_names(_flattened(row.extra)) for row in rows]
    mark = money.decimal_mark(each.get("price") for each in cells)
    shown = set(map(column_key, shows))
    items: dict[str, tuple[SceneObject, int]] = {}
    for number, (row, attributes) in enumerate(zip(rows, cells, strict=True), 1):
        states = [as_text(attributes.get(name)).lower() for name in _PUBLISHING]
        if any(state in _UNPUBLISHED for state in states):
            continue
        public = {
            k: v for k, v in attributes.items() if column_key(k) in shown or not _PRIVATE.search(k)
        }
        try:
            item = _item(row, public, mark, number, locate)
        except UserError:
            raise
        except ValueError as error:
            raise row.error(str(error)) from error
        first, line = items.setdefault(str(item.id), (item, row.line))
        if first != item:
            raise row.error(f'the id "{item.id}" is on line {line} too: give each item its own')
    if not items:
        raise UserError(f"{path} lists no item that is published.")
    return [item for item, _ in items.values()]


def usual_names(cells: Mapping[str, Any]) -> dict[str, Any]:
    """The cells that hold something, with "Price (EUR)" as `price` and `currency`, and so on."""
    keys = {name: column_key(name) for name in cells}
    renamed: dict[str, str] = {}
    for usual, pattern in (*_USUAL.items(), *_SECOND_CHOICE.items()):
        names = [name for name, key in keys.items() if re.fullmatch(pattern, key)]
        if names and usual not in renamed.values():
            renamed[min(names, key=lambda name: keys[name] != usual)] = usual
    attributes = {}
    for name, cell in cells.items():
        if as_text(cell) in ("", "[]", "{}") or PLACEHOLDER.fullmatch(as_text(cell)):
            continue
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\s_]+", " ", name).strip().lower()
        attributes[renamed.get(name, spaced)] = cell
        if renamed.get(name) == "price" and money.currency_in(spaced):
            attributes.setdefault("currency", money.currency_in(spaced))
    return attributes


def typed(cells: Mapping[str, Any], mark: str = "") -> dict[str, Any]:
    """Attributes as JSON values: numbers for prices and ratings, a list of sizes, else text."""
    attributes = {name: _as_words(cell) for name, cell in cells.items()}
    if long := next((name for name, text in attributes.items() if len(text) > MAX_CELL), None):
        raise ValueError(f"the {long} has over {MAX_CELL:,} characters")
    values: dict[str, Any] = dict(attributes)
    if "price" in cells:
        given = attributes.get("currency", "")
        price = money.amount_in(cells["price"], mark)
        own = "" if price is None else money.currency_in(attributes["price"])
        if currency := own or money.currency_in(given) or given:
            values["currency"] = currency
        if price is not None and not 0 <= price < math.inf:
            raise ValueError(f'the price "{attributes["price"]}" is not zero or more')
        values["price"] = attributes["price"] if price is None else price
    if stars := re.fullmatch(
        r"(\d+(?:[.,]\d+)?)( ?(stars?|/ ?5|out of 5))?", attributes.get("rating", "")
    ):
        values["rating"] = float(stars[1].replace(",", "."))
    if "stock" in cells:
        values["stock"] = re.sub(r"^(\d+)\.0$", r"\1", attributes["stock"])
    if "sizes" in cells:
        sizes = attributes["sizes"].strip("[]")
        spaced = re.fullmatch(r"((\d?X*[SML]|\d+)( +|$))+", sizes)
        parts = sizes.split() if spaced else re.split(r"[|;,/\n]", sizes)
        values["sizes"] = [size for part in parts if (size := part.strip(" '\""))]
    return values


def _item(row: Row, cells: dict[str, Any], mark: str, number: int, locate: Locate) -> SceneObject:
    name = " ".join(row.text("name").split())
    if not name:
        raise ValueError("the item has no name")
    box = _box(row, cells)
    attributes = typed({"name": name, **cells}, mark)
    attributes.pop("image", None)
    if row.given("image") and (image := locate(row.given("image"))):
        attributes["image"] = str(image)
    colours = colour_words(attributes.get("colour") or name)
    if colours and "colour" not in attributes:
        attributes["colour"] = listed(colours)
    kind = _kind(name, attributes.get("category", ""))
    colour = attributes.get("colour", "").lower()
    named = colour_words(name) or colour in name.lower() or len(colour.split()) > 3
    return SceneObject(
        id=_id(row, number),
        description=name if named else f"{colour} {re.sub('^[Tt]he ', '', name)}",
        kind=kind,
        colours=colours,
        box=box,
        attributes=attributes,
    )


def _kind(name: str, category: str) -> str:
    kind, sort = head_noun(name), head_noun(category)
    # "Of Mice and Men" is a book, but a cap under "Hats and scarves" is no scarf.
    overrules = kinds.is_particular(sort) and not re.search(r"[&,/]| and ", category)
    if (overrules and not kinds.fit(sort, kind)) or (
        sort in kinds.NOUNS and kind not in kinds.NOUNS
    ):
        kind = sort
    return plural(kind) if plural(kind) in PAIRS else kind.replace("t shirt", "t-shirt")


def _id(row: Row, number: int) -> Id:
    if "id" not in row.cells:
        return number
    if not row.id("id"):
        raise ValueError("the item has no id")
    return row.cells["id"] if type(row.cells["id"]) is int else row.id("id")


def _box(row: Row, cells: dict[str, Any]) -> Box | None:
    given = row.cells.get("box")
    if all(corner in cells for corner in CORNERS):
        given = [cells.pop(corner) for corner in CORNERS]
    elif not row.given("box").strip("[]() "):
        return None
    if isinstance(given, dict):
        given = [given.get(corner) for corner in CORNERS]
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


def _flattened(extra: Mapping[str, Any]) -> dict[str, Any]:
    """JSON's `"attributes": {...}` and `"price": {"amount": ...}` as columns."""
    cells: dict[str, Any] = {}
    for name, cell in extra.items():
        if isinstance(cell, dict):
            cells |= {name if key in ("amount", "value") else key: cell[key] for key in cell}
        else:
            cells[name] = cell
    return cells


def _as_words(cell: Any) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, list):
        return ", ".join(as_text(each) for each in cell)
    return json.dumps(cell) if isinstance(cell, dict) else " ".join(as_text(cell).split())
