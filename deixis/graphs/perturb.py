"""Adding harmless words to a text: generate, check, and try again."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, NotRequired

from langgraph.channels import UntrackedValue
from langgraph.graph import END, START, StateGraph
from pydantic import Field
from typing_extensions import TypedDict

from deixis.configs.config import Config
from deixis.core import registry
from deixis.core.errors import SetupError, UserError, suggest
from deixis.core.picture import Picture
from deixis.core.plugin import part
from deixis.graphs.base import Compiled, Graph
from deixis.models.base import Model
from deixis.tools.perturbations import drafts as steps
from deixis.tools.perturbations.base import Original, Perturbation
from deixis.tools.perturbations.both import Both
from deixis.tools.perturbations.dilution import Dilution
from deixis.tools.perturbations.drafts import Draft

MAX_CHARACTERS = 100_000


class PerturbInput(TypedDict):
    text: str
    image: NotRequired[Annotated[Any, UntrackedValue]]
    """A path, bytes or a PIL image; a list of them; or nothing."""
    kind: NotRequired[str]
    """`dilution` unless given."""
    seed: NotRequired[int]


class PerturbOutput(TypedDict):
    perturbed: str | None
    """None if no attempt passed. It is never the original."""
    status: str
    detail: str
    rejections: list[dict[str, str]]


class Drafts(TypedDict):
    drafts: Annotated[list[Draft], UntrackedValue]


class PerturbState(PerturbInput, PerturbOutput, Drafts):
    pass


class Perturb(Graph):
    """Write a perturbation of a text, check its constraints, and retry if it breaks one."""

    generator: Model = part(Model, "local")
    dilution: Perturbation = part(Perturbation, "dilution")
    insertion: Perturbation = part(Perturbation, "insertion")
    others: list[Perturbation] = []
    """Further kinds, for their settings. One that is installed works without being listed."""
    attempts: int = Field(default=4, ge=1, le=20)
    """How often each step is tried."""

    def build(self) -> Compiled:
        graph = StateGraph(PerturbState, input_schema=PerturbInput, output_schema=PerturbOutput)
        graph.add_node("read", self._read)
        self._add_retries(graph, then="finish")
        graph.add_node("finish", _finish)
        graph.add_edge(START, "read")
        graph.add_edge("read", "generate")
        graph.add_edge("finish", END)
        return graph.compile(checkpointer=False, name="perturb")

    @cached_property
    def batched(self) -> Compiled:
        """The same loop over many `drafts` at once, which a local generator does far faster."""
        graph = StateGraph(Drafts)
        self._add_retries(graph, then=END)
        graph.add_edge(START, "generate")
        return graph.compile(checkpointer=False, name="perturb")

    def steps(self, kind: str) -> list[Perturbation]:
        """What to apply in turn for the kind of that name."""
        if kind not in self._kinds:
            if kind not in registry.names("perturbation"):
                known = {*self._kinds, *registry.names("perturbation")}
                raise SetupError(f'No perturbation is named "{kind}". {suggest(kind, known)}')
            config = Config(overrides={"generator": self.generator})
            self._kinds[kind] = config.part("perturbation", Perturbation, kind).steps()
        return self._kinds[kind]

    @cached_property
    def _kinds(self) -> dict[str, list[Perturbation]]:
        both = Both(dilution=self.dilution, insertion=self.insertion)
        kinds = {"dilution": self.dilution, "insertion": self.insertion, "both": both}
        if isinstance(self.dilution, Dilution):
            kinds["dilution_front"] = self.dilution.replaced(position="front")
        kinds |= {other.spec()["use"]: other for other in self.others}
        return {name: kind.steps() for name, kind in kinds.items()}

    def _add_retries(self, graph: StateGraph[Any, Any, Any, Any], then: str) -> None:
        def generate(state: Drafts) -> Drafts:
            steps.generate(state["drafts"], self.attempts)
            return state

        def check(state: Drafts) -> Drafts:
            steps.check(state["drafts"], self.attempts)
            return state

        def again(state: Drafts) -> str:
            return then if all(draft.status for draft in state["drafts"]) else "generate"

        graph.add_sequence([generate, check])
        graph.add_conditional_edges("check", again, ["generate", then])

    def _read(self, state: PerturbInput) -> Drafts:
        kind = str(state.get("kind") or "dilution")
        return {"drafts": [Draft(read_original(state), self.steps(kind))]}


def read_original(given: Mapping[str, Any]) -> Original:
    """Check a `PerturbInput`, and open its pictures."""
    text, image, seed = given.get("text"), given.get("image"), given.get("seed", 0)
    if not isinstance(text, str) or not text.strip():
        raise UserError("There is no text to perturb.")
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"The text is too long to perturb: the limit is {MAX_CHARACTERS:,}.")
    if not isinstance(seed, int):
        raise UserError("The seed must be a whole number.")
    images = image if isinstance(image, list | tuple) else [] if image is None else [image]
    return Original(text, tuple(map(Picture.open, images)), seed)


def _finish(state: Drafts) -> PerturbOutput:
    (draft,) = state["drafts"]
    return {
        "perturbed": draft.text,
        "status": str(draft.status),
        "detail": draft.detail,
        "rejections": draft.rejections,
    }
