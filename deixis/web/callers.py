"""Who a request is from, and what they may do."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from secrets import token_hex
from typing import Self

from starlette.requests import Request
from starlette.responses import Response

from deixis.core.errors import SetupError, suggest

SHOP, DESK, GRAPHS, ASSISTANTS, OWNER = SCOPES = ("shop", "desk", "graphs", "assistants", "owner")
MIN_PASSWORD, MIN_KEY = 8, 20
COOKIE = "deixis"
COOKIE_SECONDS = 400 * 24 * 3600
"""The longest that browsers keep one. Each page load starts it again."""
SHOPPER = re.compile(r"(?i:bearer) shopper_([0-9a-f]{64})")


@dataclass(frozen=True)
class Caller:
    visitor: str
    """What their things are saved under: a hash, so that no file gives a token away."""
    scopes: frozenset[str] = frozenset(SCOPES)
    name: str = ""
    """That of their own login or key, which no request can change."""
    is_shopper: bool = False
    """Whether they are of the public, and so held to a quota and a rate."""
    address: str = ""

    @classmethod
    def shopper(cls, token: str, address: str) -> Self:
        return cls(hashed(token), frozenset({SHOP}), is_shopper=True, address=address)

    def who(self, typed: str) -> str:
        """What the record of changes calls them."""
        return self.name or " ".join(typed.split())[:100] or f"browser {self.visitor[:4]}"


@dataclass(frozen=True, repr=False)
class Login:
    """Those who may enter. `credentials` are a name and a password that a team shares."""

    credentials: str = ""
    users: tuple[str, ...] = ()
    """Each person's own, as name:password."""
    keys: tuple[tuple[str, str], ...] = ()
    """Each program's name, and its scope,scope:secret."""

    def __post_init__(self) -> None:
        for each in filter(None, (self.credentials, *self.users)):
            name, _, password = each.partition(":")
            if not name or len(password) < MIN_PASSWORD:
                raise SetupError(
                    "Write DEIXIS_LOGIN and each DEIXIS_USER_ as name:password, with a password "
                    f"of {MIN_PASSWORD} characters or more."
                )
        for name, key in self.keys:
            scopes, _, secret = key.partition(":")
            if not re.fullmatch(rf"[!-~]{{{MIN_KEY},}}", secret):
                raise SetupError(
                    f"Write DEIXIS_KEY_{name.upper()} as scope,scope:secret, with a secret of "
                    f"{MIN_KEY} characters or more, and no space."
                )
            if not set(scopes.split(",")) <= set(SCOPES):
                raise SetupError(
                    f"DEIXIS_KEY_{name.upper()} has no such scope. {suggest('', SCOPES)}"
                )

    @classmethod
    def of(cls, variables: Mapping[str, str] = os.environ) -> Self | None:
        def under(prefix: str) -> dict[str, str]:
            own = {k: v for k, v in sorted(variables.items()) if k.startswith(prefix) and v}
            return {name.removeprefix(prefix).lower(): value for name, value in own.items()}

        users, keys = under("DEIXIS_USER_").values(), under("DEIXIS_KEY_").items()
        given = variables.get("DEIXIS_LOGIN", ""), tuple(users), tuple(keys)
        return cls(*given) if any(given) else None

    def caller(self, authorization: str, browser: str) -> Caller | None:
        """None for a wrong password or key."""
        known = {_basic(self.credentials): Caller(browser)} if self.credentials else {}
        for each in self.users:
            name = each.partition(":")[0]
            known[_basic(each)] = Caller(hashed(f"user {name}"), frozenset({DESK, GRAPHS}), name)
        for name, key in self.keys:
            scopes, _, secret = key.partition(":")
            caller = Caller(hashed(f"key {name}"), frozenset(scopes.split(",")), name)
            known[f"bearer {secret}"] = caller
        scheme, _, given = authorization.partition(" ")
        # Hashes are compared, so the time that it takes says nothing of the secret.
        return {hashed(k): v for k, v in known.items()}.get(hashed(f"{scheme.lower()} {given}"))


def hashed(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()[:32]


def cookie_of(request: Request) -> str | None:
    token = request.cookies.get(COOKIE, "")
    return token if re.fullmatch("[0-9a-f]{64}", token) else None


def remember(request: Request, response: Response) -> None:
    """Give a browser its cookie, or renew the one that it has."""
    response.set_cookie(
        COOKIE,
        cookie_of(request) or token_hex(32),
        max_age=COOKIE_SECONDS,
        secure=request.url.scheme == "https",
        httponly=True,
        # Under "strict", a link from another site would arrive without it, and so replace it.
        samesite="lax",
    )


def _basic(credentials: str) -> str:
    return f"basic {b64encode(credentials.encode()).decode()}"
