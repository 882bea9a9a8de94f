import http.client
import logging
import socket
from concurrent.futures import ThreadPoolExecutor, as_completed
from urllib.parse import urlsplit

import httpx
import pytest

from deixis.web.api import graphs
from deixis.web.guard import MAX_AT_ONCE, MAX_FAILED_LOGINS, Login
from tests.web.harness import Visitor, mugs, serving, turnstile

LOGIN = ("ana", "corréct:horse")


def get(url, **options):
    return httpx.get(url, trust_env=False, **options)


def test_another_address_is_refused_without_a_login(cli, monkeypatch):
    monkeypatch.delenv("DEIXIS_LOGIN", raising=False)
    for host in ("0.0.0.0", "::", ""):
        assert "set DEIXIS_LOGIN" in cli("serve", "--host", host, code=2).stderr


@pytest.mark.parametrize("credentials", ["ana", "ana:short", ":long enough"])
def test_a_weak_login_is_refused_and_not_repeated(cli, monkeypatch, credentials):
    monkeypatch.setenv("DEIXIS_LOGIN", credentials)
    said = cli("serve", code=2).stderr
    assert "name:password" in said and credentials not in said


def test_a_port_in_use_is_one_sentence(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = cli("serve", "--port", taken.getsockname()[1], code=2).stderr
    assert "already in use" in said and "another --port" in said


def test_a_login_guards_every_path():
    with serving(login=Login(":".join(LOGIN))) as url:
        for path in (
            "/",
            "/crisis",
            "/static/dom.js",
            "/v1/conversations/shopping/picture",
            "/nothing",
        ):
            assert get(url + path).status_code == 401
        assert get(url, auth=("ana", "wrong")).status_code == 401
        assert Visitor(url, auth=LOGIN).view("shopping")["shop"]["demo"]
        assert get(url, auth=LOGIN, headers={"host": "shop.example"}).status_code == 200


def test_guessing_the_password_is_locked_out():
    with serving(login=Login(":".join(LOGIN))) as url, httpx.Client(trust_env=False) as client:
        for guess in range(MAX_FAILED_LOGINS):
            assert client.get(url, auth=("ana", str(guess))).status_code == 401
        assert client.get(url, auth=LOGIN).status_code == 429


def test_without_a_login_it_answers_only_at_localhost(visitor):
    assert visitor.get("/", headers={"host": "localhost:1"}).status_code == 200
    for headers in ({"host": "shop.example"}, {"x-forwarded-for": "127.0.0.1"}):
        refusal = visitor.get("/", headers=headers)
        assert refusal.status_code == 403 and "DEIXIS_LOGIN" in refusal.text


def test_another_sites_page_cannot_act(visitor):
    del visitor.headers["x-deixis"]
    visitor.headers["origin"] = "http://localhost:1"
    assert (
        visitor.post(
            "/v1/conversations/shopping/messages", data={"message": "Add the hat"}
        ).status_code
        == 403
    )
    asking = {"origin": "http://localhost:1", "access-control-request-method": "POST"}
    assert (
        "access-control-allow-origin"
        not in visitor.options("/v1/conversations/shopping/messages", headers=asking).headers
    )


def test_the_cookie_is_hidden_from_scripts_and_from_the_files(url, visitor, home):
    assert "HttpOnly" in get(url).headers["set-cookie"]
    visitor.act("shopping/messages", message="Add the hat")
    token = visitor.cookies["deixis"]
    files = [path for path in home.rglob("*") if path.is_file()]
    assert files and not any(token.encode() in bytes(path) + path.read_bytes() for path in files)
    assert (
        get(
            f"{url}/v1/conversations/shopping/picture",
            cookies={"deixis": "../x"},
            headers={"sec-fetch-site": "same-origin"},
        ).status_code
        == 403
    )


def test_it_serves_no_file_but_its_own(url, home):
    (home / "private.txt").write_text("private")
    up = "../" * 12
    for path in (
        "/static/../app.py",
        "/static/%2e%2e/app.py",
        "/static/..%2ftemplates%2fbase.html",
        f"/static/{up}{home}/private.txt",
        f"/static/{home}/private.txt",
        f"/{home}/private.txt",
    ):
        connection = http.client.HTTPConnection(urlsplit(url).netloc)
        connection.request("GET", path)
        response = connection.getresponse()
        assert (response.status, response.read()) == (404, b'{"detail":"Not Found"}'), path
        connection.close()


def test_a_path_or_url_is_never_opened(visitor, tmp_path):
    photo = tmp_path / "mugs.png"
    photo.write_bytes(mugs("red"))
    with socket.create_server(("127.0.0.1", 0)) as bystander:
        link = f"http://127.0.0.1:{bystander.getsockname()[1]}/mugs.png"
        for named in (str(photo), link):
            assert visitor.act("shopping/messages", message=named)["shop"]["demo"]
            for path, field in (("shopping/sources", "image"), ("shopping/sources", "works")):
                assert visitor.error(path, **{field: named})
            assert "no path or URL" in visitor.error("crisis/messages", message="hi", image=named)
            assert "no path or URL" in visitor.error("triage", images=[named])
            queue = visitor.add_posts({"posts.csv": f"text,image\nThe bridge,{named}\n"})
            assert {post["pictures"] for case in queue["cases"] for post in case["posts"]} == {0}
            table = {"catalogue": ("items.csv", f"name,image\nMug,{named}\n")}
            visitor.act("shopping/sources", table)
            reply = visitor.act("shopping/messages", message="Does the mug have a handle?")
            assert "I have no picture" in reply["turns"][-1]["reply"]
            visitor.act("shopping", method="DELETE")
        bystander.setblocking(False)
        with pytest.raises(BlockingIOError):
            bystander.accept()


def test_uploads_are_limited():
    with serving(max_upload_mb=1) as url:
        visitor = Visitor(url)
        big = visitor.post(
            "/v1/conversations/shopping/sources", files={"image": ("a.png", bytes(1_000_001))}
        )
        assert (big.status_code, big.json()["detail"]) == (
            413,
            "That is too much to upload: the limit is 1 MB.",
        )
        assert (
            visitor.post("/v1/conversations/shopping/sources", content=iter([b"a"])).status_code
            == 411
        )
        assert not visitor.act("shopping/sources", {"image": ("a.png", mugs("red"))})["shop"][
            "demo"
        ]


def test_one_browser_cannot_take_every_worker(url, visitor):
    def slow():
        return visitor.call("triage", text="Slowly.").status_code

    with ThreadPoolExecutor(MAX_AT_ONCE + 1) as pool:
        attempts = [pool.submit(slow) for _ in range(MAX_AT_ONCE + 1)]
        assert next(as_completed(attempts)).result() == 429
        assert Visitor(url).view("shopping")["shop"]["demo"]
        turnstile.release(MAX_AT_ONCE)
    assert sorted(each.result() for each in attempts) == [200] * MAX_AT_ONCE + [429]
    assert visitor.view("shopping")["shop"]["demo"]


def test_a_fault_goes_to_the_log_and_not_to_the_page(visitor, monkeypatch, caplog):
    monkeypatch.setattr(graphs, "highlighted", lambda *texts: {}["inner detail"])
    with caplog.at_level(logging.ERROR):
        said = visitor.error("perturb", text="The bridge is down.")
    assert said == "Something went wrong on the server, and its log has the details."
    assert "inner detail" in caplog.text
