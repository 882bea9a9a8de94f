"""A shop as the API gives it: products as cards, and the cart."""

import json
from pathlib import Path

from deixis.agents.conversation import Conversation
from deixis.agents.shopping import money
from deixis.agents.shopping.cart import Line
from deixis.agents.shopping.replies import value_of
from deixis.agents.shopping.shop import Shop, in_stock
from deixis.core.reference import Referent
from deixis.graphs.turn import ChatReply
from deixis.language.english import capitalised
from deixis.web.api.fields import Shown
from deixis.web.callers import Caller

PAGE = 48
REPORT = "report.json"


class Card(Shown):
    id: str
    name: str
    price: str
    was: str
    """The price before a sale."""
    options: list[str]
    sold_out: bool
    pictured: bool


class CartLine(Line):
    key: str
    """Names the line in a request to change it."""
    title: str
    amount: str
    """Of the whole line, as it is shown."""


class Cart(Shown):
    lines: list[CartLine]
    total: str


class CatalogueReport(Shown):
    summary: str
    warnings: list[str]
    sections: dict[str, list[str]]


class ShopState(Shown):
    demo: bool
    fixed: bool
    """Whether the catalogue is one that the caller cannot replace."""
    edition: str | None
    """Changes with the catalogue."""
    cards: list[Card]
    """The products that the reply is about."""
    cart: Cart
    report: CatalogueReport | None
    """Of a catalogue that the caller uploaded. It names drafts and hidden columns."""


def shop_state(
    conversation: Conversation, last: ChatReply, caller: Caller, folder: Path
) -> ShopState:
    shop: Shop = conversation.context
    meant = shop.referents([each.id for each in (last.candidates or last.referents)[:PAGE]])
    saved = next(folder.glob(f"*/{REPORT}"), None)
    return ShopState(
        demo=shop.is_demo,
        fixed=caller.is_shopper or bool(getattr(conversation.agent, "catalogue", None)),
        edition=shop.goods.edition if shop.has_catalogue else None,
        cards=[card_of(each, shop) for each in meant if shop.is_listed(each)],
        cart=cart_of(shop),
        report=saved and CatalogueReport.model_validate_json(saved.read_bytes()),
    )


def card_of(item: Referent, shop: Shop) -> Card:
    several = "highest price" in item.attributes
    options = shop.product(item).options.items()
    return Card(
        id=str(item.id),
        name=capitalised(item.description),
        price="From " * several + value_of(item, "price"),
        was="" if several else value_of(item, "regular price"),
        options=[f"{capitalised(name)}: {', '.join(own)}" for name, own in options if own[1:]],
        sold_out=in_stock(item) == 0,
        pictured=bool("image" in item.attributes or (item.box and shop.view.scene.picture)),
    )


def cart_of(shop: Shop) -> Cart:
    return Cart(lines=[*map(_line, shop.cart.lines)], total=shop.cart.total)


def _line(line: Line) -> CartLine:
    amount = None if line.price is None else money.exactly(line.price) * line.quantity
    return CartLine(
        **dict(line),
        key=json.dumps([line.id, line.picks]),
        title=capitalised(line.name),
        amount="No price" if amount is None else money.shown(amount, line.currency),
    )
