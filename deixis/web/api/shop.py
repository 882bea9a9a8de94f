"""A shop's products and cart, its shoppers' tokens, and what they asked in vain."""

from collections.abc import Sequence
from secrets import token_hex
from typing import Annotated

from fastapi import Depends, HTTPException, Response
from pydantic import Field
from starlette.datastructures import UploadFile

from deixis.agents.shopping.catalogue.reading import read_catalogue
from deixis.agents.shopping.requests import ADD, CHANGE
from deixis.agents.shopping.shop import Shop
from deixis.agents.shopping.tools.buying import MAX_QUANTITY
from deixis.agents.unanswered import unanswered
from deixis.core.errors import UserError
from deixis.core.files import write_atomically
from deixis.core.picture import Picture
from deixis.core.reference import Referent
from deixis.graphs.turn import Request
from deixis.language.english import with_the
from deixis.web.api.fields import Body, Count, Name, Shown
from deixis.web.api.routing import Calling, Here, Key, binary, must_have, router
from deixis.web.api.shop_state import PAGE, REPORT, Card, Cart, CatalogueReport, card_of, cart_of
from deixis.web.api.talk import State, Talk, Talking
from deixis.web.callers import OWNER
from deixis.web.uploads import Upload

CARD_SIDE = 400
routes = router("Shop")


async def _shopping(talk: Talking) -> Talk:
    if talk.assistant != "shopping":
        raise HTTPException(404, "That conversation is not in a shop.")
    return talk


Shopping = Annotated[Talk, Depends(_shopping)]


class Token(Shown):
    token: str


@routes.post("/shoppers", status_code=201)
def new_shopper(site: Here) -> Token:
    """A bearer token for one member of the public. It reaches only their own conversations."""
    if not site.parts.server.has_shoppers:
        raise HTTPException(
            403, "This server takes no shoppers: set server.origins, or --only shop."
        )
    return Token(token=f"shopper_{token_hex(32)}")


class Products(Shown):
    cards: list[Card]
    total: int


@routes.get("/conversations/{conversation}/products")
def products(talk: Shopping, start: Count = 0) -> Products:
    """A page of the catalogue."""
    shop: Shop = talk.viewed().context
    ids = shop.goods.index.ids if shop.has_catalogue else []
    cards = [card_of(each, shop) for each in shop.referents(ids[start : start + PAGE])]
    return Products(cards=cards, total=len(ids))


@routes.get("/conversations/{conversation}/thumbnail", **binary("image/jpeg"))
def thumbnail(talk: Shopping, id: Name) -> Response:
    """A product's picture."""
    shop: Shop = talk.viewed().context
    if (picture := shop.picture_of(_item(shop, id))) is None:
        raise UserError("That product has no picture.")
    kept = {"cache-control": "private, max-age=3600"}
    return Response(picture.jpeg(CARD_SIDE), headers=kept, media_type="image/jpeg")


@routes.get("/conversations/{conversation}/cart")
def cart(talk: Shopping) -> Cart:
    """The cart, at the catalogue's present prices."""
    return cart_of(talk.viewed().context)


class Addition(Body):
    id: Name
    """The product's id, or a variant's SKU."""
    quantity: int = Field(1, ge=1, le=MAX_QUANTITY)
    size: Name = ""
    options: list[Name] = Field([], max_length=20)
    """Its colour and the like."""


@routes.post("/conversations/{conversation}/cart")
def add_to_cart(body: Addition, talk: Shopping, key: Key) -> State:
    """Add a product, as a turn. The reply asks for an option that is missing, or says why not."""
    conversation = talk.conversation()
    item = _item(conversation.context, body.id)
    arguments = body.model_dump(exclude={"id"})
    arguments["options"] += [body.id] * (body.id != str(item.id))
    said = f"Add {with_the(item.description)}"
    request = Request(tool=ADD, referents=[item.id], arguments=arguments, message=said)
    return talk.state(conversation.carry_out(request, key))


class Step(Body):
    line: Name
    """A line's `key`."""
    by: int | None = Field(None, ge=-MAX_QUANTITY, le=MAX_QUANTITY)
    """How many more, or fewer, so that another tab's change is not undone. Null removes it."""


@routes.patch("/conversations/{conversation}/cart")
def change_cart(body: Step, talk: Shopping, key: Key) -> State:
    """Change the quantity of a line, or remove it."""
    conversation = talk.conversation()
    if done := conversation.replied(key):
        return talk.state(done)
    line = next((e for e in cart_of(conversation.context).lines if e.key == body.line), None)
    if line is None:
        raise UserError("That is no longer in your cart.")
    deed = {1: "One more of", -1: "One fewer of", None: "Remove"}.get(body.by, "Change")
    quantity = 0 if body.by is None else max(line.quantity + body.by, 0)
    arguments, said = {"line": line.choice, "quantity": quantity}, f"{deed} {with_the(line.name)}"
    request = Request(tool=CHANGE, referents=[line.id], arguments=arguments, message=said)
    return talk.state(conversation.carry_out(request, key))


@routes.post("/conversations/{conversation}/checkout")
def check_out(talk: Shopping, key: Key) -> State:
    """Hand the cart over: `data.checkout` has its lines, and the link at which to pay."""
    request = Request(tool="checkout", message="Check out")
    return talk.state(talk.conversation().carry_out(request, key))


class Unanswered(Shown):
    message: str
    reply: str
    times: int


@routes.get("/unanswered")
def unanswered_messages(site: Here, caller: Calling) -> list[Unanswered]:
    """What shoppers said that the assistant could not help with, the commonest first."""
    must_have(caller, OWNER)
    return [Unanswered.model_validate(each) for each in unanswered(site.parts.shopping)]


def open_shop(talk: Talk, photo: Picture | None, catalogue: Sequence[UploadFile]) -> None:
    agent = talk.site.parts.shopping
    if catalogue and (agent.catalogue or talk.caller.is_shopper):
        raise HTTPException(403, "This shop has its own catalogue.")
    if catalogue:
        upload = Upload.of(catalogue, talk.folder)
        with upload.replacing_earlier():
            _open_catalogue(talk, upload, photo)
    elif photo:
        _open(talk, image=photo)
    else:  # The config may name another catalogue than when the conversation began.
        talk.conversation().open(catalogue=agent.catalogue)


def _open_catalogue(talk: Talk, upload: Upload, photo: Picture | None) -> None:
    # Beside a real table, another kind of file is a folder's notes.
    tables = [p for p in upload.tables if p.suffix not in (".txt", ".zip", ".xml", ".js")]
    table, *others = tables or upload.tables
    if others:
        raise UserError("That holds several tables: give one catalogue, with its pictures.")
    agent = talk.site.parts.shopping
    listing = read_catalogue(table, upload.locate, agent.shows, agent.currency)
    # One picture that belongs to no product is the photo, chosen along with its catalogue.
    owned = {file for each in listing.products for file in each.pictures}
    spare = [each for each in upload.pictures if str(each) not in owned]
    if spare[1:]:
        unused = f"Files that are no product's picture, and so unused: {len(spare):,}."
        listing.report.notes.append(unused)
    photo = photo or (Picture.open(spare[0]) if len(spare) == 1 else None)
    _open(talk, image=photo, catalogue=listing)
    report = CatalogueReport.model_validate(listing.report)
    write_atomically(upload.folder / REPORT, report.model_dump_json())


def _open(talk: Talk, image: Picture | None, **sources: object) -> None:
    conversation = talk.conversation(storing=image)
    if conversation.context.is_demo:
        conversation.delete()
    conversation.open(image=image, **sources)


def _item(shop: Shop, code: str) -> Referent:
    if not (item := shop.item_coded(code)):
        raise UserError("The shop no longer has that.")
    return item
