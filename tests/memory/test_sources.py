"""A post keeps its source and its further columns."""

import csv

import pytest

from deixis.memory import Filter, SqlStore

HASHED = ("--set", "text_embedder=hashed", "--json")


@pytest.fixture
def add(cli, tmp_path):
    def add(name, text, *flags, code=0):
        (tmp_path / name).write_text(text)
        return cli("memory", "add", tmp_path / name, *HASHED, *flags, code=code)

    return add


def test_two_files_may_each_number_their_posts_from_one(add):
    for added in (1, 0):
        assert add("monday.csv", "id,text\n1,roof down").lines[0]["added"] == added
        assert add("tuesday.csv", "id,text\n1,child trapped").lines[0]["added"] == added
    found = {post.id: post.source for post in SqlStore().posts()}
    assert found == {"1": "monday.csv", "tuesday.csv:1": "tuesday.csv"}


def test_within_one_source_an_id_means_one_post(add):
    add("export.csv", "id,text\n1,roof down")
    assert "--source" in add("export.csv", "id,text\n1,dam breaking", code=2).stderr
    assert add("export.csv", "id,text\n1,dam breaking", "--source", "radio").lines[0]["added"] == 1


def test_the_same_words_from_two_addresses_are_two_posts(add):
    rows = ["Trapped,12 Oak St", "Trapped,98 Pine Rd", "Trapped,12 Oak St"]
    for each, added in ((rows, 2), (rows[::-1], 0), (rows[1:], 0)):
        assert add("sms.csv", "\n".join(["text,location", *each])).lines[0]["added"] == added
    assert {post.extra["location"] for post in SqlStore().posts()} == {"12 Oak St", "98 Pine Rd"}


def test_triage_labels_the_right_post_and_writes_its_columns(add, cli, tmp_path):
    add("monday.csv", "id,text\n1,roof down")
    (tmp_path / "tuesday.csv").write_text("id,text,phone,status\n1,child trapped,555-0101,open")
    flags = ("--model", "scripted", "--save", "--csv", tmp_path / "out.csv", *HASHED)
    cli("triage", tmp_path / "tuesday.csv", *flags)
    assert [post.id for post in SqlStore().posts(Filter(source="triage"))] == ["tuesday.csv:1"]
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["phone"], row["status (imported)"]) == ("555-0101", "open")
