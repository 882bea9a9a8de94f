"""A real server on loopback, a visitor without a browser, and parts that load no model."""

import time
from contextlib import contextmanager
from io import BytesIO
from threading import Semaphore, Thread

import httpx
import numpy as np
from PIL import Image, ImageDraw

from deixis.configs.config import Config
from deixis.core.scene import SceneObject
from deixis.tools.describers.base import Describer
from deixis.tools.perturbations.base import Edit, Perturbation
from deixis.tools.triage.base import Classifier
from deixis.web.app import Parts, create_app
from deixis.web.server import address_of, listen, server_for

DAMAGE = "infrastructure_and_utility_damage"
DONATION = "rescue_volunteering_or_donation_effort"
PEOPLE = "affected_individuals"
USELESS = "not_humanitarian"
MARKUP = "<img src=x onerror=\"document.title='run'\"><b>bold</b> **starred**"
POSTS = """id,author,time,text,image
1,ana,2024-05-01 08:00,The bridge on Route 9 is down,pictures/bridge.png
2,ben,2024-05-01 09:00,Injured people are waiting by the bridge,
3,ana,2024-05-01 10:00,Please donate blankets,
4,cyd,2024-05-01 11:00,Lovely football today,
"""
CATALOGUE = """handle,title,Option1 Name,Option1 Value,Variant SKU,Variant Price
tee,Tee,Color,red,T-1,$9
tee,,,blue,T-2,$9
cap,Cap,Color,green,C-1,$5
"""
COLOURS = {"red": (220, 30, 30), "blue": (30, 60, 220), "green": (30, 160, 60)}

turnstile = Semaphore(0)
"""A post that says "slowly" is triaged only when a test releases this."""


class Keywords(Classifier):
    """Two keywords in one post make it unsure."""

    def score(self, choice):
        text = choice.post.text.lower()
        assert "slowly" not in text or turnstile.acquire(timeout=60)
        counts = {DAMAGE: text.count("bridge"), PEOPLE: text.count("injured")}
        counts |= {DONATION: text.count("donate")}
        counts |= {USELESS: not any(counts.values())}
        weights = {name: 1 + 20 * counts.get(name, 0) for name in choice.labels}
        return choice.scored({name: n / sum(weights.values()) for name, n in weights.items()})


class Mugs(Describer):
    """Takes each patch of a known colour for a mug."""

    def objects(self, picture, boxes):
        found = []
        for name, colour in COLOURS.items():
            ys, xs = np.nonzero((np.asarray(picture.image) == colour).all(-1))
            if len(xs):
                box = (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1)
                found.append(
                    SceneObject(
                        id=0, description=f"{name} mug", kind="mug", colours=[name], box=box
                    )
                )
        return found


class Appeal(Perturbation):
    def propose(self, original, attempt):
        return Edit(original, f"{original.text} People donate and donate.")


def mugs(*colours):
    """A 400 by 200 PNG. Each mug is 80 wide and 100 high, and the first starts at 20, 50."""
    image, file = Image.new("RGB", (400, 200), "white"), BytesIO()
    for at, colour in enumerate(colours):
        box = (20 + 130 * at, 50, 99 + 130 * at, 149)
        ImageDraw.Draw(image).rectangle(box, COLOURS[colour])
    image.save(file, "PNG")
    return file.getvalue()


def light_parts(**overrides):
    prefers = {"cat": 6, "dog": 3, "fish": 1}
    settings = {
        "model": {"use": "scripted", "prefers": prefers},
        "graph": {"eliminator": "lowest"},
        "describer": Mugs(),
        "classifier": Keywords(),
        "dilution": Appeal(),
        "coreference": {"use": "words", "embedder": None},
        "agent": {"embedder": None},
        "store": {"text_embedder": "hashed", "embedder": "hashed"},
    }
    with Config(overrides=settings | overrides) as config:
        return Parts.of(config)


@contextmanager
def serving(parts=None, port=0, **settings):
    server = server_for(create_app(parts or light_parts(), **settings))
    with listen("127.0.0.1", port) as listener:
        url = address_of(listener)
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def address(path):
    talks = path.split("/")[0] in ("shopping", "crisis", "museum")
    return f"/v1/{'conversations/' * talks}{path}"


class Visitor(httpx.Client):
    """Does what the pages' scripts do."""

    def __init__(self, url, **options):
        headers = {"x-deixis": "1"}
        settings = {"timeout": 300, "trust_env": False}
        super().__init__(base_url=url, headers=headers, **settings, **options)
        self.get("/").raise_for_status()

    def call(self, path, files=None, method="POST", desk="own", **fields):
        """`shopping/messages` is short for `conversations/shopping/messages`."""
        body = {"data": fields, "files": files} if files else {"json": fields}
        return self.request(method, address(path), params={"desk": desk}, **body)

    def act(self, path, files=None, **fields):
        response = self.call(path, files, **fields)
        assert response.is_success, response.text
        return response.content and response.json()

    def error(self, path, files=None, **fields):
        response = self.call(path, files, **fields)
        assert response.is_error
        return response.json()["detail"]

    def fetch(self, path, **query):
        return self.get(address(path), params={"desk": "own", **query})

    def view(self, path, **query):
        return self.fetch(path, **query).raise_for_status().json()

    def add_posts(self, files, **fields):
        """Upload {name: content}, and give the queue once triage has ended."""
        self.act("desk/add", [("files", each) for each in files.items()], **fields)
        return self.settled(**fields)

    def settled(self, **query):
        while (queue := self.view("desk/queue", **query))["job"]["running"]:
            time.sleep(0.05)
        return queue
