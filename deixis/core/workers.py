"""Knowing whether this process is one of several that share a run."""

import os

WORKERS = "DEIXIS_WORKERS"
"""Set by an executor in each process that it starts, to the number of them."""


def worker_count() -> int:
    """How many processes share this one's run, and so its limits. 0 outside a worker."""
    return int(os.environ.get(WORKERS) or 0)
