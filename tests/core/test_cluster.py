"""The Ray executor on a real Ray."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from ipaddress import ip_address

import psutil
import pytest

from deixis.configs.config import Config
from deixis.core import cluster
from deixis.core.cluster import RayExecutor
from deixis.core.errors import RunError, SetupError
from deixis.core.execution import LocalExecutor
from deixis.core.post import Post
from deixis.graphs.triage import Triage
from deixis.graphs.triage_many import triage_posts
from deixis.memory.sql import SqlStore
from deixis.models.hashed import HashedEmbedder
from tests.hosted.inputs import predictions, write_questions
from tests.hosted.loopback import Loopback


@pytest.fixture(scope="module", autouse=True)
def ray():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("OPENAI_API_KEY", raising=False)
        started = cluster.connect(cpus=6)
    yield started
    started.shutdown()


@pytest.fixture(scope="module")
def executor():
    return RayExecutor(cpus_per_worker=1)


def rays_processes():
    """The processes that this one's Ray has started, each with its `info`."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.info = {
                "command": " ".join(process.cmdline()),
                "ends": process.net_connections(),
            }
            found += [process] if "ray" in process.info["command"] else []
    return found


def test_work_is_unpacked_once_in_each_of_two_workers(executor):
    calls = []

    def work(item):
        calls.append(item)
        time.sleep(0.05)
        return os.getpid(), len(calls)

    workers = {}

    def until_both_have_worked():
        for item in range(2000):
            if len(workers) == 2 and item > 10:
                return
            yield item

    for _, (worker, count) in executor.map(work, until_both_have_worked()):
        workers.setdefault(worker, []).append(count)
    assert len(workers) == 2
    assert all(sorted(counts) == list(range(1, len(counts) + 1)) for counts in workers.values())
    assert {pid for _, pid in executor.map(lambda _: os.getpid(), range(4))} <= workers.keys()


def test_a_private_ray_listens_on_loopback_and_runs_no_dashboard():
    processes = rays_processes()
    listening = [c.laddr.ip for p in processes for c in p.info["ends"] if c.status == "LISTEN"]
    assert listening
    assert all(ip_address(ip.removeprefix("::ffff:")).is_loopback for ip in listening)
    assert not any("dashboard.py" in process.info["command"] for process in processes)


def test_an_error_arrives_as_itself_after_the_finished_results(executor):
    def work(item):
        if item == 5:
            raise SetupError("The key is wrong.")
        return item

    done = []
    with pytest.raises(SetupError, match=r"^The key is wrong\.$"):
        done.extend(item for item, _ in executor.map(work, range(1000)))
    assert set(range(5)) <= set(done)


def test_a_live_object_is_refused_in_one_sentence(executor):
    lock = threading.Lock()
    with pytest.raises(SetupError, match="cannot be sent to Ray"):
        list(executor.map(lambda _: lock.locked(), [1]))


def test_import_gives_the_local_store(executor, tmp_path):
    posts = [Post(id=str(n), author=f"u{n % 7}", text=f"road {n} is shut") for n in range(600)]
    found = []
    for name, where in (("local", None), ("ray", executor)):
        store = SqlStore(folder=tmp_path / name, text_embedder=HashedEmbedder())
        assert store.add(posts, where).added == 600
        found.append(
            (store.get([post.id for post in posts]), store.search("road 9 is shut")[0].post)
        )
    assert found[0] == found[1]


def test_triage_gives_the_local_labels_in_order(executor):
    model = {"use": "scripted", "prefers": {"not_humanitarian": 50}}
    with Config(overrides={"classifier": {"use": "zero_shot", "model": model}}) as config:
        graph = config.part("graph", Triage, "triage")
    posts = [Post(id=str(n), author=f"u{n % 3}", text=f"post {n}") for n in range(40)]
    on_ray = list(triage_posts(graph, posts, executor))
    assert on_ray == list(triage_posts(graph, posts, LocalExecutor()))
    assert [outcome.label.category for _, outcome in on_ray] == ["not_humanitarian"] * 40


def test_another_process_joins_the_cluster_by_its_address(ray):
    address = ray.get_runtime_context().gcs_address
    script = f"""
from deixis.core.cluster import RayExecutor
print(list(RayExecutor(address="{address}", workers=1, cpus_per_worker=1).map(abs, [-3])))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[(-3, 3)]\n"


def test_an_input_that_kills_every_worker_ends_the_run(executor, monkeypatch):
    monkeypatch.setattr(cluster, "CRASHES", 2)
    with pytest.raises(RunError, match="died 2 times"):
        list(executor.map(lambda _: os.kill(os.getpid(), signal.SIGKILL), [1]))


def test_a_cluster_with_no_room_says_so():
    with pytest.raises(RunError, match="no room for a worker with 999 CPUs"):
        list(RayExecutor(cpus_per_worker=999, start_timeout=0.2).map(abs, [1]))


def test_two_workers_give_the_local_answers_though_one_is_killed(cli, tmp_path, monkeypatch):
    killed = []

    def kill_a_busy_worker(_):
        if len(server.seen) == 20:
            for process in rays_processes():
                ports = [c.raddr.port for c in process.info["ends"] if c.raddr]
                if server.server_port in ports and not killed:
                    process.kill()
                    killed.append(process.pid)

    def evaluate(name, *flags):
        monkeypatch.setenv("DEIXIS_HOME", str(tmp_path / f"{name}-home"))
        model = f"model={json.dumps(server.model('compatible', concurrency=4))}"
        arguments = [write_questions(tmp_path, 60), "--out", tmp_path / name, "--set", model]
        (metrics,) = cli("eval", "choice", *arguments, "--method", "poe", "--json", *flags).lines
        keys = ("id", "status", "prediction", "probabilities", "survivors")
        return metrics["accuracy"], [[row[k] for k in keys] for row in predictions(tmp_path / name)]

    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with Loopback() as server:
        local = evaluate("local")
        server.reset()
        server.otherwise, server.latency = kill_a_busy_worker, 0.02
        on_ray = evaluate("ray", "--set", "executor={use: ray, workers: 2, cpus_per_worker: 1}")
    assert len(killed) == 1
    assert on_ray == local
    assert (local[0], len(local[1])) == (1, 60)
