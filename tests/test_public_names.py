import subprocess
import sys
from importlib import import_module

import pytest

from deixis.core import registry
from deixis.evals.triage.default_head import TEXT_ENCODER
from deixis.models.hub import PINNED, snapshot

PACKAGES = [f"deixis{name}" for name in ("", ".agents", ".tools", ".graphs", ".memory", ".configs")]


@pytest.mark.parametrize("name", PACKAGES)
def test_each_exported_name_is_there(name):
    package = import_module(name)
    assert [getattr(package, each).__name__ for each in package.__all__] == package.__all__ != []


def test_the_packages_and_the_help_import_nothing_heavy():
    code = f"""
import sys, {", ".join(PACKAGES)}
from deixis.cli.main import main
for command in ([], ["eval"], ["train"]):
    main([*command, "--help"], standalone_mode=False)
assert not {{"torch", "langgraph", "numpy"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_every_default_model_is_pinned():
    plugins = [
        registry.find(kind, name)
        for kind in ("embedder", "detector")
        for name in registry.names(kind)
    ]
    plugins.append(registry.find("model", "local"))
    names = {
        plugin.model_fields["name"].default for plugin in plugins if "name" in plugin.model_fields
    }
    assert {*names, TEXT_ENCODER} <= PINNED.keys()
    assert snapshot(TEXT_ENCODER).name == PINNED[TEXT_ENCODER]
