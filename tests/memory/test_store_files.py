"""What only the store in a folder has to survive, and the store with real embedders."""

import shutil
from contextlib import closing

import pytest
from PIL import Image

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
