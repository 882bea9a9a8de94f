"""`transformers serve`, a real OpenAI-compatible server, with the real SmolVLM behind it."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest
from PIL import Image

import deixis
from deixis.models.hub import snapshot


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
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(folder)]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    log = folder.with_suffix(".log")
    with (
        log.open("w") as file,
        subprocess.Popen(
            command, stdout=file, stderr=file, env=os.environ | {"HF_HUB_OFFLINE": "1"}
        ) as process,
    ):
        try:
            deadline = time.monotonic() + 300
            while "Uvicorn running" not in log.read_text():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield {"use": "openai", "name": str(folder), "base_url": f"http://127.0.0.1:{port}/v1"}
        finally:
            process.terminate()


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


def test_choose_follows_the_picture(served):
    graph = deixis.load("choose", model={**served, "votes": 1}, eliminator="lowest")
    for colour in ("red", "blue"):
        question = {"question": "What colour is this?", "options": ["green", "red", "blue"]}
        picture = Image.new("RGB", (256, 256), colour)
        decision = graph.invoke({**question, "image": picture})["decision"]
        assert (decision.answer, decision.basis) == (colour, "votes"), decision.detail
        assert [step.name for step in decision.trace] == ["score", "eliminate", "repredict"]
        assert decision.usage.input_tokens > 128
