"""Posts a second: the default triage against the zero-shot VLM, on the same posts in turn.

python benchmarks/triage_speed.py CRISISMMD_FOLDER
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

import deixis
from deixis.evals.runner import sample
from deixis.evals.statistics import bootstrap_interval
from deixis.evals.triage.splits import read_split

TARGET = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=16)
    arguments = parser.parse_args()

    graphs = [deixis.load("triage", config=config, store=None) for config in (None, "zero-shot")]
    posts = [item.post for item in sample(read_split(arguments.data), arguments.posts + 1)]
    seconds = np.zeros((len(posts), len(graphs)))
    for row, post in enumerate(posts):
        for column, graph in enumerate(graphs):
            start = time.perf_counter()
            decision = graph.invoke({"post": post})["decision"]
            seconds[row, column] = time.perf_counter() - start
            if not decision.selected:
                sys.exit(decision.detail)
    # The first post loads the models.
    default, zero_shot = seconds[1:].T
    ratio = zero_shot.sum() / default.sum()
    low, high = bootstrap_interval(lambda a, b: b.sum() / a.sum(), default, zero_shot)
    print(f"default: {1 / default.mean():.2f} posts a second, each with a picture")
    print(f"zero-shot: {1 / zero_shot.mean():.2f} posts a second")
    print(f"ratio: {ratio:.1f} ({low:.1f} to {high:.1f}) on {len(default)} posts; target {TARGET}")
    sys.exit(0 if ratio >= TARGET else 1)


if __name__ == "__main__":
    main()
