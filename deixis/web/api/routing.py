"""What every route of the API shares: its caller, its kinds of body, and its errors."""

from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, get_origin

from anyio import Semaphore
from fastapi import APIRouter, Depends, Header, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.datastructures import FormData

from deixis.configs.schema import alternatives
from deixis.core.errors import DeixisError, UserError
from deixis.core.fingerprint import fingerprint
from deixis.web.callers import Caller
from deixis.web.desks import Desks
from deixis.web.faults import sentence
from deixis.web.ledger import Ledger
from deixis.web.parts import Parts

MAX_FILES, MAX_FIELDS = 5000, 1100
WORKERS = 32
"""Actions at work at once. The rest wait, so that there are always threads left for reading."""
FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")


@dataclass(frozen=True)
class Site:
    """One server's state."""

    parts: Parts
    desks: Desks
    ledger: Ledger
    workers: Semaphore


class Problem(BaseModel):
    detail: str


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Here = Annotated[Site, Depends(_site)]
Calling = Annotated[Caller, Depends(_caller)]


async def _key(
    caller: Calling,
    idempotency_key: Annotated[
        str | None, Header(max_length=255, description="A retry with the same key acts once.")
    ] = None,
) -> str:
    return fingerprint([caller.visitor, idempotency_key])[:32] if idempotency_key else ""


Key = Annotated[str, Depends(_key)]


@contextmanager
def first_time(site: Site, key: str, *request: Any) -> Iterator[bool]:
    """Yield whether a request is new, as one with no key always is."""
    if not key:
        yield True
        return
    with site.ledger.once(key, fingerprint(request)) as new:
        yield new


def must_have(caller: Caller, scope: str) -> None:
    if scope not in caller.scopes:
        raise HTTPException(403, f'That needs the scope "{scope}".')


class Route(APIRoute):
    """Takes a form wherever it takes JSON, so that a file can be uploaded as it is."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handler(request: Request) -> Response:
            if request.method == "GET":
                return await handle(request)
            if self.body_field and request.headers.get("content-type", "").startswith(FORMS):
                async with request.form(max_files=MAX_FILES, max_fields=MAX_FIELDS) as form:
                    request = _as_json(request, form, self.body_field.field_info.annotation)
                    async with request.app.state.site.workers:
                        return await handle(request)
            await request.body()  # A slow sender holds no worker.
            async with request.app.state.site.workers:
                return await handle(request)

        return handler


def _as_json(request: Request, form: FormData, body: Any) -> Request:
    def value(name: str) -> Any:
        field = body.model_fields.get(name)
        listed = not field or any(
            get_origin(each) is list for each in alternatives(field.annotation)
        )
        return form.getlist(name) if listed else form[name]

    headers = [(b"content-type", b"application/json"), *request.scope["headers"]]
    parsed = Request({**request.scope, "headers": headers})
    parsed._body, parsed._json = b"{}", {name: value(name) for name in form}
    return parsed


def router(tag: str, scope: str = "", prefix: str = "") -> APIRouter:
    async def allowed(caller: Calling) -> None:
        must_have(caller, scope)

    return APIRouter(
        prefix=f"/v1{prefix}",
        tags=[tag],
        route_class=Route,
        dependencies=[Depends(allowed)] if scope else [],
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
        generate_unique_id_function=lambda route: route.name,
    )


async def problem(request: Request, error: Exception) -> Response:
    theirs = isinstance(error, UserError | RequestValidationError)
    status = 400 if theirs else 503 if isinstance(error, DeixisError) else 500
    return JSONResponse({"detail": sentence(error).encode(errors="replace").decode()}, status)


def binary(*media_types: str) -> dict[str, Any]:
    """The options of a route that gives a file."""
    content: dict[str, Any] = {each: {} for each in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}
