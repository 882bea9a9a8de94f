"""Which of the things in view a phrase means: none, one or several."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any, Self

from langgraph.channels import UntrackedValue
from langgraph.graph import END, START, StateGraph
from pydantic import TypeAdapter, ValidationError, model_validator
from typing_extensions import TypedDict

from deixis.core.choice import Choice
from deixis.core.decision import Box, Decision
from deixis.core.errors import UserError
from deixis.core.picture import Picture
from deixis.core.plugin import part
from deixis.core.reference import Exchange, SceneReference, checked_place, checked_utterance
from deixis.core.scene import Scene
from deixis.graphs.base import Compiled, Graph
from deixis.graphs.loop import LoopState, add_loop
from deixis.language.object_index import ObjectIndex
from deixis.language.phrases.parsing import parse
from deixis.language.vocabulary import Vocabulary
from deixis.models.finders import Finder
from deixis.tools.describers.base import Describer
from deixis.tools.describers.looking import with_the_named, with_the_pointed
from deixis.tools.elimination import Eliminator
from deixis.tools.referring.scorer import wanted_by
from deixis.tools.reprediction import Repredictor
from deixis.tools.scoring import Scorer


class ResolveInput(TypedDict, total=False):
    utterance: str
    image: Annotated[Any, UntrackedValue]
    """A path, bytes or a PIL image."""
    scene: Annotated[Any, UntrackedValue]
    """A `Scene`, in place of describing the image."""
    at: Any
    """Where the person points: a click (x, y) or a box (x0, y0, x1, y1), in pixels."""
    earlier: Annotated[Any, UntrackedValue]
    """The scenes that the dialogue has left."""
    history: list[Any]
    """An `Exchange`, or a dict of its fields, for each earlier turn."""
    choice: Annotated[Choice, UntrackedValue]
    """A finished `Reference`, in place of all the above."""


class ResolveOutput(TypedDict):
    decision: Decision


class ResolveState(ResolveInput, total=False):
    shortlist: Annotated[Any, UntrackedValue]
    decision: Decision


class Resolve(Graph):
    """Describe a picture's objects, score them against a phrase, and keep those that fit."""

    describer: Describer | None = part(Describer, "siglip")
    finder: Finder | None = part(Finder, "owl")
    """Looks again at a photo, for a kind that the phrase names and the describer didn't see."""
    coreference: Scorer = part(Scorer, "scenes")
    cutoff: Eliminator = part(Eliminator, "threshold")
    """Keeps all that could be meant. One that eliminates by rank would stop all questions."""
    recheck: Repredictor | None = part(Repredictor, "marked")
    """Predicts again where a few survive."""

    @model_validator(mode="after")
    def _scores_references(self) -> Self:
        self.coreference.must_take(SceneReference)
        return self

    def build(self) -> Compiled:
        return build_resolve(self.coreference, self.cutoff, self.described, self.recheck)

    def described(self, state: Mapping[str, Any]) -> LoopState:
        if "choice" in state:
            return {"choice": state["choice"]}
        utterance = checked_utterance(state.get("utterance"))
        history = _read(state, "history", list[Exchange]) or []
        earlier = _read(state, "earlier", list[Scene]) or []
        picture = None if state.get("image") is None else Picture.open(state["image"])
        scene = _read(state, "scene", Scene)
        if scene is None:
            if picture is None or self.describer is None:
                raise UserError(
                    'Give an "image" to describe, or a "scene" that is described already.'
                )
            scene = self.describer.describe(picture)
        size = picture.size if picture else scene.size
        at = None if state.get("at") is None else checked_place(state["at"], size)
        scene = self.looked_at_again(scene, picture, utterance, at) if picture else scene
        wanted = wanted_by(utterance, [each for seen in (scene, *earlier) for each in seen.objects])
        choice = SceneReference.of(utterance, scene, history, earlier, picture, wanted)
        return {"choice": replace(choice, at=at)}

    def looked_at_again(self, scene: Scene, picture: Picture, words: str, at: Box | None) -> Scene:
        """The scene, with whatever it lacks of what a person names or points at."""
        if self.finder and not any(each.attributes for each in scene.objects):
            phrases = parse(words, Vocabulary(ObjectIndex.of(scene.objects))).phrases
            scene = with_the_named(scene, picture, phrases, self.finder)
        if at and self.describer:
            scene = with_the_pointed(scene, picture, at, self.describer)
        return scene


def build_resolve(
    scorer: Scorer[Any],
    cutoff: Eliminator,
    describe: Callable[[Mapping[str, Any]], LoopState] | None = None,
    recheck: Repredictor | None = None,
) -> Compiled:
    """With nothing to `describe`, it resolves any `choice` that the scorer takes: posts, say."""
    graph = StateGraph(ResolveState, input_schema=ResolveInput, output_schema=ResolveOutput)
    graph.add_node("describe", lambda state: describe(state) if describe else {})
    add_loop(graph, scorer, cutoff, recheck, settles=True)
    graph.add_edge(START, "describe")
    graph.add_edge("describe", "score")
    graph.add_edge("decide", END)
    return graph.compile(checkpointer=False, name="resolve")


def _read(state: Mapping[str, Any], key: str, shape: Any) -> Any:
    try:
        return None if state.get(key) is None else TypeAdapter(shape).validate_python(state[key])
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, (key, *problem["loc"])))
        raise UserError(f"{place}: {problem['msg']}.") from error
