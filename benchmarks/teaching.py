"""What a team gains by defining its own needs, and by correcting triage.

python benchmarks/teaching.py MESSAGES_FOLDER [--split dev]
"""

import argparse
import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from deixis.core.post import Post
from deixis.evals.statistics import bootstrap_interval, paired_accuracy
from deixis.evals.triage.messages import read_messages
from deixis.graphs.triage import Triage
from deixis.graphs.triage_learning import lessons_from
from deixis.graphs.triage_many import triage_posts
from deixis.memory.sql import SqlStore
from deixis.tools.triage.lessons import NOTE, OwnLabel, own_logits

NEEDS = {
    "clothing": "clothes, shoes or blankets",
    "money": "money or cash",
    "electricity": "electricity or power",
    "death": "dead people or bodies",
    "buildings": "destroyed or damaged houses",
}
EXAMPLES, REVIEWED, MEASURED = 5, 150, 300


def own_needs(data: Path, split: str) -> None:
    """Labels of the text messages that triage never learned, with examples from the train split."""
    train, rows = (
        [
            row
            for row in map(json.loads, (data / f"sms_{name}.jsonl").open())
            if row["genre"] == "direct"
        ]
        for name in ("train", split)
    )
    truth = np.array([[need in row["labels"] for need in NEEDS] for row in rows])

    def score(right: np.ndarray, said: np.ndarray) -> float:
        return float(f1_score(right, said, average="micro"))

    for count in (0, EXAMPLES):
        labels = {
            need: OwnLabel(
                description=words,
                examples=[r["text"] for r in train if need in r["labels"]][:count],
            )
            for need, words in NEEDS.items()
        }
        said = own_logits(labels, [row["text"] for row in rows]) > 0
        low, high = bootstrap_interval(score, truth, said, resamples=300)
        print(f"{count}: F1 {score(truth, said):.2f} ({low:.2f} to {high:.2f}), n = {len(rows)}")


def corrections(data: Path, split: str, store: SqlStore) -> None:
    """In each of two events a person reads some posts, and corrects only the wrong categories."""
    graph, before, after = Triage(store=store, gazetteer=None), [], []
    tweets = [
        m
        for m in read_messages(data, split)
        if m.source == "crisislex" and (m.category or not m.traits["informative"])
    ]
    for event in sorted({each.event for each in tweets})[:2]:
        own = random.Random(0).sample(
            [m for m in tweets if m.event == event], REVIEWED + MEASURED // 2
        )
        posts, truth = (
            [Post(text=m.text) for m in own],
            [m.category or "not_humanitarian" for m in own],
        )
        store.keep_note(NOTE, None)
        right = [
            bool(o.label) and o.label.category == t
            for (_, o), t in zip(triage_posts(graph, posts), truth, strict=True)
        ]
        seen = zip(posts[:REVIEWED], right, truth, strict=False)
        taught = [p if ok else replace(p, label=graph.classifier.label_for(t)) for p, ok, t in seen]
        store.keep_note(NOTE, lessons_from(graph, taught).saved())
        again = zip(triage_posts(graph, posts[REVIEWED:]), truth[REVIEWED:], strict=True)
        before += right[REVIEWED:]
        after += [bool(o.label) and o.label.category == t for (_, o), t in again]
    print(f"Right of {len(after)}: {np.mean(before):.3f} before, {np.mean(after):.3f} after")
    print(paired_accuracy(after, before))


if __name__ == "__main__":
    from tempfile import TemporaryDirectory

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    own_needs(arguments.data, arguments.split)
    with TemporaryDirectory() as folder:
        corrections(arguments.data, arguments.split, SqlStore(folder=Path(folder)))
