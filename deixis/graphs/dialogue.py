"""A conversation: understand, resolve each phrase, ask if too many things fit, then act."""

from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer, interrupt
from typing_extensions import TypedDict

from deixis.core.decision import FAILURES, Decision
from deixis.core.errors import RunError
from deixis.core.reference import Exchange, Id, Reference, checked_utterance
from deixis.graphs.base import Compiled
from deixis.graphs.turn import Assistant, ChatReply, Request, Turn
from deixis.memory.checkpoints import CONVERSATION
from deixis.tools import clarifying
from deixis.tools.clarifying import Clarification, Heard

MAX_HISTORY = 500
"""The turns that a conversation keeps."""
RECENT, MAX_MENTIONED = 10, 200
"""A turn older than the last `RECENT` keeps only this many of the ids that it mentioned."""
MAX_REQUESTS = 20
"""The most things that one message can ask for."""


class DialogueState(TypedDict, total=False):
    """JSON values only. A picture or a catalogue is named in `memory` by its key."""

    message: str
    planned: list[dict[str, Any]]
    """Requests to carry out in place of reading the message."""
    reply: dict[str, Any]
    format: int
    agent: str
    history: list[dict[str, Any]]
    memory: dict[str, Any]
    requests: list[dict[str, Any]]
    previous: dict[str, Any] | None
    question: dict[str, Any] | None


def build_dialogue(
    assistant: Assistant, resolver: Compiled, checkpointer: Checkpointer
) -> Compiled:
    """From `{"message": ...}` to `{"reply": ...}`.

    A question is an interrupt. `Command(resume=...)` answers it, as does the next message.
    """
    graph = StateGraph(DialogueState)
    graph.add_node("understand", partial(understand, assistant))
    graph.add_node("resolve", partial(resolve, assistant, resolver))
    graph.add_node("ask", ask)
    graph.add_node("hear", partial(hear, assistant, resolver))
    graph.add_node("act", partial(act, assistant))
    graph.add_conditional_edges(START, _first_step, ["understand", "hear"])
    graph.add_edge("understand", "resolve")
    graph.add_conditional_edges("resolve", _after_resolving, ["ask", "act"])
    graph.add_edge("ask", "hear")
    graph.add_conditional_edges("hear", _after_hearing, ["ask", "resolve", "understand"])
    graph.add_edge("act", END)
    return graph.compile(checkpointer=checkpointer, name="dialogue")


def _first_step(state: DialogueState) -> str:
    return "hear" if state.get("question") and not state.get("planned") else "understand"


def _after_resolving(state: DialogueState) -> str:
    return "ask" if state["question"] else "act"


def _after_hearing(state: DialogueState) -> str:
    return "ask" if state["question"] else "resolve" if state["requests"] else "understand"


def understand(assistant: Assistant, state: DialogueState, config: RunnableConfig) -> DialogueState:
    message = checked_utterance(state.get("message"))
    turn = replace(_turn(state, config), message=message)
    requests = [Request(**each) for each in state.get("planned", [])] or assistant.plan(turn)
    if len(requests) > MAX_REQUESTS:
        requests = [Request(says=f"Please ask for at most {MAX_REQUESTS} things at a time.")]
    requests = [each.model_copy(update={"message": each.message or message}) for each in requests]
    return {
        "format": CONVERSATION.version,
        "agent": assistant.name,
        "message": message,
        "memory": turn.memory,
        "planned": [],
        "requests": _saved(requests),
        "question": None,
    }


def resolve(
    assistant: Assistant, resolver: Compiled, state: DialogueState, config: RunnableConfig
) -> DialogueState:
    turn, requests = _turn(state, config), _requests(state)
    for at, request in enumerate(requests):
        while request.phrases:
            reference = assistant.reference(request.phrases[0], request, turn)
            decision = _decide(resolver, reference)
            if decision.status == "unsure":
                asked = _question(
                    assistant, [each.id for each in decision.survivors], request, turn
                )
                return _asking(assistant, asked, requests, state, turn)
            if decision.selected:
                request.settle([each.id for each in decision.selected])
            else:
                request = requests[at] = assistant.missing(request.phrases[0], request, turn)
        # "Add the hat and tell me its price": the later request sees what the earlier one meant.
        if request.referents:
            turn = replace(turn, history=(*turn.history, Exchange(mentioned=(*request.referents,))))
    return {"requests": _saved(requests), "question": None}


def ask(state: DialogueState) -> DialogueState:
    # A resumed node runs again from its start, so this one does nothing else.
    return {"message": interrupt(state["reply"])}


def hear(
    assistant: Assistant, resolver: Compiled, state: DialogueState, config: RunnableConfig
) -> DialogueState:
    asked, requests = Clarification.model_validate(state["question"]), _requests(state)
    request = next(each for each in requests if each.phrases)
    message = checked_utterance(state["message"])
    turn = replace(_turn(state, config), message=message, previous=request, options=asked.options)
    earlier = (each.mentioned for each in reversed(turn.history[:-1]))
    recent = next((ids for ids in earlier if 0 < len(ids) < len(asked.options)), ())
    heard = clarifying.hear(message, asked, [*recent, *request.referents])
    if heard is None:
        if assistant.changes_subject(turn):
            return {"requests": [], "question": None, "previous": request.model_dump(mode="json")}
        heard = _among_options(resolver, assistant.reference(message, request, turn), asked)
    if heard is None:
        return _asking(assistant, asked, requests, state, turn, "I can't tell which that is. ")
    if heard.outcome == "withdrawn":
        requests[requests.index(request)] = Request(says="All right. What would you like instead?")
    elif heard.outcome == "chosen" or len(heard.ids) == 1:
        request.settle(heard.ids, among=asked.options)
    else:
        asked = _question(assistant, list(heard.ids), request, turn)
        return _asking(assistant, asked, requests, state, turn)
    return {"requests": _saved(requests), "question": None}


def act(assistant: Assistant, state: DialogueState, config: RunnableConfig) -> DialogueState:
    """All of a turn's changes to memory are made here, after its last question, and so once."""
    turn, write = _turn(state, config), get_stream_writer()
    texts: list[str] = []
    mentioned: list[Id] = []
    previous = state.get("previous")
    for request in _requests(state):
        answer = assistant.carry_out(request, turn)
        if answer.text not in texts[-1:] or not request.says:
            texts.append(answer.text)
            write(answer.text)
        mentioned += [each for each in answer.mentioned if each not in mentioned]
        previous = request.model_dump(mode="json") if request.tool else previous
    reply = ChatReply(reply="\n".join(texts), referents=assistant.referents(mentioned, turn))
    update = _replied(state, reply, mentioned)
    return {**update, "memory": turn.memory, "requests": [], "previous": previous}


def _among_options(resolver: Compiled, reference: Reference, asked: Clarification) -> Heard | None:
    candidates = {each.id: each for each in reference.candidates}
    options = tuple(candidates[each] for each in asked.options if each in candidates)
    decision = _decide(resolver, replace(reference, candidates=options))
    if decision.status == "unsure":
        left = [each.id for each in decision.survivors]
        return Heard("narrowed", left) if len(left) < len(options) else None
    return Heard("chosen", [each.id for each in decision.selected]) if decision.selected else None


def _decide(resolver: Compiled, reference: Reference) -> Decision:
    decision: Decision = resolver.invoke({"choice": reference})["decision"]
    if decision.status in FAILURES:
        raise RunError(decision.detail)
    return decision


def _question(assistant: Assistant, ids: list[Id], request: Request, turn: Turn) -> Clarification:
    return assistant.question(assistant.referents(ids, turn), request, turn)


def _asking(
    assistant: Assistant,
    asked: Clarification,
    requests: list[Request],
    state: DialogueState,
    turn: Turn,
    preface: str = "",
) -> DialogueState:
    candidates = assistant.referents(asked.options, turn)
    reply = ChatReply(reply=preface + asked.text, asks=True, candidates=candidates)
    update = _replied(state, reply, asked.options)
    return {**update, "question": asked.model_dump(mode="json"), "requests": _saved(requests)}


def _replied(state: DialogueState, reply: ChatReply, mentioned: list[Id]) -> DialogueState:
    exchange = Exchange(user=state["message"], reply=reply.reply, mentioned=tuple(mentioned))
    history = [*state.get("history", []), exchange.model_dump(mode="json")]
    if len(history) > RECENT:
        old = history[-RECENT - 1]
        history[-RECENT - 1] = {**old, "mentioned": old["mentioned"][:MAX_MENTIONED]}
    return {"reply": reply.model_dump(mode="json"), "history": history[-MAX_HISTORY:]}


def _turn(state: DialogueState, config: RunnableConfig) -> Turn:
    return Turn.of(state, config.get("configurable", {}).get("thread_id", ""))


def _requests(state: DialogueState) -> list[Request]:
    return [Request.model_validate(each) for each in state["requests"]]


def _saved(requests: list[Request]) -> list[dict[str, Any]]:
    return [each.model_dump(mode="json") for each in requests]
