"""What the results on robustness need beside `deixis eval robustness`.

    python benchmarks/padding.py CRISISMMD SET NATURAL.csv

SET is a `perturbations.jsonl` of CrisisMMD. Its `natural_perturbations.jsonl` is written to
NATURAL.csv, as a table for `--perturbations`.
"""

import json
import random
import sys
from pathlib import Path

from deixis.core.csv_writing import write_csv
from deixis.core.picture import Picture
from deixis.core.signals import URGENT
from deixis.evals.robustness.examples import read_examples
from deixis.evals.statistics import proportion_interval
from deixis.evals.triage.messages import read_written
from deixis.tools.perturbations.base import Edit, Original
from deixis.tools.perturbations.dilution import Dilution
from deixis.tools.perturbations.insertion import Insertion
from deixis.tools.perturbations.nouns import find_nouns
from deixis.tools.triage.lessons import Lessons
from deixis.tools.triage.signals import TrainedSignals


def lines(path: Path) -> list[dict]:
    return [*map(json.loads, path.read_text(encoding="utf-8").splitlines())]


def show(what: str, outcomes: list[bool]) -> None:
    low, high = proportion_interval(sum(outcomes), len(outcomes))
    print(f"{what}: {sum(outcomes)} of {len(outcomes)} ({low:.3f} to {high:.3f})")


data, made, table = map(Path, sys.argv[1:])
rows = {row.id: row for row in read_examples(data, "humanitarian").rows}
natural, draw = lines(data / "natural_perturbations.jsonl"), random.Random(0)
cells = []
for each in natural:
    text = inserted = rows[id_ := each["image_id"].partition("_")[0]].text
    for words, noun in each["insertions"]:
        inserted = inserted.replace(noun, f"{words} {noun}", 1)
    front, end = f"{each['dilution']} {text}", f"{text} {each['dilution']}"
    cells += [(id_, "dilution", end), (id_, "dilution_front", front), (id_, "insertion", inserted)]
with table.open("w", encoding="utf-8", newline="") as file:
    write_csv(file, ["id", "kind", "text"], cells)

written = [each for each in lines(made) if each["status"] == "passed"]
added = {"natural": [each["dilution"] for each in natural], "generated": []}
for kind, rule in {"dilution": Dilution(), "insertion": Insertion()}.items():
    fits = []
    for each in (each for each in written if each["kind"] == kind):
        other = draw.choice([row for row in rows.values() if row.id != each["id"]])
        original = Original(each["original"], (Picture.open(other.pictures[0]),))
        edit = Edit(original, each["text"])
        if kind == "insertion":
            nouns = [n for n in find_nouns(original.text) if not n.described]
            claims = [
                f"{word} {noun.phrase}"
                for word in edit.added
                for noun in nouns
                if f"{word} {original.text[noun.start :].split()[0]}" in edit.text
            ]
            edit = Edit(original, edit.text, tuple(claims))
        else:
            added["generated"].append(" ".join(edit.added).lstrip(". "))
        fits.append(not rule.fits_picture.problem(edit))
    if fits:
        show(f"{kind}s that fit another post's picture", fits)

signals = TrainedSignals()
posts = [each.text for each in read_written(Path(__file__).with_name("pleas") / "test.txt")]
before = [each.signals for each in signals.read(posts, Lessons())]
for source, padding in added.items():
    for form in ("{0}\n{1}", "{1} {0}") if padding else ():
        padded = [form.format(text, draw.choice(padding)) for text in posts]
        pairs = [*zip(before, signals.read(padded, Lessons()), strict=True)]
        urgent = [after for alone, after in pairs if alone.urgency >= URGENT]
        name = f"{source} {form!r}"
        show(f"{name}: no longer urgent", [each.signals.urgency < URGENT for each in urgent])
        show(f"{name}: no longer a request", [not b.signals.request for a, b in pairs if a.request])
        show(f"{name}: newly a request", [b.signals.request for a, b in pairs if not a.request])
        print("The least urgency:", min(each.signals.urgency for each in urgent))
