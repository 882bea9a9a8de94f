"""Triaging the posts in a store that have no label yet."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from time import monotonic
from typing import Any

from deixis.core.post import Post
from deixis.core.progress import progress
from deixis.memory.record import chunks
from deixis.memory.store import Filter, Store

Triager = Callable[[Sequence[Post]], Iterator[tuple[Post, Any]]]
"""`deixis.graphs.triage_many.triage_posts`, given its graph and executor."""


def unlabelled(where: Filter) -> Filter:
    """The posts that have no label, and could pass a filter once they had one."""
    return replace(where, category=None, informative=None, source=None, status="")


def label_posts(
    store: Store, posts: Iterable[Post], triage: Triager, seconds: float = float("inf")
) -> int:
    """Triage posts and keep their labels, and return how many.

    It stops `seconds` after the first results, which have to wait for the models to load.
    """
    results = (result for chunk in chunks(posts, 5000) for result in triage(chunk))
    kept, started = 0, None
    for chunk in chunks(progress(results, "Triaging"), 8):
        labels = {post.id: outcome.label for post, outcome in chunk if outcome.label}
        store.label(labels)
        kept, started = kept + len(labels), started or monotonic()
        if monotonic() - started > seconds:
            break
    return kept
