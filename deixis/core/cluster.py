"""Running work on Ray: in several processes on this machine, or across a cluster."""

import logging
import math
import os
import secrets
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from threading import Condition, Lock
from typing import Any
from unittest.mock import patch

from cachetools import LRUCache
from pydantic import Field, PrivateAttr

from deixis.core.errors import RunError, SetupError, first_line, require
from deixis.core.execution import Executor, Item, LocalExecutor, Result
from deixis.core.tracing import SWITCH, set_tracing
from deixis.core.workers import WORKERS

CRASHES = 3
"""An input whose worker dies this often is taken to be the cause."""
OBJECT_STORE_BYTES = 200_000_000


class RayExecutor(Executor):
    """Work in Ray actors, each of which loads the models once. One that dies is replaced."""

    address: str = "local"
    """`local` starts a private Ray on loopback. `auto` or `HOST:PORT` joins a running cluster."""
    workers: int = Field(default=2, ge=1, le=1024)
    cpus_per_worker: int | None = Field(default=None, ge=1)
    """By default, an equal share of the cluster's."""
    gpus_per_worker: float | None = Field(default=None, ge=0)
    """By default, an equal share of the cluster's, and at most one."""
    start_timeout: float = Field(default=300, gt=0)
    """Seconds to wait while the cluster has room for no worker."""

    _crew: "Crew | None" = PrivateAttr(default=None)

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], concurrency: int = 1
    ) -> Iterator[tuple[Item, Result]]:
        waiting = iter(items)
        first = [*islice(waiting, 1)]
        if not first:
            return  # A finished run that is resumed needs no cluster.
        ray = connect(self.address, self.workers * (self.cpus_per_worker or 1))
        threads = max(concurrency // self.workers, 1)
        if self._crew is None or self._crew.threads < threads:
            self._crew = None  # Frees the old workers' CPUs.
            self._crew = Crew(self, threads)
        try:
            # In a list, so that Ray hands over the reference and a worker unpacks the work once.
            sent = [ray.put(work)]
        except TypeError as error:
            raise SetupError(
                "This config cannot be sent to Ray workers: name its parts, and give no live "
                f"object ({first_line(error.__cause__ or error)})."
            ) from error
        run = partial(self._crew.run, sent, threads)
        yield from LocalExecutor().map(run, chain(first, waiting), self.workers * threads)

    def __getstate__(self) -> dict[Any, Any]:
        return {**super().__getstate__(), "__pydantic_private__": {"_crew": None}}


def connect(address: str = "local", cpus: int = 1) -> Any:
    """Import Ray and start or join it, unless this process has done so already."""
    if address == "local" and not getattr(sys.modules.get("ray"), "is_initialized", bool)():
        os.environ |= {
            "RAY_USAGE_STATS_ENABLED": "0",
            # The switch for Ray's single-machine mode, which listens on loopback alone.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            # Or any user of this machine could have the workers run code.
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
        }
    ray = require("ray", "ray")
    if ray.is_initialized():
        return ray
    # Ray would print the news of a dead worker to stdout, among a command's results.
    show = ray._private.worker.print_to_stdstream
    ray._private.worker.print_to_stdstream = lambda data, ignore_prefix: show(
        data | {"is_err": True}, ignore_prefix
    )
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address != "local":
        try:
            ray.init(address, **quiet)
        except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
            raise SetupError(f"Cannot join Ray at {address} ({first_line(error)}).") from error
        return ray
    # With dashboard and statistics both off, Ray still starts the dashboard's process, and that
    # asks the cloud providers' metadata addresses where it is running.
    with patch("ray._private.services.start_api_server", return_value=("", None)):
        ray._private.ray_constants.ENABLE_RAY_CLUSTER = False  # In case it was imported before.
        ray.init(
            "local",
            num_cpus=max(cpus, os.cpu_count() or 1),
            include_dashboard=False,
            object_store_memory=OBJECT_STORE_BYTES,
            **quiet,
        )
    return ray


class Crew:
    """The workers of one executor, and how many calls each has in hand."""

    def __init__(self, settings: RayExecutor, threads: int) -> None:
        import ray

        self.threads = threads
        self._size, self._patience = settings.workers, settings.start_timeout
        resources = ray.cluster_resources()
        cpus = settings.cpus_per_worker or max(resources.get("CPU", 1) // self._size, 1)
        gpus = settings.gpus_per_worker
        if gpus is None:
            gpus = 1 / math.ceil(self._size / resources["GPU"]) if resources.get("GPU") else 0
        self._needs = f"{cpus:g} CPUs and {gpus:g} GPUs"
        self._kind = ray.remote(num_cpus=cpus, num_gpus=gpus, max_concurrency=threads)(Worker)
        self._load: dict[Any, int] = {}
        self._unborn: list[BaseException] = []
        self._changed = Condition()
        for _ in range(self._size):
            self._hire()

    def run(self, work: list[Any], threads: int, item: Any) -> Any:
        """Do one item on the least busy worker, and again on another if that one dies."""
        import ray
        from ray.exceptions import OutOfMemoryError, RayActorError, RayTaskError

        for _ in range(CRASHES):
            worker = self._take(threads)
            try:
                return ray.get(worker.run.remote(work, item))
            except RayTaskError as error:
                raise error.cause from None
            except (RayActorError, OutOfMemoryError):
                self._replace(worker)
            finally:
                with self._changed:
                    if worker in self._load:
                        self._load[worker] -= 1
                    self._changed.notify_all()
        raise RunError(
            f"Ray workers died {CRASHES} times over one input, perhaps for lack of memory: run "
            "again with fewer of them."
        )

    def _hire(self) -> None:
        settings = {k: v for k, v in os.environ.items() if k.startswith(("DEIXIS_", SWITCH))}
        worker = self._kind.remote(settings | {WORKERS: str(self._size)}, Path.cwd())

        # A worker gets inputs only once it has started, so none waits on one that never does.
        def started(outcome: Future[None]) -> None:
            with self._changed:
                if error := outcome.exception():
                    self._unborn.append(error)
                else:
                    self._load[worker] = 0
                self._changed.notify_all()

        worker.ready.remote().future().add_done_callback(started)

    def _take(self, threads: int) -> Any:
        with self._changed:
            while not (free := [worker for worker, load in self._load.items() if load < threads]):
                if len(self._unborn) == self._size:
                    raise RunError(f"No Ray worker could start ({first_line(self._unborn[0])}).")
                if not self._changed.wait(self._patience) and not self._load:
                    raise RunError(
                        f"Ray found no room for a worker with {self._needs} in {self._patience:g} "
                        "seconds: add machines, or ask for less."
                    )
            worker = min(free, key=self._load.__getitem__)
            self._load[worker] += 1
            return worker

    def _replace(self, worker: Any) -> None:
        import ray

        with self._changed:
            if self._load.pop(worker, None) is not None:
                ray.kill(worker)  # It may only be out of reach.
                self._hire()


class Worker:
    """Lives in a Ray actor, so that what its models have loaded outlasts each call."""

    def __init__(self, environment: dict[str, str], folder: Path) -> None:
        os.environ |= environment
        if SWITCH in environment:
            set_tracing(environment[SWITCH] == "true")
        with suppress(OSError):  # Another machine need not have it, if all paths are absolute.
            os.chdir(folder)
        self._works: LRUCache[Any, Callable[[Any], Any]] = LRUCache(4)
        self._unpacking = Lock()

    def ready(self) -> None:
        """Returns once the actor has started."""

    def run(self, work: list[Any], item: Any) -> Any:
        import ray

        with self._unpacking:
            if work[0] not in self._works:
                self._works[work[0]] = ray.get(work[0])
            unpacked = self._works[work[0]]
        return unpacked(item)
