"""Whole commands against those of another installation, each in a new DEIXIS_HOME.

    python benchmarks/commands.py DATA OTHER/bin/deixis [--repeats 3]

DATA holds `crisismmd`, `photos` and `scienceqa`. Both installations have their models already.
"""

import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat, timeit

import click
from PIL import ImageOps

from deixis.core.csv_writing import write_csv
from deixis.core.errors import log
from deixis.core.picture import Picture
from deixis.evals.runner import sample
from deixis.evals.triage.splits import read_split
from deixis.memory.post_files import PostFile
from deixis.models.base import Prompt
from deixis.models.embedders import SiglipEmbedder
from deixis.models.local.model import LocalModel
from deixis.models.runtime.pictures import embed_pictures
from deixis.tools.describers.siglip import EVERYDAY_SIDE, SiglipDescriber
from deixis.tools.triage.signals import TrainedSignals
from deixis.tools.triage.signals_head import plain

QUESTION = "Where was this taken?"
OPTIONS = ["indoors", "outdoors", "in a vehicle", "under water"]


def jobs(data: Path, folder: Path) -> dict[str, list]:
    log.setLevel("ERROR")
    texts = {item.post.text for item in read_split(data / "crisismmd", "informative", "dev")}
    pictured = [item.post for item in sample(read_split(data / "crisismmd"), 100)]
    tables = {
        "texts": [(text, "") for text in sample(sorted(texts), 1000)],
        "pictures": [(post.text, str(post.images[0])) for post in pictured],
    }
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            write_csv(file, ["text", "image"], rows)
    photo = min((data / "photos/images").iterdir())
    options = [f"--option={each}" for each in OPTIONS]
    return {
        "texts": ["triage", folder / "texts.csv", "--json"],
        "pictures": ["triage", folder / "pictures.csv", "--json"],
        "describe": ["describe", photo, "--json"],
        "ask": ["ask", photo, QUESTION, *options, "--json"],
    }


def floor(job: str, given: Path) -> float:
    """Seconds for one batched pass of a job's models, already loaded, over its input."""
    if job in ("texts", "pictures"):
        posts, tagger = PostFile(given).read(), TrainedSignals().fitted.tagger
        pictures = [picture for post in posts for picture in post.pictures()]
        passes = [partial(tagger, [plain(post.text) for post in posts])]
        passes += [partial(embed_pictures, SiglipEmbedder().name, pictures)] * bool(pictures)
        return sum(min(repeat(each, number=1, repeat=2)) for each in passes)
    photo, describer = Picture.open(given), SiglipDescriber()
    # Models remember the pictures that they saw, so they warm up on a mirror image.
    mirrored = Picture(ImageOps.mirror(photo.image))
    boxes = [each.box for each in describer.objects(mirrored, None)] if job == "describe" else []

    def once(picture: Picture) -> None:
        if job == "ask":
            LocalModel().score_letters([Prompt.of(" ".join([QUESTION, *OPTIONS]), [picture])], 4)
            return
        describer.detector.detect(picture, EVERYDAY_SIDE)
        describer.finder.find(picture, ["lamp"])
        describer.embedder.embed_pictures([picture, *map(picture.crop, boxes)])

    once(mirrored)
    return timeit(partial(once, photo), number=1)


def run(command: list) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    with TemporaryDirectory() as home:
        start, settings = time.perf_counter(), os.environ | {"DEIXIS_HOME": home}
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        _, status, used = os.wait4(
            subprocess.Popen(command, env=settings, cwd=home, **quiet).pid, 0
        )
    if status:
        sys.exit(f"{command} failed.")
    return time.perf_counter() - start, used.ru_maxrss / 1e6


@click.command()
@click.argument("data", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("other", type=click.Path(exists=True, resolve_path=True))
@click.option("--repeats", default=3)
@click.option("--job", multiple=True)
def main(data: Path, other: str, repeats: int, job: tuple[str, ...]) -> None:
    with TemporaryDirectory() as folder:
        chosen = {k: v for k, v in jobs(data, Path(folder)).items() if not job or k in job}
        for name, arguments in chosen.items():
            ours = [sys.executable, "-m", "deixis", *arguments]
            pairs = [(run([other, *arguments]), run(ours)) for _ in range(repeats)]
            ratios = sorted(old[0] / new[0] for old, new in pairs)
            old, new = (
                f"{min(each)[0]:.1f} s, {min(each)[1]:.1f} GB" for each in zip(*pairs, strict=True)
            )
            spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
            print(
                f"{name}: {statistics.median(ratios):.2f} times as fast ({spread}); {old} to {new}"
            )
        # Last, as a child's peak memory starts from its parent's.
        for name, arguments in chosen.items():
            print(f"{name}: the floor is {floor(name, arguments[1]):.1f} s")


if __name__ == "__main__":
    main()
