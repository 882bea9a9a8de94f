import pytest

from deixis.configs.config import Config
from deixis.memory.store import Store


@pytest.fixture(params=["embedded", "servers"])
def settings(request):
    store = {}
    if request.param == "servers":
        store["url"] = request.getfixturevalue("postgres_url")
        store["chroma"] = request.getfixturevalue("chroma_server").url
    return {"store": store, "text_embedder": "hashed", "embedder": "hashed"}


@pytest.fixture
def open_store(settings):
    opened = []

    def open_store(**changes):
        with Config(overrides=settings | changes) as config:
            opened.append(config.part("store", Store, "sql"))
        return opened[-1]

    yield open_store
    for store in opened:
        store.close()


@pytest.fixture
def store(open_store):
    return open_store()
