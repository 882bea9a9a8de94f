"""Two servers on one PostgreSQL hold fifty conversations, and one of them is killed halfway.

    python benchmarks/two_servers.py postgresql://user@host/an_empty_database

Each shopper goes from one server to the other, and sends a failed turn again under its key.
"""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from threading import Barrier

import httpx
import numpy as np

SHOPPERS = 50
TURNS = ("Add the hat", "How much is the jacket?", "the red one", "Add the hat") * 2
CHAT = "/v1/conversations/shopping"


def run(database: str, turns: tuple[str, ...] = TURNS) -> dict:
    saved = f"checkpoints={json.dumps({'use': 'postgres', 'url': database})}"
    command = [sys.executable, "-m", "deixis", "serve", "--only", "shop", "--port", "0", "--json"]
    with ExitStack() as stack:
        servers = []
        for _ in range(2):
            server = subprocess.Popen([*command, "--set", saved], stdout=subprocess.PIPE)
            servers.append(stack.enter_context(server))
            stack.callback(server.kill)
        urls = [json.loads(each.stdout.readline())["url"] for each in servers]
        client = stack.enter_context(httpx.Client(timeout=300, trust_env=False))

        def shopper() -> dict[str, str]:
            return {
                "authorization": f"Bearer {client.post(f'{urls[0]}/v1/shoppers').json()['token']}"
            }

        for url in urls:
            client.post(f"{url}{CHAT}/messages", json={"message": "Hello"}, headers=shopper())
        together, done, times, retries = Barrier(SHOPPERS), count(1), [], []

        def converse(number: int, token: dict[str, str]) -> dict:
            together.wait()
            for at, message in enumerate(turns):
                began, headers = time.perf_counter(), token | {"idempotency-key": str(at)}
                for url in (urls[(number + at) % 2], urls[1]):
                    try:
                        said = {"message": message}
                        client.post(
                            f"{url}{CHAT}/messages", json=said, headers=headers
                        ).raise_for_status()
                        break
                    except httpx.TransportError as error:
                        retries.append(type(error))
                times.append(time.perf_counter() - began)
                if next(done) == SHOPPERS * len(turns) // 2:
                    servers[0].kill()
            return client.get(urls[1] + CHAT, headers=token).json()

        tokens, start = [shopper() for _ in range(SHOPPERS)], time.perf_counter()
        with ThreadPoolExecutor(SHOPPERS) as pool:
            states = list(pool.map(converse, range(SHOPPERS), tokens))
        seconds = time.perf_counter() - start
    return {
        "whole": sum(
            tuple(turn["user"] for turn in state["turns"]) == turns
            and [e["quantity"] for e in state["shop"]["cart"]["lines"]] == [turns.count(TURNS[0])]
            for state in states
        ),
        "turns": len(times),
        "cut_off": sum(each is not httpx.ConnectError for each in retries),
        "turns_a_second": len(times) / seconds,
        "median_seconds": float(np.median(times)),
        "p95_seconds": float(np.percentile(times, 95)),
    }


if __name__ == "__main__":
    print(json.dumps(run(sys.argv[1]), indent=2))
