"""What only the store in a folder has to survive, and the store with real embedders."""

import os
import shutil
import socket
from contextlib import closing

import pytest
from chromadb import Collection
from chromadb.errors import InternalError
from PIL import Image

from deixis.core.errors import RunError
from deixis.core.post import Post
from deixis.memory.index import WRITING
from deixis.memory.sql import SqlStore
from deixis.models.hashed import HashedEmbedder


@pytest.fixture
def store():
    store = SqlStore(text_embedder=HashedEmbedder())
    store.add([Post(id="1", text="bridge down", author="ana"), Post(id="2", text="need water")])
    yield store
    store.close()


@pytest.mark.parametrize("harm", ["deleted", "overwritten", "writer killed"])
def test_a_harmed_index_is_rebuilt_from_the_record(store, home, harm):
    store.close()
    index = home / "posts" / "chroma-index"
    if harm == "deleted":
        shutil.rmtree(index)
    else:
        (index / "chroma.sqlite3").write_bytes(b"not a database" * 100)
    if harm == "writer killed":
        (index / "stamp").write_text(WRITING)
    assert [hit.post.id for hit in store.search("water")] == ["2", "1"]


def test_a_private_store_is_apart_but_is_trained_on_and_forgotten(store):
    private = store.private("abc123")
    private.add([Post(id="9", text="roof gone", author="ana")])
    private.correct("9", "not_humanitarian")
    demo = store.private("demo123")
    demo.add([Post(id="8", text="invented")])
    demo.correct("8", "not_humanitarian")
    assert (store.count(), [post.id for post in store.corrections()]) == (2, ["9"])
    assert store.forget("ana") == ["1", "9"]
    assert private.search("roof") == []


def test_real_embedders_find_meanings_and_pictures():
    store = SqlStore()
    store.add(
        [
            Post(id="power", text="The whole town has had no electricity since noon"),
            Post(id="food", text="Hot meals are being handed out at the church"),
            *(Post(id=name, images=[Image.new("RGB", (64, 64), name)]) for name in ("red", "blue")),
        ]
    )
    asked = ("power outage", "where can I eat?", "a plain blue square")
    assert [store.search(words)[0].post.id for words in asked] == ["power", "food", "blue"]
    assert store.search(picture=Image.new("RGB", (90, 60), "darkred"))[0].post.id == "red"
    store.close()


def test_a_dropped_private_store_starts_empty_under_the_same_name(store):
    for text in ("roof gone", "road open"):
        with closing(store.private("abc")) as private:
            private.add([Post(id="1", text=text)])
            assert [hit.post.text for hit in private.search("roof")] == [text]
        store.drop_private("abc")
    store.drop_private("abc")


@pytest.mark.parametrize("name", ["data_level0.bin", "link_lists.bin", "header.bin", "length.bin"])
def test_a_cut_off_index_file_changes_no_result(store, home, name):
    store.add(Post(id=f"n{n}", text=f"report {n} of {n * 7 % 31} roofs") for n in range(1500))
    queries = [f"report {n} of {n * 7 % 31} roofs" for n in range(900, 1000, 10)]
    store.close()
    (file,) = home.glob(f"posts/chroma-index/*/{name}")
    assert file.stat().st_size
    os.truncate(file, file.stat().st_size // 2)
    assert [store.search(query)[0].post.text for query in queries] == queries


def test_an_index_that_cannot_be_written_is_one_sentence_and_loses_no_post(store, monkeypatch):
    def full(*_, **__):
        raise InternalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Collection, "upsert", full)
        with pytest.raises(RunError, match="disk is full"):
            store.add([Post(id="3", text="roof gone")])
    assert store.search("roof")[0].post.id == "3"


def test_a_stalled_chroma_server_is_given_up_on():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        store = SqlStore(text_embedder=HashedEmbedder(), chroma=url, timeout=0.3)
        with pytest.raises(RunError, match=r"Chroma server.*timed out"):
            store.add([Post(text="need water")])
