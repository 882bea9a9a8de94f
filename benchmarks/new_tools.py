"""How well a tool is chosen from four examples, and the likeness under which none is.

python benchmarks/new_tools.py SHOPPERS/clinc_train.jsonl

Each made-up assistant has five of CLINC150's intents as tools. Half of its messages ask for one of
them, and half for another intent. The level is fitted on 75 intents and measured on the other 75.
"""

import json
import random
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from deixis.evals.statistics import proportion_interval
from deixis.tools.reading import Reader
from deixis.tools.selecting import UNRELATED, likeness

TOOLS, EXAMPLES, MESSAGES = 5, 4, 10
texts, draw, reader = defaultdict(list), random.Random(0), Reader()
for row in map(json.loads, Path(sys.argv[1]).read_text().splitlines()):
    texts[row["intent"]].append(row["text"])
intents = draw.sample(sorted(texts.keys() - {"oos"}), 150)


def trials(pool: list[str]) -> np.ndarray:
    """For each message: the best likeness, whether a tool is meant, and whether it is that one."""
    rows = []
    for start in range(0, len(pool), TOOLS):
        tools = pool[start : start + TOOLS]
        drawn = {name: draw.sample(texts[name], EXAMPLES + MESSAGES) for name in tools}
        groups = [[name.replace("_", " "), *drawn[name][:EXAMPLES]] for name in tools]
        asked = [(text, at) for at, name in enumerate(tools) for text in drawn[name][EXAMPLES:]]
        others = draw.choices([name for name in pool if name not in tools], k=len(asked))
        asked += [(draw.choice(texts[name]), -1) for name in others]
        reader.encoder.embed_texts([text.lower() for text, _ in asked])
        for text, meant in asked:
            scores = likeness(text, groups, reader)
            rows.append((max(scores), meant >= 0, np.argmax(scores) == meant))
    return np.array(rows).T


def right(rows: np.ndarray, level: float) -> np.ndarray:
    return np.where(rows[0] >= level, rows[2], 1 - rows[1])


fit, test = trials(intents[:75]), trials(intents[75:])
print("best level:", max(np.arange(30, 80) / 100, key=lambda level: right(fit, level).mean()))
for name, part in (("asks for a tool", test[1] == 1), ("asks for none", test[1] == 0)):
    hits = right(test, UNRELATED)[part]
    low, high = proportion_interval(int(hits.sum()), len(hits))
    print(f"{name}: {hits.mean():.3f} ({low:.3f} to {high:.3f}), n = {len(hits)}, at {UNRELATED}")
