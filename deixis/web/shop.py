"""The Shop page: a picture, a conversation about it, and a cart."""

from pathlib import Path

from deixis.agents.conversation import Conversation
from deixis.agents.shopping import money
from deixis.agents.shopping.cart import Line
from deixis.agents.shopping.catalogue import read_catalogue
from deixis.agents.shopping.shop import Shop
from deixis.core.errors import UserError
from deixis.core.files import home
from deixis.core.picture import Picture
from deixis.language.english import capitalised
from deixis.web.assistant import AssistantPage
from deixis.web.endpoints import Data
from deixis.web.uploads import Upload
from deixis.web.visit import Visit


class ShopPage(AssistantPage):
    def take_in(self, conversation: Conversation, visit: Visit) -> None:
        if visit.files("catalogue"):
            upload = Upload.of(visit.files("catalogue"), self.folder(visit))
            with upload.replacing_earlier():
                _open_catalogue(conversation, upload)
        elif photo := visit.picture("photo"):
            _leave_the_demo(conversation)
            conversation.open(image=photo)

    def state(self, conversation: Conversation) -> Data:
        shop: Shop = conversation.context
        cart = {"lines": list(map(_line, shop.cart.lines)), "total": shop.cart.total}
        return super().state(conversation) | {"demo": shop.is_demo, "cart": cart}

    def folder(self, visit: Visit) -> Path:
        # Saved catalogues name their items' pictures by paths in here.
        return home() / "uploads" / visit.visitor


def _leave_the_demo(conversation: Conversation) -> None:
    if conversation.context.is_demo:
        conversation.delete()


def _open_catalogue(conversation: Conversation, upload: Upload) -> None:
    # Beside a real table, another kind of file is a folder's notes.
    tables = [
        p for p in upload.tables if p.suffix not in (".txt", ".zip", ".xml", ".js")
    ] or upload.tables
    if len(tables) > 1:
        raise UserError("That holds several tables: give one catalogue, with its pictures.")
    shows = getattr(conversation.agent, "shows", ())
    items = read_catalogue(tables[0], upload.locate, shows)
    # One picture that belongs to no item is the photo, dropped along with its catalogue.
    alone = len(upload.pictures) == 1 and not any("image" in i.attributes for i in items)
    photo = Picture.open(upload.pictures[0]) if alone else None
    _leave_the_demo(conversation)
    conversation.open(image=photo, catalogue=items)


def _line(line: Line) -> Data:
    amount = None if line.price is None else money.exactly(line.price) * line.quantity
    return {
        "name": capitalised(line.description) + (f", size {line.size}" if line.size else ""),
        "quantity": line.quantity,
        "price": "No price" if amount is None else money.shown(amount, line.currency),
    }
