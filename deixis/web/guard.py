"""Who may reach the app, how often, and what a browser may do with its pages."""

from collections import Counter
from dataclasses import replace
from ipaddress import ip_address
from secrets import token_hex

from limits import RateLimitItemPerMinute as PerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deixis.web.callers import OWNER, SHOP, SHOPPER, Caller, Login, cookie_of, hashed
from deixis.web.settings import MEGABYTE, ServerSettings

__all__ = ["Guard", "Login", "is_loopback"]

MAX_FAILED_LOGINS = 10
MAX_AT_ONCE = 8
"""How many actions one browser may have under way."""
SHOPPERS_UPLOAD = 30 * MEGABYTE
OWN_PAGE = "x-deixis"
"""A header that no other site's page can add, since the app grants it to no origin."""
WIDGET = (
    "/widget.js",
    "/static/widget.css",
    "/static/dom.js",
    "/static/requests.js",
    "/v1/shoppers",
)
CHALLENGE = {"www-authenticate": 'Basic realm="deixis", charset="UTF-8"'}

POLICY = "content-security-policy"
HEADERS = {
    # The browser itself then refuses another host, an inline script, and a string used as HTML.
    POLICY: (
        "default-src 'self'; img-src 'self' blob:; object-src 'none'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Name a request's caller or turn it away, before its body is read."""

    def __init__(
        self, app: ASGIApp, login: Login | None, settings: ServerSettings, max_upload: int
    ) -> None:
        self.app, self.login, self.settings, self.max_upload = app, login, settings, max_upload
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._under_way: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, path = Request(scope), scope["path"].removeprefix(scope.get("root_path", ""))
        public = path == "/health" or (path in WIDGET and self.settings.has_shoppers)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                shared = {"cross-origin-resource-policy": "cross-origin"} if public else {}
                for name, value in (HEADERS | shared).items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            caller = Caller("", frozenset()) if public else self._caller(request, path)
            acts = request.method not in ("GET", "HEAD")
            self._must_be_within_limits(request, caller, acts)
        except HTTPException as refusal:
            response = JSONResponse(
                {"detail": refusal.detail}, refusal.status_code, refusal.headers
            )
            return await response(scope, receive, with_headers)
        request.state.caller, busy = caller, Counter([caller.visitor] * acts)
        self._under_way += busy
        try:
            return await self.app(scope, receive, with_headers)
        finally:
            self._under_way -= busy

    def _caller(self, request: Request, path: str) -> Caller:
        headers, address = request.headers, request.client.host if request.client else ""
        given, cookie = headers.get("authorization", ""), cookie_of(request)
        if (token := SHOPPER.fullmatch(given)) and self.settings.has_shoppers:
            return Caller.shopper(token[1], address)
        # A browser adds a cookie or a password by itself, whichever site's page sends the request.
        by_key = self.login and given.lower().startswith("bearer ")
        is_api = path.startswith(("/v1/", "/mcp"))
        if is_api and not by_key and "origin" in headers and OWN_PAGE not in headers:
            raise HTTPException(403, "Only the app's own pages can do that.")
        if is_api and not (by_key or cookie) and "sec-fetch-site" in headers:
            raise HTTPException(
                403, "The app needs its cookie: allow cookies, and reload the page."
            )
        browser = hashed(cookie or "a program")
        if self.login and (given or not self.settings.only):
            caller = self._signed_in(self.login, given, browser, address)
            allowed = caller.scopes & {SHOP, OWNER} if self.settings.only else caller.scopes
            return replace(caller, scopes=allowed)
        if self.settings.only:
            if is_api and not cookie:
                raise HTTPException(
                    401, "Get a token from POST /v1/shoppers, and send it as a bearer."
                )
            return Caller.shopper(cookie or token_hex(32), address)
        # Any site can point a name of its own at 127.0.0.1, and a proxy can pass anyone on.
        local = is_loopback(request.url.hostname or "") and "x-forwarded-for" not in headers
        if local and is_loopback(address or "localhost") and not token:
            return Caller(browser)
        raise HTTPException(
            403,
            "This server has no login, so it answers only at localhost: open it there, or start "
            "it with DEIXIS_LOGIN set.",
        )

    def _signed_in(self, login: Login, given: str, browser: str, address: str) -> Caller:
        guesses = PerMinute(MAX_FAILED_LOGINS), "guesses", address
        if not self._limiter.test(*guesses):
            raise HTTPException(429, "Too many wrong passwords: try again in a minute.")
        if caller := login.caller(given, browser):
            return caller
        if given:
            self._limiter.hit(*guesses)
        raise HTTPException(401, "Sign in with a name and password, or send a key.", CHALLENGE)

    def _must_be_within_limits(self, request: Request, caller: Caller, acts: bool) -> None:
        rate = self.settings.requests_per_minute
        if caller.is_shopper and not (
            self._limiter.hit(PerMinute(rate), "shopper", caller.visitor)
            and self._limiter.hit(PerMinute(10 * rate), "address", caller.address)
        ):
            raise HTTPException(
                429, "That is too fast: try again in a minute.", {"retry-after": "60"}
            )
        is_browser = caller.is_shopper or cookie_of(request)
        if acts and is_browser and self._under_way[caller.visitor] >= MAX_AT_ONCE:
            raise HTTPException(429, "This browser has a lot under way: wait for it to finish.")
        # The server holds a body to its stated length, so the header is all there is to check.
        length = request.headers.get("content-length", "0")
        if not length.isdecimal() or "transfer-encoding" in request.headers:
            raise HTTPException(411, "A request must state its length.")
        trusted = caller.scopes and not caller.is_shopper
        most = self.max_upload if trusted else min(self.max_upload, SHOPPERS_UPLOAD)
        if int(length) > most:
            raise HTTPException(
                413, f"That is too much to upload: the limit is {most // MEGABYTE} MB."
            )
