"""A server on loopback that speaks the three providers' protocols to their real SDKs.

Its "model" picks the option that names the picture's colour, or else the one that a test prefers,
or else the one that the question quotes. `script` makes requests go wrong, in the documented ways.
"""

import base64
import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

from PIL import Image

from tests.hosted.protocols import PROTOCOLS, Rejected, Said

KEY = "fake-key-5f1c9e0b7a"
VARIABLES = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY")
MODELS = {
    "openai": {"use": "openai", "name": "gpt-4.1-mini"},
    "anthropic": {"use": "anthropic", "name": "claude-sonnet-5-6"},
    "google": {"use": "google", "name": "gemini-3.5-flash"},
    "compatible": {"use": "openai", "name": "a-model-of-ones-own"},
}


@dataclass
class Seen:
    provider: str
    body: dict
    key: str
    at: float
    text: str = ""
    pictures: list = field(default_factory=list)
    fault: object = None


class Loopback(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.lock = threading.Lock()
        self.closing = threading.Event()
        self.reset()

    def reset(self):
        self.seen = []
        self.script = deque()
        """What happens to the next requests: None, a fault's name, a `Said` or a `Rejected`."""
        self.otherwise = lambda seen: None
        """The same, for each request once the script has run out."""
        self.prefers = []
        self.latency = 0.0
        self.in_flight = self.most_in_flight = 0

    def model(self, provider, **settings):
        path = "/v1" if MODELS[provider]["use"] == "openai" else ""
        url = f"http://127.0.0.1:{self.server_port}{path}"
        return {**MODELS[provider], "base_url": url, "retry_wait": 0.001, **settings}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def think(self, seen):
        listed = dict(re.findall(r"^([A-Z])\. (.*)$", seen.text, re.MULTILINE))
        if not listed:
            return Said("Hello.")
        wanted = [*map(colour, seen.pictures), *self.prefers, *re.findall('"(.*?)"', seen.text)]
        fitting = [at for word in wanted for at, text in listed.items() if text.startswith(word)]
        open_ = [at for at, text in listed.items() if text != "[MASK]"]
        best, *others = dict.fromkeys([*fitting, *open_, *listed])
        ratings = {best: 80} | {at: 16 >> place for place, at in enumerate(others)}
        if "JSON" in seen.text:
            return Said(json.dumps(ratings))
        return Said(best, {at: rating / 112 for at, rating in ratings.items() if rating})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        protocol = next(one for one in PROTOCOLS if re.fullmatch(one.path, self.path))
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        key = self.headers.get(protocol.key_header) or self.headers.get("Authorization", "")
        key = key.removeprefix("Bearer ")
        seen = Seen(protocol.name, body, key, time.monotonic())
        seen.text, encoded = protocol.read(body)
        files = [
            base64.b64decode(data, altchars=None if "+" in data or "/" in data else "-_")
            for data in encoded
        ]
        seen.pictures = [Image.open(BytesIO(file)) for file in files]
        with server.lock:
            server.seen.append(seen)
            seen.fault = server.script.popleft() if server.script else server.otherwise(seen)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        time.sleep(server.latency)
        with server.lock:
            server.in_flight -= 1
        if seen.fault in ("hang", "drop"):
            server.closing.wait(10 if seen.fault == "hang" else 0)
            self.close_connection = True
        elif seen.fault == "broken":
            self.send(200, b'{"id": "1", "choi')
        elif seen.fault == "html":
            self.send(502, b"<html>Bad gateway</html>", {"Content-Type": "text/html"})
        else:
            try:
                self.send(200, json.dumps(self.answer(protocol, seen, files)).encode())
            except Rejected as error:
                self.send(error.status, json.dumps(protocol.error(error)).encode(), error.headers)

    def answer(self, protocol, seen, files):
        own = seen.body.get("model") == MODELS["compatible"]["name"]
        if seen.key != KEY and not own:
            raise protocol.wrong_key(seen.key)
        if any(len(file) > 3_750_000 for file in files) or any(
            max(picture.size) > 1568 for picture in seen.pictures
        ):
            raise Rejected(400, "The image is too large.")
        protocol.check(seen.body)
        if isinstance(seen.fault, Rejected):
            raise seen.fault
        if isinstance(seen.fault, int):
            # Gateways do quote the request's headers in their errors.
            raise Rejected(seen.fault, f"Something went wrong for {seen.key}.")
        said = seen.fault if isinstance(seen.fault, Said) else self.server.think(seen)
        if seen.fault in ("refusal", "blocked", "length"):
            said = Said(said.text, said.alternatives, ending=seen.fault)
        if own:
            # As `transformers serve` does, it ignores a request for log-probabilities.
            said = Said(said.text, None, said.ending, said.calls)
        return protocol.reply(said, seen.body)

    def send(self, status, content, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def colour(picture):
    pixel = picture.convert("RGB").resize((1, 1)).getpixel((0, 0))
    return ("red", "green", "blue")[pixel.index(max(pixel))]
