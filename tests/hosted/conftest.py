import pytest

from deixis.configs.config import Config
from deixis.models.base import Model
from tests.hosted.loopback import KEY, MODELS, VARIABLES, Loopback


@pytest.fixture(scope="session")
def listening():
    with Loopback() as server:
        yield server


@pytest.fixture
def server(listening, monkeypatch):
    listening.reset()
    for variable in VARIABLES:
        monkeypatch.setenv(variable, KEY)
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    return listening


@pytest.fixture(params=MODELS)
def provider(request):
    return request.param


@pytest.fixture(params=["openai", "anthropic", "google"])
def maker(request):
    return request.param


@pytest.fixture
def build(server):
    """The model plugin for a provider, as a config would make it."""

    def model(provider, **settings):
        with Config(overrides={"model": server.model(provider, **settings)}) as config:
            return config.part("model", Model, "local")

    return model
