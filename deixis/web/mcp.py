"""The graphs and each assistant's tools, for a client of the Model Context Protocol."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import Any, get_type_hints

from anyio import to_thread
from fastapi.exceptions import RequestValidationError
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from pydantic import BaseModel, Field, ValidationError, create_model

from deixis import __version__
from deixis.configs.schema import summary
from deixis.core.case import account_name
from deixis.core.errors import UserError, suggest
from deixis.graphs.turn import ChatReply
from deixis.web.api import graphs
from deixis.web.api.conversations import Message, take_in, turn_of
from deixis.web.api.fields import Body, File, Name
from deixis.web.api.routing import Site
from deixis.web.api.talk import Said, Talk
from deixis.web.callers import GRAPHS, SHOP, Caller, hashed
from deixis.web.faults import sentence
from deixis.web.parts import scope_of

INSTRUCTIONS = (
    "deixis works out what a person means by a picture and some words. Pass on their own words "
    "for things, and add no detail. When a result `asks`, put its question to the person, and "
    "give their answer to that assistant's `say` tool."
)


class InConversation(Body):
    conversation: Name = ""
    """Any name of your own, to keep several conversations apart. Leave it out for one."""


class Saying(Message, InConversation):
    pass


@dataclass(frozen=True)
class Offer:
    name: str
    description: str
    scope: str
    takes: type[BaseModel]
    gives: type[BaseModel]
    run: Callable[[Any, Site, Caller], BaseModel]
    """As a route's function is called."""
    read_only: bool = False

    def listed(self) -> types.Tool:
        return types.Tool(
            name=self.name,
            description=self.description,
            input_schema=self.takes.model_json_schema(),
            output_schema=self.gives.model_json_schema(mode="serialization"),
            annotations=types.ToolAnnotations(read_only_hint=self.read_only, open_world_hint=False),
        )


def offers(site: Site) -> Iterator[Offer]:
    for run in (graphs.choose, graphs.resolve, graphs.describe, graphs.triage, graphs.perturb):
        hints, said = get_type_hints(run), inspect.getdoc(run) or ""
        yield Offer(run.__name__, said, GRAPHS, hints["body"], hints["return"], run, True)
    for name, agent in site.parts.assistants.items():
        offer = partial(Offer, scope=scope_of(name), gives=Said)
        about = (
            f"{summary(type(agent))} Give it the person's message, or their answer to its question."
        )
        yield offer(f"{name}_say", about, takes=Saying, run=partial(_say, name))
        files: dict[str, Any] = {
            key: (File | None, Field(None, description=source.title))
            for key, source in agent.sources.items()
            if (name, key) != ("shopping", "scene")
        }
        if files:
            takes = create_model("Sources", __base__=InConversation, **files)
            about = f"Give the {name} assistant something to talk about."
            yield offer(f"{name}_open", about, takes=takes, run=partial(_open, name))
        for tool in agent.toolbox.values():
            own: Any = tool.as_langchain().args_schema
            arguments: Any = create_model(tool.name, __base__=(own, InConversation))
            use = partial(_use, name, tool.name)
            yield offer(
                f"{name}_{tool.name}",
                tool.description,
                takes=arguments,
                run=use,
                read_only=not tool.changes,
            )


def _talk(assistant: str, body: InConversation, site: Site, caller: Caller) -> Talk:
    return Talk(site, caller, f"{assistant}.{hashed(f'mcp {body.conversation}')}")


def _say(assistant: str, body: Saying, site: Site, caller: Caller) -> Said:
    *_, last = turn_of(_talk(assistant, body, site, caller), body)
    return Said.of(last)


def _open(assistant: str, body: InConversation, site: Site, caller: Caller) -> Said:
    talk = _talk(assistant, body, site, caller)
    take_in(talk, {key: [file] for key, file in body if file and key != "conversation"})
    return Said.of(ChatReply(reply=talk.viewed().greeting))


def _use(assistant: str, tool: str, body: InConversation, site: Site, caller: Caller) -> Said:
    talk = _talk(assistant, body, site, caller)
    arguments = body.model_dump(mode="json", exclude={"conversation"}, exclude_unset=True)
    conversation = talk.conversation()
    if assistant == "crisis":
        conversation.open(operator=caller.name or None)
    return Said.of(conversation.carry_out(talk.agent.request(tool, arguments)))


def _server(
    site: Site, caller_of: Callable[[Any], Caller], folders: Sequence[Path] = ()
) -> Server[Any]:
    known = {offer.name: offer for offer in offers(site)}

    def allowed(context: Any) -> dict[str, Offer]:
        return {
            name: each for name, each in known.items() if each.scope in caller_of(context).scopes
        }

    async def list_tools(context: Any, _: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[each.listed() for each in allowed(context).values()])

    def run(context: Any, name: str, arguments: Any) -> BaseModel:
        if not (offer := allowed(context).get(name)):
            raise UserError(f'There is no tool "{name}". {suggest(name, allowed(context))}')
        try:
            body = offer.takes.model_validate(arguments or {}, context={"folders": folders})
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        return offer.run(body, site, caller_of(context))

    async def call_tool(context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            async with site.workers:
                result = await to_thread.run_sync(run, context, call.name, call.arguments)
        except Exception as error:
            return types.CallToolResult(
                content=[types.TextContent(text=sentence(error))], is_error=True
            )
        return types.CallToolResult(
            content=[types.TextContent(text=result.model_dump_json())],
            structured_content=result.model_dump(mode="json"),
        )

    paths = f" A file may also be a path under {' or '.join(map(str, folders))}." if folders else ""
    return Server(
        "deixis",
        version=__version__,
        instructions=INSTRUCTIONS + paths,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def over_http(site: Site, max_bytes: int) -> StreamableHTTPASGIApp:
    """For an app whose guard names each request's caller."""
    server = _server(site, lambda context: context.request.state.caller)
    sessions = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=max_bytes
    )
    return StreamableHTTPASGIApp(sessions)


async def over_stdio(site: Site, folders: Sequence[Path]) -> None:
    """Each run has conversations of its own."""
    caller = Caller(token_hex(16), name=account_name())
    caller = replace(caller, scopes=frozenset({SHOP})) if site.parts.server.only else caller
    server = _server(site, lambda _: caller, [folder.resolve() for folder in folders])
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())
