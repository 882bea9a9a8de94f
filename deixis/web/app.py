"""The pages, their parts and their guard, as one ASGI app."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from jinja2 import Environment, PackageLoader
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from deixis.agents.base import Agent
from deixis.agents.crisis.agent import CrisisAssistant
from deixis.agents.shopping.agent import ShoppingAgent
from deixis.configs.config import Config
from deixis.configs.schema import summary
from deixis.core import registry
from deixis.core.errors import SetupError, log
from deixis.core.execution import Executor
from deixis.core.tracing import set_tracing
from deixis.graphs.choose import Choose
from deixis.graphs.perturb import Perturb
from deixis.language.english import capitalised
from deixis.web.ask import AskPage
from deixis.web.assistant import AssistantPage
from deixis.web.crisis import CrisisPage
from deixis.web.desks import Desks
from deixis.web.endpoints import MEGABYTE, Endpoints
from deixis.web.guard import HEADERS, POLICY, Guard, Login
from deixis.web.shop import ShopPage
from deixis.web.visit import remember

PAGES = {"shop": "Shop", "crisis": "Crisis desk", "ask": "Ask"}
MEDIA_TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
}

_templates = Environment(loader=PackageLoader("deixis.web"), autoescape=True)
_templates.globals["summary"] = summary


@dataclass(frozen=True)
class Parts:
    """What the pages work with. Every visitor shares them, and so their models."""

    shopping: ShoppingAgent
    crisis: CrisisAssistant
    choose: Choose
    perturb: Perturb
    executor: Executor
    others: Mapping[str, Agent] = field(default_factory=dict)
    """Any further assistants, by name."""
    tracing: bool = False

    @classmethod
    def of(cls, config: Config) -> Self:
        """A setting that names no job goes to Ask, or to the shop, so those are built first."""
        choose = config.part("graph", Choose, "choose")
        shopping = config.part("agent", ShoppingAgent, "shopping")
        crisis = config.part("agent", CrisisAssistant, "crisis")
        others, built_in = {}, {"shopping", "crisis", shopping.name, crisis.name}
        for name in set(registry.names(Agent.kind)) - built_in:
            try:
                others[name] = config.part(name, Agent, name)
            except SetupError as error:
                if config.chosen("agent") == name:
                    raise
                log.warning(f"The {name} assistant has no page: {error}")
        perturb = config.part("graph", Perturb, "perturb")
        executor = config.part("executor", Executor, "local")
        return cls(shopping, crisis, choose, perturb, executor, others, config.tracing)


class _StaticFiles(StaticFiles):
    def file_response(self, full_path: Any, *args: Any, **options: Any) -> Response:
        # Python asks the Windows registry, which may call a script plain text.
        response = super().file_response(full_path, *args, **options)
        response.headers["content-type"] = MEDIA_TYPES[Path(full_path).suffix]
        return response


def create_app(parts: Parts, login: Login | None = None, max_upload_mb: int = 200) -> Starlette:
    """Without a `login`, the app answers only requests from this machine, made to localhost."""
    set_tracing(parts.tracing)
    endpoints = Endpoints(max_upload_mb * MEGABYTE)
    desks = Desks(parts.crisis, parts.executor)
    others = {_address(name): agent for name, agent in sorted(parts.others.items())}
    titles = PAGES | {at: capitalised(agent.name.replace("_", " ")) for at, agent in others.items()}

    async def page(name: str, request: Request) -> Response:
        layout = "assistant" if name in others else name
        html = _templates.get_template(f"{layout}.html").render(
            page=name,
            layout=layout,
            pages=titles,
            agent=others.get(name),
            max_upload=endpoints.max_upload,
            desk=parts.crisis,
        )
        response = HTMLResponse(html)
        if name == "crisis" and parts.crisis.tiles:
            origin = "/".join(parts.crisis.tiles.split("/")[:3])
            response.headers[POLICY] = HEADERS[POLICY].replace("img-src", f"img-src {origin}")
        remember(request, response)
        return response

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        endpoints.close()
        desks.close()

    routes = [
        Route("/", partial(page, "shop")),
        *(Route(f"/{name}", partial(page, name)) for name in titles),
        *ShopPage(parts.shopping, "shop").routes(endpoints),
        *(
            route
            for at, each in others.items()
            for route in AssistantPage(each, at).routes(endpoints)
        ),
        *CrisisPage(desks).routes(endpoints),
        *AskPage(parts.choose, parts.perturb, parts.crisis.triage).routes(endpoints),
        Mount("/static", _StaticFiles(directory=Path(__file__).parent / "static")),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, login)],
        exception_handlers={404: _not_found},
        lifespan=lifespan,
    )


def _address(name: str) -> str:
    plain = re.sub(r"[^\w-]", "-", name, flags=re.ASCII)
    return f"{plain}-assistant" if plain in (*PAGES, "api", "static") else plain


def _not_found(request: Request, error: Exception) -> Response:
    return PlainTextResponse("There is no such page.", 404)
