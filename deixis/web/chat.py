"""A conversation as a page shows it. The shop and the crisis desk share this."""

from collections.abc import Iterator
from typing import Any

from deixis.agents.conversation import Conversation
from deixis.core.errors import UserError
from deixis.core.fingerprint import fingerprint
from deixis.core.reference import checked_place
from deixis.graphs.turn import ChatReply
from deixis.tools.clarifying import labels
from deixis.web.endpoints import Data
from deixis.web.visit import Visit


def chat_state(conversation: Conversation) -> Data:
    last = conversation.last or ChatReply(reply="")
    shown = {"id", "description", "box"}
    if last.choices:  # The things are settled, so they are not there to be picked.
        last = last.model_copy(update={"referents": last.candidates, "candidates": []})
    return {
        "greeting": conversation.greeting,
        "turns": [{"user": turn.user, "reply": turn.reply} for turn in conversation.transcript],
        "referents": [each.model_dump(mode="json", include=shown) for each in last.referents],
        "candidates": [
            each.model_dump(mode="json", include=shown) | {"label": label}
            for each, label in zip(last.candidates, labels(last.candidates), strict=True)
        ],
        "choices": last.choices,
        "question": _question(conversation.last),
    }


def say(conversation: Conversation, visit: Visit, **sources: Any) -> Iterator[Data]:
    """Take one turn, and yield the reply as it grows."""
    # A click sends a number, which would mean something else under another tab's question.
    if (question := visit.text("question")) and question != _question(conversation.last):
        raise UserError("That question is no longer open: the conversation went on in another tab.")
    for reply in conversation.stream(visit.text("message"), _place(conversation, visit), **sources):
        yield {"reply": reply.reply}


def _place(conversation: Conversation, visit: Visit) -> list[float] | None:
    """The page gives corners in shares of the picture's width and height."""
    if not visit.text("at"):
        return None
    picture = conversation.picture
    shares = checked_place(visit.text("at").split(), (1, 1) if picture else None)
    assert picture
    return [share * side for share, side in zip(shares, picture.size * 2, strict=True)]


def _question(last: ChatReply | None) -> str:
    return fingerprint(last.model_dump(mode="json")) if last and last.asks else ""
