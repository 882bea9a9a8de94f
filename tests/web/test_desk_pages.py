"""What the server does for the crisis desk, without a browser."""

import csv
import io
import os
import time
from contextlib import closing
from threading import Semaphore

from deixis.memory import importing
from deixis.models.hashed import HashedEmbedder
from deixis.web import desks
from tests.web.harness import DONATION, POSTS, Visitor, light_parts, mugs, serving, turnstile

batches = Semaphore(0)


class Gated(HashedEmbedder):
    def embed_texts(self, texts):
        assert not texts[0].startswith("Row") or batches.acquire(timeout=60)
        return super().embed_texts(texts)


def ids(queue):
    return [post["id"] for case in queue["cases"] for post in case["posts"]]


def test_every_bad_row_is_listed_by_line_and_the_list_outlasts_the_next_upload(visitor, home):
    queue = visitor.add_posts(
        {"May posts.csv": POSTS + "".join(f"x{n},dee,,,\n" for n in range(150))}
    )
    assert sorted(ids(queue)) == ["1", "2", "3", "4"]
    assert queue["job"]["text"] == "Added 4 posts. Triaged 4 posts."
    later, may = visitor.add_posts({"june.csv": "text\nMore"})["imports"]
    assert (later["problems"], may["problems"]) == (0, 151)
    listed = visitor.view("desk/problems", upload=may["id"])
    assert len(listed) == 151
    assert listed[0].startswith("May posts.csv, line 2: there is no picture file")
    assert listed[-1].startswith("May posts.csv, line 155: ")
    assert not list(home.glob("waiting/*/*"))


def test_an_ambiguous_date_is_asked_about(visitor):
    queue = visitor.add_posts({"posts.csv": "time,text\n01/02/2024,The bridge\n"})
    [upload] = queue["imports"]
    assert queue["job"]["failed"] and upload["asks_date_order"] and "--" not in queue["job"]["text"]
    visitor.act("desk/resume", upload=upload["id"], dates="day")
    assert visitor.settled()["cases"][0]["posts"][0]["time"].startswith("2024-02-01")


def test_an_upload_that_is_stopped_says_what_is_left_and_goes_on_after_a_restart(monkeypatch, home):
    monkeypatch.setattr(importing, "BATCH_POSTS", 4)
    settings = {
        "store": {"text_embedder": Gated(), "embedder": "hashed"},
        "triage": {"signals": None},
    }
    with serving(light_parts(**settings)) as url, closing(Visitor(url)) as visitor:
        table = "text\n" + "".join(f"Row {n}\n" for n in range(15))
        visitor.act("desk/add", {"files": ("posts.csv", table)}, desk="shared")
        batches.release()
        while not visitor.view("desk/queue", desk="shared")["total"]:
            time.sleep(0.02)
        visitor.act("desk/stop", desk="shared")
        batches.release(10)
        stored = visitor.settled(desk="shared")["total"]
    with serving(light_parts(**settings)) as url, closing(Visitor(url)) as visitor:
        [upload] = visitor.view("desk/queue", desk="shared")["imports"]
        assert (bool(upload["folder"]), upload["stored"], upload["total"]) == (
            True,
            stored,
            15,
        ) and stored < 15
        visitor.act("desk/resume", desk="shared", upload=upload["id"])
        queue = visitor.settled(desk="shared")
    assert (queue["total"], queue["untriaged"], queue["imports"][0]["folder"]) == (15, 0, "")
    assert not list(home.rglob("*.csv"))


def test_an_upload_that_nobody_goes_on_with_is_deleted_after_a_week(home):
    old, young = (home / "waiting" / "shared" / name for name in ("old", "young"))
    for folder, days in ((old, 8), (young, 6)):
        folder.mkdir(parents=True)
        os.utime(folder, (0, time.time() - days * 86_400))
    desks.discard_older(home / "waiting", desks.WAITING_DAYS)
    assert (old.exists(), young.exists()) == (False, True)


def test_a_stopped_triage_keeps_its_labels_and_resumes(visitor):
    table = "text\n" + "".join(f"Slowly {n}\n" for n in range(3))
    visitor.act("desk/add", {"files": ("posts.csv", table)})
    turnstile.release()
    while visitor.view("desk/pulse")["job"]["text"] != "Triaging: 1 of 3 posts…":
        time.sleep(0.02)
    assert "still taking in posts" in visitor.error("desk/clear")
    visitor.act("desk/stop")
    turnstile.release()
    assert visitor.settled()["untriaged"] == 1
    turnstile.release()
    visitor.act("desk/resume")
    assert visitor.settled()["untriaged"] == 0


def test_each_filters_counts_heed_the_other_filters(visitor):
    rows = "text\nWe have no water in Jacmel\nWe have no food in Jacmel\n"
    rows += "No tenemos agua en Cali, ayuda\n"
    visitor.add_posts({"posts.csv": rows})
    listed = visitor.view("desk/queue", need="water")["counts"]
    counts = {name: [[*each.values()] for each in own] for name, own in listed.items()}
    assert sorted(counts["place"]) == [["Cali", "Cali", 1], ["Jacmel", "Jacmel", 1]]
    assert counts["need"] == [["water", "water", 2], ["food", "food", 1]]
    assert ["es", "Spanish", 1] in counts["language"]
    assert visitor.view("desk/queue", words="JACMEL food")["matching"] == 1


def test_the_export_follows_the_filters_masks_phones_and_runs_no_formula(visitor):
    table = "text,phone\nBridge down,555-0101\n=1+1 donate é,555-0102\n"
    visitor.add_posts({"day 1/sms.csv": table})
    for phones, phone in (("false", "•••-••••"), ("true", "555-0102")):
        response = visitor.fetch("posts/export", **{"category": DONATION, "phones": phones})
        assert response.content.startswith(b"\xef\xbb\xbf")
        [row] = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")))
        assert (row["text"], row["feed"], row["phone"]) == ("'=1+1 donate é", "sms.csv", phone)
    assert float(row[f"p_{DONATION}"]) == 0.84


def test_erasing_a_post_spares_another_desks_post_of_that_id(url, visitor):
    other = Visitor(url)
    for each in (visitor, other):
        each.add_posts({"posts.csv": POSTS})
    visitor.delete("/v1/posts?desk=own&id=1")
    assert [each.view("desk/queue")["total"] for each in (visitor, other)] == [3, 4]


def test_another_browser_reaches_nothing_of_a_private_desk(url, visitor):
    visitor.add_posts({"posts.csv": POSTS, "bridge.png": mugs("red")})
    assert visitor.fetch("posts/picture", **{"id": 1}).status_code == 200
    other = Visitor(url)
    for desk in ("own", "shared"):
        assert other.view("desk/queue", desk=desk)["total"] == 0
        assert other.view("posts", desk=desk, author="ana")["posts"] == []
        assert other.fetch("posts/picture", **{"desk": desk, "id": 1}).status_code == 400
        assert "no post" in other.error("desk/change", desk=desk, id="1", category=DONATION)
        said = other.act("crisis/messages", desk=desk, message="Which posts mention a bridge?")
        assert "Route 9" not in str(said)


def test_the_shared_desk_shares_posts_but_not_conversations(url, visitor):
    visitor.add_posts({"posts.csv": POSTS}, desk="shared")
    said = visitor.act("crisis/messages", desk="shared", message="What has ana posted?")
    assert set(said["posts"]) == {"1", "3"}
    other = Visitor(url)
    assert other.view("desk/queue", desk="shared")["total"] == 4
    assert other.view("crisis", desk="shared")["turns"] == []
    assert "cannot be cleared" in other.error("desk/clear", desk="shared")


def test_forgetting_and_training_reach_private_desks(visitor):
    visitor.add_posts({"posts.csv": POSTS})
    visitor.act("desk/change", id="4", category=DONATION)
    store = light_parts().crisis.store
    assert [post.id for post in store.corrections()] == ["4"]
    store.forget("ana")
    assert sorted(ids(visitor.view("desk/queue"))) == ["2", "4"]


def test_invented_posts_reach_no_other_desk_and_no_training(visitor):
    assert "stay on the demo desk" in visitor.error("desk/demo", desk="shared")
    visitor.act("desk/demo", desk="demo")
    queue = visitor.settled(desk="demo")
    assert queue["total"] > 0 == queue["untriaged"]
    visitor.act("desk/change", desk="demo", id=ids(queue)[0], category=DONATION)
    assert [visitor.view("desk/queue", desk=desk)["total"] for desk in ("own", "shared")] == [
        0,
        0,
    ]
    assert light_parts().crisis.store.corrections() == []


def test_clearing_a_desk_leaves_nothing_on_disk(visitor, home):
    visitor.add_posts({"posts.csv": POSTS})
    visitor.act("crisis/messages", message="What has ana posted?")
    visitor.act("desk/clear")
    assert visitor.view("desk/queue")["total"] == 0
    assert visitor.view("crisis")["turns"] == []
    assert not [p for p in home.rglob("*") if p.is_file() and b"Route 9" in p.read_bytes()]
    assert visitor.add_posts({"posts.csv": POSTS})["total"] == 4


def test_a_desk_that_was_closed_for_room_opens_again(monkeypatch):
    monkeypatch.setattr(desks, "MAX_OPEN", 1)
    with serving() as url:
        first = Visitor(url)
        first.add_posts({"posts.csv": POSTS})
        Visitor(url).view("desk/queue")
        assert "Route 9" in str(
            first.act("crisis/messages", message="Which posts mention a bridge?")
        )
