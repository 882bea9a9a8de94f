"""The API as another program uses it."""

import base64
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from benchmarks import two_servers
from deixis import SetupError
from deixis.web.app import site_of
from deixis.web.guard import Login
from tests.web.harness import CATALOGUE, DAMAGE, Visitor, light_parts, mugs, serving

CHAT = "/v1/conversations/shopping"
SECRETS = {name: f"{name}-" + "k" * 20 for name in ("shop", "desk", "graphs", "owner")}
LOGIN = Login.of(
    {f"DEIXIS_KEY_{name.upper()}": f"{name}:{secret}" for name, secret in SECRETS.items()}
    | {"DEIXIS_USER_1": "Ana Díaz:a long password"}
)
PHOTO = "data:image/png;base64," + base64.b64encode(mugs("red", "blue")).decode()


def client(url, secret=None, **options):
    headers = {"authorization": f"Bearer {secret}"} if secret else {}
    return httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=300, **options)


def shopper(url):
    return client(url, client(url).post("/v1/shoppers").json()["token"])


def say(caller, message, key=None, chat=CHAT, **fields):
    headers = {"idempotency-key": key} if key else {}
    response = caller.post(f"{chat}/messages", json={"message": message, **fields}, headers=headers)
    return response.json()


def hats(caller):
    return [line["quantity"] for line in caller.get(f"{CHAT}/cart").json()["lines"]]


def test_each_graph_takes_a_data_uri_or_an_upload(url):
    program = client(url)
    asked = {"question": "Which?", "options": ["dog", "cat"]}
    by_uri = program.post("/v1/choose", json=asked | {"image": PHOTO}).json()
    by_form = program.post("/v1/choose", data=asked, files={"image": mugs("red", "blue")}).json()
    assert by_uri == by_form and (by_uri["answer"], by_uri["index"]) == ("cat", 1)
    objects = program.post("/v1/describe", json={"image": PHOTO}).json()["objects"]
    assert [each["description"] for each in objects] == ["red mug", "blue mug"]
    meant = program.post("/v1/resolve", json={"image": PHOTO, "utterance": "the mug"}).json()
    assert meant["status"] == "unsure" and "red" in meant["question"]
    post = program.post("/v1/triage", json={"text": "We need water, the bridge is down"}).json()
    assert (post["decision"]["answer"], post["needs"]) == (DAMAGE, ["water"])
    assert program.post("/v1/perturb", json={"text": "Hi."}).json()["pieces"][-1]["added"]
    wrong = program.post("/v1/choose", json={"question": "Which?", "option": ["a"]})
    assert (wrong.status_code, wrong.json()) == (400, {"detail": "options: Field required."})


def test_a_reply_streams_and_ends_in_the_state(url):
    program = client(url)
    chat = "/v1/conversations/" + program.post("/v1/conversations", json={}).json()["id"]
    said = {"message": "add the hat and how much are the boots"}
    streamed = program.post(
        f"{chat}/messages", json=said, headers={"accept": "application/x-ndjson"}
    )
    first, *_, last = map(json.loads, streamed.text.splitlines())
    assert first["reply"].startswith("Added") and "boots" not in first["reply"]
    assert last == program.get(chat).json() and "boots" in last["reply"]
    assert program.delete(chat).status_code == 204 and program.get(chat).status_code == 404


def test_a_retry_with_the_same_key_acts_once(url):
    program, once = client(url), {"idempotency-key": "a"}
    with ThreadPoolExecutor(4) as pool:
        replies = {
            each["reply"] for each in pool.map(lambda _: say(program, "Add the hat", "1"), "abcd")
        }
    say(program, "Add the hat", "2")
    assert replies == {say(program, "Add the hat", "1")["reply"]} and hats(program) == [2]
    assert "another message" in say(program, "Empty my cart", "1")["detail"]
    (line,) = program.get(f"{CHAT}/cart").json()["lines"]
    for _ in range(2):
        program.patch(
            f"{CHAT}/cart", json={"line": line["key"], "by": 1}, headers=once
        ).raise_for_status()
    assert hats(program) == [3]
    assert (
        len({program.post("/v1/conversations", json={}, headers=once).json()["id"] for _ in "ab"})
        == 1
    )

    posts = {"posts": [{"text": "The bridge is down", "image": PHOTO}, {"id": "empty"}]}
    first, again = (program.post("/v1/posts", json=posts).json() for _ in "ab")
    assert first == again and first["problems"][0].startswith("Post empty: ")
    done = {"id": first["posts"][0]["id"], "state": "done"}
    program.post("/v1/desk/change", json=done, headers=once).raise_for_status()
    program.post("/v1/desk/change", json=done | {"state": "new"}).raise_for_status()
    assert program.post("/v1/desk/change", json=done, headers=once).status_code == 204
    assert program.post("/v1/desk/stop", headers=once).status_code == 409
    assert [case["state"] for case in program.get("/v1/desk/queue").json()["cases"]] == ["new"]


def test_a_key_reaches_only_its_scopes_and_a_user_is_named_in_the_record():
    with serving(login=LOGIN) as url:
        paths = {"shop": CHAT, "desk": "/v1/posts", "owner": "/v1/unanswered"}
        for name, secret in SECRETS.items():
            reached = {k for k, path in paths.items() if client(url, secret).get(path).is_success}
            assert reached == {name} & paths.keys()
        assert client(url, "k" * 30).get(CHAT).status_code == 401
        assert client(url).get("/health").json() == {"status": "ok"}
        posts = {"posts": [{"id": "1", "text": "The bridge"}]}
        client(url, SECRETS["desk"]).post("/v1/posts", json=posts).raise_for_status()
        ana = Visitor(url, auth=("Ana Díaz", "a long password"), follow_redirects=True)
        ana.act("desk/change", desk="shared", id="1", state="assigned", name="Someone else")
        (case,) = ana.view("desk/queue", desk="shared")["cases"]
        assert (case["assignee"], case["changes"][0]["who"]) == ("Ana Díaz", "Ana Díaz")


@pytest.mark.parametrize("key", ["shop:short", "k" * 30, "shops:" + "k" * 30])
def test_a_wrong_key_is_named_and_not_repeated(key):
    with pytest.raises(SetupError, match="DEIXIS_KEY_TILL") as refusal:
        Login.of({"DEIXIS_KEY_TILL": key})
    assert key not in str(refusal.value)


@pytest.mark.parametrize("server", [{"only": "shop"}, {"origins": ["https://shop.example"]}])
def test_a_shoppers_token_reaches_no_other_conversation_and_no_post(server):
    parts = light_parts(server=server)
    with serving(parts, login=LOGIN) as url:
        one, other = shopper(url), shopper(url)
        chat = "/v1/conversations/" + one.post("/v1/conversations", json={}).json()["id"]
        for where in (chat, CHAT):
            assert "Added" in say(one, "Add the hat", chat=where)["reply"]
        assert other.get(chat).status_code == 404 and other.get(CHAT).json()["turns"] == []
        table = {"catalogue": ("a.csv", "name\nHat")}
        assert one.post(f"{CHAT}/sources", files=table).status_code == 403
        with serving() as whole:
            paths = client(whole).get("/openapi.json").json()["paths"]
        reached = {
            path
            for path, methods in paths.items()
            for method in methods
            if one.request(method, path.replace("{conversation}", "crisis")).status_code
            not in (403, 404)
        }
        assert reached == {"/health", "/v1/assistants", "/v1/conversations", "/v1/shoppers"}
        assert one.post("/v1/conversations", json={"assistant": "crisis"}).status_code == 403
        assert "Queue" not in one.get("/crisis", follow_redirects=True).text


def test_the_shops_own_site_gets_none_of_a_browsers_standing():
    with serving(light_parts(server={"origins": ["https://shop.example"]})) as url:
        page = Visitor(url)
        del page.headers["x-deixis"]
        page.headers["origin"] = "https://shop.example"
        assert page.get("/v1/posts").status_code == 403
        asking = {
            "access-control-request-method": "GET",
            "access-control-request-headers": "x-deixis",
        }
        assert page.options("/v1/posts", headers=asking).status_code == 400


def test_shoppers_have_a_quota_and_a_rate_and_their_conversations_expire(home, monkeypatch):
    parts = light_parts(server={"only": "shop", "quota_mb": 1, "requests_per_minute": 14})
    with serving(parts) as url:
        one = shopper(url)
        photos = [one.post(f"{CHAT}/sources", json={"image": PHOTO}).status_code for _ in range(9)]
        assert photos == [200] * 8 + [413]
        assert {one.get(CHAT).status_code for _ in range(6)} == {200, 429}
        assert shopper(url).get(CHAT).is_success
    ledger, later = site_of(parts).ledger, time.time() + 89 * 86_400
    for days, left in ((0, 2), (2, 0)):
        monkeypatch.setattr("deixis.web.ledger.time", lambda days=days: later + days * 86_400)
        ledger.expire()
        assert len(ledger.checkpoints.threads()) == left
    assert not ledger.checkpoints.execute("SELECT key FROM conversation_files")


def test_this_is_the_product_in_view(tmp_path):
    (tmp_path / "own.csv").write_text(CATALOGUE)
    parts = light_parts(agent={"embedder": None, "catalogue": tmp_path / "own.csv"})
    with serving(parts) as url:
        program = client(url)
        say(program, "hi", viewing="T-2")
        assert "Tee" in say(program, "how much is it?", viewing="T-2")["reply"]
        assert say(program, "does this come in blue?", viewing="T-2")["reply"].startswith("Yes")
        say(program, "how much is the cap?", viewing="T-2")
        assert "Cap" in say(program, "what colour is it?", viewing="T-2")["reply"]
        assert "Tee" in say(program, "how much is this?", viewing="T-2")["reply"]
        assert "Cap" in say(program, "what colour is it?", viewing="C-1")["reply"]
        (line,) = program.post(f"{CHAT}/cart", json={"id": "T-2"}).json()["shop"]["cart"]["lines"]
        assert line["sku"] == "T-2"


def test_unanswered_messages_become_examples_to_label(url, cli, tmp_path):
    for caller in (Visitor(url), Visitor(url)):
        for message in ("Who won the [world] cup?", "How much is the hat?"):
            caller.act("shopping/messages", message=message)
    (listed,) = client(url).get("/v1/unanswered").json()
    assert (listed["message"], listed["times"]) == ("Who won the [world] cup?", 2)
    cli("unanswered", "--out", out := tmp_path / "own.txt")
    labelled = out.read_text().replace("# ACT: Who won the world", "other: Who won [the world](-)")
    out.write_text(labelled)
    cli("unanswered", "--out", out)
    assert out.read_text() == labelled and "\nother: Who won" in labelled


def test_schemathesis_finds_no_server_error(url, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"]
    checks = "not_a_server_error,response_schema_conformance"
    flags = ["--checks", checks, "--phases", "examples,fuzzing", "-n", "12", "--seed", "0"]
    run = subprocess.run([*command, *flags], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-6000:]


def test_no_turn_is_lost_or_doubled_when_one_of_two_servers_is_killed(postgres_url):
    figures = two_servers.run(postgres_url, two_servers.TURNS[:4])
    assert (figures["whole"], figures["turns"]) == (50, 200) and figures["cut_off"]
