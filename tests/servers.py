"""Real PostgreSQL and Chroma servers on loopback, each started once by the first test to ask."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def postgres_programs():
    on_path = shutil.which("initdb")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    if not on_path and not debian:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    return Path(on_path).resolve().parent if on_path else debian[-1]


@contextmanager
def running(command, ready, stop, **options):
    """Run a server until the block ends, which starts once `ready` no longer raises."""
    with tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + 120
            while True:
                try:
                    ready()
                    break
                except Exception:
                    if server.poll() is not None or time.monotonic() > deadline:
                        log.seek(0)
                        pytest.fail(f"{command[0]} did not start: {log.read()}")
                    time.sleep(0.1)
            yield
        finally:
            server.send_signal(stop)
            server.wait(60)


@pytest.fixture(scope="session")
def postgres_server():
    """Has `url`, of the `postgres` database, and `folder`, which holds the server's files."""
    programs, port = postgres_programs(), free_port()
    psycopg = pytest.importorskip("psycopg")
    url = f"postgresql://deixis@127.0.0.1:{port}/postgres"
    with tempfile.TemporaryDirectory(prefix="deixis-postgres-") as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            import pwd  # Windows has none.

            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
        setup = ["--username=deixis", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8"]
        subprocess.run(
            [programs / "initdb", *setup, "--no-sync", folder],
            check=True,
            stdout=subprocess.DEVNULL,
            **options,
        )
        command = [programs / "postgres", "-D", folder, "-F", "-h", "127.0.0.1", "-p", str(port)]
        with running(
            [*command, "-k", ""], lambda: psycopg.connect(url).close(), signal.SIGINT, **options
        ):
            yield SimpleNamespace(url=url, folder=Path(folder))


@pytest.fixture
def postgres_url(postgres_server):
    """The address of a new, empty database."""
    import psycopg

    name = f"test_{uuid4().hex}"
    with psycopg.connect(postgres_server.url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"{postgres_server.url.removesuffix('postgres')}{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def chroma_server(tmp_path_factory):
    """Has `url`, and `folder`, which holds the server's files."""
    folder, port = tmp_path_factory.mktemp("chroma"), free_port()
    start = "from chromadb.cli.cli import app; app()"
    command = [sys.executable, "-c", start, "run", "--host", "127.0.0.1", "--port", str(port)]

    def ready():
        socket.create_connection(("127.0.0.1", port)).close()

    with running([*command, "--path", str(folder)], ready, signal.SIGKILL, cwd=folder):
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}", folder=folder)
