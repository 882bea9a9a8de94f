"""The real command, with real models, under twenty visitors at once."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier, BrokenBarrierError

import pytest

from deixis.configs.config import Config
from deixis.models.hub import snapshot
from deixis.web.app import Parts
from tests.web.harness import Visitor

VISITORS = 20
ITEMS = ["Harbour jacket", "Summit jacket", "Meadow dress", "Poppy dress"]


@pytest.fixture
def server(small_model):
    with Config(overrides={"model": small_model}) as config:
        parts = Parts.of(config)
    # Whatever must be downloaded is, so that the server has no reason to reach any host.
    for part in (*parts.shopping.parts(), *parts.crisis.parts(), *parts.choose.parts()):
        if "/" in getattr(part, "name", ""):
            snapshot(part.name, part.revision)
    script = Path(__file__).with_name("watched_serve.py")
    command = [sys.executable, script, "serve", "--port", "0", "--json", "--model", small_model]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield process
        process.kill()


def test_twenty_conversations_keep_their_turns_and_share_one_copy_of_each_model(server):
    url = json.loads(server.stdout.readline())["url"]
    assert url.startswith("http://127.0.0.1:")
    together = Barrier(VISITORS, timeout=300)

    def converse(number):
        visitor, item = Visitor(url), ITEMS[number % len(ITEMS)]
        quantity, turns = 1 + number % 3, []

        def say(message, page="shopping"):
            together.wait()
            state = visitor.act(f"{page}/messages", message=message)
            if page == "shopping":
                turns.append(state["turns"][-1])
                assert turns[-1]["user"] == message
            return state

        try:
            asked = say(f"How much is the {item.split()[-1]}?")["candidates"]
            (place,) = (at for at, each in enumerate(asked, 1) if item in each["description"])
            assert item in say(str(place))["turns"][-1]["reply"]
            say(f"Add {quantity} of it in M to my cart")
            say(f"Is there anything under ${100 + number}?")
            # The first use of each model, by everyone at the same moment.
            together.wait()
            question = {"question": f"Is {number} a number?", "options": [f"yes {number}", "no"]}
            options = visitor.act("choose", **question)["candidates"]
            assert options[0]["text"] == f"yes {number}"
            report = f"The bridge on Route {number} has collapsed"
            triaged = say(f"triage: {report}", "crisis")["turns"]
            assert [turn["user"] for turn in triaged] == [f"triage: {report}"]
            assert "infrastructure" in triaged[0]["reply"].lower()
        except BaseException:
            together.abort()
            raise
        state = visitor.view("shopping")
        assert state["turns"] == turns and len(turns) == 4
        (line,) = state["shop"]["cart"]["lines"]
        assert item in line["title"] and line["quantity"] == quantity

    with ThreadPoolExecutor(VISITORS) as pool:
        visits = [pool.submit(converse, number) for number in range(VISITORS)]
    failures = [each.exception() for each in visits if each.exception()]
    assert [each for each in failures if not isinstance(each, BrokenBarrierError)] == []
    assert not failures

    server.send_signal(signal.SIGINT)
    seen = json.loads(server.communicate(timeout=120)[0])
    assert server.returncode == 0
    assert len(seen["models"]) >= 2 and len(set(seen["models"])) == len(seen["models"]), seen
    assert seen["hosts"] == []
