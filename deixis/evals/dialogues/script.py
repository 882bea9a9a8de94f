"""Dialogues with what each reply must be, and judging a reply."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from deixis.agents.shopping.cart import Line
from deixis.core.cells import records
from deixis.core.errors import UserError
from deixis.core.reference import Id
from deixis.graphs.turn import ChatReply

Held = dict[tuple[str, str], int]
LANGUAGES = frozenset({"language", "es", "fr", "de", "pt"})


class Expected(BaseModel):
    """One turn. What is null is not judged."""

    say: str
    cart: list[tuple[Id, Id | None, int]] | None = None
    asks: bool | None = None
    items: list[Id] | None = None
    reply_has: list[str] | None = None
    cites: list[Id] | None = None
    not_cites: list[Id] | None = None
    number: int | None = None

    def faults(self, reply: ChatReply, cart: Held) -> list[str]:
        """The names of the expectations that a reply doesn't meet."""
        about = {str(each.id) for each in (reply.candidates if reply.asks else reply.referents)}
        cited = set(re.findall(r"\[([^\[\]]+)\]", reply.reply))
        figures = re.findall(r"\d+", reply.reply.split("[")[0].replace(",", ""))
        met = {
            "cart": self.cart is None or cart == held(self.cart),
            "asks": self.asks in (None, reply.asks),
            "items": self.items is None or about == {*map(str, self.items)},
            "reply_has": all(each.lower() in reply.reply.lower() for each in self.reply_has or ()),
            "cites": cited >= {*map(str, self.cites or ())},
            "not_cites": cited.isdisjoint(map(str, self.not_cites or ())),
            # The first figure, so that a date or a page's length can't pass for the count.
            "number": self.number is None or figures[:1] == [str(self.number)],
        }
        return [name for name, holds in met.items() if not holds]


class Dialogue(BaseModel):
    id: Id
    shop: str = "demo"
    tags: list[str] = []
    turns: list[Expected]

    @property
    def language(self) -> str:
        return "english" if LANGUAGES.isdisjoint(self.tags) else "other"


def held(lines: Sequence[Line] | Sequence[tuple[Any, Any, int]]) -> Held:
    rows = [(e.id, e.size, e.quantity) if isinstance(e, Line) else e for e in lines]
    return {(str(id_), str(size or "").lower().replace("one size", "")): n for id_, size, n in rows}


def read_dialogues(path: Path) -> list[Dialogue]:
    if not path.is_file():
        raise UserError(f"There is no {path}: give a file of dialogues, or its folder.")
    dialogues = []
    for line, record in records(path):
        try:
            dialogues.append(Dialogue.model_validate(record))
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"])) or "the dialogue"
            raise UserError(f"{path}, line {line}: {place}: {problem['msg']}.") from None
    if not dialogues:
        raise UserError(f"{path} holds no dialogue.")
    return dialogues
