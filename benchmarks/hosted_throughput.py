"""Rows a second through each real SDK, at concurrency 16 and at 1, when every reply takes as long.

python -m benchmarks.hosted_throughput
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from deixis.configs.config import Config
from deixis.core.execution import concurrency_of
from deixis.evals.runner import Case, run_cases
from deixis.graphs.choose import Choose
from tests.hosted.loopback import KEY, MODELS, VARIABLES, Loopback

TARGET = 12


def serve(latency: float, configs: "multiprocessing.Queue[dict]") -> None:
    server = Loopback()
    server.latency = latency
    configs.put({provider: server.model(provider) for provider in MODELS})
    server.serve_forever()


def rows_a_second(model: dict, rows: int) -> tuple[float, float]:
    """Also this process's CPU milliseconds a row. Each row is one request with a picture."""
    with Config(overrides={"model": model, "eliminator": None}) as config:
        choose = config.part("graph", Choose, "choose")

    def answer(row: int) -> dict:
        picture = Image.new("RGB", (256, 256), (255, row % 200, row // 200))
        question = {"image": picture, "question": "Which colour?", "options": ["blue", "red"]}
        decision = choose.compiled.invoke(question)["decision"]
        return {"status": decision.status, "prediction": decision.answer}

    answer(0)
    with tempfile.TemporaryDirectory() as out:
        cases = [Case(str(row), row) for row in range(rows)]
        start, cpu = time.perf_counter(), time.process_time()
        records = run_cases(answer, cases, Path(out), choose, concurrency=concurrency_of(choose))
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    assert [record["prediction"] for record in records] == ["red"] * rows
    return rows / seconds, cpu / rows * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0.25, help="seconds a reply takes")
    parser.add_argument("--rows", type=int, default=192, help="rows at concurrency 16")
    arguments = parser.parse_args()
    os.environ |= dict.fromkeys(VARIABLES, KEY)

    # In its own process, so that the server's work is not counted against the client.
    configs = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=(arguments.latency, configs), daemon=True).start()
    ratios = []
    for provider, model in configs.get().items():
        one, _ = rows_a_second(model | {"concurrency": 1}, 6)
        many, cpu = rows_a_second(model | {"concurrency": 16}, arguments.rows)
        ratios.append(many / one)
        print(
            f"{provider}: {one:.1f} and {many:.1f} rows/s, {many / one:.1f}x; {cpu:.1f} CPU ms/row"
        )
    sys.exit(min(ratios) < TARGET)


if __name__ == "__main__":
    main()
