"""The pages, their parts and their guard, as one ASGI app."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from jinja2 import Environment, PackageLoader
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from deixis.agents.crisis.agent import CrisisAssistant
from deixis.agents.shopping.agent import ShoppingAgent
from deixis.configs.config import Config, P
from deixis.core import registry
from deixis.core.execution import Executor
from deixis.graphs.choose import Choose
from deixis.graphs.perturb import Perturb
from deixis.web.ask import AskPage
from deixis.web.crisis import CrisisPage
from deixis.web.desks import Desks
from deixis.web.endpoints import MEGABYTE, Endpoints
from deixis.web.guard import Guard, Login
from deixis.web.shop import ShopPage
from deixis.web.visit import remember

PAGES = {"shop": "Shop", "crisis": "Crisis desk", "ask": "Ask"}

_templates = Environment(loader=PackageLoader("deixis.web"), autoescape=True)


@dataclass(frozen=True)
class Parts:
    """What the pages work with. Every visitor shares them, and so their models."""

    shopping: ShoppingAgent
    crisis: CrisisAssistant
    choose: Choose
    perturb: Perturb
    executor: Executor

    @classmethod
    def of(cls, config: Config) -> Self:
        """A config's `agent` and `graph` each go to the page of their type."""

        def part(key: str, base: type[P], use: str) -> P:
            chosen = config.chosen(key)
            fits = issubclass(registry.find(base.kind, chosen), base) if chosen else use in _USUAL
            return config.part(key if fits else use, base, use)

        return cls(
            part("agent", ShoppingAgent, "shopping"),
            part("agent", CrisisAssistant, "crisis"),
            part("graph", Choose, "choose"),
            part("graph", Perturb, "perturb"),
            config.part("executor", Executor, "local"),
        )


_USUAL = ("shopping", "choose")
"""What `agent` and `graph` mean in a config that gives their settings and no `use`."""


def create_app(parts: Parts, login: Login | None = None, max_upload_mb: int = 200) -> Starlette:
    """Without a `login`, the app answers only requests from this machine, made to localhost."""
    endpoints = Endpoints(max_upload_mb * MEGABYTE)
    desks = Desks(parts.crisis, parts.executor)

    async def page(name: str, request: Request) -> Response:
        template = _templates.get_template(f"{name}.html")
        html = template.render(page=name, pages=PAGES, max_upload=endpoints.max_upload)
        response = HTMLResponse(html)
        remember(request, response)
        return response

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        endpoints.close()
        desks.close()

    routes = [
        Route("/", partial(page, "shop")),
        *(Route(f"/{name}", partial(page, name)) for name in PAGES),
        *ShopPage(parts.shopping).routes(endpoints),
        *CrisisPage(desks).routes(endpoints),
        *AskPage(parts.choose, parts.perturb, parts.crisis.triage).routes(endpoints),
        Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, login)],
        exception_handlers={404: _not_found},
        lifespan=lifespan,
    )


def _not_found(request: Request, error: Exception) -> Response:
    return PlainTextResponse("There is no such page.", 404)
