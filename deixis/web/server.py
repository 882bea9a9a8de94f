"""Listening on an address, and serving the app there."""

import socket

import uvicorn
from starlette.applications import Starlette

from deixis.core.errors import UserError

USUAL_PORTS = range(7860, 7880)
GRACE_SECONDS = 5


def listen(host: str, port: int | None) -> socket.socket:
    """Open a port, or with None the first of the usual ones that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in USUAL_PORTS if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family)
        except OSError as error:
            problem = (error.strerror or str(error)).split(" (")[0].lower()
    raise UserError(
        f"Cannot listen on {host}, port {candidate} ({problem}): give another --port or --host."
    )


def address_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds the app."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: Starlette) -> uvicorn.Server:
    """Call its `run([listener])`. It logs no requests, since a query can name an author."""
    config = uvicorn.Config(
        app,
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    return uvicorn.Server(config)
