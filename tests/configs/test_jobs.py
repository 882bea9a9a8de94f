"""A config for one job changes no other."""

import pytest

import deixis
from deixis.agents import Agent
from deixis.configs import Config
from deixis.configs.layers import assignment
from deixis.core.errors import SetupError
from deixis.graphs import Choose, Graph, Triage
from deixis.web.app import Parts


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "my.yaml").write_text(text)
        return tmp_path / "my.yaml"

    return write


def built(base, use, *sources, sets=()):
    with Config(*sources, flags=[assignment(each) for each in sets]) as config:
        return config.part(base.kind, base, use)


@pytest.mark.parametrize(
    "text",
    [
        "extends: poe\nmodel: scripted",
        "extends: choose\neliminator: lowest\nrepredictor: drop",
        "eliminator: {use: min_k, k: 2}\ngraph: {rounds: 2, repredictor: drop}",
        "extends: perturb\ngraph: {attempts: 2}",
        "extends: triage\nmodel: scripted",
        "resolve: {coreference: words}\nshopping: {embedder: none}",
    ],
)
def test_triage_is_the_same_under_a_config_for_another_job(file, text):
    usual = Triage().spec()
    assert built(Triage, "triage", file(text)).spec() == usual
    assert built(Graph, "choose", "triage", file(text)).spec() == usual
    assert built(Agent, "shopping", "crisis", file(text)).triage.spec() == usual


@pytest.mark.parametrize("shared", ["eliminator: lowest", "extends: choose\neliminator: lowest"])
def test_a_file_for_triage_may_extend_one_for_multiple_choice(file, tmp_path, shared):
    (tmp_path / "shared.yaml").write_text(shared)
    assert (
        built(Graph, "choose", file("extends: shared.yaml\ngraph: triage")).spec()
        == Triage().spec()
    )


def test_multiple_choice_is_the_same_under_a_config_for_triage(file):
    config = file("extends: triage\neliminator: {at: 0.05}\ngraph: {history: 3}")
    assert built(Choose, "choose", config).spec() == Choose().spec()
    for triage in built(Triage, "triage", config), built(Agent, "crisis", config).triage:
        assert (triage.eliminator.at, triage.history) == (0.05, 3)


def test_one_file_sets_each_job_under_its_name(file):
    text = "choose: {eliminator: lowest}\ntriage: {eliminator: null}\ncrisis: {patience: 5}"
    with Config(file(text)) as config:
        parts = Parts.of(config)
    assert parts.choose.eliminator.spec() == {"use": "lowest"}
    assert (parts.crisis.triage.eliminator, parts.crisis.patience) == (None, 5)


def test_in_the_server_a_flag_goes_to_one_page():
    def wrap() -> str:
        """Wrap a gift."""

    with Config(overrides={"eliminator": "lowest", "tools": [wrap]}) as config:
        parts = Parts.of(config)
    assert parts.choose.eliminator.spec() == {"use": "lowest"} and "wrap" in parts.shopping.toolbox
    assert parts.crisis.triage.spec() == Triage().spec() and not parts.crisis.tools


def test_a_flag_is_for_the_job_that_runs_and_wins_over_the_file(file):
    config, sets = file("triage: {eliminator: {at: 0.3}, history: 3}"), ["eliminator.at=0.05"]
    for triage in (
        built(Triage, "triage", config, sets=sets),
        built(Agent, "crisis", config, sets=sets).triage,
    ):
        assert (triage.eliminator.at, triage.history) == (0.05, 3)


def test_a_setting_that_triage_passes_over_is_pointed_out(file, caplog):
    assert built(Triage, "triage", file("eliminator: null")).eliminator
    assert "my.yaml: eliminator is taken to be for multiple choice" in caplog.text


def test_a_model_that_triage_would_not_use_is_an_error_that_names_the_fix():
    with pytest.raises(SetupError, match="classifier=zero_shot"):
        deixis.load("triage", model="scripted")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "triage: {eliminator: plausibel}",
            'my.yaml: triage.eliminator.use: no eliminator named "pl',
        ),
        ("choose: {rounds: 0}", "my.yaml: choose.rounds: Input should be"),
        ("graph: {rounds: 0}", "my.yaml: graph.rounds: Input should be"),
        ("traige: {history: 3}", 'Did you mean "triage"?'),
        ("graph: chose", 'my.yaml: graph.use: no graph named "chose"'),
    ],
)
def test_a_mistake_is_placed_as_it_was_written(file, text, message):
    with pytest.raises(SetupError, match=message):
        built(Choose, "choose", file(text))


def test_what_looks_like_a_date_and_is_none_is_an_ordinary_mistake(cli):
    assert (
        "graph.rounds" in cli("config", "show", "--set", "graph.rounds=2024-13-45", code=2).stderr
    )
