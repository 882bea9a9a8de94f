"""The packages in examples/, installed by pip as an outside plugin is."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from deixis.core import registry

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", *offline]
    subprocess.run([*pip, "--target", folder, EXAMPLES / "plugin", EXAMPLES / "museum"], check=True)
    return folder


@pytest.fixture
def installed(site, tmp_path, monkeypatch):
    folder = shutil.copytree(site, tmp_path / "site")
    monkeypatch.syspath_prepend(folder)
    registry.installed.cache_clear()
    yield folder
    registry.installed.cache_clear()
    for name in [
        name for name in sys.modules if name.startswith(("deixis_example", "deixis_museum"))
    ]:
        del sys.modules[name]
