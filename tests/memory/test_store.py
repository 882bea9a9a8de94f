"""Each test runs on SQLite with Chroma in a folder, and on PostgreSQL with a Chroma server."""

import json
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import text as sql

from deixis.core.errors import SetupError, UserError
from deixis.core.execution import LocalExecutor
from deixis.core.post import Label, Post
from deixis.memory import importing, search
from deixis.memory.store import Filter
from deixis.models.hashed import HashedEmbedder

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)
DAMAGE, RESCUE = "infrastructure_and_utility_damage", "rescue_volunteering_or_donation_effort"


def post(id, text, author="ana", hour=0, **more):
    return Post(id=id, text=text, author=author, time=NOON + timedelta(hours=hour), **more)


def noise(seed, size=96):
    pixels = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
    return Image.fromarray(pixels).resize((size, size), Image.Resampling.BILINEAR)


def ids(found):
    return [getattr(each, "post", each).id for each in found]


def test_posts_come_back_exactly_and_a_second_import_adds_nothing(store):
    posts = [
        post("905952332923338753", "Puente caído 🌊 100% '; DROP TABLE x; --", event="Río"),
        Post(id="007", text="no author or time"),
        Post(text="no id", author="bo"),
    ]
    assert store.add(posts).added == 3
    again = store.add(posts)
    assert (again.added, again.known, again.problems) == (0, 3, [])
    assert store.get(["007", "7", "905952332923338753"]) == [posts[1], posts[0]]
    assert store.stats().items() >= {"posts": 3, "authors": 2}.items()


def test_another_post_under_a_known_id_is_reported_and_a_fuller_copy_is_merged(store):
    store.add([Post(id="1", text="bridge down", images=[noise(1)])])
    result = store.add(
        [
            post("1", "something else", origin="b.csv, line 2"),
            post("1", "bridge down", images=[noise(2)]),
        ]
    )
    assert list(map(str, result.problems)) == [
        'b.csv, line 2: a different post already has the id "1".'
    ]
    [kept] = store.history("ana")
    assert (kept.text, kept.time, len(kept.pictures())) == ("bridge down", NOON, 2)


def test_a_broken_picture_costs_only_itself(store, tmp_path):
    (tmp_path / "bad.jpg").write_text("not a picture")
    bad = [tmp_path / "bad.jpg", tmp_path / "gone.jpg"]
    result = store.add([post("1", "roof gone", images=bad), post("2", "", images=bad[:1])])
    assert (result.added, len(result.warnings), len(result.problems)) == (1, 2, 1)
    assert store.get(["1"])[0].images == ()


def test_history_is_strictly_earlier_and_oldest_first(store):
    store.add(
        [post(str(hour), f"at {hour}", hour=hour) for hour in (3, 0, 2, 1)]
        + [post("other", "x", "bo"), Post(id="undated", text="y", author="ana"), Post(text="z")]
    )
    two_utc = datetime(2024, 3, 1, 9, tzinfo=timezone(timedelta(hours=-5)))
    assert ids(store.history("@ANA", two_utc)) == ["0", "1"]
    assert ids(store.history("ana", limit=2)) == ["2", "3"]
    assert ids(store.history("ana")) == ["undated", "0", "1", "2", "3"]
    assert store.history("") == store.history("ana", limit=0) == []


def test_search_obeys_every_filter(store):
    store.add(
        [
            post("a", "bridge down on the river", event="Spring Flood"),
            post("b", "bridge closed for repairs", "bo", 1, event="Quake"),
            post("c", "ÉCOLE needs blankets", hour=2, event="spring_flood", images=[noise(1)]),
        ]
    )
    store.label({"b": Label(category=DAMAGE, status="unsure"), "gone": Label(category=DAMAGE)})
    assert ids(store.search("bridge down"))[:2] == ["a", "b"]
    for where, expected in [
        (Filter(author="Bo"), "b"),
        (Filter(event="SPRING-FLOOD"), "ac"),
        (Filter(category=DAMAGE), "b"),
        (Filter(status="unsure"), "b"),
        (Filter(status=""), "ac"),
        (Filter(since=NOON + timedelta(hours=1)), "bc"),
        (Filter(before=NOON + timedelta(hours=1)), "a"),
        (Filter(pictured=True), "c"),
        (Filter(containing="école"), "c"),
        (Filter(containing="%"), ""),
    ]:
        assert sorted(ids(store.search("bridge", where=where))) == list(expected), where
        assert store.count(where) == len(expected)
    assert list(store.counts("event").values()) == [2, 1]


def test_the_index_finds_what_scoring_every_post_finds(store, monkeypatch):
    monkeypatch.setattr(store._index, "shard_size", 128)
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in random.integers(0, 60, 6)) for _ in range(300)]
    store.add([post(str(at), text, f"u{at % 7}") for at, text in enumerate(texts)])
    where = Filter(author="u3")
    plain = store.search("w1 w2 w3", where=where, limit=3)
    monkeypatch.setattr(search, "FEW", 0)
    assert ids(store.search("w1 w2 w3", where=where, limit=3)) == ids(plain)
    monkeypatch.setattr(search, "WIDEST", 50)
    assert len(store.search("w1", where=where, limit=40)) == 40


def test_a_picture_finds_its_post_after_the_file_is_gone(store, tmp_path):
    for at in range(3):
        noise(at).save(tmp_path / f"{at}.png")
    store.add([post(str(at), "", images=[tmp_path / f"{at}.png"]) for at in range(3)])
    (tmp_path / "1.png").unlink()
    best = store.search(picture=noise(1, size=200))[0].post
    assert best.id == "1"
    assert pickle.loads(pickle.dumps(best)).pictures()[0].size == (96, 96)


def test_retweets_are_one_hit_and_leave_room_for_other_reports(store):
    report = "Route 9 bridge is closed to all traffic at Mill Lane"
    store.add(
        [post(f"rt{at}", f"RT @ana: {report} https://t.co/{at}", f"u{at}", -1) for at in range(60)]
        + [
            post("first", report),
            post("cut", f"{report[:45]}…", "bo", 1),
            post("tagged", f"PLEASE SHARE {report}! #flood", "bo", 2),
            post("open", report.replace("is", "is not"), "cy", 3),
            post("eight", report.replace("9", "8"), "cy", 4),
        ]
    )
    hits = store.search(report, limit=5)
    assert sorted(ids(hits)) == ["eight", "first", "open"]
    assert len(hits[0].duplicates) == 62


def test_one_caption_on_different_pictures_is_not_a_duplicate(store):
    pictures = [noise(1), noise(1, size=300), noise(2)]
    store.add([post(str(at), "look", images=[each]) for at, each in enumerate(pictures)])
    assert {hit.post.id: hit.duplicates for hit in store.search("look")} == {"0": ("1",), "2": ()}


def test_a_correction_outlives_later_triage_and_imports(store):
    original = post("1", "boats at the school", label=Label(category=DAMAGE, source="file"))
    store.add([original])
    store.correct("1", RESCUE)
    store.label({"1": Label(category=DAMAGE, probabilities={DAMAGE: 1.0})})
    store.add([original])
    [corrected] = store.corrections()
    assert corrected.label == Label(category=RESCUE, informative=True, source="person")
    with pytest.raises(UserError, match="no post"):
        store.correct("2", RESCUE)


def test_listing_pages_through_posts_of_one_time_without_loss(store, monkeypatch):
    monkeypatch.setattr("deixis.memory.record.PAGE", 4)
    store.add([post(str(at), f"text {at}") for at in range(10)])
    assert ids(store.posts()) == [str(at) for at in reversed(range(10))]
    assert len(list(store.posts(limit=6))) == 6


def files_holding(needle, *folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return [file.name for file in files if needle in file.read_bytes()]


def test_forget_leaves_no_byte_of_the_author(store, home, request):
    secret, shared = "zebrafish trapped at 14 Quince Street", noise(5)
    store.add(
        [
            post("s1", secret, "Quillon", images=[noise(4), shared]),
            post("s2", f"RT @quillon: {secret}", "bo"),
            *(post(str(at), f"water at gate {at}", images=[shared]) for at in range(40)),
        ]
    )
    store.search("zebrafish")
    (home / "cache").mkdir()
    (home / "cache" / "entry").write_text(secret)
    vector = HashedEmbedder().embed_texts([secret])[0].astype("<f2")
    folders = [home]
    if store.url:
        with store._record.reading() as db:
            db.execute(sql("CHECKPOINT"))
            oid = db.scalar(sql("SELECT oid FROM pg_database WHERE datname = current_database()"))
        folders.append(request.getfixturevalue("postgres_server").folder / "base" / str(oid))
    needles = [b"zebrafish", b"uillon", vector.tobytes()[:64]]
    needles.append(store.get(["s1"])[0].images[0]._load()[700:760])
    if not store.chroma:
        needles.append(vector.astype("<f4").tobytes()[:64])
    assert all(files_holding(needle, *folders) for needle in needles)

    assert sorted(store.forget("@quillon")) == ["s1", "s2"]

    assert [files_holding(needle, *folders) for needle in needles] == [[]] * len(needles)
    assert store.count() == 40
    assert "s1" not in ids(store.search(secret))
    assert store.search(picture=shared)[0].post.pictures()[0].size == (96, 96)
    with pytest.raises(UserError):
        store.forget("@")


@pytest.mark.parametrize("other", [{"seed": 1}, {"size": 64}])
def test_another_embedder_is_refused_until_a_reindex(open_store, other):
    old, new = open_store(), open_store(text_embedder={"use": "hashed", **other})
    old.add([post("1", "bridge down", images=[noise(1)]), post("2", "need water")])
    for use in (lambda: new.search("bridge"), lambda: new.add([post("3", "roof gone")])):
        with pytest.raises(SetupError, match="reindex"):
            use()
    assert ids(new.history("ana")) == ["1", "2"]
    assert new.reindex() == 2
    assert new.search("need water")[0].score > 0.99
    assert ids(new.search(picture=noise(1))) == ["1"]
    with pytest.raises(SetupError, match="reindex"):
        old.search("bridge")


IMPORT_FOREVER = """
import itertools, json, sys
from deixis.configs.config import Config
from deixis.core.post import Post
from deixis.memory.store import Store

store = Config(overrides=json.loads(sys.argv[1])).part("store", Store, "sql")
store.add([Post(id="theirs", text="helicopter landed")])
print("indexed", flush=True)
sys.stdin.readline()
posts = (Post(id=str(at), text=f"report r{at}") for at in itertools.count())
store.add(posts, on_batch=lambda total: print(total.added, flush=True))
"""


def test_another_process_is_seen_and_its_killed_import_loses_nothing(store, settings):
    store.add([post("ours", "bridge down")])
    assert ids(store.search("helicopter")) == ["ours"]
    command = [sys.executable, "-c", IMPORT_FOREVER, json.dumps(settings)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        try:
            assert other.stdout.readline() == b"indexed\n"
            assert ids(store.search("helicopter")) == ["theirs", "ours"]
            other.stdin.close()
            acknowledged = [int(other.stdout.readline()) for _ in range(2)][-1]
        finally:
            other.send_signal(signal.SIGKILL)
    assert len(store.get([str(at) for at in range(acknowledged)])) == acknowledged == 512
    assert ids(store.search("r511", limit=1)) == ["511"]


def test_writers_at_once_keep_each_post_once(open_store, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_POSTS", 7)
    posts = [post(str(at), f"report r{at % 40}") for at in range(60)]
    stores = [open_store() for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda each: each.add(posts, LocalExecutor(workers=2)), stores))
    assert sum(result.added for result in results) == stores[0].count() == 60
    assert len(stores[1].search("report", limit=100)) == 40


def test_a_newer_format_is_refused(open_store):
    with open_store()._record.writing() as db:
        db.execute(sql("UPDATE deixis_about SET format = 99"))
    with pytest.raises(SetupError, match="newer deixis"):
        open_store().stats()


def test_the_store_is_a_langchain_retriever(store):
    first = post("1", "bridge down", event="flood")
    store.add([first, replace(first, id="2"), post("3", "need water")])
    [document] = store.as_retriever(k=1).invoke("which bridge is down?")
    assert (document.id, document.page_content) == ("1", "bridge down")
    assert document.metadata.items() >= {"author": "ana", "duplicates": ["2"]}.items()
