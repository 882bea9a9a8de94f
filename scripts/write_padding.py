"""Write the padding that the default triage head learns to read past.

    python scripts/write_padding.py CRISISMMD EXPRESSIONS

The perturbation generator writes it, from training data alone. CrisisMMD's training tweets have no
pictures here, so each is given a description of its category's pictures. Attributes are inserted
into phrases about the training photos of the referring expressions. Only the added words are kept.
"""

import json
import random
import sys
from pathlib import Path

from deixis.core.picture import Picture
from deixis.evals.robustness.examples import read_examples, stratified
from deixis.evals.triage import gate
from deixis.evals.triage.examples import bundled
from deixis.graphs.perturb import Perturb
from deixis.memory.record import chunks
from deixis.tools.perturbations.base import Edit, Original
from deixis.tools.perturbations.dilution import SEEN
from deixis.tools.perturbations.drafts import Draft
from deixis.tools.perturbations.text import sentences

TWEETS, PHOTOS = 320, 100


def added(graph: Perturb, originals: list[Original], kind: str) -> list[str]:
    drafts = [Draft(original, graph.steps(kind)) for original in originals]
    for batch in chunks(drafts, 32):
        graph.batched.invoke({"drafts": list(batch)})
    edits = (Edit(o, d.text) for o, d in zip(originals, drafts, strict=True) if d.text)
    return [piece for edit in edits for run in edit.added for piece in sentences(run.lstrip(". "))]


def main(crisismmd: Path, expressions: Path) -> None:
    pick, shown = random.Random(0).choice, bundled("picture_prompts")
    tweets = stratified(read_examples(crisismmd, "humanitarian", "train").rows, TWEETS, 0)
    posts = [Original(row.text, notes={SEEN: [pick(shown[row.label])]}) for row in tweets]
    rows = map(json.loads, (expressions / "train/expressions.jsonl").read_text().splitlines())
    phrases = {row["image"]: row["expression"] for row in rows if "refcocog" in row["source"]}
    photos = [
        Original(
            f"Look at {phrase}", (Picture.open(expressions / "train/images" / Path(name).name),)
        )
        for name, phrase in [*phrases.items()][:PHOTOS]
    ]
    graph = Perturb(attempts=1)
    graph = graph.replaced(insertion=graph.insertion.replaced(strangeness=12))
    lines = [*added(graph, posts, "dilution"), *added(graph, photos, "insertion")]
    gate.PADDING.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
