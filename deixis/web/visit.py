"""One request from one browser."""

import re
from dataclasses import dataclass
from hashlib import sha256
from secrets import token_hex

from starlette.datastructures import ImmutableMultiDict, UploadFile
from starlette.requests import Request
from starlette.responses import Response

from deixis.core.errors import UserError
from deixis.core.picture import Picture

COOKIE = "deixis"
COOKIE_SECONDS = 400 * 24 * 3600
"""The longest that browsers keep one. Each page load starts it again."""


def visitor_of(request: Request) -> str | None:
    """What a browser's things are saved under: a hash, so that no file gives its cookie away."""
    token = _token(request)
    return sha256(token.encode()).hexdigest()[:32] if token else None


def remember(request: Request, response: Response) -> None:
    """Give a browser its cookie, or renew the one that it has."""
    response.set_cookie(
        COOKIE,
        _token(request) or token_hex(32),
        max_age=COOKIE_SECONDS,
        secure=request.url.scheme == "https",
        httponly=True,
        # Under "strict", a link from another site would arrive without it, and so replace it.
        samesite="lax",
    )


def _token(request: Request) -> str | None:
    token = request.cookies.get(COOKIE, "")
    return token if re.fullmatch("[0-9a-f]{64}", token) else None


@dataclass(frozen=True)
class Visit:
    visitor: str
    fields: ImmutableMultiDict[str, str | UploadFile]
    """The query's and the form's."""

    def texts(self, name: str) -> list[str]:
        values = self.fields.getlist(name)
        return [each.replace("\r\n", "\n") for each in values if isinstance(each, str)]

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def number(self, name: str) -> int:
        if not re.fullmatch("[0-9]{0,9}", text := self.text(name)):
            raise UserError(f"The {name} must be a whole number.")
        return int(text or 0)

    def real(self, name: str) -> float:
        if not re.fullmatch(r"-?\d{1,9}(\.\d+)?(e-\d{1,3})?", text := self.text(name)):
            raise UserError(f"The {name} must be a number.")
        return float(text)

    def files(self, name: str) -> list[UploadFile]:
        values = self.fields.getlist(name)
        return [each for each in values if isinstance(each, UploadFile) and each.filename]

    def picture(self, name: str) -> Picture | None:
        """An uploaded picture. Text in its place is ignored, so that no path is ever opened."""
        upload = next(iter(self.files(name)), None)
        if upload is None:
            return None
        try:
            return Picture.open(upload.file.read())
        except UserError as error:
            named = str(error).replace("The picture", str(upload.filename), 1)
            raise UserError(named) from error

    def close(self) -> None:
        for _, value in self.fields.multi_items():
            if isinstance(value, UploadFile):
                value.file.close()
