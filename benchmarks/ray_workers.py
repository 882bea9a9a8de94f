"""`deixis eval choice` on the real local model: in one process, then on two Ray workers, one of
which is killed a third of the way through. The two runs must agree on every row.

python benchmarks/ray_workers.py SCIENCEQA_FOLDER
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil


def evaluate(command: list[str], folder: Path, kill_after: int | None = None) -> list[dict]:
    path = folder / "predictions.jsonl"
    # A home of its own, or the second run would read the first one's cache.
    environment = os.environ | {"DEIXIS_HOME": str(folder / "home")}
    with subprocess.Popen(
        [*command, "--out", folder], env=environment, stdout=subprocess.PIPE
    ) as run:
        while kill_after and run.poll() is None:
            time.sleep(0.1)
            if path.exists() and path.read_text().count("\n") >= kill_after:
                family = psutil.Process(run.pid).children(recursive=True)
                next(one for one in family if one.name().startswith("ray::Worker")).kill()
                kill_after = None
        json.loads(run.communicate()[0])  # Nothing but the metrics reached stdout.
    assert run.returncode == 0 and kill_after is None
    return [json.loads(line) for line in path.read_text().splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--limit", type=int, default=12)
    parser.add_argument("--model", default="local:HuggingFaceTB/SmolVLM-256M-Instruct")
    arguments = parser.parse_args()
    command = [sys.executable, "-m", "deixis", "eval", "choice", arguments.data, "--json"]
    command += ["--limit", str(arguments.limit), "--model", arguments.model, "--method", "poe"]
    with tempfile.TemporaryDirectory() as folder:
        local = evaluate(command, Path(folder, "local"))
        command += ["--set", "executor=ray"]
        on_ray = evaluate(command, Path(folder, "ray"), max(arguments.limit // 3, 1))

    assert [row["id"] for row in on_ray] == [row["id"] for row in local]
    pairs = list(zip(local, on_ray, strict=True))
    same = sum(a["prediction"] == b["prediction"] is not None for a, b in pairs)
    gap = max(np.abs(np.subtract(a["probabilities"], b["probabilities"])).max() for a, b in pairs)
    print(f"{same} of {len(pairs)} answers are the same; probabilities differ by at most {gap:.2g}")
    sys.exit(same < len(pairs))


if __name__ == "__main__":
    main()
