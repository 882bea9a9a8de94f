import base64
import json
import runpy
from pathlib import Path

import pytest
from langchain_openai import ChatOpenAI
from langgraph.types import Command
from PIL import Image

import deixis
from deixis.core import picture
from tests.hosted.loopback import KEY, Loopback
from tests.hosted.protocols import Said

ROOT = Path(__file__).parents[2]


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))[name]


def test_langchains_agent_is_asked_which_and_then_told_the_price():
    with Loopback() as server:
        for phrase in ("the jacket", "the grey jacket"):
            call = ("look_up", {"about": [phrase], "attributes": ["price"]})
            server.script.append(Said(calls=[call]))
        model = ChatOpenAI(model="gpt-4o", base_url=server.model("openai")["base_url"], api_key=KEY)
        messages = example("shop_agent")(model).invoke({"messages": "How much?"})["messages"]
    question, price = [message.text for message in messages if message.type == "tool"]
    assert question.endswith("?")
    assert "120" in price


@pytest.mark.parametrize("sure", [True, False])
def test_the_returns_desk_asks_a_person_only_when_unsure(sure, tmp_path, caplog):
    Image.new("RGB", (8, 8)).save(tmp_path / "item.png")
    model = deixis.ScriptedModel(prefers={"broken": 999, "worn": 1 if sure else 999})
    desk, thread = example("returns_desk")(model=model), {"configurable": {"thread_id": "1"}}
    out = desk.invoke({"image": str(tmp_path / "item.png")}, thread)
    assert model.prompts[0].pictures
    if not sure:
        assert out["__interrupt__"][0].value == ["worn", "broken"]
        out = desk.invoke(Command(resume="broken"), thread)
    assert out["condition"] == "broken"
    assert desk.get_state(thread).values["decision"] == out["decision"] and not caplog.text


def test_langgraph_json_names_graphs_that_take_the_shared_config(monkeypatch, tmp_path):
    (tmp_path / "mine.yaml").write_text("model: {use: scripted, prefers: {dog: 99}}")
    monkeypatch.setenv("DEIXIS_CONFIG", str(tmp_path / "mine.yaml"))
    monkeypatch.setattr(picture, "_takes_paths", True)  # So that it is put back.
    graphs = {}
    for name, place in json.loads((ROOT / "langgraph.json").read_text())["graphs"].items():
        file, variable = place.split(":")
        graphs[name] = runpy.run_path(str(ROOT / file))[variable]
        assert graphs[name].name == name
        assert graphs[name].get_input_jsonschema()["properties"]
    Image.new("RGB", (8, 8)).save(path := tmp_path / "private.png")
    uri = "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
    asked = {"question": "Which?", "options": ["cat", "dog"], "utterance": "it", "text": "Hi"}
    decision = graphs["choose"].invoke(asked | {"image": uri})["decision"]
    assert json.loads(decision.model_dump_json())["answer"] == "dog"
    for graph in graphs.values():
        with pytest.raises(deixis.UserError, match="opens no path"):
            graph.invoke(asked | {"image": str(path)})
