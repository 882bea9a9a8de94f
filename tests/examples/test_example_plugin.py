"""The example package, installed by pip and then used from YAML alone."""

from pathlib import Path

import pytest
from PIL import Image

import deixis

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "examples" / "plugin"


@pytest.fixture
def ask(cli, tmp_path):
    picture = Image.new("RGB", (64, 64), "blue")
    picture.paste("red", (0, 0, 64, 16))
    picture.save(tmp_path / "flag.png")
    options = ["-o", "red", "-o", "green", "-o", "blue", "--config", PACKAGE / "example.yaml"]
    return lambda code=0: cli(
        "ask", tmp_path / "flag.png", "Colour?", *options, "--json", code=code
    )


def test_its_scorer_answers(installed, ask):
    (out,) = ask().lines
    assert out["answer"] == "blue"
    assert [(o["probability"], o["eliminated"]) for o in out["options"]] == [
        (0.25, False),
        (0, True),
        (0.75, False),
    ]


def test_its_perturbation_takes_its_settings(installed):
    graph = deixis.load(PACKAGE / "sign_off.yaml")
    out = graph.invoke({"text": "Bridge down.", "kind": "sign_off"})
    assert out["perturbed"] == "Bridge down. Sent from my phone."


def test_its_tool_runs_once_the_assistant_has_asked_which(installed, cli):
    flags = ["--config", PACKAGE / "example.yaml", "--catalogue", ROOT / "examples" / "items.csv"]
    said = "When would the jacket arrive?\nThe red one\n"
    asked, answered = cli("chat", *flags, "--json", input=said).lines
    assert asked["asks"]
    assert "Harbour jacket" in answered["reply"]
    assert answered["reply"].endswith("within 2 days.")


def test_a_broken_plugin_is_named_and_harms_no_other(installed, cli, ask):
    (installed / "deixis_example" / "tool.py").write_text("import a_module_that_is_missing")
    listed = cli("plugins", "tool", "--json").lines[0]["plugins"]
    (broken,) = [plugin for plugin in listed if "error" in plugin]
    assert '"delivery" from deixis-example is broken (ModuleNotFoundError' in broken["error"]
    assert ask().lines[0]["answer"] == "blue"
    refused = cli("chat", "--config", PACKAGE / "example.yaml", input="Hello\n", code=2)
    assert refused.stderr.count("\n") == 1
    assert "deixis-example is broken" in refused.stderr


@pytest.mark.parametrize("package", ["plugin", "museum"])
def test_the_tutorial_shows_the_whole_package(package):
    tutorial = (ROOT / "docs" / "plugins.md").read_text()
    files = [
        path
        for path in (ROOT / "examples" / package).rglob("*")
        if path.suffix in (".py", ".toml", ".yaml")
    ]
    missing = [path.name for path in files if path.read_text() not in tutorial]
    assert missing == ["__init__.py"]
