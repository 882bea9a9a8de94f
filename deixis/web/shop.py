"""The Shop page: products, a picture, a conversation about them, and a cart."""

import json
from collections.abc import Iterator
from pathlib import Path

from starlette.responses import Response
from starlette.routing import Route

from deixis.agents.conversation import Conversation
from deixis.agents.shopping import money
from deixis.agents.shopping.agent import ShoppingAgent
from deixis.agents.shopping.cart import Line
from deixis.agents.shopping.catalogue.reading import read_catalogue
from deixis.agents.shopping.replies import value_of
from deixis.agents.shopping.requests import ADD, CHANGE
from deixis.agents.shopping.shop import Shop, in_stock
from deixis.core.errors import UserError
from deixis.core.files import home, write_atomically
from deixis.core.picture import Picture
from deixis.core.reference import Referent
from deixis.graphs.turn import ChatReply, Request
from deixis.language.english import capitalised, with_the
from deixis.web.assistant import AssistantPage
from deixis.web.endpoints import Data, Endpoints
from deixis.web.uploads import Upload
from deixis.web.visit import Visit

PAGE, CARD_SIDE = 48, 400
REPORT = "report.json"


class ShopPage(AssistantPage):
    agent: ShoppingAgent

    def routes(self, endpoints: Endpoints) -> list[Route]:
        actions, views = (self.add, self.change, self.checkout), (self.products, self.thumbnail)
        return [
            *super().routes(endpoints),
            *(endpoints.action(f"/api/{self.name}/{each.__name__}", each) for each in actions),
            *(endpoints.view(f"/api/{self.name}/{each.__name__}", each) for each in views),
        ]

    def open(self, visit: Visit) -> Iterator[Data]:
        """Only who uploaded a catalogue gets its report, which names drafts and hidden columns."""
        for state in super().open(visit):
            saved = next(self.folder(visit).glob(f"*/{REPORT}"), None)
            yield state | {"report": saved and json.loads(saved.read_bytes())}

    def add(self, visit: Visit) -> Iterator[Data]:
        item = _item(self.conversation(visit).context, visit)
        said = f"Add {with_the(item.description)}"
        yield self._after(visit, Request(tool=ADD, referents=[item.id], message=said))

    def change(self, visit: Visit) -> Iterator[Data]:
        """The quantity changes by a step, so that another tab's change is not undone."""
        shop: Shop = self.conversation(visit).context
        line = next((each for each in shop.cart.lines if _key(each) == visit.text("line")), None)
        if line is None:
            raise UserError("That is no longer in your cart.")
        steps = {"more": ("One more of", 1), "fewer": ("One fewer of", -1)}
        deed, step = steps.get(visit.text("step"), ("Remove", -line.quantity))
        arguments = {"line": line.choice, "quantity": line.quantity + step}
        said = f"{deed} {with_the(line.name)}"
        request = Request(tool=CHANGE, referents=[line.id], arguments=arguments, message=said)
        yield self._after(visit, request)

    def checkout(self, visit: Visit) -> Iterator[Data]:
        yield self._after(visit, Request(tool="checkout", message="Check out"))

    def products(self, visit: Visit) -> Data:
        shop: Shop = self.viewed(visit).context
        ids, start = shop.goods.index.ids if shop.has_catalogue else [], visit.number("start")
        cards = [_card(each, shop) for each in shop.referents(ids[start : start + PAGE])]
        return {"cards": cards, "total": len(ids)}

    def thumbnail(self, visit: Visit) -> Response:
        """The address names a product of the visitor's own catalogue, and no file."""
        shop: Shop = self.viewed(visit).context
        if (picture := shop.picture_of(_item(shop, visit))) is None:
            raise UserError("That product has no picture.")
        kept = {"cache-control": "private, max-age=3600"}
        return Response(picture.jpeg(CARD_SIDE), headers=kept, media_type="image/jpeg")

    def take_in(self, conversation: Conversation, visit: Visit) -> None:
        if visit.files("catalogue") and self.agent.catalogue:
            raise UserError("This shop has its own catalogue.")
        if visit.files("catalogue"):
            upload = Upload.of(visit.files("catalogue"), self.folder(visit))
            with upload.replacing_earlier():
                self._open_catalogue(conversation, upload)
        elif photo := visit.picture("photo"):
            _leave_the_demo(conversation)
            conversation.open(image=photo)
        else:  # The config may name another catalogue than when the conversation began.
            conversation.open(catalogue=self.agent.catalogue)

    def state(self, conversation: Conversation) -> Data:
        shop: Shop = conversation.context
        last = conversation.last or ChatReply(reply="")
        meant = shop.referents([each.id for each in (last.candidates or last.referents)[:PAGE]])
        state = super().state(conversation)
        # A shopper's photo makes way for the products once the talk has moved on.
        since = len(state["chat"]["turns"]) - conversation.memory.get("photo_at", 0)
        if shop.has_shoppers_photo and since > 1 and not any(each.box for each in meant):
            state["picture"] = None
        return state | {
            "demo": shop.is_demo,
            "own": bool(self.agent.catalogue),
            "edition": shop.has_catalogue and shop.goods.edition,
            "cards": [_card(each, shop) for each in meant if shop.is_listed(each)],
            "cart": {"lines": [*map(_line, shop.cart.lines)], "total": shop.cart.total},
            "checkout": (last.data or {}).get("checkout"),
        }

    def folder(self, visit: Visit) -> Path:
        # Saved catalogues name their items' pictures by paths in here.
        return home() / "uploads" / visit.visitor

    def _after(self, visit: Visit, request: Request) -> Data:
        (conversation := self.conversation(visit)).carry_out(request)
        return self.state(conversation)

    def _open_catalogue(self, conversation: Conversation, upload: Upload) -> None:
        # Beside a real table, another kind of file is a folder's notes.
        tables = [
            p for p in upload.tables if p.suffix not in (".txt", ".zip", ".xml", ".js")
        ] or upload.tables
        if len(tables) > 1:
            raise UserError("That holds several tables: give one catalogue, with its pictures.")
        listing = read_catalogue(tables[0], upload.locate, self.agent.shows, self.agent.currency)
        # One picture that belongs to no product is the photo, chosen along with its catalogue.
        owned, report = (
            {file for each in listing.products for file in each.pictures},
            listing.report,
        )
        spare = [each for each in upload.pictures if str(each) not in owned]
        if spare[1:]:
            report.notes.append(
                f"Files that are no product's picture, and so unused: {len(spare):,}."
            )
        photo = Picture.open(spare[0]) if len(spare) == 1 else None
        _leave_the_demo(conversation)
        conversation.open(image=photo, catalogue=listing)
        shown = {
            "summary": report.summary,
            "warnings": report.warnings,
            "sections": report.sections,
        }
        write_atomically(upload.folder / REPORT, json.dumps(shown))


def _leave_the_demo(conversation: Conversation) -> None:
    if conversation.context.is_demo:
        conversation.delete()


def _item(shop: Shop, visit: Visit) -> Referent:
    id_ = visit.text("id")
    found = shop.referents([id_, *([int(id_)] if id_.isdecimal() and len(id_) < 20 else [])])
    if not found:
        raise UserError("The shop no longer has that.")
    return found[0]


def _card(item: Referent, shop: Shop) -> Data:
    several = "highest price" in item.attributes
    options = shop.product(item).options.items()
    return {
        "id": str(item.id),
        "name": capitalised(item.description),
        "price": "From " * several + value_of(item, "price"),
        "was": "" if several else value_of(item, "regular price"),
        "options": [f"{capitalised(name)}: {', '.join(own)}" for name, own in options if own[1:]],
        "sold_out": in_stock(item) == 0,
        "pictured": bool("image" in item.attributes or (item.box and shop.view.scene.picture)),
    }


def _key(line: Line) -> str:
    return json.dumps([line.id, line.picks])


def _line(line: Line) -> Data:
    amount = None if line.price is None else money.exactly(line.price) * line.quantity
    return {
        "key": _key(line),
        "name": capitalised(line.name),
        "quantity": line.quantity,
        "price": "No price" if amount is None else money.shown(amount, line.currency),
    }
