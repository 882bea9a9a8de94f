"""What the server does for each page, without a browser."""

import csv
import io
import mimetypes
import time
from contextlib import closing
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.datastructures import UploadFile

from deixis.configs.config import Config
from deixis.core.post import Label, Post
from deixis.web import crisis, desks
from deixis.web.app import Parts
from deixis.web.uploads import Upload
from tests.web.harness import (
    DAMAGE,
    DONATION,
    POSTS,
    Visitor,
    light_parts,
    mugs,
    serving,
    turnstile,
)


def ids(queue):
    return [post["id"] for post in queue["posts"]]


def test_a_configs_agent_and_graph_go_to_their_own_pages():
    with Config(overrides={"agent": {"use": "crisis", "patience": 3}, "graph.rounds": 2}) as config:
        parts = Parts.of(config)
    assert (parts.crisis.patience, parts.choose.rounds) == (3, 2)
    assert parts.shopping.name == "shopping"


def test_a_click_under_an_old_question_buys_nothing(visitor):
    old = visitor.act("shop/say", message="Add the jacket")["chat"]["question"]
    visitor.act("shop/say", message="Add the dress")
    assert "no longer open" in visitor.error("shop/say", message="1", question=old)
    assert visitor.act("shop/open")["cart"]["lines"] == []


def test_ones_own_shop_starts_without_the_demos_cart(visitor):
    assert visitor.act("shop/say", message="Add the hat")["cart"]["total"] == "$24.00"
    state = visitor.act("shop/open", {"photo": ("mugs.png", mugs("red"))})
    assert (state["cart"]["lines"], state["chat"]["turns"]) == ([], [])


def test_a_bad_upload_is_named_and_loses_nothing(visitor, home):
    visitor.act("shop/say", message="Add the hat")
    for field, name, content, expected in (
        ("photo", "my notes.png", b"text", "my notes.png is not a picture"),
        ("catalogue", "my items.csv", b"sku,cost\n1,2\n", "my items.csv: no name column"),
        ("catalogue", "items.xls", b"", "items.xls: save it as .xlsx or CSV"),
        ("catalogue", "mugs.png", mugs(), "There is no table in that"),
    ):
        assert visitor.error("shop/open", {field: (name, content)}).startswith(expected)
    assert visitor.act("shop/open")["cart"]["total"] == "$24.00"
    assert not list(home.glob("uploads/*/*"))


def test_a_catalogues_pictures_stay_until_the_visitor_starts_again(visitor, home):
    table = ("catalogue", ("items.csv", "name;price;image\nMug;4,50 €;mug.png\n"))
    visitor.act("shop/open", [table, ("catalogue", ("Mug.PNG", mugs("red")))])
    state = visitor.act("shop/say", message="Does the mug have a handle?")
    assert state["chat"]["turns"][-1]["reply"].startswith("Looking at")
    assert visitor.act("shop/restart")["demo"]
    assert not list(home.glob("uploads/*"))


def test_a_photo_dropped_with_its_catalogue_is_opened_too(visitor):
    files = {"items.csv": "name,price,box\nMug,4,20 50 100 150\n", "shelf.png": mugs("red")}
    state = visitor.act("shop/open", [("catalogue", each) for each in files.items()])
    assert state["picture"]["size"] == [400, 200]


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        ("a.jpg", "drop/a.jpg"),
        ("may/b.jpg", "drop/may/b.jpg"),
        ("C:\\Users\\ana\\JUNE\\B.JPG", "drop/june/b.jpg"),
        ("july/b.jpg", None),
        ("b.jpg", None),
        ("anywhere/loose.jpg", "loose.jpg"),
        ("https://pictures.example/loose.jpg", None),
    ],
)
def test_a_cell_finds_its_own_picture_or_none(tmp_path, cell, found):
    names = ["drop/posts.csv", "drop/a.jpg", "drop/may/b.jpg", "drop/june/b.jpg", "loose.jpg"]
    upload = Upload([UploadFile(io.BytesIO(n.encode()), filename=n) for n in names], tmp_path)
    path = upload.locate(cell)
    assert (path and path.read_text()) == found


@given(st.lists(st.text("./\\a\0:~", min_size=1), max_size=4), st.text("./\\a\0:~"))
def test_no_name_leads_out_of_an_uploads_folder(tmp_path, names, cell):
    files = [UploadFile(io.BytesIO(), filename=name) for name in ["posts.csv", *names]]
    upload = Upload(files, tmp_path)
    for path in filter(None, map(upload.locate, [cell, *names])):
        assert path.parent == upload.folder
    upload.discard()
    assert not list(tmp_path.iterdir())


def test_bad_rows_are_listed_by_line_and_the_rest_are_kept(visitor, home):
    queue = visitor.add_posts({"May posts.csv": POSTS + "5,dee,,,\n"})
    assert ids(queue) == ["2", "4", "3", "1"]
    assert queue["job"]["text"] == "Added 4 posts. Triaged 4 posts."
    missing, unreadable = queue["job"]["notes"]
    assert missing.startswith("May posts.csv, line 2: there is no picture file pictures/bridge.png")
    assert unreadable.startswith("May posts.csv, line 6: ")
    assert not list(home.glob("cache/uploads/*"))


def test_an_ambiguous_date_is_asked_about(visitor):
    file = {"posts.csv": "time,text\n01/02/2024,The bridge\n"}
    job = visitor.add_posts(file)["job"]
    assert job["failed"] and job["asks_date_order"] and "--" not in job["text"]
    assert visitor.add_posts(file, dates="day")["posts"][0]["time"].startswith("2024-02-01")


def test_pages_hold_every_post_once_with_the_unsure_first(monkeypatch):
    monkeypatch.setattr(crisis, "PAGE_SIZE", 4)
    parts = light_parts()
    labels = [None, Label(category=DAMAGE), Label(category=DAMAGE, status="unsure")]
    parts.crisis.store.add(
        Post(id=str(n), text=f"Post {n}", label=labels[n % 3]) for n in range(17)
    )
    with serving(parts) as url:
        visitor = Visitor(url)
        pages = [visitor.view("crisis/queue", desk="shared", page=page) for page in range(6)]
    posts = [post for page in pages[:5] for post in page["posts"]]
    assert [post["status"] for post in posts] == ["unsure"] * 5 + ["answered"] * 6 + [""] * 6
    assert len({post["id"] for post in posts}) == 17
    assert pages[5] == pages[4]


def test_a_stopped_triage_keeps_its_labels_and_resumes(visitor):
    table = "text\n" + "".join(f"Slowly {n}\n" for n in range(3))
    visitor.act("crisis/add", {"files": ("posts.csv", table)})
    while visitor.view("crisis/queue")["job"]["total"] == 0:
        time.sleep(0.02)
    assert "still taking in posts" in visitor.error("crisis/clear")
    visitor.act("crisis/stop")
    turnstile.release()
    assert visitor.settled()["untriaged"] == 2
    turnstile.release(2)
    visitor.act("crisis/triage")
    assert visitor.settled()["untriaged"] == 0


def test_the_export_follows_the_filters_and_runs_no_formula(visitor):
    visitor.add_posts({"posts.csv": POSTS + "5,dee,,=1+1 donate é,\n"})
    response = visitor.get("/api/crisis/export", params={"category": DONATION})
    assert response.content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert [row["text"] for row in rows] == ["Please donate blankets", "'=1+1 donate é"]
    assert float(rows[0][f"p_{DONATION}"]) == 0.84


def test_another_browser_reaches_nothing_of_a_private_desk(url, visitor):
    visitor.add_posts({"posts.csv": POSTS, "bridge.png": mugs("red")})
    assert visitor.get("/api/crisis/picture", params={"id": 1}).status_code == 200
    other = Visitor(url)
    for desk in ("own", "shared", visitor.cookies["deixis"]):
        assert other.view("crisis/queue", desk=desk)["total"] == 0
        assert other.view("crisis/timeline", desk=desk, author="ana")["posts"] == []
        assert other.get("/api/crisis/picture", params={"desk": desk, "id": 1}).status_code == 400
        assert "no post" in other.error("crisis/correct", desk=desk, id=1, category=DONATION)
        said = other.act("crisis/say", desk=desk, message="Which posts mention a bridge?")
        assert "Route 9" not in str(said)


def test_the_shared_desk_shares_posts_but_not_conversations(url, visitor):
    visitor.add_posts({"posts.csv": POSTS}, desk="shared")
    said = visitor.act("crisis/say", desk="shared", message="What has ana posted?")
    assert set(said["chat"]["posts"]) == {"1", "3"}
    other = Visitor(url)
    assert other.view("crisis/queue", desk="shared")["total"] == 4
    assert other.act("crisis/open", desk="shared")["chat"]["turns"] == []
    assert "cannot be cleared" in other.error("crisis/clear", desk="shared")


def test_forgetting_and_training_reach_private_desks(visitor):
    visitor.add_posts({"posts.csv": POSTS})
    visitor.act("crisis/correct", id="4", category=DONATION)
    store = light_parts().crisis.store
    assert [post.id for post in store.corrections()] == ["4"]
    store.forget("ana")
    assert ids(visitor.view("crisis/queue")) == ["2", "4"]


def test_invented_posts_reach_no_other_desk_and_no_training(visitor):
    assert "stay on the demo desk" in visitor.error("crisis/demo", desk="shared")
    visitor.act("crisis/demo", desk="demo")
    queue = visitor.settled(desk="demo")
    assert queue["total"] > 0 == queue["untriaged"]
    visitor.act("crisis/correct", desk="demo", id=ids(queue)[0], category=DONATION)
    assert [visitor.view("crisis/queue", desk=desk)["total"] for desk in ("own", "shared")] == [
        0,
        0,
    ]
    assert light_parts().crisis.store.corrections() == []


def test_clearing_a_desk_leaves_nothing_on_disk(visitor, home):
    visitor.add_posts({"posts.csv": POSTS})
    visitor.act("crisis/say", message="What has ana posted?")
    visitor.act("crisis/clear")
    assert visitor.view("crisis/queue")["total"] == 0
    assert visitor.act("crisis/open")["chat"]["turns"] == []
    assert not [p for p in home.rglob("*") if p.is_file() and b"Route 9" in p.read_bytes()]
    assert visitor.add_posts({"posts.csv": POSTS})["total"] == 4


def test_a_desk_that_was_closed_for_room_opens_again(monkeypatch):
    monkeypatch.setattr(desks, "MAX_OPEN", 1)
    with serving() as url:
        first = Visitor(url)
        first.add_posts({"posts.csv": POSTS})
        Visitor(url).view("crisis/queue")
        assert "Route 9" in str(first.act("crisis/say", message="Which posts mention a bridge?"))


def test_a_model_that_refuses_gives_a_sentence():
    with serving(light_parts(model={"use": "scripted", "fails": "refused"})) as url:
        said = Visitor(url).error("ask/question", question="Which?", options="cat\r\ndog")
    assert said.startswith("There is no answer (refused).")


def test_scripts_have_their_type_whatever_the_system_says(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    with serving() as url, closing(Visitor(url)) as visitor:
        assert visitor.get("/static/shop.js").headers["content-type"].startswith("text/javascript")


def test_an_upload_that_a_restart_cut_off_is_deleted_and_one_being_read_is_not(home):
    def leave_behind():
        (home / "cache/uploads/tmp1").mkdir(parents=True)
        (home / "cache/uploads/tmp1/0.csv").write_text(POSTS)

    leave_behind()
    in_use = Upload([UploadFile(BytesIO(b"text"), filename="a.csv")], home / "cache/uploads")
    with serving() as url, closing(Visitor(url)) as visitor:
        assert list(home.rglob("*.csv")) == in_use.tables
        leave_behind()
        visitor.act("crisis/clear")
        assert list(home.rglob("*.csv")) == in_use.tables
    in_use.discard()


def test_the_desk_shows_and_exports_a_posts_further_columns():
    with serving() as url, closing(Visitor(url)) as visitor:
        (post,) = visitor.add_posts({"day 1/sms.csv": "text,phone\nBridge down,555-0101"})["posts"]
        assert (post["feed"], post["extra"]) == ("sms.csv", {"phone": "555-0101"})
        assert visitor.get("/api/crisis/export").text.endswith('"sms.csv","555-0101"\n')
