"""Fetching a catalogue's pictures, when its owner asks for that."""

import socket
import ssl
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from hashlib import sha256
from http.client import HTTPConnection, HTTPException
from ipaddress import ip_address
from pathlib import Path
from threading import Timer
from time import monotonic
from urllib.parse import quote, urljoin, urlsplit

from deixis import __version__
from deixis.core.errors import UserError, first_line
from deixis.core.files import home, write_atomically
from deixis.core.picture import Picture

MAX_REDIRECTS, AT_ONCE, KEPT_SIDE = 5, 8, 1024


def is_url(name: str) -> bool:
    return "://" in name or name.startswith("//")


def downloaded(url: str) -> Path:
    """Where the picture at a URL is kept, once it has been fetched."""
    return home() / "catalogues" / "pictures" / f"{sha256(url.encode()).hexdigest()}.jpg"


def last_download() -> Path:
    """A file that changes when pictures have come, so that catalogues are read again."""
    return home() / "catalogues" / "downloaded"


def download(urls: Sequence[str], max_bytes: int, seconds: float) -> Iterator[tuple[str, str]]:
    """Fetch each URL, within the limits. It is given back with why it failed, or with nothing."""

    def one(url: str) -> tuple[str, str]:
        try:
            content = _fetched(urljoin("https:", url), max_bytes, monotonic() + seconds)
            write_atomically(downloaded(url), Picture.open(content).jpeg(KEPT_SIDE, 90))
        except (OSError, HTTPException, ValueError) as error:
            return url, first_line(error)
        return url, ""

    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        yield from pool.map(one, urls)
    finally:
        pool.shutdown(cancel_futures=True)
        write_atomically(last_download(), "")


def is_public(address: str) -> bool:
    own = ip_address(address.partition("%")[0])
    # An IPv6 address may carry an IPv4 one, in any of these ways.
    inner = (getattr(own, name, None) for name in ("ipv4_mapped", "sixtofour"))
    nat64 = [ip_address(own.packed[12:])] if own.packed.startswith(b"\0\x64\xff\x9b") else []
    return all(e.is_global and not e.is_multicast for e in (own, *filter(None, inner), *nat64))


def _fetched(url: str, max_bytes: int, deadline: float) -> bytes:
    for _ in range(MAX_REDIRECTS + 1):
        try:
            content, moved_to = _get(url, max_bytes, deadline)
        finally:
            if monotonic() >= deadline:
                raise UserError("It took too long")
        if not moved_to:
            return content
        url = urljoin(url, moved_to)
    raise UserError(f"It redirects more than {MAX_REDIRECTS} times")


def _get(url: str, max_bytes: int, deadline: float) -> tuple[bytes, str]:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise UserError("It is no http or https address")
    port = parts.port or (443 if parts.scheme == "https" else 80)
    found = [
        str(e[4][0]) for e in socket.getaddrinfo(parts.hostname, port, type=socket.SOCK_STREAM)
    ]
    if not all(map(is_public, found)):
        raise UserError(f"{parts.hostname} is a private address")
    # The connection goes to the address that was checked, as a second look-up might give another.
    left = max(deadline - monotonic(), 0.001)
    with socket.create_connection((found[0], port), left) as line, line.dup() as same:

        def hang_up() -> None:
            with suppress(OSError):
                same.shutdown(socket.SHUT_RDWR)

        # A socket's timeout starts again with each byte, so a server could drip for ever.
        (timer := Timer(deadline - monotonic(), hang_up)).start()
        with closing(HTTPConnection(parts.hostname, port)) as connection, ExitStack() as ending:
            ending.callback(timer.cancel)
            connection.sock = line
            if parts.scheme == "https":
                connection.default_port = 443
                context = ssl.create_default_context()
                connection.sock = context.wrap_socket(line, server_hostname=parts.hostname)
            target = (parts.path or "/") + f"?{parts.query}" * bool(parts.query)
            headers = {"User-Agent": f"deixis/{__version__}", "Accept": "image/*"}
            connection.request("GET", quote(target, "%/?=&+:;,@!$'()*~"), headers=headers)
            response = connection.getresponse()
            if response.status in (301, 302, 303, 307, 308) and response.headers["Location"]:
                return b"", response.headers["Location"]
            if response.status != 200:
                raise UserError(f"The server answered {response.status}")
            if len(content := response.read(max_bytes + 1)) > max_bytes:
                raise UserError(f"It is over {max_bytes / 10**6:g} MB")
            return content, ""
