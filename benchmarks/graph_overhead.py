"""The share of a local `choose` that is spent outside the model.

That is LangGraph, reading the question, writing prompts, eliminating and making the decision.

python benchmarks/graph_overhead.py
"""

import argparse
import sys
import time
from collections.abc import Sequence

import numpy as np
from PIL import Image

import deixis
from deixis.core.choice import Scores
from deixis.evals.statistics import bootstrap_interval
from deixis.models.base import Prompt
from deixis.models.local.model import LocalModel

TARGET = 0.03
in_model: list[float] = []


class TimedModel(LocalModel):
    def score_letters(self, prompts: Sequence[Prompt], count: int) -> list[Scores]:
        start = time.perf_counter()
        scores = super().score_letters(prompts, count)
        in_model[-1] += time.perf_counter() - start
        return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=12)
    parser.add_argument("--name", default="HuggingFaceTB/SmolVLM-500M-Instruct")
    arguments = parser.parse_args()

    # `lowest` always drops an option, so every node of the graph runs.
    graph = deixis.load("poe", model=TimedModel(name=arguments.name), eliminator="lowest")
    random, totals = np.random.default_rng(0), []
    for _ in range(1 + arguments.questions):
        picture = Image.new("RGB", (640, 480), tuple(random.integers(256, size=3).tolist()))
        question = {"question": "Which colour?", "options": ["red", "green", "blue", "grey"]}
        in_model.append(0.0)
        start = time.perf_counter()
        graph.invoke({**question, "image": picture})
        totals.append(time.perf_counter() - start)

    total = np.array(totals[1:])  # The first call loads the model.
    outside = total - in_model[1:]
    share = outside.sum() / total.sum()
    low, high = bootstrap_interval(lambda part, whole: part.sum() / whole.sum(), outside, total)
    print(
        f"{outside.mean() * 1000:.1f} ms of {total.mean() * 1000:.0f} ms a question, n={len(total)}"
    )
    print(f"overhead: {share:.2%} ({low:.2%} to {high:.2%})")
    sys.exit(bool(share >= TARGET))


if __name__ == "__main__":
    main()
