"""A conversation: understand a message, then resolve and carry out each request, or ask."""

from dataclasses import replace
from functools import partial
from typing import Any
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer, interrupt
from typing_extensions import TypedDict

from deixis.core.decision import FAILURES, Decision
from deixis.core.errors import RunError
from deixis.core.reference import Exchange, Reference, checked_utterance
from deixis.graphs.base import Compiled
from deixis.graphs.turn import Assistant, ChatReply, Done, Request, Turn
from deixis.memory.checkpoints import CONVERSATION
from deixis.tools.clarifying import Clarification

MAX_HISTORY = 500
"""The turns that a conversation keeps."""
RECENT, MAX_MENTIONED = 10, 200
"""A turn older than the last `RECENT` keeps only this many of the ids that it mentioned."""
MAX_REQUESTS = 20
"""The most things that one message can ask for."""


class DialogueState(TypedDict, total=False):
    """JSON values only. A picture or a catalogue is named in `memory` by its key."""

    message: str
    at: list[float] | None
    """Where in the picture the person points, with this message."""
    viewing: int | str | None
    """What they have before them, which for this turn is in focus."""
    planned: list[dict[str, Any]]
    """Requests to carry out in place of reading the message."""
    reply: dict[str, Any]
    format: int
    agent: str
    history: list[dict[str, Any]]
    memory: dict[str, Any]
    requests: list[dict[str, Any]]
    """Those still to be carried out. An open question is about the first."""
    done: list[dict[str, Any]]
    """Those that this turn has carried out."""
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
    graph.add_node("hear", partial(hear, assistant))
    graph.add_node("resolve", partial(resolve, assistant, resolver))
    graph.add_node("act", partial(act, assistant))
    graph.add_node("answer", partial(answer, assistant))
    graph.add_node("ask", ask)
    graph.add_conditional_edges(START, _first_step, ["understand", "hear"])
    graph.add_edge("understand", "resolve")
    graph.add_edge("hear", "resolve")
    graph.add_conditional_edges("resolve", _after_resolving, ["act", "answer"])
    graph.add_conditional_edges("act", _after_acting, ["resolve", "answer"])
    graph.add_conditional_edges("answer", _after_answering, ["ask", "resolve", END])
    graph.add_edge("ask", "hear")
    return graph.compile(checkpointer=checkpointer, name="dialogue")


def _first_step(state: DialogueState) -> str:
    return "hear" if state.get("question") and not state.get("planned") else "understand"


def _after_resolving(state: DialogueState) -> str:
    return "answer" if state["question"] else "act"


def _after_acting(state: DialogueState) -> str:
    return "resolve" if state["requests"] else "answer"


def _after_answering(state: DialogueState) -> str:
    return "ask" if state["question"] else "resolve" if state["requests"] else END


def understand(assistant: Assistant, state: DialogueState, config: RunnableConfig) -> DialogueState:
    turn = replace(_turn(state, config), message=checked_utterance(state.get("message")))
    requests = [Request(**each) for each in state.get("planned", [])] or assistant.plan(turn)
    return _begun(assistant, requests, turn)


def hear(assistant: Assistant, state: DialogueState, config: RunnableConfig) -> DialogueState:
    """Take a message as the answer to the open question, unless it changes the subject."""
    asked, (waiting, *later) = Clarification.model_validate(state["question"]), _requests(state)
    turn = replace(_turn(state, config), message=checked_utterance(state["message"]))
    if answered := assistant.hear(
        replace(turn, previous=waiting, question=asked, options=asked.options)
    ):
        return _begun(assistant, [answered[0], *later, *answered[1:]], turn)
    notices = assistant.dropped([waiting, *later], turn)
    return _begun(assistant, [*notices, *assistant.plan(turn)], turn)


def resolve(
    assistant: Assistant, resolver: Compiled, state: DialogueState, config: RunnableConfig
) -> DialogueState:
    """Settle what the next request is about, or find the question that would."""
    turn, (request, *later) = _turn(state, config), _requests(state)
    # "Add the hat and tell me its price": a request sees what the ones before it were about.
    # A model's later calls don't, as what it has read since may have steered its look-ups.
    earlier = [] if request.call else [each.mentioned for each in _done(state) if each.mentioned]
    while request.phrases:
        recent = [Exchange(mentioned=(*ids,)) for ids in earlier]
        seen = replace(turn, history=(*turn.history, *recent), options=request.among)
        phrase = request.phrases[0]
        decision = phrase and _decide(resolver, assistant.reference(phrase, request, seen), seen)
        left = [each.id for each in decision.survivors] if decision else []
        if decision and decision.status == "answered":
            request.settle([each.id for each in decision.selected], request.among)
        elif left or request.among:
            asked = assistant.question(
                assistant.referents(left or request.among, turn), request, turn
            )
            if phrase and len(asked.options) == len(request.among):
                asked.text = f"I can't tell which that is. {asked.text}"
            return _waiting([request, *later], asked) | {"memory": turn.memory}
        else:
            request = _stamped(assistant.missing(phrase, request, seen), request)
            request.unanswered = bool(request.says)
    request, *more = (_stamped(each, request) for each in assistant.completed(request, turn))
    doubt = assistant.doubt(request, turn)
    return _waiting([request, *more, *later], doubt) | {"memory": turn.memory}


def act(assistant: Assistant, state: DialogueState, config: RunnableConfig) -> DialogueState:
    """Carry out the next request. It then leaves the state, and so is carried out once."""
    turn, (request, *later), done = _turn(state, config), _requests(state), _done(state)
    given = assistant.carry_out(request, turn)
    if request.call or not (request.says and done and done[-1].text == given.text):
        mentioned = list(given.mentioned)
        done.append(Done(request=request, text=given.text, mentioned=mentioned, data=given.data))
        get_stream_writer()(given.text)
    return {
        "memory": turn.memory,
        "requests": _saved(later),
        "done": [each.model_dump(mode="json") for each in done],
        "previous": _kept(request) if request.tool else state.get("previous"),
    }


def answer(assistant: Assistant, state: DialogueState, config: RunnableConfig) -> DialogueState:
    """Write the reply, unless a model that has seen the tools' answers calls for more."""
    turn, done, waiting = _turn(state, config), _done(state), _requests(state)
    asked = Clarification.model_validate(state["question"]) if state["question"] else None
    steps = [*done, Done(request=waiting[0], text=asked.text, asks=True)] if asked else done
    text = assistant.worded(steps, turn)
    if not isinstance(text, str):
        return {"requests": _saved([_stamped(each, done[0].request) for each in text])}
    mentioned = list(dict.fromkeys(id_ for each in done for id_ in each.mentioned))
    reply = ChatReply(reply=text, referents=assistant.referents(mentioned, turn))
    reply.data = {key: value for each in done for key, value in each.data.items()} or None
    if asked:
        mentioned, reply.asks, reply.choices = asked.options, True, asked.choices
        reply.candidates = assistant.referents(asked.options, turn)
    lost = any(each.request.unanswered for each in done)
    exchange = Exchange(user=turn.message, reply=text, mentioned=(*mentioned,), unanswered=lost)
    history = [*state.get("history", []), exchange.model_dump(mode="json")]
    if len(history) > RECENT:
        old = history[-RECENT - 1]
        history[-RECENT - 1] = {**old, "mentioned": old["mentioned"][:MAX_MENTIONED]}
    return {
        "reply": reply.model_dump(mode="json"),
        "history": history[-MAX_HISTORY:],
        "requests": [_kept(each) for each in waiting],
        "at": None,
        "viewing": None,
        "done": [],
    }


def ask(state: DialogueState) -> DialogueState:
    # A resumed node runs again from its start, so this one does nothing else.
    return {"message": interrupt(state["reply"])}


def _begun(assistant: Assistant, requests: list[Request], turn: Turn) -> DialogueState:
    if len(requests) > MAX_REQUESTS:
        requests = [Request(says=f"Please ask for at most {MAX_REQUESTS} things at a time.")]
    if news := assistant.news(turn):
        requests = [Request(says=news), *requests]
    source = Request(message=turn.message, batch=uuid4().hex)
    return {
        "format": CONVERSATION.version,
        "agent": assistant.name,
        "message": turn.message,
        "memory": turn.memory,
        "planned": [],
        "done": [],
        **_waiting([_stamped(each, source) for each in requests], None),
    }


def _stamped(request: Request, source: Request) -> Request:
    """A request that knows which message it comes from."""
    names = ("message", "batch") if request.call else ("message", "batch", "call", "proposal")
    known = {name: getattr(request, name) or getattr(source, name) for name in names}
    return request.model_copy(update=known)


def _waiting(requests: list[Request], asked: Clarification | None) -> DialogueState:
    return {
        "requests": _saved(requests),
        "question": asked.model_dump(mode="json") if asked else None,
    }


def _decide(resolver: Compiled, reference: Reference, turn: Turn) -> Decision:
    if turn.options:
        candidates = {each.id: each for each in reference.candidates}
        options = tuple(candidates[each] for each in turn.options if each in candidates)
        reference = replace(reference, candidates=options)
    decision: Decision = resolver.invoke({"choice": reference})["decision"]
    if decision.status in FAILURES:
        raise RunError(decision.detail)
    return decision


def _turn(state: DialogueState, config: RunnableConfig) -> Turn:
    return Turn.of(state, config.get("configurable", {}).get("thread_id", ""))


def _requests(state: DialogueState) -> list[Request]:
    return [Request.model_validate(each) for each in state["requests"]]


def _done(state: DialogueState) -> list[Done]:
    return [Done.model_validate(each) for each in state["done"]]


def _saved(requests: list[Request]) -> list[dict[str, Any]]:
    return [each.model_dump(mode="json") for each in requests]


def _kept(request: Request) -> dict[str, Any]:
    """A request as a later turn needs it."""
    return request.model_dump(mode="json", exclude={"call", "proposal"})
