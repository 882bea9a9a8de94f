import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from deixis.cli.main import main

pytest_plugins = ["tests.installed_examples", "tests.servers"]

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """Keep wider-scoped fixtures out of the user's own folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DEIXIS_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("DEIXIS_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("DEIXIS_TEST_DATA"):
        pytest.skip("DEIXIS_TEST_DATA does not name the folder of data sets")
    return Path(os.environ["DEIXIS_TEST_DATA"])


@pytest.fixture(scope="session")
def small_model():
    return "local:HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture
def cli():
    """Run the command in this process. The result has `lines`: stdout's JSON, under --json."""

    def run(*arguments, input=None, code=0):
        arguments = [str(argument) for argument in arguments]
        result = CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        if "--json" in arguments:
            result.lines = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run
