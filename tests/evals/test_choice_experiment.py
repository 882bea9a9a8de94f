import json

import pytest
from PIL import Image

from deixis import ScriptedModel

MODEL = ("--set", "model={use: scripted, prefers: {right: 6, decoy: 9, weak: 0.1}}")


@pytest.fixture
def quiz(tmp_path):
    """Of every four questions, one has a decoy that the model prefers."""
    (tmp_path / "quiz/images").mkdir(parents=True)
    rows = {}
    for number in range(48):
        Image.new("RGB", (4, 4), (number, 0, 0)).save(tmp_path / f"quiz/images/{number}.png")
        rows[f"q{number}"] = {
            "question": f"<b>Question {number}?",
            "choices": ["weak", "right", "plain" if number % 4 else "decoy"],
            "answer": 1,
            "image": f"{number}.png",
            "split": "test" if number < 8 else "val",
        }
    (tmp_path / "quiz/questions.json").write_text(json.dumps(rows))
    return tmp_path / "quiz"


@pytest.fixture
def asked(monkeypatch):
    """Every prompt that reaches a scripted model."""
    prompts = []
    monkeypatch.setattr(ScriptedModel, "prompts", prompts, raising=False)
    return prompts


@pytest.fixture
def evaluate(cli, quiz, tmp_path):
    def run(*flags, out="out", model=MODEL):
        return cli("eval", "choice", quiz, "--out", tmp_path / out, *model, *flags, "--json").lines[
            0
        ]

    return run


def test_a_run_writes_metrics_predictions_and_a_report(evaluate, quiz, tmp_path):
    (quiz / "images/1.png").write_text("broken")
    metrics = evaluate("--method", "poe")
    assert metrics == json.loads((tmp_path / "out/metrics.json").read_text())
    figures = [
        metrics[key] for key in ("n", "accuracy", "coverage", "mean_survivors", "failure_rate")
    ]
    assert figures == [8, 5 / 8, 7 / 8, 2, 1 / 8]
    lines = [
        json.loads(line) for line in (tmp_path / "out/predictions.jsonl").read_text().splitlines()
    ]
    assert [(line["id"], line["status"], line["prediction"]) for line in lines[:3]] == [
        ("q0", "answered", 2),
        ("q1", "failed", None),
        ("q2", "answered", 1),
    ]
    page = (tmp_path / "out/report.html").read_text()
    assert (page.count("data:image/png"), page.count("data:image/jpeg")) == (2, 7)
    assert "1.png is not a picture" in page
    assert "<b>" not in page


def test_conformal_is_fitted_on_the_validation_split_as_train_would(evaluate, cli, quiz, tmp_path):
    fitted = evaluate("--method", "conformal")
    assert (fitted["threshold_fitted_on"], fitted["calibrated"]) == ("val", True)
    assert (fitted["coverage"], fitted["mean_survivors"], fitted["unsure_rate"]) == (1, 1.25, 0.25)

    cli("train", "choice", quiz, "--out", tmp_path / "fit", "--method", "mcp", *MODEL)
    loaded = evaluate("--method", "conformal", "--set", f"eliminator.fit={tmp_path / 'fit'}")
    assert (loaded["threshold_fitted_on"], loaded["calibrated"]) == (None, True)
    assert loaded["mean_survivors"] == 1.25


def test_nothing_is_fitted_on_the_rows_that_are_measured_or_for_the_default(evaluate):
    assert evaluate("--method", "conformal", "--split", "val")["threshold_fitted_on"] is None
    assert not evaluate()["calibrated"]


def test_cells_and_runs_share_work_but_models_do_not(evaluate, asked):
    metrics = evaluate("--method", "mcp,poe", "--eliminator", "lowest,min_k")
    assert list(metrics["cells"]) == ["mcp", "poe lowest", "poe min_k"]
    assert [each["difference"] for each in metrics["comparisons"]] == [0, 0]
    assert len(asked) == 8 * 2
    evaluate("--method", "poe", out="again")
    assert len(asked) == 8 * 2
    assert evaluate("--method", "mcp", model=("--model", "scripted"))["accuracy"] == 0
    assert len(asked) == 8 * 3


def test_examples_are_seeded_and_never_the_question_itself(evaluate, asked):
    evaluate("--method", "mcp", "--shots", "3", "--seeds", "0,1", "--split", "val")
    assert len(asked) == 80
    assert all(len(set(prompt.pictures)) == 4 for prompt in asked)
    assert asked[0].pictures[:3] != asked[1].pictures[:3]
    evaluate("--method", "mcp", "--shots", "3", "--seed", "1", "--split", "val", out="again")
    assert len(asked) == 80


@pytest.mark.parametrize(("preset", "cells"), [("methods", 10), ("masks", 5), ("few-shot", 14)])
def test_each_standard_experiment_is_one_preset(evaluate, preset, cells):
    metrics = evaluate("--config", preset, "--limit", "2")
    assert [(cell["n"], cell["failure_rate"]) for cell in metrics["cells"].values()] == [
        (2, 0)
    ] * cells


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--method", "chanel"], 'Did you mean "channel"?'),
        (["--method", "lm", "--eliminator", "lowest"], "only the method poe takes eliminators"),
        (["--shots", "99"], "99-shot needs more solved questions"),
        (["--split", "tset"], 'no split "tset"'),
    ],
)
def test_a_wrong_flag_is_one_sentence(cli, quiz, tmp_path, flags, problem):
    assert problem in cli("eval", "choice", quiz, "--out", tmp_path, *MODEL, *flags, code=2).stderr
