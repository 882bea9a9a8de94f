"""`deixis desk`, with the real triage."""

import json
import subprocess
import sys
import time

import pytest

from deixis.memory import SqlStore

HASHED = ("--set", "text_embedder=hashed")
CHAT = """14/03/2025, 06:40 - +509 5550 0101: We have no drinking water in Jacmel, 40 families
14/03/2025, 06:45 - Marie: Good morning everyone, happy Friday
14/03/2025, 06:50 - Paul: Three of us are trapped under the roof in Carrefour
14/03/2025, 07:10 - Paul: My sister is bleeding badly
"""


@pytest.fixture
def desk(cli, tmp_path):
    (tmp_path / "chat.txt").write_text(CHAT)
    cli("memory", "add", tmp_path / "chat.txt", *HASHED)
    return lambda *arguments, **more: cli("desk", *arguments, *HASHED, **more)


def test_a_case_is_listed_assigned_reported_and_undone(desk):
    trapped, water = desk("list", "--json").lines
    assert (len(trapped["posts"]), trapped["needs"], water["needs"]) == (
        2,
        ["rescue", "medical"],
        ["water"],
    )
    assert [case["id"] for case in desk("list", "--need", "Water", "--json").lines] == [water["id"]]
    assert "water" in desk("list", "--need", "watr", code=2).stderr
    [change] = desk("set", trapped["id"], "--assign", "Boat 2", "--by", "Ana", "--json").lines
    assert desk("counts", "--json").lines[0]["state"] == {"assigned": 1, "new": 1}
    report = desk("report", "--hours", 1).stdout
    for statement in (f"Jacmel: 1 case [{water['id']}]", f"Assigned: 1 case [{trapped['id']}]"):
        assert statement in report
    assert "5550" not in desk("report").stdout
    assert "Came in" not in report and "Came in: 2 cases" in desk("report").stdout
    desk("undo", change["number"])
    assert "by Ana" in desk("show", trapped["id"]).stdout
    assert "Assigned" not in desk("report").stdout


def test_an_export_masks_phones_and_an_erased_post_is_not_in_it(desk, cli, tmp_path):
    trapped, _ = desk("list", "--json").lines
    assert "nothing was erased" in cli("memory", "erase", trapped["id"], "x", code=2).stderr
    cli("memory", "erase", trapped["id"], *HASHED)
    desk("export", tmp_path / "out.geojson", "--state", "open")
    written = (tmp_path / "out.geojson").read_text()
    assert len(json.loads(written)["features"]) == 2
    assert "5550" not in written and "Carrefour" not in written
    assert "xlsx" in desk("export", tmp_path / "out.xls", code=2).stderr


def test_corrections_change_how_later_posts_are_read_until_they_are_reset(desk, cli, tmp_path):
    def needs(*texts):
        (tmp_path / "new.csv").write_text("\n".join(["text", *texts]))
        return [
            line["needs"] for line in cli("triage", tmp_path / "new.csv", "--json", *HASHED).lines
        ]

    assert "no corrections" in desk("learn", code=2).stderr
    taught = [
        "We need blankets",
        "No blankets here and the nights are cold",
        "Please send warm blankets",
        "We are freezing, we have no blankets",
    ]
    (tmp_path / "old.csv").write_text(
        "id,text\n" + "".join(f'{n},"{t}"\n' for n, t in enumerate(taught))
    )
    cli("memory", "add", tmp_path / "old.csv", *HASHED)
    later = ("Can someone bring blankets for my family", "We have no drinking water")
    assert needs(*later) == [[], ["water"]]
    for id in range(len(taught)):
        desk("set", id, "--needs", "shelter")
    desk("learn")
    assert needs(*later) == [["shelter"], ["water"]]
    desk("learn", "--reset")
    assert needs(*later) == [[], ["water"]]


def test_a_watched_folder_takes_in_files_as_they_arrive_and_outlives_a_bad_one(tmp_path):
    def until(count):
        deadline = time.monotonic() + 120
        while SqlStore().stats()["labelled"] < count:
            assert watcher.poll() is None and time.monotonic() < deadline
            time.sleep(0.2)

    settings = (
        *HASHED,
        "--set",
        "triage.signals=null",
        "--set",
        "classifier=zero_shot",
        "--model",
        "scripted",
    )
    command = [sys.executable, "-m", "deixis", "memory", "add", "--watch", tmp_path, *settings]
    (tmp_path / "bad.csv").write_text("no,such\ncolumns,here")
    (tmp_path / "chat.txt").write_text(CHAT)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as watcher:
        try:
            until(4)
            (tmp_path / "chat.txt").write_text(CHAT + "14/03/2025, 08:00 - Paul: We are safe now\n")
            until(5)
        finally:
            watcher.terminate()
        assert watcher.stderr.read().count("bad.csv: no text") == 1
