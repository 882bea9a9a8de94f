"""Crisis triage: recall history, read the signals, then decide whether it is of use, and how."""

from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from langgraph.channels import UntrackedValue
from langgraph.graph import END, START, StateGraph
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from deixis.core.choice import Scores
from deixis.core.decision import Decision
from deixis.core.errors import SetupError
from deixis.core.plugin import part
from deixis.core.post import Label
from deixis.graphs.base import Compiled, Graph
from deixis.graphs.loop import add_loop
from deixis.memory.store import Store
from deixis.tools import steps
from deixis.tools.elimination import Eliminator
from deixis.tools.reprediction import Repredictor
from deixis.tools.scoring import Scorer
from deixis.tools.triage.assessing import Assessor
from deixis.tools.triage.base import (
    INFORMATIVENESS,
    UNREADABLE,
    Classifier,
    GivenInformativeness,
    PostChoice,
)
from deixis.tools.triage.gazetteer import Gazetteer
from deixis.tools.triage.lessons import Lessons
from deixis.tools.triage.reading import earlier_posts, read_post, verdict
from deixis.tools.triage.signals import SignalReader


class TriageInput(TypedDict, total=False):
    text: str
    images: Annotated[list[Any], UntrackedValue]
    """Paths, bytes or PIL images."""
    image: Annotated[Any, UntrackedValue]
    """One picture, as the other graphs take it."""
    author: str
    id: str
    time: Any
    """A datetime or its text. Only posts from before it count as history."""
    event: str
    extra: dict[str, str]
    """Further columns, of which `latitude`, `longitude` and `location` place it."""
    post: Annotated[Any, UntrackedValue]
    """A whole `Post`, in place of the keys above."""
    earlier: Annotated[list[Any], UntrackedValue]
    """Each `Post` by the same author that the store may lack."""
    assessment: Annotated[Any, UntrackedValue]
    """Its signals, where they were read with other posts'."""


class TriageOutput(TypedDict, total=False):
    decision: Decision
    informative: bool | None
    informative_probability: float | None
    label: Label | None
    """The outcome as a store keeps it. Like the two above, it is None if there is no answer."""
    history: Annotated[list[Any], UntrackedValue]
    urgency: float
    request: bool
    needs: list[str]
    places: list[dict[str, Any]]
    language: str | None
    resolved: bool
    follows: str


class TriageState(TriageInput, TriageOutput, total=False):
    choice: Annotated[PostChoice, UntrackedValue]
    shortlist: Annotated[Any, UntrackedValue]


class Triage(Graph):
    """Decide whether a post is informative, how urgent it is, what is needed, and where."""

    signals: SignalReader | None = part(SignalReader, "multilingual")
    gazetteer: Gazetteer | None = part(Gazetteer, "geonames")
    classifier: Classifier = part(Classifier, "trained")
    informativeness: Scorer | None = None
    """Decides informative or not in the classifier's place: a history model, say."""
    eliminator: Eliminator | None = part(Eliminator, "plausible")
    repredictor: Repredictor | None = part(Repredictor, "mask")
    store: Store | None = part(Store, "sql")
    history: int = Field(default=20, ge=0, le=1000)
    """How many of the author's latest posts to recall."""

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.informativeness:
            self.informativeness.must_take(PostChoice)
            if not self.classifier.uninformative_categories:
                raise SetupError("informativeness needs a label that is listed as uninformative.")
        if self._escalates and not (self.eliminator and self.repredictor):
            raise SetupError("escalation needs an eliminator and a repredictor.")
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        return self.signals.needs if self.signals else ()

    @property
    def recalls(self) -> int:
        """How much history is fetched: none, unless some part reads it."""
        read = self.signals or self.informativeness or self.classifier.reads_history
        return self.history if read else 0

    @property
    def _escalates(self) -> bool:
        return self.classifier.for_reprediction() is not self.classifier

    def build(self) -> Compiled:
        graph = StateGraph(TriageState, input_schema=TriageInput, output_schema=TriageOutput)
        graph.add_node("recall", self._recall)
        graph.add_node("assess", self._assess)
        graph.add_node("inform", self._inform)
        add_loop(
            graph,
            GivenInformativeness(classifier=self.classifier),
            self.eliminator,
            self.repredictor if self.classifier.repredicts or self._escalates else None,
            # A second elimination lets the second opinion turn `unsure` into `answered`.
            rounds=2 if self._escalates else 1,
        )
        graph.add_node("label", self._label)
        graph.add_edge(START, "recall")
        graph.add_edge("recall", "assess")
        graph.add_edge("assess", "inform")
        graph.add_conditional_edges(
            "inform",
            lambda state: "decide" if "shortlist" in state else "score",
            ["score", "decide"],
        )
        graph.add_edge("decide", "label")
        graph.add_edge("label", END)
        return graph.compile(checkpointer=False, name="triage")

    def _recall(self, state: TriageState) -> dict[str, Any]:
        post = read_post(state)
        history = earlier_posts(post, self.store, state.get("earlier") or (), self.recalls)
        choice = PostChoice(
            candidates=(), post=post, pictures=tuple(post.pictures()), history=tuple(history)
        )
        return {"choice": choice.among(self.classifier.categories), "history": history}

    def _assess(self, state: TriageState) -> dict[str, Any]:
        choice, assessment = state["choice"], state.get("assessment")
        if not (reader := self.signals):
            return {}
        if assessment is None:
            assess = Assessor(reader, self.gazetteer, self.store)
            [assessment] = assess([choice.post], [choice.history])
        choice = replace(
            choice, assessment=assessment, assess=lambda text: reader.read([text], Lessons())[0]
        )
        return {"choice": choice, **assessment.signals.summary()}

    def _inform(self, state: TriageState) -> dict[str, Any]:
        choice = state["choice"]
        if self.informativeness is None:
            return {"choice": replace(choice, informative=self.classifier.informative(choice))}
        first = steps.score(self.informativeness, choice.among(INFORMATIVENESS))
        if first.failure:
            nothing = np.zeros(len(choice.candidates))
            failed = replace(first, choice=choice, scores=Scores(nothing, ""), alive=nothing == 0)
            return {"shortlist": failed}
        return {"choice": replace(choice, informative=float(first.scores.probabilities[0]))}

    def _label(self, state: TriageState) -> dict[str, Any]:
        decision, choice = state["decision"], state["choice"]
        if decision.basis == UNREADABLE:
            unread = {"status": "unsure", "selected": [], "detail": "Triage cannot read it."}
            decision = decision.model_copy(update=unread)
        out = verdict(decision, self.classifier.uninformative_categories, choice.dismissible)
        if out["label"] and out["informative"] is None and self.eliminator:
            decision = decision.model_copy(update={"status": "unsure"})
            out["label"] = replace(out["label"], status="unsure")
        return {"decision": decision, **out}
