"""Who may reach the app, and what a browser may do with its pages."""

from base64 import b64encode
from dataclasses import dataclass
from hmac import compare_digest
from ipaddress import ip_address

from cachetools import TTLCache
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deixis.core.errors import SetupError

MIN_PASSWORD = 8
MAX_FAILED_LOGINS = 10
LOCKOUT_SECONDS = 60
OWN_PAGE = "x-deixis"
"""A header that no other site's page can add, since the app grants no cross-origin request."""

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


@dataclass(frozen=True, repr=False)
class Login:
    """The one name and password that open the app."""

    credentials: str

    def __post_init__(self) -> None:
        name, _, password = self.credentials.partition(":")
        if not name or len(password) < MIN_PASSWORD:
            raise SetupError(
                f"Write DEIXIS_LOGIN as name:password, with a password of {MIN_PASSWORD} "
                "characters or more."
            )

    def accepts(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        expected = b64encode(self.credentials.encode())
        return compare_digest(given.encode(), expected) and scheme.lower() == "basic"


class Guard:
    """Turn a request away before its body is read, and put `HEADERS` on every response."""

    def __init__(self, app: ASGIApp, login: Login | None) -> None:
        self.app, self.login = app, login
        self._failures: TTLCache[str, int] = TTLCache(10_000, LOCKOUT_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> Response | None:
        refusal = self._unknown(request, self.login) if self.login else self._remote(request)
        if (
            not refusal
            and request.method not in ("GET", "HEAD")
            and OWN_PAGE not in request.headers
        ):
            return PlainTextResponse("Only the app's own pages can do that.", 403)
        return refusal

    @staticmethod
    def _remote(request: Request) -> Response | None:
        # Any site can point a name of its own at 127.0.0.1, and a proxy can pass anyone on.
        local = is_loopback(request.url.hostname or "") and "x-forwarded-for" not in request.headers
        if local and (request.client is None or is_loopback(request.client.host)):
            return None
        return PlainTextResponse(
            "This server has no login, so it answers only at localhost: open it there, or start "
            "it with DEIXIS_LOGIN set.",
            403,
        )

    def _unknown(self, request: Request, login: Login) -> Response | None:
        client = request.client.host if request.client else ""
        if self._failures.get(client, 0) >= MAX_FAILED_LOGINS:
            return PlainTextResponse("Too many wrong passwords: try again in a minute.", 429)
        if given := request.headers.get("authorization"):
            if login.accepts(given):
                return None
            self._failures[client] = self._failures.get(client, 0) + 1
        challenge = {"www-authenticate": 'Basic realm="deixis", charset="UTF-8"'}
        return PlainTextResponse("Sign in with this server's name and password.", 401, challenge)
