"""The graphs, one route each. The MCP server offers the same functions as tools."""

from pydantic import Field

from deixis.core.decision import Box, Decision
from deixis.core.errors import UserError
from deixis.core.post import MAX_PICTURES
from deixis.core.reference import Exchange, Referent
from deixis.core.rows import as_text
from deixis.core.scene import Scene
from deixis.core.signals import Place
from deixis.tools import clarifying
from deixis.tools.perturbations.text import highlighted
from deixis.web.api.fields import Body, Count, File, Name, Pointed, Shown, Text, opened
from deixis.web.api.routing import Calling, Here, router
from deixis.web.callers import DESK, GRAPHS

MAX_POST = 10_000
routes = router("Graphs", GRAPHS)


class Pictured(Body):
    image: File | None = None
    images: list[File] = Field([], max_length=MAX_PICTURES)
    """Several, in place of `image`."""

    def given(self) -> dict[str, object]:
        files = [*filter(None, [self.image]), *self.images]
        return {**dict(self), "image": [*map(opened, files)], "images": []}


class Question(Pictured):
    question: Text
    """It may place a picture, as may an option: `<image 1>`."""
    options: list[Text] = Field(min_length=1)
    hint: Text = ""
    context: Text = ""


@routes.post("/choose")
def choose(body: Question, site: Here, caller: Calling) -> Decision:
    """Answer a multiple-choice question about pictures. If `unsure`, several options remain."""
    decision: Decision = site.parts.choose.compiled.invoke(body.given())["decision"]
    return decision


class Phrase(Body):
    utterance: Text
    """The words for a thing: "the red jacket"."""
    image: File
    at: Pointed = None
    history: list[Exchange] = Field([], max_length=100)


class Resolved(Decision):
    question: str | None = None
    """What to ask the person, if several of the `candidates` remain."""


@routes.post("/resolve")
def resolve(body: Phrase, site: Here, caller: Calling) -> Resolved:
    """Find the box of the thing in a picture that a phrase means, or the question to ask."""
    graph = site.parts.shopping.resolve.compiled
    decision = graph.invoke({**dict(body), "image": opened(body.image)})["decision"]
    left = [Referent(id=e.id, description=e.text, box=e.box) for e in decision.survivors]
    asked = clarifying.ask(left, (), "one").text if decision.status == "unsure" else None
    return Resolved(**dict(decision), question=asked)


class Photo(Body):
    image: File
    boxes: list[Box] | None = Field(None, max_length=1000)
    """Describe what is in these, and look for nothing else."""


@routes.post("/describe")
def describe(body: Photo, site: Here, caller: Calling) -> Scene:
    """List the objects in a picture, each with its box, kind and colours."""
    if not (describer := site.parts.shopping.resolve.describer):
        raise UserError("A photo needs a describer, and the config sets it to null.")
    scene = describer.describe(opened(body.image), body.boxes or None)
    objects = [each.model_copy(update={"features": None}) for each in scene.objects]
    return scene.model_copy(update={"objects": objects})


class NewPost(Pictured):
    text: Text = ""
    id: Name = ""
    author: Name = ""
    time: Name = ""
    event: Name = ""
    extra: dict[Name, Text] = {}
    """Further columns, of which `latitude`, `longitude` and `location` place it."""


class Triaged(Shown):
    decision: Decision
    """Among the categories. If `unsure`, a person should read the post."""
    informative: bool | None
    """False only where the post may safely go unread."""
    urgency: float | None = None
    """From 0 to 1, for ranking."""
    request: bool | None = None
    """Whether it asks for aid."""
    needs: list[str] = []
    places: list[Place] = []
    language: str | None = None


@routes.post("/triage")
def triage(body: NewPost, site: Here, caller: Calling) -> Triaged:
    """Say of a post from a disaster how urgent it is, what is needed and where. Nothing is kept."""
    # What its author wrote before is the desk's business.
    graph = site.parts.crisis.triage if DESK in caller.scopes else site.parts.triage_alone
    return Triaged(**graph.compiled.invoke(body.given()))


class Original(Body):
    text: str = Field(max_length=MAX_POST)
    image: File | None = None
    kind: Name = "dilution"
    """`dilution`, `dilution_front`, `insertion`, `both`, or an installed one."""
    seed: Count = 0


class Piece(Shown):
    text: str
    added: bool


class Perturbed(Shown):
    perturbed: str | None
    """Null if no attempt passed its checks."""
    status: str
    detail: str
    pieces: list[Piece]


@routes.post("/perturb")
def perturb(body: Original, site: Here, caller: Calling) -> Perturbed:
    """Add words to a post that should not change its meaning, to test a classifier with."""
    text, picture = as_text(body.text), body.image and opened(body.image)
    out = site.parts.perturb.compiled.invoke({**dict(body), "text": text, "image": picture})
    pieces = highlighted(text, out["perturbed"]) if out["perturbed"] else []
    return Perturbed(**out, pieces=[Piece(text=words, added=added) for words, added in pieces])
