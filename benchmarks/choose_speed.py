"""The cost of `poe` and `lm` against plain forward passes, and memory over a longer run.

python benchmarks/choose_speed.py SCIENCEQA_FOLDER
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import numpy as np

import deixis
from deixis.evals.choice.datasets import read_items
from deixis.evals.runner import sample
from deixis.evals.statistics import bootstrap_interval
from deixis.graphs.choose import read_question
from deixis.models.base import Prompt
from deixis.models.local.model import LocalModel
from deixis.tools.scoring.letters import LetterScorer
from deixis.tools.scoring.options import statement


def forward(model: LocalModel, prompt: Prompt) -> None:
    """One whole pass, from the picture to the last token's logits, with no cache."""
    with model.running() as engine:
        inputs = engine.prompting.encode(prompt)
        inputs = {key: value.to(engine.model.device) for key, value in inputs.items()}
        engine.model(**inputs, use_cache=False, logits_to_keep=1).logits.cpu()


def peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--timed", type=int, default=10, help="questions to time")
    parser.add_argument("--short", type=int, default=10, help="questions in the shorter run")
    arguments = parser.parse_args()

    model = LocalModel()
    poe = deixis.load("poe", model=model)
    lm = deixis.load("choose", model=model, scorer="lm", eliminator=None)
    items = [item for item in read_items(arguments.data) if len(item.options) == 4]
    items = [item.as_input() for item in items if item.pictures]

    def one_pass(given: dict) -> None:
        question = read_question(given)
        forward(model, LetterScorer().prompt(question, question.options, "ABCD"))

    def loop(given: dict) -> None:
        question = read_question(given)
        for option in question.options:
            forward(model, Prompt.of(statement(question), question.pictures, lead=option))
        for _ in question.options:
            forward(
                model, LetterScorer().prompt(question, ["[MASK]", *question.options[1:]], "ABCD")
            )

    ways = {"one pass": one_pass, "poe": poe.invoke, "lm": lm.invoke, "loop": loop}
    one_pass(items[0]), poe.invoke(items[0])
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for given in sample(items, arguments.timed):
        for name, way in ways.items():
            with model.running() as engine:
                engine.clear()
            start = time.perf_counter()
            way(given)
            seconds[name].append(time.perf_counter() - start)
    if arguments.timed:
        print(f"One pass takes {np.mean(seconds['one pass']):.2f} s (n = {arguments.timed}).")
        for over, under in [("loop", "poe"), ("poe", "one pass"), ("lm", "one pass")]:
            pair = np.array(seconds[over]), np.array(seconds[under])
            low, high = bootstrap_interval(lambda a, b: a.sum() / b.sum(), *pair)
            print(
                f"{over} / {under}: {pair[0].sum() / pair[1].sum():.2f} ({low:.2f} to {high:.2f})"
            )

    for number, given in enumerate(sample(items, 10 * arguments.short, seed=1), 1):
        poe.invoke(given)
        if number in (arguments.short, 10 * arguments.short):
            print(f"Peak memory after {number} questions: {peak_gigabytes():.2f} GB")


if __name__ == "__main__":
    main()
