"""What each step of the `resolve` graph adds, on phrases that people wrote for photos.

python benchmarks/resolver_steps.py EXPRESSIONS/dev OUT [STEP ...]
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap
from sklearn.metrics import roc_auc_score
from tabulate import tabulate

from deixis.evals.grounding.evaluation import RATES, evaluate
from deixis.graphs.resolve import Resolve
from deixis.tools.ambiguity.detector import WordingAmbiguity
from deixis.tools.referring.marking import Marking
from deixis.tools.referring.scorer import SceneScorer

DATA, OUT = map(Path, sys.argv[1:3])
STEPS = {
    "descriptions": Resolve(finder=None, coreference=SceneScorer(head=None)),
    "siglip": Resolve(finder=None, coreference=SceneScorer(finder=None)),
    "default": Resolve(),
    "each": Resolve(recheck=Marking(local=True, method="each")),
    "numbered": Resolve(recheck=Marking(local=True, method="numbered")),
}
SHOWN = ("accuracy", "wrong_and_sure", "survives", "ask_rate", "said_absent", "has_a_box")


def records(step):
    return [*map(json.loads, (OUT / step / "predictions.jsonl").read_text().splitlines())]


def interval(statistic, rows):
    """Phrases about one photo are alike, so photos are resampled."""
    photos = np.unique([each["photo"] for each in rows], return_inverse=True)[1]
    groups = [np.flatnonzero(photos == at) for at in range(photos.max() + 1)]
    low, high = bootstrap(
        [np.arange(len(groups))],
        lambda drawn: statistic(np.concatenate([groups[at] for at in drawn])),
        n_resamples=1000,
        method="percentile",
        rng=0,
    ).confidence_interval
    return f"{statistic(np.arange(len(rows))):.3f} ({low:.2f} to {high:.2f})"


def share(name, rows):
    hits = np.array([*map(RATES[name][1], rows)])
    return interval(lambda some: hits[some].mean(), rows)


table = []
for step in sys.argv[3:] or STEPS:
    evaluate(STEPS[step], DATA, OUT / step)
    table.append([step, *(share(name, records(step)) for name in SHOWN)])
print(tabulate(table, [f"n={len(records(step))}", *SHOWN], "github"))

if (OUT / "default").exists():
    sure = [each for each in records("default") if each["status"] == "answered"]
    wrong = np.array([*map(RATES["wrong_and_sure"][1], sure)])
    detector = WordingAmbiguity()
    doubt = np.array([detector.probability(each["phrase"]) for each in sure])
    auc = interval(lambda some: roc_auc_score(wrong[some], doubt[some]), sure)
    print(f"The ambiguity detector tells the wrong among {len(sure)} sure answers with AUC {auc}.")
