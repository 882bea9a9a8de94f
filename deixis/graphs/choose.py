"""Visual multiple choice by process of elimination."""

from collections.abc import Mapping
from typing import Annotated, Any, NotRequired, Self

from langgraph.channels import UntrackedValue
from langgraph.graph import END, START, StateGraph
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from deixis.core.decision import Decision
from deixis.core.errors import UserError
from deixis.core.plugin import part
from deixis.core.question import Example, Question
from deixis.graphs.base import Compiled, Graph
from deixis.graphs.loop import LoopState, add_loop
from deixis.tools.elimination import Eliminator
from deixis.tools.reprediction import Masking, Repredictor
from deixis.tools.scoring import Scorer


class ChooseInput(TypedDict):
    question: str
    options: list[str]
    image: NotRequired[Annotated[Any, UntrackedValue]]
    """A path, a data URI, bytes or a PIL image; a list of them; or nothing."""
    images: NotRequired[Annotated[Any, UntrackedValue]]
    """The same, under the name that `triage` uses."""
    context: NotRequired[str]
    hint: NotRequired[str]
    examples: NotRequired[Annotated[list[dict[str, Any]], UntrackedValue]]
    """Solved questions, each with the keys above and `answer`: an option's text or index."""


class ChooseOutput(TypedDict):
    decision: Decision


class ChooseState(ChooseInput, LoopState):
    pass


class Choose(Graph):
    """Score a question's options, drop the unlikely ones, and predict again among the rest."""

    scorer: Scorer = part(Scorer, "mcp")
    eliminator: Eliminator | None = part(Eliminator, "conformal")
    repredictor: Repredictor | None = None
    """By default `mask`, but none after `conformal`, where it did not help on validation data."""
    rounds: int = Field(default=1, ge=1, le=100)
    """How many times to eliminate and predict again."""

    @model_validator(mode="after")
    def _scores_questions(self) -> Self:
        self.scorer.must_take(Question)
        return self

    @model_validator(mode="after")
    def _predicts_again(self) -> Self:
        by_rank = self.eliminator and not self.eliminator.keeps_the_plausible
        if by_rank and "repredictor" not in self.model_fields_set:
            self.repredictor = Masking()
        return self

    def build(self) -> Compiled:
        graph = StateGraph(ChooseState, input_schema=ChooseInput, output_schema=ChooseOutput)
        graph.add_node("read", lambda state: {"choice": read_question(state)})
        add_loop(graph, self.scorer, self.eliminator, self.repredictor, self.rounds)
        graph.add_edge(START, "read")
        graph.add_edge("read", "score")
        graph.add_edge("decide", END)
        return graph.compile(checkpointer=False, name="choose")


def read_question(given: Mapping[str, Any]) -> Question:
    """The question in a `ChooseInput`."""
    pictures: list[Any] = []
    for source in (given.get("image"), given.get("images")):
        pictures += (
            source if isinstance(source, list | tuple) else [] if source is None else [source]
        )
    return Question.of(
        given.get("question", ""),
        given.get("options", ()),
        pictures,
        context=str(given.get("context") or ""),
        hint=str(given.get("hint") or ""),
        examples=[_read_example(example) for example in given.get("examples") or ()],
    )


def _read_example(given: Mapping[str, Any]) -> Example:
    question, answer = read_question({**given, "examples": ()}), given.get("answer")
    if isinstance(answer, int) and 0 <= answer < len(question.options):
        return Example(question, answer)
    if answer in question.options:
        return Example(question, question.options.index(answer))
    raise UserError(f'The example "{question.text}" needs an answer: an option\'s text or index.')
