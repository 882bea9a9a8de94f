import json
from pathlib import Path

import pytest
from langchain_core.runnables import RunnableLambda
from PIL import Image

import deixis
from deixis.core.tables import read_table
from deixis.evals.robustness.examples import read_examples
from deixis.evals.robustness.experiment import evaluate

DAMAGE, OTHER = "infrastructure_and_utility_damage", "not_humanitarian"
POSTS = f"""id,text,image,category
1,The bridge fell <b>,a.png,{DAMAGE}
2,The roof fell,a.png,{DAMAGE}
3,My guitar,a.png,{OTHER}
4,So happy,a.png,{OTHER}
"""
CONFIG = """
generator:
  use: scripted
  replies: [Rain fell on the road. A tree leans nearby.]
dilution: {fits_picture: null, fits_text: null}
insertion: {fits_picture: null, generator: {use: scripted, replies: [red], prefers: {"Yes": 9}}}
"""
CODE = f"""
def fragile(text):
    print("thinking")
    return "{DAMAGE}" if "fell" in text else "Not humanitarian"

def steady(text, images):
    assert images[0].endswith("a.png")
    damaged = "bridge" in text or "roof" in text
    return {{"{DAMAGE}": 0.2 + 0.6 * damaged, "{OTHER}": 0.8 - 0.6 * damaged}}

def moody(id, text):
    return {{"1": None, "2": "no idea", "3": "{OTHER}"}}[id]

def shortest(question, options):
    return 0 if len(question) < 30 else options[1]

def odd(tweet):
    pass
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Image.new("RGB", (32, 32), "red").save("a.png")
    for name, content in {"posts.csv": POSTS, "quick.yaml": CONFIG, "mine.py": CODE}.items():
        Path(name).write_text(content)


@pytest.fixture
def run(cli):
    def run(*arguments, data="posts.csv", code=0):
        common = ["--out", "out", "--config", "quick.yaml", "--json"]
        return cli("eval", "robustness", data, *common, *arguments, code=code)

    return run


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_systems_are_measured_side_by_side(run):
    (metrics,) = run("--system", "a=mine.py:fragile", "--system", "b=mine.py:steady").lines
    assert metrics == json.loads(Path("out/metrics.json").read_text())
    assert (metrics["n"], metrics["macro_f1"], metrics["failure_rate"]) == (4, 1, 0)
    lost = pytest.approx(-2 / 3)
    kinds = {"dilution": lost, "insertion": 0, "both": lost, "dilution_front": lost}
    assert metrics["change"] == kinds
    assert metrics["systems"]["b"]["change"] == dict.fromkeys(kinds, 0)
    assert metrics["random"]["accuracy"] == pytest.approx(0.2)
    assert len(lines("out/predictions.jsonl")) == 2 * (4 + 15)


def test_the_report_shows_flips_with_pictures_and_failed_perturbations(run):
    (metrics,) = run("--system", "mine.py:fragile").lines
    assert metrics["perturbations"]["insertion"]["passed"] == 3
    page = Path("out/report.html").read_text()
    assert "<mark>Rain fell on the road. A tree leans nearby.</mark>" in page
    assert page.count("data:image/jpeg") == 3
    assert "has no noun" in page


def test_users_text_stays_text_in_the_report(run):
    run("--system", "mine.py:moody")
    assert "fell &lt;b&gt;" in Path("out/report.html").read_text()


def test_refusals_unreadable_answers_and_errors_are_failures(run):
    (metrics,) = run("--system", "mine.py:moody", "--kind", "dilution").lines
    statuses = [r["status"] for r in lines("out/predictions.jsonl") if r["kind"] == "original"]
    assert statuses == ["refused", "unparsable", "answered", "failed"]
    assert (metrics["failure_rate"], metrics["accuracy"]) == (0.75, 0.25)


@pytest.mark.parametrize("floor", ["0.9", "-0.03"])
def test_the_gate_fails_only_a_fragile_system(run, floor):
    run("--system", "mine.py:steady", "--fail-under", floor)
    result = run("--system", "mine.py:fragile", "--fail-under", floor, code=1)
    assert "on dilution text" in result.stderr
    assert "insertion" not in result.stderr


def test_the_gate_does_not_pass_what_was_never_measured(run):
    arguments = ["--system", "mine.py:steady", "--set", "generator.fails=refused"]
    assert "could not be measured" in run(*arguments, "--fail-under", "0.1", code=1).stderr


def test_a_changed_function_is_asked_again(run):
    run("--system", "f=mine.py:fragile")
    Path("mine.py").write_text(CODE + "fragile = steady\n")
    assert run("--system", "f=mine.py:fragile").lines[0]["flip_rate"] == 0


def test_a_saved_set_gives_the_same_figures_with_no_generator(run, cli):
    cli("perturb", "posts.csv", "--out", "set", "--config", "quick.yaml")
    (fresh,) = run("--system", "mine.py:fragile").lines
    Path("quick.yaml").write_text("generator: {use: scripted, fails: failed}")
    (saved,) = run(
        "--system", "mine.py:fragile", "--perturbations", "set/perturbations.jsonl"
    ).lines
    assert saved == fresh | {"not_in_table": 0, "not_in_data": 0}


def test_a_users_table_is_read_as_saved_and_its_gaps_are_counted(run):
    Path("own.csv").write_text(
        "My typos\n\nID;Kind;Text\n1;Typo;The bridge fel\n2;typo;The  roof fell\n"
        "3;TYPO;My new gitar\n3;typo;My new guitar fell\n3;other;Mine\n77;typo;Who\n"
    )
    result = run("--system", "mine.py:fragile", "--perturbations", "own.csv")
    (metrics,) = result.lines
    assert (metrics["n"], metrics["not_in_table"], metrics["not_in_data"]) == (3, 1, 1)
    assert metrics["perturbed"]["typo"]["flips"] == metrics["perturbed"]["typo"]["n"] == 2
    assert metrics["perturbations"]["typo"]["failures"] == {"It is the same as the original.": 1}
    assert metrics["perturbations"]["other"]["passed"] == 1


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,text\n1,x", "no kind column"),
        ("id,kind,text\n9,a,x", 'has ids such as "9"'),
        ("id,kind,text\n1,,x", "line 2: it has no kind"),
        ("id,kind,text\n", "no perturbed rows"),
        ("id,kind,text,original\n1,a,x,Another post", "made from another text"),
        ("id,kind,text,format\n1,a,x,99", "newer deixis"),
    ],
)
def test_a_bad_table_is_named(run, table, message):
    Path("own.csv").write_text(table)
    assert message in run("--system", "mine.py:steady", "--perturbations", "own.csv", code=2).stderr


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("mine.py:fragil", 'Did you mean "fragile"'),
        ("mine.py:odd", '"tweet" cannot be filled'),
        ("gone.py:f", "no such file"),
        ("gone:f", "cannot be imported"),
        ("triag", 'Did you mean "triage"'),
        ("choose", "cannot do this data's task"),
        ("mine.py:steady a=1", "takes settings"),
    ],
)
def test_a_bad_system_is_named_before_anything_is_generated(run, spec, message):
    assert message in run("--system", spec, code=2).stderr
    assert not Path("out").exists()


def test_worst_of_k_finds_the_variant_that_flips_and_exports_it(run):
    replies = "[The road is wet. The sky is grey., Rain fell on it. The sky is grey.]"
    arguments = ["--system", "mine.py:fragile", "--kind", "dilution"]
    arguments += ["--set", f"generator.replies={replies}"]
    Path("posts.csv").write_text(f"id,text,category\n3,=My new guitar,{OTHER}\n")
    assert run(*arguments, "--seed", "1").lines[0]["flip_rate"] == 0
    assert run(*arguments, "--worst-of", "2", "--export", "t.csv").lines[0]["flip_rate"] == 1
    texts = [row.text("text") for row in read_table("t.csv", {"text": []})]
    assert texts == ["=My new guitar", "=My new guitar. Rain fell on it. The sky is grey."]
    assert "'=My" in Path("t.csv").read_text()


@pytest.mark.parametrize("name", ["train.csv", "train.jsonl"])
def test_exported_rows_read_back_as_labelled_posts(cli, name):
    cli("perturb", "posts.csv", "--out", "set", "--config", "quick.yaml", "--export", name)
    rows = read_examples(Path(name), "humanitarian").rows
    assert len(rows) == 4 + 15
    assert {(row.group, row.label) for row in rows if "guitar" in row.text} == {("3", OTHER)}
    assert all(row.pictures[0].is_file() for row in rows)


def test_an_export_never_overwrites_the_data(run):
    run("--system", "mine.py:steady", "--export", "posts.csv", code=2)
    assert Path("posts.csv").read_text() == POSTS


def test_a_model_is_asked_zero_shot_however_it_is_given(run):
    prefers = f"model.prefers={{{DAMAGE}: 9}}"
    flagged = run("--model", "scripted", "--set", prefers, "--kind", "dilution").lines[0]
    listed = run("--system", f"m=scripted model.prefers='{{{DAMAGE}: 9}}'", "--kind", "dilution")
    assert flagged["per_class"] == listed.lines[0]["per_class"]
    assert flagged["per_class"][DAMAGE]["f1"] == pytest.approx(2 / 3)


def test_questions_are_perturbed_and_their_options_are_not(run):
    Path("q.csv").write_text(
        "id,question,A,B,answer,image\nq1,Which car is it?,van,bus,A,a.png\nq2,Why?,x,y,A,\n"
    )
    model = "m=scripted model.prefers='{van: 9, y: 9}'"
    arguments = ["--system", "mine.py:shortest", "--system", model, "--export", "t.jsonl"]
    (metrics,) = run(*arguments, data="q.csv").lines
    assert (metrics["task"], metrics["accuracy"], metrics["random"]["accuracy"]) == (
        "choice",
        1,
        0.5,
    )
    assert metrics["perturbed"]["dilution"]["accuracy"] == 0
    assert metrics["perturbations"]["insertion"]["passed"] == 1
    assert (metrics["systems"]["m"]["accuracy"], metrics["systems"]["m"]["flip_rate"]) == (0.5, 0)
    assert {row.options for row in read_examples(Path("t.jsonl")).rows} == {
        ("van", "bus"),
        ("x", "y"),
    }


def test_python_takes_graphs_models_and_functions():
    Path("own.csv").write_text("id,kind,text\n1,a,The bridge\n3,a,My new guitar\n")
    model = deixis.ScriptedModel(prefers={OTHER: 9})
    systems = {
        "graph": deixis.load("triage", classifier="zero_shot", model=model),
        "model": model,
        "runnable": RunnableLambda(lambda given: OTHER if "My" in given["text"] else DAMAGE),
        "function": lambda text: DAMAGE if "fell" in text else OTHER,
    }
    results = evaluate(systems, "posts.csv", "out", perturbations="own.csv")["systems"]
    assert [each["perturbed"]["a"]["accuracy"] for each in results.values()] == [0.5, 0.5, 1, 0.5]
    assert [each["flip_rate"] for each in results.values()] == [0, 0, 0, 0.5]


def test_posts_may_have_any_classes_in_any_letter_case(caplog):
    Path("own.csv").write_text("text,image,label\nA,gone.png,Spam\nB,,spam\nC,,-1\nD,,1\n")
    assert [row.label for row in read_examples(Path("own.csv")).rows] == ["Spam", "Spam", "-1", "1"]
    assert "no picture file gone.png" in caplog.text
    rows = [{"text": "A", "label": "x"}, {"text": "B", "label": "y"}]
    Path("one_line.json").write_text(json.dumps(rows))
    assert [row.label for row in read_examples(Path("one_line.json")).rows] == ["x", "y"]
