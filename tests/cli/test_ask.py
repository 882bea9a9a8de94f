import os
import subprocess
import sys

import pytest
from PIL import Image

MODEL = ("--set", "model={use: scripted, prefers: {red: 99}}")


@pytest.fixture
def red(tmp_path):
    Image.new("RGB", (64, 64), "red").save(tmp_path / "red.png")
    return tmp_path / "red.png"


def test_ask_answers_on_the_real_model(cli, red, small_model):
    options = ["-o", "blue", "-o", "red", "-o", "green"]
    asked = ["ask", red, "What colour is it?", *options, "--model", small_model, "--json"]
    (result,) = cli(*asked, "--method", "poe").lines
    assert (result["answer"], result["index"], result["status"]) == ("red", 1, "answered")
    assert [option["eliminated"] for option in result["options"]].count(True) == 1
    assert sum(option["probability"] for option in result["options"]) == pytest.approx(1)


def test_on_a_terminal_ask_prompts_for_what_is_missing(red):
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"'{red}'\nWhat colour?\nblue\nred\ngreen\n\n".encode())
    result = subprocess.run(
        [sys.executable, "-m", "deixis", "ask", *MODEL],
        stdin=terminal,
        capture_output=True,
        text=True,
    )
    os.close(keyboard), os.close(terminal)
    assert result.stdout.split()[0] == "red"
    assert "green" in result.stdout


def test_a_users_mistake_exits_2_and_a_failed_run_exits_1(cli, red):
    assert "deixis ask IMAGE QUESTION" in cli("ask", red, "Which?", *MODEL, code=2).stderr
    assert (
        cli("ask", "gone.jpg", "Which?", "-o", "a", code=2).stderr
        == "gone.jpg: no such picture file.\n"
    )
    assert 'Did you mean "ask"?' in cli("aks", code=2).stderr
    refusing = ("--model", "scripted", "--set", "model.fails=refused", "--json")
    (result,) = cli("ask", red, "Which?", "-o", "a", "-o", "b", *refusing, code=1).lines
    assert (result["status"], result["answer"]) == ("refused", None)


def test_an_option_cannot_rewrite_the_terminal(cli, red):
    assert "\x1b" not in cli("ask", red, "Which?", "-o", "\x1b]0;x\x07", *MODEL).stdout


def test_every_built_in_plugin_loads_and_says_what_it_is(cli):
    plugins = cli("plugins", "--json").lines[0]["plugins"]
    assert {"mcp", "conformal", "choose"} <= {plugin["name"] for plugin in plugins}
    assert [plugin for plugin in plugins if not plugin.get("summary")] == []


def test_import_and_help_load_nothing_heavy():
    script = """
import sys, deixis
from deixis.cli.main import main
for words in ([], ["eval"], ["train"], ["memory"]):
    main([*words, "--help"], standalone_mode=False)
print({"torch", "transformers", "langgraph", "numpy", "pydantic"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.splitlines()[-1] == "set()", result.stderr
