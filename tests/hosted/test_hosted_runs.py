"""Whole runs on each provider, with only the config changed."""

import json
import random
from collections import Counter

import pytest
from PIL import Image

import deixis
from tests.hosted.inputs import CATALOGUE, predictions, write_questions
from tests.hosted.loopback import KEY
from tests.hosted.protocols import Said


@pytest.fixture
def config(server, provider, tmp_path):
    path = tmp_path / "hosted.yaml"
    path.write_text(json.dumps({"model": server.model(provider)}))
    return path


@pytest.fixture
def evaluate(cli, server, tmp_path):
    def run(rows, provider="openai", code=0, **settings):
        model = f"model={json.dumps(server.model(provider, **settings))}"
        arguments = [write_questions(tmp_path, rows), "--out", tmp_path / "out", "--set", model]
        return cli("eval", "choice", *arguments, "--method", "mcp", "--json", code=code)

    return run


def test_choose_eliminates_and_follows_the_picture(server, config, provider):
    graph = deixis.load("poe", config=config)
    for colour in ("blue", "red"):
        server.reset()
        question = {"question": "Which colour?", "options": ["green", "red", "blue"]}
        decision = graph.invoke({**question, "image": Image.new("RGB", (9, 9), colour)})["decision"]
        assert (decision.status, decision.answer) == ("answered", colour)
        assert decision.basis == ("token_probabilities" if provider == "openai" else "ratings")
        assert decision.candidates[1 if colour == "blue" else 2].eliminated
        assert decision.usage.input_tokens == 90 * len(server.seen)


def test_the_second_prompt_masks_what_was_eliminated(server, config):
    graph = deixis.load("choose", config=config, eliminator="lowest")
    decision = graph.invoke({"question": '"dog"?', "options": ["cat", "dog", "hen"]})["decision"]
    assert decision.answer == "dog"
    assert "A. cat\nB. dog\nC. [MASK]" in server.seen[-1].text


def test_triage_labels_a_post_and_reports_a_refusal(server, config):
    graph = deixis.load("triage", config=config, classifier="zero_shot")
    post = {"text": "Bridge down on Route 9", "images": [Image.new("RGB", (9, 9))], "author": "u1"}
    server.prefers = ["infrastructure"]
    out = graph.invoke(post)
    assert (out["decision"].answer, out["informative"]) == (
        "infrastructure_and_utility_damage",
        True,
    )
    assert len(server.seen[0].pictures) == 1
    server.otherwise = lambda _: "refusal"
    out = graph.invoke(post)
    assert (out["decision"].status, out["informative"]) == ("refused", None)


def test_refusals_and_unreadable_replies_count_in_the_failure_rate(server, evaluate, maker):
    server.script.extend(["refusal", "blocked", "length", Said("{")])
    (metrics,) = evaluate(8, maker, concurrency=1).lines
    assert (metrics["n"], metrics["failure_rate"], metrics["accuracy"]) == (8, 0.5, 0.5)


def test_a_thousand_rows_on_a_server_that_fails_one_in_five(
    server, evaluate, tmp_path, home, caplog
):
    dice = random.Random(0)
    server.otherwise = lambda _: dice.choice([429, 500, "hang", "broken", *[None] * 16])
    settings = {"concurrency": 16, "timeout": 1, "retries": 1}
    result = evaluate(1000, **settings)

    records = predictions(tmp_path / "out")
    failed = [record for record in records if record["status"] == "failed"]
    assert [record["id"] for record in records] == [str(row) for row in range(1000)]
    for row, record in enumerate(records):
        assert record["prediction"] == (None if record in failed else row % 4)
    assert min(Counter(seen.fault for seen in server.seen).values()) > 30
    assert result.lines[0]["failure_rate"] == len(failed) / 1000 > 0
    assert any("[key]" in record["detail"] for record in failed)
    written = [path for folder in (tmp_path, home) for path in folder.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in written)
    assert KEY not in result.output + caplog.text

    server.reset()
    assert evaluate(1000, retries=0).lines[0]["accuracy"] == 1
    assert len(server.seen) == len(failed)


def test_a_budget_stops_a_run_that_then_resumes_and_pays_once(server, evaluate, tmp_path):
    stopped = evaluate(30, token_budget=1000, concurrency=4, code=1)
    assert "token_budget of 1,000" in stopped.stderr
    assert 10 <= len(predictions(tmp_path / "out")) == len(server.seen) < 14
    assert evaluate(30, token_budget=9000).lines[0]["accuracy"] == 1
    assert len(server.seen) == 30


def test_a_wrong_key_ends_a_run_with_the_requests_in_flight(server, evaluate, maker, monkeypatch):
    monkeypatch.setenv(f"{maker.upper()}_API_KEY", "fake-key-that-is-wrong")
    result = evaluate(100, maker, concurrency=4, code=2)
    assert result.stderr.strip().endswith(f"set {maker.upper()}_API_KEY to a valid one.")
    assert len(server.seen) <= 4


def test_a_chat_asks_which_and_goes_on_by_rule_when_the_model_fails(server, config):
    chat = deixis.chat("shopping", config=config, catalogue=CATALOGUE)
    server.script.append(Said(calls=[("look_up", {"about": ["jacket"], "attributes": ["price"]})]))
    assert chat.send("What would that cover-up set me back?").asks
    assert "add_to_cart" in json.dumps(server.seen[0].body["tools"])
    assert "89" in chat.send("The red one").reply
    server.otherwise = lambda _: 500
    assert "25" in chat.send("How much is the hat?").reply


def test_weights_with_no_name_are_asked_again_in_each_run(server, evaluate):
    asked = []
    for settings in ({}, {}, {"revision": "june"}, {"revision": "june"}, {"revision": "july"}):
        server.reset()
        evaluate(3, **settings)
        asked.append(len(server.seen))
    assert asked == [3, 3, 3, 0, 3]


def test_a_prediction_keeps_its_prompt_and_its_raw_reply(server, evaluate, tmp_path):
    said = ["<think>Maybe A.</think> B", "<think>Hmm.</think> Who knows?"]
    server.script.extend(map(Said, said))
    evaluate(2, concurrency=1, scoring="votes", votes=1)
    records = predictions(tmp_path / "out")
    assert [(r["prediction"], r["exchanges"][0]["reply"]) for r in records] == [
        (1, said[0]),
        (None, said[1]),
    ]
    assert records[0]["exchanges"][0]["prompt"].endswith(server.seen[0].text)


def test_pictures_are_sent_where_the_text_puts_them(server):
    pictures = [Image.new("RGB", (9, 9), colour) for colour in ("red", "blue")]
    asked = {"question": "Which is blue?", "options": ["<image 2>", "<image 1>"], "image": pictures}
    deixis.load("choose", model=server.model("openai")).invoke(asked)
    blocks = server.seen[0].body["messages"][0]["content"]
    assert [block["type"] for block in blocks] == ["text", "image_url"] * 2 + ["text"]
    assert blocks[2]["text"] == "\nB. <image 1>"
