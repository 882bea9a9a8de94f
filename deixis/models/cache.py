"""Keeping a model's answers on disk, so that no evaluation pays for the same call twice.

A key is a hash of the model, its code, its revision and settings, and the prompt with its pictures.
A value is what the model answered. Deleting the file loses only time.
"""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deixis import __version__
from deixis.core.choice import Scores
from deixis.core.errors import NoAnswer
from deixis.core.files import home
from deixis.core.fingerprint import fingerprint
from deixis.core.provenance import FRESH, is_repeatable, outside_code
from deixis.models.base import Ability, Model, P, Prompt, Reply, with_models

Exchange = dict[str, Any]
_TABLE = "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, value TEXT, time REAL)"
_transcript: ContextVar[list[Exchange] | None] = ContextVar("transcript", default=None)


@contextmanager
def transcribed() -> Iterator[list[Exchange]]:
    """Yield a list that gains the `prompt` and raw `reply` of each call to a `CachedModel`."""
    exchanges: list[Exchange] = []
    token = _transcript.set(exchanges)
    try:
        yield exchanges
    finally:
        _transcript.reset(token)


class CachedModel(Model):
    inner: Model
    since: float = 0
    """Answers from before this time are not used."""

    @property
    def abilities(self) -> frozenset[Ability]:
        return self.inner.abilities

    @property
    def title(self) -> str:
        return self.inner.title

    def identity(self) -> dict[str, Any]:
        return self.inner.identity()

    def generate(
        self,
        prompts: Sequence[Prompt],
        max_tokens: int = 64,
        temperature: float = 0.0,
        seed: int = 0,
    ) -> list[Reply]:
        def compute(missing: list[Prompt]) -> list[Any]:
            return [*map(vars, self.inner.generate(missing, max_tokens, temperature, seed))]

        found = self._remembered(("text", max_tokens, temperature, seed), prompts, compute)
        for prompt, reply in zip(prompts, found, strict=True):
            _note(prompt, reply["raw"] or reply["text"])
        return [Reply(**reply) for reply in found]

    def score_letters(self, prompts: Sequence[Prompt], count: int) -> list[Scores]:
        def compute(missing: list[Prompt]) -> list[Any]:
            scores = self.inner.score_letters(missing, count)
            return [vars(each) | {"probabilities": each.probabilities.tolist()} for each in scores]

        try:
            found = self._remembered(("letters", count), prompts, compute)
        except NoAnswer as failure:
            _note(prompts[0], failure.reply)
            raise
        for prompt, each in zip(prompts, found, strict=True):
            _note(prompt, each["reply"], request=each["request"], letters=each["probabilities"])
        return [Scores(**e | {"probabilities": np.array(e["probabilities"])}) for e in found]

    def likelihood(self, pairs: Sequence[tuple[Prompt, str]]) -> list[NDArray[np.float64]]:
        def compute(missing: list[tuple[Prompt, str]]) -> list[Any]:
            return [{"logs": tokens.tolist()} for tokens in self.inner.likelihood(missing)]

        found = self._remembered("likelihood", pairs, compute)
        for (prompt, text), each in zip(pairs, found, strict=True):
            _note(prompt, text, log_probability=sum(each["logs"]))
        return [np.array(each["logs"]) for each in found]

    @cached_property
    def _model_key(self) -> str:
        return fingerprint([__version__, self.inner, outside_code(self.inner)])

    def _remembered(
        self, call: Any, inputs: Sequence[Any], compute: Callable[[list[Any]], list[Any]]
    ) -> list[Any]:
        keys = [fingerprint([self._model_key, call, each]) for each in inputs]
        found: dict[str, Any] = {}
        with _database() as database:
            database.execute(_TABLE)
            select = "SELECT key, value FROM answers WHERE key = ? AND time >= ?"
            rows = (row for key in keys for row in database.execute(select, [key, self.since]))
            found = {key: json.loads(value) for key, value in rows}
        missing = {key: each for key, each in zip(keys, inputs, strict=True) if key not in found}
        if missing:
            new = dict(zip(missing, compute(list(missing.values())), strict=True))
            good = [(k, json.dumps(v), time.time()) for k, v in new.items() if not v.get("failure")]
            with _database() as database, database:
                database.execute("PRAGMA synchronous = NORMAL")
                database.execute(_TABLE)
                database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", good)
            found |= new
        return [found[key] for key in keys]


def _note(prompt: Prompt, reply: str, request: str = "", **figures: Any) -> None:
    if (exchanges := _transcript.get()) is not None:
        # A hosted model is sent its request in place of the lead.
        sent = f"{Prompt(prompt.messages)}\n\n{request}" if request else str(prompt)
        exchanges.append({"prompt": sent, "reply": reply, **figures})


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """A cache that is damaged, or on a full disk, costs its entries and never an answer."""
    path = home() / "cache" / "scores.sqlite"
    path.parent.mkdir(exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            yield database
    except sqlite3.OperationalError:
        pass  # Busy or full: what it holds is still good.
    except (sqlite3.DatabaseError, ValueError, TypeError):
        path.unlink(missing_ok=True)


def with_cached_models(plugin: P, start: float | None = None) -> P:
    """A copy of a plugin in which every model keeps its answers on disk.

    Those from before the run's `start` are used, unless it is fresh or the weights have no name.
    """

    def cached(model: Model) -> Model:
        lasting = is_repeatable(model) and not FRESH.get()
        return CachedModel(inner=model, since=0 if lasting else start or time.time())

    return with_models(plugin, cached)
