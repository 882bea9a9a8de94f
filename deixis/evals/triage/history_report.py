"""The history experiment's figures, tables and plot."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from deixis.evals.report import Report
from deixis.evals.runner import Record, write_metrics
from deixis.evals.statistics import bootstrap_interval
from deixis.evals.triage.measures import RESAMPLES, binary_figures

TITLES = {
    "per_event": "Each event, 80/20 by author, text only",
    "balanced": "The same, with the classes weighted equally",
    "left_out": "Trained on the other events and authors, text only",
    "pictures": "Posts with pictures, by author-grouped cross-validation",
}
LENGTHS = {"0": (0, 0), "1": (1, 1), "2 to 4": (2, 4), "5 or more": (5, np.inf)}


def write(runs: Sequence[Record], out: Path) -> dict[str, Any]:
    """Every figure is a mean over trials. Intervals resample the test posts' authors."""
    alone = {(run["study"], run["cell"]): run for run in runs if run["method"] == "post"}
    rows = [_figures(run, alone.get((run["study"], run["cell"]))) for run in runs]
    methods = list(dict.fromkeys(run["method"] for run in runs))
    pooled = {method: _pooled(runs, method) for method in methods}
    overall = [_figures(run, pooled.get("post")) for run in pooled.values()]
    lengths = _by_length(pooled)

    report = Report("Does an author's history help?")
    report.text("A gain is over the post alone, on the same posts. Intervals are 95%, by author.")
    report.table("All events together", [_shown(row) for row in overall])
    for study, title in TITLES.items():
        if shown := [_shown(row) for row in rows if row["study"] == study]:
            report.table(title, shown)
    for axes in report.plot("Accuracy by the number of earlier posts"):
        for method in [*methods, "guess from the prior"]:
            style = "o-" if method in methods else "k:"
            names = [f"{row['earlier posts']}\n(n={row['n']})" for row in lengths]
            axes.plot(names, [row[method] for row in lengths], style, label=method)
        axes.set(xlabel="earlier posts by the author", ylabel="accuracy")
        axes.legend()
    report.table("Accuracy by the number of earlier posts", lengths)
    report.save(out)
    first = {k: v for k, v in overall[0].items() if k not in ("study", "cell", "setting")}
    figures = {"overall": overall, "runs": rows, "by_history_length": lengths}
    return write_metrics(out, {**first, "failure_rate": 0.0, **figures})


def _accuracy(truth: NDArray[Any], trials: NDArray[Any]) -> float:
    return float(((trials >= 0.5) == truth[:, None]).mean())


def _auc(truth: NDArray[Any], trials: NDArray[Any]) -> float:
    """The Mann-Whitney form, which takes every trial at once."""
    yes, no = int(truth.sum()), int((truth == 0).sum())
    ranks = rankdata(trials, axis=0)[truth == 1].sum(0).mean()
    return float((ranks - yes * (yes + 1) / 2) / (yes * no)) if yes and no else float("nan")


def _figures(run: Record, baseline: Record | None) -> dict[str, Any]:
    truth, trials = np.array(run["truth"]), np.array(run["prediction"]).T
    each = [binary_figures(truth, (trial >= 0.5).astype(int)) for trial in trials.T]
    figures = {key: run.get(key) for key in ("study", "cell", "method", "setting")}
    figures["n"] = len(truth)
    statistics: dict[str, Any] = {"accuracy": (_accuracy, trials), "auc": (_auc, trials)}
    if baseline and baseline is not run:
        before = np.array(baseline["prediction"]).T
        for name, of in (("accuracy_gain", _accuracy), ("auc_gain", _auc)):
            statistics[name] = (lambda y, a, b, of=of: of(y, a) - of(y, b), trials, before)
    intervals = {}
    for name, (statistic, *columns) in statistics.items():
        figures[name] = statistic(truth, *columns)
        intervals[name] = bootstrap_interval(
            statistic, truth, *columns, groups=run["groups"], resamples=RESAMPLES
        )
    means = {name: float(np.mean([trial[name] for trial in each])) for name in each[0]}
    return {**figures, **means, "intervals": intervals}


def _pooled(runs: Sequence[Record], method: str) -> Record:
    own = [run for run in runs if (run["study"], run["method"]) == ("per_event", method)]
    columns = ("truth", "groups", "history_lengths", "prediction")
    return {
        "cell": "all",
        "method": method,
        "priors": np.hstack([[run["prior"]] * len(run["truth"]) for run in own]),
        **{name: np.hstack([run[name] for run in own]) for name in columns},
    }


def _by_length(pooled: dict[str, Record]) -> list[dict[str, Any]]:
    first = next(iter(pooled.values()))
    truth, lengths = first["truth"], first["history_lengths"]
    guessed = np.where(truth == 1, first["priors"], 1 - first["priors"])
    rows = []
    for name, (low, high) in LENGTHS.items():
        if (at := (lengths >= low) & (lengths <= high)).any():
            scores = {k: _accuracy(truth[at], run["prediction"].T[at]) for k, run in pooled.items()}
            prior = {"guess from the prior": float(guessed[at].mean())}
            rows.append({"earlier posts": name, "n": int(at.sum()), **scores, **prior})
    return rows


def _shown(row: dict[str, Any]) -> dict[str, Any]:
    shown = {"on": row["cell"], "model": row["method"], "n": row["n"]}
    for name in ("accuracy", "auc", "precision", "recall", "f1", "accuracy_gain", "auc_gain"):
        if name in row:
            shown[name] = row[name]
        if name in row["intervals"]:
            shown[f"{name} interval"] = row["intervals"][name]
    return shown
