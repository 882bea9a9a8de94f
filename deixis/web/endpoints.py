"""Turning plain, blocking functions of a `Visit` into routes."""

import asyncio
import json
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from deixis.core.errors import DeixisError, UserError
from deixis.web.visit import Visit, visitor_of

Data = dict[str, Any]

MEGABYTE = 10**6
MAX_FILES = 5000
MAX_FIELDS = 1100
MAX_AT_ONCE = 8
"""How many actions one browser may have under way."""
WORKERS = 32

log = logging.getLogger("deixis.web")


def sentence(error: Exception) -> str:
    """What to tell the visitor. A fault of the program's own goes to the log, and only there."""
    if isinstance(error, DeixisError):
        return str(error)
    log.error("A request failed.", exc_info=error)
    return "Something went wrong on the server, and its log has the details."


class Endpoints:
    """A `view` only reads. An `action` may take long, so it has its own threads, and streams."""

    def __init__(self, max_upload: int) -> None:
        self.max_upload = max_upload
        self._workers = ThreadPoolExecutor(WORKERS, "deixis-web")
        self._under_way: Counter[str] = Counter()

    def view(self, path: str, read: Callable[[Visit], Data | Response]) -> Route:
        return Route(path, partial(self._view, read))

    def action(self, path: str, act: Callable[[Visit], Iterator[Data]]) -> Route:
        """Each thing that `act` yields is a line of JSON. A failure is a last line, `{error}`."""
        return Route(path, partial(self._action, act), methods=["POST"])

    def close(self) -> None:
        self._workers.shutdown(wait=False, cancel_futures=True)

    async def _view(self, read: Callable[[Visit], Data | Response], request: Request) -> Response:
        visit = Visit(_visitor(request), ImmutableMultiDict(request.query_params.multi_items()))
        try:
            result = await run_in_threadpool(read, visit)
        except Exception as error:
            return PlainTextResponse(sentence(error), 400 if isinstance(error, UserError) else 500)
        if isinstance(result, Response):
            return result
        return Response(json.dumps(result), media_type="application/json")

    async def _action(self, act: Callable[[Visit], Iterator[Data]], request: Request) -> Response:
        visitor = _visitor(request)
        if self._under_way[visitor] >= MAX_AT_ONCE:
            raise HTTPException(429, "This browser has a lot under way: wait for it to finish.")
        self._under_way[visitor] += 1
        try:
            visit = Visit(visitor, await self._fields(request))
        except BaseException:
            self._finished(visitor)
            raise
        loop = asyncio.get_running_loop()
        lines: asyncio.Queue[str | None] = asyncio.Queue()

        def work() -> None:
            # It runs to its end even if the page is closed, so a reload loses no turn.
            try:
                for data in act(visit):
                    loop.call_soon_threadsafe(lines.put_nowait, json.dumps(data))
            except Exception as error:
                if not loop.is_closed():
                    line = json.dumps({"error": sentence(error)})
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            finally:
                visit.close()

        def finished(_: object) -> None:
            self._finished(visitor)
            lines.put_nowait(None)

        async def body() -> AsyncIterator[str]:
            while (line := await lines.get()) is not None:
                yield f"{line}\n"

        loop.run_in_executor(self._workers, work).add_done_callback(finished)
        unbuffered = {"x-accel-buffering": "no"}
        return StreamingResponse(body(), headers=unbuffered, media_type="application/x-ndjson")

    async def _fields(self, request: Request) -> ImmutableMultiDict[str, Any]:
        # The server holds a body to its stated length, so the header is all there is to check.
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or "transfer-encoding" in request.headers:
            raise HTTPException(411, "A request must state its length.")
        if int(length) > self.max_upload:
            raise HTTPException(
                413, f"That is too much to upload: the limit is {self.max_upload // MEGABYTE} MB."
            )
        try:
            form = await request.form(max_files=MAX_FILES, max_fields=MAX_FIELDS)
        except ClientDisconnect:
            raise HTTPException(400, "The upload was cut off.") from None
        return ImmutableMultiDict([*request.query_params.multi_items(), *form.multi_items()])

    def _finished(self, visitor: str) -> None:
        self._under_way -= Counter([visitor])


def _visitor(request: Request) -> str:
    if visitor := visitor_of(request):
        return visitor
    raise HTTPException(403, "The app needs its cookie: allow cookies here, and reload the page.")
