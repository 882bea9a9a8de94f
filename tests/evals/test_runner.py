import json
import signal
import subprocess
import sys

import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from deixis.core.errors import RunError, SetupError, UserError
from deixis.evals.report import Card, Report
from deixis.evals.runner import Case, run_cases, sample, write_metrics
from deixis.evals.statistics import bootstrap_interval, paired_accuracy, proportion_interval

CASES = [Case(str(number), number) for number in range(10)]


class Squares(list):
    """Work that lists what it was asked."""

    def __call__(self, number):
        self.append(number)
        return {"status": "answered", "prediction": number**2}


def saved(out):
    return [json.loads(line) for line in (out / "predictions.jsonl").read_text().splitlines()]


def test_a_killed_run_resumes_without_redoing_or_doubling(tmp_path):
    script = f"""
import os, pathlib
from deixis.evals.runner import Case, run_cases
def work(n):
    if n == 6:
        os.kill(os.getpid(), 9)
    return {{"status": "answered", "prediction": n**2}}
run_cases(work, [Case(str(n), n) for n in range(10)], pathlib.Path({str(tmp_path)!r}), "s")
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    with (tmp_path / "predictions.jsonl").open("a") as file:
        file.write('{"id": "6", "usage": {"input_tokens": 0}')
    run_cases(work := Squares(), CASES, tmp_path, "s")
    assert work == [6, 7, 8, 9]
    assert [record["prediction"] for record in saved(tmp_path)] == [n**2 for n in range(10)]


def test_other_settings_are_never_served_and_never_lost(tmp_path):
    counts = []
    for settings in ("one", "two", "one"):
        run_cases(work := Squares(), CASES, tmp_path, settings)
        counts.append((len(work), len(saved(tmp_path))))
    assert counts == [(10, 10), (10, 10), (0, 10)]


def test_a_changed_file_is_redone(tmp_path):
    file = tmp_path / "a.txt"
    for content in ("old", "new"):
        file.write_text(content)
        records = run_cases(
            lambda path: {"status": "answered", "prediction": path.read_text()},
            [Case("a", file)],
            tmp_path,
            None,
        )
        assert records[0]["prediction"] == content


@pytest.mark.parametrize("batch_size", [None, 4])
def test_a_bad_row_is_recorded_and_tried_again_next_time(tmp_path, batch_size):
    def one(number):
        if number == 5:
            raise UserError("5 is broken.")
        return {"status": "answered", "prediction": 1 / (number - 3)}

    work = (lambda numbers: map(one, numbers)) if batch_size else one
    records = run_cases(work, CASES, tmp_path, "s", batch_size=batch_size)
    failed = {record["id"]: record["detail"] for record in records if record["status"] == "failed"}
    assert failed == {"3": "ZeroDivisionError: division by zero", "5": "5 is broken."}
    run_cases(again := Squares(), CASES, tmp_path, "s")
    assert again == [3, 5]


@pytest.mark.parametrize("error", [SetupError, RunError])
def test_what_dooms_every_row_stops_the_run(tmp_path, error):
    def work(number):
        if number == 2:
            raise error("The key is wrong.")
        return {"status": "answered", "prediction": number}

    with pytest.raises(error):
        run_cases(work, CASES, tmp_path, "s")
    assert len(saved(tmp_path)) == 2


def test_equal_cases_are_each_counted(tmp_path):
    assert len(run_cases(Squares(), CASES[:1] * 3, tmp_path, "s")) == len(saved(tmp_path)) == 3


@pytest.mark.parametrize(
    ("line", "problem"),
    [('{"id": "mine"}\n', "not from deixis eval"), ('{"key": "k", "format": 2}\n', "newer deixis")],
)
def test_a_file_that_is_not_ours_is_left_alone(tmp_path, line, problem):
    (tmp_path / "predictions.jsonl").write_text(line)
    with pytest.raises(SetupError, match=problem):
        run_cases(Squares(), CASES, tmp_path, "s")
    assert (tmp_path / "predictions.jsonl").read_text() == line


def test_two_runs_cannot_share_a_folder(tmp_path):
    with FileLock(tmp_path / ".predictions.lock"), pytest.raises(SetupError, match="Another run"):
        run_cases(Squares(), CASES, tmp_path, "s")


@given(st.integers(0, 50), st.integers(0, 50), st.integers(0, 9))
def test_a_larger_sample_holds_the_smaller(small, more, seed):
    first, second = (sample(range(40), limit, seed) for limit in (small, small + more))
    assert len(first) == min(small, 40)
    assert set(first) <= set(second)


def test_metrics_are_strict_json(tmp_path):
    write_metrics(tmp_path, {"auc": float("nan")})
    assert json.loads((tmp_path / "metrics.json").read_text())["auc"] is None


def test_intervals_match_known_values_and_widen_for_clustered_rows():
    assert proportion_interval(80, 100) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    assert paired_accuracy([1] * 5 + [0], [0] * 6)["p_value"] == pytest.approx(1 / 16)
    hits, groups = [0] * 50 + [1] * 50, [row // 10 for row in range(100)]
    alone, grouped = (
        bootstrap_interval(lambda h: h.mean(), hits, groups=g) for g in (None, groups)
    )
    assert alone == pytest.approx((0.4, 0.6), abs=0.02)
    assert grouped[1] - grouped[0] > 0.5


def test_a_report_shows_text_as_text(tmp_path):
    hostile = "<script>alert(1)</script> $\\frac$"
    report = Report(hostile)
    report.table(hostile, [{hostile: hostile}])
    report.cards("Cards", [Card(hostile, ["gone.jpg"], {hostile: [(hostile, True)]})])
    for axes in report.plot(hostile):
        axes.set_title(hostile)
    report.save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page
    assert "<mark>&lt;script&gt;" in page


def test_a_result_does_not_outlive_the_code_of_a_plugin(tmp_path, monkeypatch):
    source = "from deixis.tools.elimination import Lowest\nclass Mine(Lowest): ...\n"
    (tmp_path / "my_plugin.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    plugin, done = __import__("my_plugin").Mine(), []

    def work(value):
        done.append(value)
        return {"status": "answered", "prediction": 1}

    for edit in ("", "", "# mended"):
        (tmp_path / "my_plugin.py").write_text(source + edit)
        run_cases(work, [Case("1", "x")], tmp_path / "out", {"a": plugin})
    assert len(done) == 2
