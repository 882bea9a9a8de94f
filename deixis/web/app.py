"""The API, the pages, the MCP server and their guard, as one ASGI app."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Event, Thread
from typing import Any

from anyio import Semaphore, to_thread
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.errors import ServerErrorMiddleware
from starlette.routing import Route

from deixis import __version__
from deixis.core.errors import DeixisError
from deixis.core.tracing import set_tracing
from deixis.web import mcp, pages
from deixis.web.api import conversations, desk_actions, desk_views, graphs, posts, shop
from deixis.web.api.routing import WORKERS, Here, Problem, Site, problem
from deixis.web.desks import Desks
from deixis.web.faults import log, sentence
from deixis.web.guard import Guard, Login
from deixis.web.ledger import Ledger
from deixis.web.parts import Parts
from deixis.web.settings import MEGABYTE

__all__ = ["Parts", "create_app"]


def site_of(parts: Parts) -> Site:
    set_tracing(parts.tracing)
    ledger = Ledger(parts.shopping.checkpoints, parts.server)
    return Site(parts, Desks(parts.crisis, parts.executor), ledger, Semaphore(WORKERS))


def create_app(parts: Parts, login: Login | None = None, max_upload_mb: int = 200) -> FastAPI:
    """Without a `login`, the app answers only shoppers, and this machine at localhost."""
    site, settings, closing = site_of(parts), parts.server, Event()
    tools = mcp.over_http(site, max_upload_mb * MEGABYTE)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = 4 * WORKERS
        Thread(target=_tidy, args=[site, closing], name="deixis-tidy", daemon=True).start()
        async with tools.session_manager.run():
            yield
        closing.set()
        site.desks.close()

    sharing = Middleware(
        CORSMiddleware,
        allow_origins=[origin.rstrip("/").lower() for origin in settings.origins],
        allow_methods=["GET", "POST", "PATCH", "DELETE"],
        allow_headers=["authorization", "idempotency-key"],
    )
    app = FastAPI(
        title="deixis",
        version=__version__,
        docs_url=None,  # Its page loads scripts from another host.
        redoc_url=None,
        middleware=[
            sharing,
            Middleware(Guard, login, settings, max_upload_mb * MEGABYTE),
            Middleware(ServerErrorMiddleware, problem),
        ],
        exception_handlers={DeixisError: problem, RequestValidationError: problem},
        lifespan=lifespan,
    )
    app.state.site = site
    app.get("/health", tags=["Server"], responses={503: {"model": Problem}})(health)
    closed = () if settings.only else (graphs, posts, desk_views, desk_actions)
    for module in (conversations, shop, *closed):
        app.include_router(module.routes)
    app.routes.append(Route("/mcp", tools))
    app.routes.extend(pages.routes(parts, max_upload_mb * MEGABYTE))
    plain = app.openapi
    vars(app)["openapi"] = lambda: _with_keys_and_forms(plain())
    return app


def health(site: Here) -> dict[str, str]:
    """Whether the server is up, and reaches its conversations. It needs no login."""
    try:
        site.ledger.checkpoints.execute("SELECT 1")
    except DeixisError as error:
        log.warning(error)
        raise DeixisError("The conversations cannot be reached.") from error
    return {"status": "ok"}


def _tidy(site: Site, closing: Event) -> None:
    while True:
        for tidy in (site.ledger.expire, *(() if site.parts.server.only else [site.desks.expire])):
            try:
                tidy()
            except Exception as error:
                log.warning(f"What is too old to keep could not be erased: {sentence(error)}")
        if closing.wait(3600):
            return


def _with_keys_and_forms(schema: dict[str, Any]) -> dict[str, Any]:
    schemes = {name: {"type": "http", "scheme": name} for name in ("bearer", "basic")}
    schema["components"]["securitySchemes"] = schemes
    schema["security"] = [*({name: []} for name in schemes), {}]
    for path, operations in schema["paths"].items():
        for operation in operations.values():
            if (body := operation.get("requestBody")) and path != "/v1/posts":
                body["content"]["multipart/form-data"] = body["content"]["application/json"]
    return schema
