"""The page of any assistant: its sources, its picture if it has one, and the conversation."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from starlette.responses import Response
from starlette.routing import Route

from deixis.agents.base import Agent
from deixis.agents.conversation import Conversation
from deixis.core.errors import UserError
from deixis.core.files import home
from deixis.web.chat import chat_state, say
from deixis.web.endpoints import Data, Endpoints
from deixis.web.uploads import Upload
from deixis.web.visit import Visit

SHOWN_SIDE = 1800


@dataclass(frozen=True)
class AssistantPage:
    agent: Agent
    name: str
    """The page's address."""

    def routes(self, endpoints: Endpoints) -> list[Route]:
        actions = (self.open, self.say, self.restart)
        return [
            *(endpoints.action(f"/api/{self.name}/{each.__name__}", each) for each in actions),
            endpoints.view(f"/api/{self.name}/picture", self.picture),
        ]

    def open(self, visit: Visit) -> Iterator[Data]:
        """Take in any uploaded sources, and give the page's state."""
        conversation = self.conversation(visit)
        self.take_in(conversation, visit)
        yield self.state(conversation)

    def say(self, visit: Visit) -> Iterator[Data]:
        conversation = self.conversation(visit)
        yield from say(conversation, visit)
        yield self.state(conversation)

    def restart(self, visit: Visit) -> Iterator[Data]:
        self.agent.checkpoints.delete(self._thread(visit))
        shutil.rmtree(self.folder(visit), ignore_errors=True)
        yield self.state(self.conversation(visit))

    def picture(self, visit: Visit) -> Response:
        """The visitor's own picture. The address names no file, so it can reach no other."""
        if (picture := self.viewed(visit).picture) is None:
            raise UserError("This conversation has no picture.")
        return Response(picture.jpeg(SHOWN_SIDE, 92), media_type="image/jpeg")

    def take_in(self, conversation: Conversation, visit: Visit) -> None:
        for name in filter(visit.files, self.agent.sources):
            upload = Upload.of(visit.files(name)[:1], self.folder(visit) / name, needs_table=False)
            with upload.replacing_earlier():
                conversation.open(**{name: upload.only_file()})

    def state(self, conversation: Conversation) -> Data:
        picture = conversation.picture
        shown = picture and {"key": picture.digest, "size": picture.size}
        return {"chat": chat_state(conversation), "picture": shown}

    def conversation(self, visit: Visit) -> Conversation:
        return Conversation(self.agent, self._thread(visit))

    def viewed(self, visit: Visit) -> Conversation:
        """Pictures that waited for a slow reply would take up all of a browser's connections."""
        return Conversation.as_saved(self.agent, self._thread(visit))

    def folder(self, visit: Visit) -> Path:
        """Holds the visitor's uploads, which the assistant may open as it needs them."""
        return home() / "uploads" / f"{self.name}-{visit.visitor}"

    def _thread(self, visit: Visit) -> str:
        return f"web-{self.name}-{visit.visitor}"
