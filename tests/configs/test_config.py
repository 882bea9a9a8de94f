import json
import pickle

import jsonschema
import pytest
import yaml

import deixis
from deixis.configs.config import Config
from deixis.configs.layers import assignment, presets
from deixis.core.errors import SetupError
from deixis.core.fingerprint import fingerprint
from deixis.graphs.choose import Choose
from deixis.tools.elimination.conformal import Calibration


def choose(*sources, sets=(), **overrides):
    with Config(*sources, overrides=overrides, flags=[assignment(s) for s in sets]) as config:
        return config.part("graph", Choose, "choose")


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, name="shop.yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return name

    return write


def test_later_layers_win_and_keep_the_settings_of_the_same_plugin(write):
    write("extends: poe\neliminator: {use: min_k, k: 3}\nmodel: local:a/b", "base.yaml")
    file = write("extends: base.yaml\nmodel: {precision: float32}")
    graph = choose(file, sets=["graph.rounds=2"], eliminator="min_k")
    assert (graph.eliminator.k, graph.rounds, graph.scorer.debias) == (3, 2, "none")
    assert (graph.scorer.model.name, graph.scorer.model.precision) == ("a/b", "float32")


def test_naming_another_plugin_drops_the_old_ones_settings(write):
    graph = choose(write("eliminator: {use: min_k, k: 3}"), sets=["eliminator.use=lowest"])
    assert graph.eliminator.spec() == {"use": "lowest"}


@pytest.mark.parametrize("token", ["[MASK]", "007", "no", "", "a: b", "null"])
def test_set_gives_a_text_setting_exactly_what_was_typed(token):
    assert choose("poe", sets=[f"repredictor.token={token}"]).repredictor.token == token


def test_set_takes_numbers_mappings_and_none():
    graph = choose("poe", sets=["eliminator={use: min_k, k: 3}", "repredictor=none"])
    assert (graph.eliminator.k, graph.repredictor) == (3, None)


def test_a_path_in_a_file_starts_at_that_file(write, tmp_path):
    file = write("eliminator: {use: conformal, fit: fits}", "deep/shop.yaml")
    Calibration(data="d", truth_probabilities={}).save(tmp_path / "deep" / "fits")
    assert choose(file).eliminator.fit == tmp_path / "deep" / "fits"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "eliminator: {use: bellow_average}",
            'shop.yaml: eliminator.use: no eliminator named "bellow_average". '
            'Did you mean "below_average"?',
        ),
        ("eliminater: lowest", 'shop.yaml: eliminater: no such key. Did you mean "eliminator"?'),
        (
            "model: {precison: float32}",
            'model.precison: the model "local" has no such setting. Did',
        ),
        ("eliminator: {use: min_k, k: 0}", "shop.yaml: eliminator.k: Input should be greater"),
        ("embedder: siglp", 'embedder.use: no embedder named "siglp". Did you mean "siglip"?'),
        ("model: org/name", "write local:org/name"),
        ("extends: chose", 'extends: no preset or file named "chose". Did you mean "choose"?'),
        ("extends: shop.yaml", "ends up extending itself"),
        ("model: a\nmodel: b", 'line 2: not valid YAML ("model" is given twice)'),
        ("model:\n\tuse: local", "line 2: not valid YAML"),
        ("- model", "key: value"),
        ("model: &a {use: *a}", "nests over"),
        ("model: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("scorer: 3", "scorer: expected a scorer's name or settings, not int."),
        ("scorer: null", "scorer: name a scorer."),
    ],
)
def test_a_mistake_is_placed_and_explained(write, text, message):
    with pytest.raises(SetupError) as error:
        choose(write(text))
    assert message in str(error.value)
    assert "\n" not in str(error.value)


def test_an_override_that_nothing_uses_is_an_error_but_a_file_may_serve_other_jobs(write):
    assert choose(write("embedder: siglip")).rounds == 1
    with pytest.raises(SetupError, match="--set: embedder: nothing here would use it"):
        choose(sets=["embedder=siglip"])


def test_a_method_that_the_model_cannot_serve_is_refused_when_the_graph_is_built():
    class Hosted(deixis.ScriptedModel):
        @property
        def abilities(self):
            return frozenset()

    with pytest.raises(SetupError, match="lm needs a model with likelihood"):
        deixis.load("choose", model=Hosted(), scorer="lm")


@pytest.mark.parametrize("preset", presets())
def test_what_config_show_prints_is_the_same_config(cli, write, preset):
    shown = cli("config", "show", preset).stdout
    again = cli("config", "show", "--config", write(shown), "--json")
    assert again.lines == [yaml.safe_load(shown)]


def test_the_schema_accepts_the_presets_and_rejects_a_typo(cli):
    schema = json.loads(cli("config", "schema").stdout)
    for preset in presets():
        jsonschema.validate(yaml.safe_load(cli("config", "show", preset).stdout), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"eliminator": {"use": "min_k", "kk": 1}}, schema)


def test_a_plugin_travels_to_a_worker_as_its_settings_alone():
    graph = choose("poe", model="scripted")
    assert graph.compiled
    copy = pickle.loads(pickle.dumps(graph))
    assert "compiled" not in vars(copy)
    assert fingerprint(copy) == fingerprint(graph) != fingerprint(choose(model="scripted"))
