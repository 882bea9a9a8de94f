"""What a caller is told when something fails."""

import logging

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from deixis.core.errors import DeixisError

log = logging.getLogger("deixis.web")


def sentence(error: Exception) -> str:
    """A fault of the program's own goes to the log, and only there."""
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(str(each) for each in first["loc"] if each not in ("body", "query"))
        return (
            f"{place or 'The request'}: {first['msg'].removeprefix('Value error, ').rstrip('.')}."
        )
    if isinstance(error, DeixisError | HTTPException):
        return str(getattr(error, "detail", error))
    log.error("A request failed.", exc_info=error)
    return "Something went wrong on the server, and its log has the details."
