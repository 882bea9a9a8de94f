"""How the store's costs grow from 10,000 posts to 100,000.

The posts are generated, and embedded by `hashed` at MiniLM's 384 dimensions. A neural embedder
would add the same time to every post and query at both sizes, and so hide the store's growth.
Times are this process's CPU time, Chroma's threads included.
"""

import argparse
import json
import resource
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np

from deixis.core.post import CATEGORIES, Label, Post
from deixis.memory.post_files import PostFile
from deixis.memory.search import PostSearch
from deixis.memory.sql import SqlStore
from deixis.memory.store import Filter
from deixis.models.hashed import HashedEmbedder

START = datetime(2024, 1, 1, tzinfo=UTC)
TOPICS = 100


def sentence(random: np.random.Generator, length: int) -> str:
    """Words of one topic among words that all topics share, both with a long tail."""
    topic = random.integers(TOPICS)
    ranks = random.zipf(1.3, length)
    return " ".join(f"t{topic}w{r % 30}" if at % 3 else f"w{r % 999}" for at, r in enumerate(ranks))


def posts(first: int, last: int) -> Iterator[Post]:
    random = np.random.default_rng(first)
    for at in range(first, last):
        yield Post(
            id=str(10**18 + at),
            author=f"u{at // 1000}-{at % 100}",  # Ten posts each, at any size.
            time=START + timedelta(seconds=at),
            text=sentence(random, 18),
            event=f"event {at % 7}",
            label=Label(category=CATEGORIES[at % 5]),
        )


def store_in(folder: Path) -> SqlStore:
    return SqlStore(folder=folder, text_embedder=HashedEmbedder())


def timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def megabytes_at_peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def size_of(folder: Path, pattern: str) -> int:
    return sum(file.stat().st_size for file in folder.glob(pattern) if file.is_file())


def query_times(stores: list[SqlStore], queries: int) -> dict[str, dict[str, object]]:
    """The median at each size, taken in turns, and their ratio with a bootstrap interval."""
    random, results = np.random.default_rng(1), {}
    kinds: dict[str, Callable[[SqlStore, str, str], object]] = {
        "history": lambda store, text, author: store.history(author, START + timedelta(days=9)),
        "search": lambda store, text, author: store.search(text),
        "search_by_author": lambda store, text, who: store.search(text, where=Filter(author=who)),
        "search_by_event": lambda store, text, _: store.search(text, where=Filter(event="event 3")),
    }
    for name, ask in kinds.items():
        asked = [(sentence(random, 6), f"u0-{at % 100}") for at in range(queries + 1)]
        times = np.array([[timed(partial(ask, s, *each)) for s in stores] for each in asked])[1:]
        medians = np.median(times[random.integers(queries, size=(2000, queries))], axis=1)
        small, large = np.median(times, axis=0)
        interval = np.percentile(medians[:, 1] / medians[:, 0], [2.5, 97.5])
        results[name] = {"ms": [small, large], "ratio": large / small, "interval": list(interval)}
    return results


def recall(store: SqlStore, queries: int) -> float:
    """The share of the ten truly nearest texts that a search returns, ranked by vectors alone."""
    random, shares = np.random.default_rng(2), []
    search = PostSearch(store._record, store._index, store._embedders, Filter())
    for _ in range(queries):
        [query] = search._for_text(sentence(random, 6))
        exact, indexed = (list(search._nearest(query, 40, each))[:10] for each in (True, False))
        shares.append(len(set(exact) & set(indexed)) / 10)
    return float(np.mean(shares))


def real_import(file: Path, count: int) -> dict[str, float]:
    """Milliseconds of wall time to import a text, and a picture, with the default embedders."""
    read = PostFile(file).read()
    kinds = {
        "text": [replace(post, images=()) for post in read if post.text][: 10 * count + 1],
        "picture": [replace(post, id="", text="") for post in read if post.images][: count + 1],
    }
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        store = SqlStore(folder=Path(scratch))
        for kind, (first, *rest) in kinds.items():
            store.add([first])  # Loads the model.
            start = time.perf_counter()
            store.add(rest)
            results[f"ms_per_{kind}"] = (time.perf_counter() - start) * 1000 / len(rest)
            results[f"{kind}s"] = len(rest)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=10_000, help="The large store has ten times.")
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--real", type=Path, help="Time the default embedders on these posts.")
    arguments = parser.parse_args()
    if arguments.real:
        print(json.dumps(real_import(arguments.real, 64), indent=1))
        return
    step = arguments.small
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        store = store_in(large)
        store.add(posts(10 * step, 10 * step + 1))  # Imports and opening are no post's cost.
        per_post, memory = [], []
        for first in range(0, 10 * step, step):
            per_post.append(timed(partial(store.add, posts(first, first + step))) / step)
            memory.append(megabytes_at_peak())
            if first == 0:
                store.close()
                shutil.copytree(large, small)
        results = {
            "posts": [step, 10 * step],
            "import_ms_per_post": [per_post[0], float(np.mean(per_post))],
            "import_ms_per_post_by_tenth": per_post,
            "peak_megabytes_by_tenth": memory,
            **query_times([store_in(small), store], arguments.queries),
            "recall_at_10": recall(store, 10),
            "record_bytes_per_post": size_of(large, "posts.sqlite*") / (10 * step),
            "index_bytes_per_post": size_of(large, "chroma-index/**/*") / (10 * step),
        }
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
