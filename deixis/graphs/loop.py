"""The one loop: score, eliminate, predict again among the rest, decide."""

from typing import Annotated, Any

from langgraph.channels import UntrackedValue
from langgraph.graph import END, START, StateGraph
from typing_extensions import TypedDict

from deixis.core.choice import Choice
from deixis.core.decision import Decision
from deixis.graphs.base import Compiled
from deixis.tools import steps
from deixis.tools.elimination import Eliminator
from deixis.tools.reprediction import Repredictor
from deixis.tools.scoring import Scorer
from deixis.tools.steps import Shortlist


class LoopState(TypedDict, total=False):
    # Untracked, because these hold pictures, which must stay out of checkpoints.
    choice: Annotated[Choice, UntrackedValue]
    shortlist: Annotated[Shortlist, UntrackedValue]
    decision: Decision


def add_loop(
    graph: StateGraph[Any, Any, Any, Any],
    scorer: Scorer[Any],
    eliminator: Eliminator | None,
    repredictor: Repredictor | None = None,
    rounds: int = 1,
    settles: bool = False,
) -> None:
    """Add the nodes from `score`, which reads `choice`, to `decide`, which writes `decision`.

    The graph's state extends `LoopState`. If it `settles`, the cut-off applies to the new
    prediction too, which can so spare a question.
    """
    rescorer = scorer.for_reprediction()

    def score(state: LoopState) -> LoopState:
        return {"shortlist": steps.score(scorer, state["choice"])}

    def eliminate(state: LoopState) -> LoopState:
        assert eliminator
        return {"shortlist": steps.eliminate(eliminator, state["shortlist"])}

    def repredict(state: LoopState) -> LoopState:
        assert repredictor
        shortlist = steps.repredict(repredictor, rescorer, state["shortlist"])
        if settles and eliminator and shortlist.open:
            shortlist = steps.eliminate(eliminator, shortlist)
        return {"shortlist": shortlist}

    def decide(state: LoopState) -> LoopState:
        return {"decision": steps.decide(state["shortlist"])}

    def another_round(state: LoopState) -> str:
        shortlist = state["shortlist"]
        return "eliminate" if shortlist.open and shortlist.rounds < rounds else "decide"

    def worth_asking_again(state: LoopState) -> str:
        shortlist = state["shortlist"]
        # A different scorer is worth asking once, even if no candidate was eliminated.
        news = shortlist.narrowed or (rescorer is not scorer and shortlist.rounds == 1)
        worthwhile = repredictor and repredictor.is_worthwhile(shortlist.choice, shortlist.alive)
        return "repredict" if shortlist.open and (news or settles) and worthwhile else "decide"

    graph.add_node(score)
    graph.add_node(decide)
    if eliminator is None:
        graph.add_edge("score", "decide")
        return
    graph.add_node(eliminate)
    graph.add_conditional_edges("score", another_round, ["eliminate", "decide"])
    if repredictor is None:
        graph.add_conditional_edges("eliminate", another_round, ["eliminate", "decide"])
        return
    graph.add_node(repredict)
    graph.add_conditional_edges("eliminate", worth_asking_again, ["repredict", "decide"])
    graph.add_conditional_edges("repredict", another_round, ["eliminate", "decide"])


def build_loop(
    scorer: Scorer[Any], eliminator: Eliminator | None, repredictor: Repredictor | None = None
) -> Compiled:
    """The loop alone, from `{"choice": ...}` to `{"decision": ...}`."""
    graph = StateGraph(LoopState)
    add_loop(graph, scorer, eliminator, repredictor)
    graph.add_edge(START, "score")
    graph.add_edge("decide", END)
    return graph.compile(checkpointer=False, name="loop")
