"""Progress of long work, on stderr."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(
    items: Iterable[Any] | None, label: str, total: int | None = None, done: int = 0
) -> "tqdm[Any]":
    """A bar that appears once the work has taken a second, and updates seldom in a log file."""
    interval = 0.2 if sys.stderr.isatty() else 20
    return tqdm(
        items, label, total, initial=done, delay=1, mininterval=interval, maxinterval=interval * 3
    )
