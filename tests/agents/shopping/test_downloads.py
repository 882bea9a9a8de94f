"""`deixis catalogue pictures`, against a server on this machine."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from time import sleep

import pytest
from PIL import Image

from deixis import Picture
from deixis.agents.shopping.catalogue import downloads

JPEG = Picture.open(Image.new("RGB", (30, 20), "red")).jpeg(30)


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(self.path)
            moves = {"/moved": "/a%20b.jpg?v=1", "/loop": "/loop"}
            self.send_response(302 if self.path in moves else 404 if self.path == "/gone" else 200)
            self.send_header("Location", moves.get(self.path, ""))
            self.end_headers()
            with suppress(OSError):
                while self.path == "/drip":
                    self.wfile.write(b"x")
                    sleep(0.05)
                self.wfile.write({"/big": bytes(20_000), "/page": b"<html>"}.get(self.path, JPEG))

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.asked, served.url = [], f"http://127.0.0.1:{served.server_port}"
        Thread(target=served.serve_forever, daemon=True).start()
        yield served
        served.shutdown()


def table(server, *paths):
    return "name,price,image\n" + "".join(f"Mug {e},4,{server.url}/{e}\n" for e in paths)


def test_a_private_address_is_never_contacted(cli, written, server):
    result = cli("catalogue", "pictures", written(table(server, "a.jpg")), code=1)
    assert "127.0.0.1 is a private address" in result.output and not server.asked


@pytest.mark.parametrize(
    "address", ["10.1.2.3", "100.64.0.1", "::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"]
)
def test_a_private_address_in_any_spelling_is_known(address):
    assert not downloads.is_public(address) and downloads.is_public("8.8.8.8")


def test_a_redirect_is_checked_as_the_first_address_is(cli, written, server, monkeypatch):
    monkeypatch.setattr(downloads, "is_public", lambda address: not server.asked)
    cli("catalogue", "pictures", written(table(server, "moved")), code=1)
    assert server.asked == ["/moved"]


def test_pictures_come_only_by_the_command_and_within_its_limits(
    cli, shop, written, server, monkeypatch
):
    monkeypatch.setattr(downloads, "is_public", lambda address: True)
    path = written(table(server, "moved", "a b.jpg", "big", "drip", "loop", "gone", "page"))
    chat = shop(catalogue=path)
    assert not server.asked
    limits = ("--max-size", 0.01, "--timeout", 1, "--json")
    outcome = cli("catalogue", "pictures", path, *limits, code=1).lines[0]
    reasons = ["over 0.01 MB", "too long", "redirects", "404", "not a picture"]
    assert all(a in b for a, b in zip(reasons, outcome["failed"].values(), strict=True))
    assert ["image" in each.attributes for each in chat.context.items()] == [True] * 2 + [False] * 5
