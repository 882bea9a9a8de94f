"""Fit the weights by which the desk takes a post to be about a topic, and compare embedders.

python benchmarks/topics.py [HEAD]

Each of the two dev stores is judged with weights fitted on the other. The weights printed last are
fitted on both.
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from deixis.agents.crisis.finding import evidence
from deixis.evals.statistics import bootstrap_interval
from deixis.memory.post_files import PostFile
from deixis.models.embedders import MultilingualEmbedder, SentenceEmbedder
from deixis.models.topics import TopicEmbedder

DEV = Path(__file__).parent / "dialogues" / "dev"
topics = [json.loads(line) for line in (DEV / "relevance.jsonl").read_text().splitlines()]
stores = {name: PostFile(DEV / name / "posts.csv").read() for name in {e["posts"] for e in topics}}
tuned = TopicEmbedder(head=Path(sys.argv[1]) if sys.argv[1:] else None)

for embedder in (SentenceEmbedder(), MultilingualEmbedder(), tuned):
    rows = [
        (columns, post.id in each["about"], each["posts"], at)
        for at, each in enumerate(topics)
        for post, columns in zip(
            stores[each["posts"]],
            evidence(each["topic"], stores[each["posts"]], embedder),
            strict=True,
        )
        if post.id not in each["doubtful"]
    ]
    columns, about, store, topic = map(np.array, zip(*rows, strict=True))
    model, said = LogisticRegression(C=100, class_weight={0: 1, 1: 2}), np.zeros(len(about), bool)
    for name in stores:
        said[store == name] = model.fit(columns[store != name], about[store != name]).predict(
            columns[store == name]
        )
    low, high = bootstrap_interval(f1_score, about, said, groups=topic.tolist())
    exact = np.mean([(said == about)[topic == at].all() for at in range(len(topics))])
    figure = f"F1 {f1_score(about, said):.3f} ({low:.3f} to {high:.3f})"
    print(f"{type(embedder).__name__}: {figure}, exact for {exact:.3f} of {len(topics)} topics")
print(model.fit(columns, about).coef_[0].round(1), model.intercept_.round(1))
