"""The providers' real services. These cost money, so a key alone does not turn them on:

DEIXIS_LIVE_TESTS=1 OPENAI_API_KEY=... pytest tests/hosted/test_hosted_live.py
"""

import os

import pytest
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from PIL import Image

import deixis
from deixis.core import registry
from tests.hosted.loopback import MODELS


@pytest.fixture
def model(maker):
    if not os.environ.get("DEIXIS_LIVE_TESTS"):
        pytest.skip("DEIXIS_LIVE_TESTS is not set")
    name = os.environ.get(f"DEIXIS_LIVE_{maker.upper()}", MODELS[maker]["name"])
    model = registry.find("model", maker)(name=name, token_budget=50_000)
    if not os.environ.get(model.key_name):
        pytest.skip(f"{model.key_name} is not set")
    return model


def test_choose_follows_the_picture(model):
    question = {"question": "What colour is this?", "options": ["green", "red", "blue"]}
    graph = deixis.load("choose", model=model, eliminator="lowest")
    decision = graph.invoke({**question, "image": Image.new("RGB", (256, 256), "blue")})["decision"]
    assert decision.answer == "blue", decision.detail
    assert decision.usage.input_tokens > 0


def test_a_tool_is_called(model):
    @tool
    def price(item: str) -> str:
        """Look up an item's price."""

    calls = model.converse([HumanMessage("Look up the price of the hat.")], [price]).tool_calls
    assert [call["name"] for call in calls] == ["price"]
