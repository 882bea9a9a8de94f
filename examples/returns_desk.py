"""`choose` as a subgraph: a returns desk that asks a person whenever the model is unsure.

python examples/returns_desk.py photo.jpg
"""

import sys
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

import deixis


class Return(TypedDict, total=False):
    image: str
    question: str
    options: list[str]
    decision: deixis.Decision
    condition: str


def inspect(state: Return) -> Return:
    return {"question": "What state is the item in?", "options": ["as new", "worn", "broken"]}


def settle(state: Return) -> Return:
    decision = state["decision"]
    if decision.status == "answered":
        return {"condition": decision.answer}
    return {"condition": interrupt([candidate.text for candidate in decision.survivors])}


def returns_desk(**overrides):
    graph = StateGraph(Return)
    graph.add_sequence([inspect, ("choose", deixis.load("choose", **overrides)), settle])
    graph.add_edge(START, "inspect")
    return graph.compile(checkpointer=InMemorySaver())


if __name__ == "__main__":
    desk, thread = returns_desk(), {"configurable": {"thread_id": "1"}}
    out = desk.invoke({"image": sys.argv[1]}, thread)
    if asked := out.get("__interrupt__"):
        out = desk.invoke(Command(resume=input(" or ".join(asked[0].value) + "? ")), thread)
    print(out["condition"])
