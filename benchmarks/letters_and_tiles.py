"""Two kinds of question that ScienceQA lacks, drawn here and put to the default model.

    python benchmarks/letters_and_tiles.py PHOTOS

One has letters as its options, which mark four things cut from COCO photos. The other is about
a page of fine print.
"""

import json
import random
import sys
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image, ImageDraw

import deixis
from deixis.evals.report import shown
from deixis.evals.statistics import paired_accuracy, proportion_interval
from deixis.models.base import LETTERS

SHEETS, PAGES, ASKED = 30, 8, 6
draw = random.Random(0)


def lettered(photos: Path) -> list[tuple[dict, str]]:
    coco = json.loads((photos / "instances.json").read_bytes())
    files = {each["id"]: each["file_name"] for each in coco["images"]}
    names = {each["id"]: each["name"] for each in coco["categories"]}
    large: dict[str, list[dict]] = {}
    for each in coco["annotations"]:
        if min(each["bbox"][2:]) > 90 and names[each["category_id"]] != "person":
            large.setdefault(names[each["category_id"]], []).append(each)
    questions = []
    for _ in range(SHEETS):
        sheet, kinds = Image.new("RGB", (512, 512), "white"), draw.sample(sorted(large), 4)
        for at, kind in enumerate(kinds):
            thing, left, top = draw.choice(large[kind]), at % 2 * 256, at // 2 * 256
            x, y, width, height = thing["bbox"]
            photo = Image.open(photos / "images" / files[thing["image_id"]])
            sheet.paste(
                photo.crop((x, y, x + width, y + height)).resize((200, 200)), (left + 28, top + 50)
            )
            ImageDraw.Draw(sheet).text((left + 115, top + 4), LETTERS[at], "black", font_size=40)
        for kind, letter in zip(kinds, LETTERS, strict=False):
            asked = f"Which letter labels the {kind}?"
            questions.append(
                ({"image": sheet, "question": asked, "options": draw.sample("ABCD", 4)}, letter)
            )
    return questions


def pages(words: list[str]) -> list[tuple[dict, str]]:
    questions = []
    for _ in range(PAGES):
        page = Image.new("RGB", (1024, 1448), "white")
        rows = [
            *zip(draw.sample(words, 40), map(str, draw.sample(range(100, 999), 40)), strict=True)
        ]
        for at, (name, shelf) in enumerate(rows):
            line = f"The {name} is kept on shelf {shelf}."
            ImageDraw.Draw(page).text((90, 80 + 32 * at), line, "black", font_size=16)
        for name, shelf in draw.sample(rows, ASKED):
            others = draw.sample([each for _, each in rows if each != shelf], 3)
            asked = f"On which shelf is the {name} kept?"
            options = draw.sample([shelf, *others], 4)
            questions.append(({"image": page, "question": asked, "options": options}, shelf))
    return questions


def right(graph, questions) -> list[bool]:
    return [graph.invoke(asked)["decision"].answer == answer for asked, answer in questions]


def report(name: str, hits: list[bool], first: list[bool]) -> None:
    interval, gain = proportion_interval(sum(hits), len(hits)), paired_accuracy(hits, first)
    print(
        f"{name}: {np.mean(hits):.3f} ({shown(interval)}), n={len(hits)},",
        "gain",
        shown(gain["interval"]),
    )


def main(photos: Path) -> None:
    graph, questions = deixis.load("choose"), lettered(photos)
    with patch(
        "deixis.tools.scoring.letters.labels_for", lambda options: [*LETTERS[: len(options)]]
    ):
        colliding = right(graph, questions)
    report("Labelled A to D", colliding, colliding)
    report("Each under its own letter", right(graph, questions), colliding)

    coco = json.loads((photos / "instances.json").read_bytes())
    questions, results = pages([each["name"] for each in coco["categories"]]), []
    for tiles in (False, 2, 3):
        graph = deixis.load("choose", model={"tiles": tiles})
        graph.invoke({"question": "Is it loaded?", "options": ["yes", "no"]})
        start = time.perf_counter()
        hits = right(graph, questions[::ASKED])
        results.append(
            (
                time.perf_counter() - start,
                hits + right(graph, [q for at, q in enumerate(questions) if at % ASKED]),
            )
        )
        report(
            f"tiles={tiles}, {results[-1][0] / results[0][0]:.1f} times as long",
            results[-1][1],
            results[0][1],
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
