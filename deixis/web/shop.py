"""The Shop page: a picture, a conversation about it, and a cart."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from starlette.responses import Response
from starlette.routing import Route

from deixis.agents.base import Agent
from deixis.agents.conversation import Conversation
from deixis.agents.shopping import money
from deixis.agents.shopping.cart import Line
from deixis.agents.shopping.catalogue import read_catalogue
from deixis.agents.shopping.shop import Shop
from deixis.core.errors import UserError
from deixis.core.files import home
from deixis.core.picture import Picture
from deixis.language.english import capitalised
from deixis.web.chat import chat_state, say
from deixis.web.endpoints import Data, Endpoints
from deixis.web.uploads import Upload
from deixis.web.visit import Visit

SHOWN_SIDE = 1800


@dataclass(frozen=True)
class ShopPage:
    agent: Agent

    def routes(self, endpoints: Endpoints) -> list[Route]:
        return [
            endpoints.action("/api/shop/open", self.open),
            endpoints.action("/api/shop/say", self.say),
            endpoints.action("/api/shop/restart", self.restart),
            endpoints.view("/api/shop/picture", self.picture),
        ]

    def open(self, visit: Visit) -> Iterator[Data]:
        """Take in a photo, a catalogue or neither, and give the page's state."""
        conversation = self._conversation(visit)
        if visit.files("catalogue"):
            _open_catalogue(conversation, Upload(visit.files("catalogue"), _folder(visit)))
        elif photo := visit.picture("photo"):
            _leave_the_demo(conversation)
            conversation.open(image=photo)
        yield _state(conversation)

    def say(self, visit: Visit) -> Iterator[Data]:
        conversation = self._conversation(visit)
        yield from say(conversation, visit)
        yield _state(conversation)

    def restart(self, visit: Visit) -> Iterator[Data]:
        self.agent.checkpoints.delete(_thread(visit))
        shutil.rmtree(_folder(visit), ignore_errors=True)
        yield _state(self._conversation(visit))

    def picture(self, visit: Visit) -> Response:
        """The visitor's own picture. The address names no file, so it can reach no other."""
        shop: Shop = self._conversation(visit).context
        if shop.picture is None:
            raise UserError("This conversation has no picture.")
        return Response(shop.picture.jpeg(SHOWN_SIDE, 92), media_type="image/jpeg")

    def _conversation(self, visit: Visit) -> Conversation:
        return Conversation(self.agent, _thread(visit))


def _thread(visit: Visit) -> str:
    return f"web-shop-{visit.visitor}"


def _folder(visit: Visit) -> Path:
    """Holds the pictures of a catalogue's items, which the assistant opens as it needs them."""
    return home() / "uploads" / visit.visitor


def _leave_the_demo(conversation: Conversation) -> None:
    if conversation.context.is_demo:
        conversation.delete()


def _open_catalogue(conversation: Conversation, upload: Upload) -> None:
    try:
        if len(upload.tables) > 1:
            raise UserError("That holds several tables: give one catalogue, with its pictures.")
        items = read_catalogue(upload.tables[0], upload.locate)
        # One picture that belongs to no item is the photo, dropped along with its catalogue.
        alone = len(upload.pictures) == 1 and not any("image" in i.attributes for i in items)
        photo = Picture.open(upload.pictures[0]) if alone else None
        _leave_the_demo(conversation)
        conversation.open(image=photo, catalogue=items)
    except BaseException as error:
        upload.discard()
        if isinstance(error, UserError):
            raise UserError(upload.in_own_words(error)) from error
        raise
    for earlier in set(upload.folder.parent.iterdir()) - {upload.folder}:
        shutil.rmtree(earlier, ignore_errors=True)


def _state(conversation: Conversation) -> Data:
    shop: Shop = conversation.context
    scene = shop.scene
    return {
        "chat": chat_state(conversation),
        "demo": shop.is_demo,
        "picture": scene.picture and {"key": scene.picture, "size": scene.size},
        "cart": {"lines": list(map(_line, shop.cart.lines)), "total": shop.cart.total},
    }


def _line(line: Line) -> Data:
    amount = None if line.price is None else money.exactly(line.price) * line.quantity
    return {
        "name": capitalised(line.description) + (f", size {line.size}" if line.size else ""),
        "quantity": line.quantity,
        "price": "No price" if amount is None else money.shown(amount, line.currency),
    }
