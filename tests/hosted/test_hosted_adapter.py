"""Any LangChain chat model as a model, and a model as a LangChain chat model."""

import json

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

import deixis
from deixis.core.errors import NoAnswer, SetupError
from deixis.core.fingerprint import fingerprint
from deixis.models.base import Model
from deixis.models.hosted.agent import chat_model_of
from tests.hosted.loopback import KEY
from tests.hosted.protocols import Rejected, Said

QUESTION = {"question": 'Which is "dog"?', "options": ["cat", "dog", "hen"]}


@tool
def price(item: str) -> str:
    """Look up an item's price."""
    return f"The {item} costs 12."


def own_openai(server, **settings):
    return ChatOpenAI(base_url=server.model("openai")["base_url"], max_retries=0, **settings)


def test_any_chat_model_eliminates_and_predicts_again():
    replies = ['{"A": 45, "B": 50, "C": 5}', '{"A": 70, "B": 30, "C": 0}']
    graph = deixis.load("choose", model=FakeListChatModel(responses=replies), eliminator="lowest")
    decision = graph.invoke(QUESTION)["decision"]
    assert (decision.answer, decision.basis) == ("cat", "ratings")
    assert [candidate.eliminated for candidate in decision.candidates] == [False, False, True]


def test_ratings_stay_out_of_a_graphs_message_stream(server):
    graph = deixis.load("choose", model=server.model("openai"), eliminator="lowest")
    assert list(graph.stream(QUESTION, stream_mode="messages")) == []
    assert len(server.seen) == 2


def test_a_users_own_object_keeps_its_key_to_itself(server):
    model = Model.adapt(own_openai(server, model="gpt-4o", default_headers={"X-Key": KEY}))
    server.script.append(500)
    decision = deixis.load("choose", model=model).invoke(QUESTION)["decision"]
    assert decision.status == "failed"
    assert KEY not in json.dumps(model.spec()) + repr(model) + decision.detail


def test_identity_follows_the_objects_settings(server):
    def identity(**settings):
        return fingerprint(Model.adapt(own_openai(server, **settings)))

    assert identity(model="gpt-4o") == identity(model="gpt-4o") != identity(model="gpt-4.1")


def test_an_integration_can_be_named_in_a_config(server):
    options = {"base_url": server.model("openai")["base_url"]}
    model = {"use": "langchain", "name": "openai:gpt-4o", "options": options}
    assert deixis.load("choose", model=model).invoke(QUESTION)["decision"].answer == "dog"
    with pytest.raises(SetupError, match="give either a name"):
        deixis.load("choose", model="langchain")


def test_langchains_agent_calls_tools_through_a_model(server, build, provider):
    server.script.extend([429, Said(calls=[("price", {"item": "hat"})]), Said("It costs 12.")])
    agent = create_agent(chat_model_of(build(provider)), [price], system_prompt="Be brief.")
    assert agent.invoke({"messages": "How much?"})["messages"][-1].text == "It costs 12."
    assert "The hat costs 12." in json.dumps(server.seen[-1].body)
    assert "Look up an item's price." in json.dumps(server.seen[-1].body)


@pytest.mark.parametrize(("fault", "status"), [("refusal", "refused"), ("length", "unparsable")])
def test_a_turn_that_is_refused_or_cut_off_raises(server, build, maker, fault, status):
    server.script.append(fault)
    with pytest.raises(NoAnswer) as raised:
        chat_model_of(build(maker)).bind_tools([price]).invoke("Hi")
    assert raised.value.status == status


def test_tools_are_called_through_openais_responses_endpoint(server, build):
    server.script.append(Said(calls=[("price", {"item": "hat"})]))
    (call,) = (
        build("openai", name="gpt-6-luna").converse([HumanMessage("How much?")], [price]).tool_calls
    )
    assert (call["args"], "input" in server.seen[0].body) == ({"item": "hat"}, True)


def test_a_fallback_takes_over_the_tools(server, build):
    server.script.extend([500, Said(calls=[("price", {"item": "hat"})])])
    model = build("openai", retries=0, fallbacks=["scripted", server.model("anthropic")])
    reply = chat_model_of(model).bind_tools([price]).invoke("How much?")
    assert reply.tool_calls[0]["args"] == {"item": "hat"}


def test_a_model_that_calls_no_tools_has_no_chat_model(server, build):
    assert chat_model_of(deixis.ScriptedModel()) is None
    assert chat_model_of(Model.adapt(FakeListChatModel(responses=["A"]))) is None
    assert chat_model_of(build("compatible", tool_calls=False)) is None
    server.script.append(Rejected(400, "llava does not support tools"))
    with pytest.raises(SetupError, match="tool_calls to false"):
        chat_model_of(build("compatible", tool_calls=True)).bind_tools([price]).invoke("Hi")
