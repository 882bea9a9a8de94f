import pytest

from deixis.core import registry


def test_the_diagram_follows_the_config(cli):
    assert "eliminate -.-> repredict" in cli("graph", "poe").stdout
    (shorter,) = cli("graph", "choose", "--set", "eliminator=none", "--json").lines
    assert shorter["nodes"] == ["__start__", "read", "score", "decide", "__end__"]
    assert {"source": "score", "target": "decide", "conditional": False} in shorter["edges"]


@pytest.mark.parametrize(
    "name", [*registry.names("graph"), *registry.names("agent"), "dialogue", "poe"]
)
def test_every_graph_and_assistant_has_a_diagram(cli, name):
    assert "\t__start__ -" in cli("graph", name).stdout


def test_a_file_names_its_own_graph(cli, tmp_path):
    (tmp_path / "mine.yaml").write_text("graph: perturb")
    assert cli("graph", tmp_path / "mine.yaml", "--json").lines[0]["name"] == "perturb"


def test_a_misspelt_name_gets_the_nearest(cli):
    assert 'Did you mean "triage"?' in cli("graph", "traige", code=2).stderr
