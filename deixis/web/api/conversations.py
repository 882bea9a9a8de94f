"""Conversations with any installed assistant."""

import json
from collections.abc import Iterator, Mapping, Sequence
from queue import SimpleQueue
from secrets import token_hex
from threading import Thread
from typing import Annotated, Any

from fastapi import Header, Response
from fastapi.responses import StreamingResponse
from pydantic import ConfigDict, Field
from starlette.datastructures import UploadFile

from deixis.configs.schema import summary
from deixis.core.errors import UserError, suggest
from deixis.core.reference import MAX_UTTERANCE
from deixis.graphs.turn import ChatReply
from deixis.web.api.fields import Body, File, Name, Pointed, Shown, opened
from deixis.web.api.routing import Calling, Here, Key, binary, first_time, router
from deixis.web.api.shop import open_shop
from deixis.web.api.talk import State, Talk, Talking, question_of
from deixis.web.desks import DeskName
from deixis.web.faults import sentence
from deixis.web.parts import scope_of
from deixis.web.uploads import Upload

SHOWN_SIDE = 1800
LINES = "application/x-ndjson"
routes = router("Conversations")


class Assistant(Shown):
    name: str
    description: str
    sources: dict[str, str]
    """What it can be given to talk about, each with its title."""


@routes.get("/assistants")
def assistants(site: Here, caller: Calling) -> list[Assistant]:
    """Those that the caller may talk to."""
    return [
        Assistant(
            name=name,
            description=summary(type(agent)),
            sources={key: source.title for key, source in agent.sources.items()},
        )
        for name, agent in site.parts.assistants.items()
        if scope_of(name) in caller.scopes
    ]


class Opening(Body):
    assistant: str = Field("shopping", pattern=r"^[A-Za-z0-9_-]{1,100}$")


@routes.post("/conversations", status_code=201)
def start(
    body: Opening, site: Here, caller: Calling, key: Key, desk: DeskName | None = None
) -> State:
    """Start a conversation, which only its caller can reach."""
    return Talk(site, caller, f"{body.assistant}.{key or token_hex(16)}", desk).state()


@routes.get("/conversations/{conversation}")
def conversation_state(talk: Talking) -> State:
    """The turns so far, the latest reply and, in a shop, the cart."""
    return talk.state()


@routes.delete("/conversations/{conversation}", status_code=204)
def delete_conversation(talk: Talking, key: Key) -> None:
    """Delete a conversation, with its pictures, uploads and cart."""
    with first_time(talk.site, key, "delete", talk.thread) as new:
        if new:
            talk.delete()


class Sources(Body):
    """Each of the assistant's `sources` is a field."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, list[File] | File]

    image: File | None = None
    catalogue: list[File] = []
    """A table of products, with any pictures that it names."""


@routes.post("/conversations/{conversation}/sources")
def give_sources(body: Sources, talk: Talking, key: Key) -> State:
    """Give the assistant a picture or a file to talk about."""
    given = {k: v if isinstance(v, list) else [v] for k, v in body if v}
    with first_time(talk.site, key, "sources", talk.thread, sorted(given)) as new:
        if new:
            take_in(talk, given)
    return talk.state()


def take_in(talk: Talk, files: Mapping[str, Sequence[UploadFile]]) -> None:
    known = {"image", "catalogue"} if talk.assistant == "shopping" else talk.agent.sources.keys()
    for name in files.keys() - known:
        raise UserError(f"The assistant takes no {name}. {suggest(name, known)}")
    if talk.assistant == "shopping":
        photo = opened(files["image"][0]) if "image" in files else None
        open_shop(talk, photo, files.get("catalogue", ()))
        return
    for name, own in files.items():
        upload = Upload.of(own[:1], talk.folder / name, needs_table=False)
        with upload.replacing_earlier():
            talk.conversation().open(**{name: upload.only_file()})
        if talk.assistant == "crisis":  # It keeps its own copy, which can be erased.
            upload.discard()


class Message(Body):
    message: str = Field(min_length=1, max_length=MAX_UTTERANCE)
    image: File | None = None
    """A photo that goes with it."""
    at: Pointed = None
    viewing: Name = ""
    """In a shop, the id or SKU of the product that the shopper has before them."""
    question: Name = ""
    """The state's `question`, if the message makes sense only as its answer."""
    name: Name = ""
    """At a desk, who is speaking. A caller's own login or key overrules it."""


@routes.post(
    "/conversations/{conversation}/messages",
    response_model=State,
    responses={200: {"content": {LINES: {}}}},
)
def send_message(
    body: Message,
    talk: Talking,
    key: Key,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> Any:
    """Take a turn. It is finished and saved even if the caller leaves.

    With `Accept: application/x-ndjson` the reply is streamed: a line `{"reply"}` for each tool's
    answer, and then the state, or `{"detail"}` if the turn failed.
    """
    replies = turn_of(talk, body, key)
    if LINES not in accept:
        *_, last = replies
        return talk.state(last)
    lines: SimpleQueue[str | None] = SimpleQueue()

    def work() -> None:
        try:
            for reply in replies:
                lines.put(json.dumps({"reply": reply.reply}) + "\n")
            lines.put(talk.state(reply).model_dump_json() + "\n")
        except Exception as error:
            lines.put(json.dumps({"detail": sentence(error)}) + "\n")
        finally:
            lines.put(None)

    Thread(target=work, name="deixis-turn").start()
    return StreamingResponse(iter(lines.get, None), 200, {"x-accel-buffering": "no"}, LINES)


def turn_of(talk: Talk, said: Message, key: str = "") -> Iterator[ChatReply]:
    """The reply as it grows. The turn begins when that is first read."""
    picture = opened(said.image) if said.image else None
    conversation = talk.conversation(storing=picture)
    # A click sends a number, which would mean something else under another tab's question.
    stale = said.question and said.question != question_of(conversation.last)
    if stale and not conversation.replied(key):
        raise UserError("That question is no longer open: the conversation went on in another tab.")
    more: dict[str, Any] = {"image": picture}
    if talk.assistant == "crisis":
        more["operator"] = talk.caller.who(said.name)
    elif talk.assistant == "shopping" and said.viewing:
        item = conversation.context.item_coded(said.viewing)
        more["viewing"] = item and item.id
    return conversation.stream(said.message, said.at, key=key, **more)


@routes.get("/conversations/{conversation}/picture", **binary("image/jpeg"))
def conversation_picture(talk: Talking) -> Response:
    """The picture under discussion, perhaps scaled down."""
    if (picture := talk.viewed().picture) is None:
        raise UserError("This conversation has no picture.")
    return Response(picture.jpeg(SHOWN_SIDE, 92), media_type="image/jpeg")
