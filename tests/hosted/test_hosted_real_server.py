"""`transformers serve`, a real OpenAI-compatible server, with the real SmolVLM behind it."""

import json
import os
import signal
import socket
import sys

import pytest
from PIL import Image

import deixis
from deixis.core.usage import metered
from deixis.models.hub import snapshot
from tests.hosted.inputs import CATALOGUE
from tests.servers import free_port, running


@pytest.fixture(scope="module")
def served(small_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "SmolVLM"
    folder.mkdir()
    for file in snapshot(small_model.removeprefix("local:")).iterdir():
        if file.name == "preprocessor_config.json":
            # One tile a picture instead of seventeen.
            settings = json.loads(file.read_text()) | {"do_image_splitting": False}
            (folder / file.name).write_text(json.dumps(settings))
        else:
            (folder / file.name).symlink_to(file)
    port = free_port()
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(folder)]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]

    def ready():
        socket.create_connection(("127.0.0.1", port)).close()

    with running(command, ready, signal.SIGTERM, env=os.environ | {"HF_HUB_OFFLINE": "1"}):
        url = f"http://127.0.0.1:{port}/v1"
        brief = {"votes": 1, "options": {"max_tokens": 16}, "retries": 0}
        yield {"use": "openai", "name": str(folder), "base_url": url, **brief}


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


def test_choose_eliminates_by_votes_and_follows_the_picture(served):
    graph = deixis.load("choose", model=served, eliminator="lowest")
    question = {"question": "What colour is this?", "options": ["green", "red", "blue"]}
    decision = graph.invoke({**question, "image": Image.new("RGB", (256, 256), "blue")})["decision"]
    assert (decision.answer, decision.basis) == ("blue", "votes"), decision.detail
    assert [step.name for step in decision.trace] == ["score", "eliminate", "repredict"]
    assert decision.usage.input_tokens > 128


def test_a_chat_works_though_the_model_calls_no_tools(served):
    chat = deixis.chat("shopping", model=served, catalogue=CATALOGUE)
    with metered() as usage:
        assert chat.send("How much is the jacket?").asks
    assert usage.output_tokens > 0
    assert "89" in chat.send("The red one").reply
