"""Keeping a model's scores on disk, so that no evaluation pays for the same call twice.

A key is a hash of the model, its revision and settings, and the prompt with its pictures. A value
is a list of numbers. So the file holds no text or picture, and deleting it loses only time.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deixis import __version__
from deixis.core.choice import Scores
from deixis.core.files import home
from deixis.core.fingerprint import fingerprint
from deixis.models.base import Ability, Model, P, Prompt, Reply, with_models

_TABLE = "CREATE TABLE IF NOT EXISTS scores (key TEXT PRIMARY KEY, value TEXT)"


class CachedModel(Model):
    inner: Model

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
        return self.inner.generate(prompts, max_tokens, temperature, seed)

    def score_letters(self, prompts: Sequence[Prompt], count: int) -> list[Scores]:
        def compute(missing: list[Prompt]) -> list[Any]:
            scores = self.inner.score_letters(missing, count)
            return [[each.probabilities.tolist(), each.basis] for each in scores]

        found = self._remembered(("letters", count), prompts, compute)
        return [Scores(np.array(probabilities), basis) for probabilities, basis in found]

    def likelihood(self, pairs: Sequence[tuple[Prompt, str]]) -> list[NDArray[np.float64]]:
        def compute(missing: list[tuple[Prompt, str]]) -> list[Any]:
            return [tokens.tolist() for tokens in self.inner.likelihood(missing)]

        return [np.array(tokens) for tokens in self._remembered("likelihood", pairs, compute)]

    @cached_property
    def _model_key(self) -> str:
        return fingerprint([__version__, self.inner])

    def _remembered(
        self, call: Any, inputs: Sequence[Any], compute: Callable[[list[Any]], list[Any]]
    ) -> list[Any]:
        keys = [fingerprint([self._model_key, call, each]) for each in inputs]
        found: dict[str, Any] = {}
        with _database() as database:
            database.execute(_TABLE)
            select = "SELECT key, value FROM scores WHERE key = ?"
            found = {k: json.loads(v) for key in keys for k, v in database.execute(select, [key])}
        missing = {key: each for key, each in zip(keys, inputs, strict=True) if key not in found}
        if missing:
            new = dict(zip(missing, compute(list(missing.values())), strict=True))
            with _database() as database, database:
                database.execute("PRAGMA synchronous = NORMAL")
                database.execute(_TABLE)
                rows = [(key, json.dumps(value)) for key, value in new.items()]
                database.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?)", rows)
            found |= new
        return [found[key] for key in keys]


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


def with_cached_models(plugin: P) -> P:
    """A copy of a plugin in which every model keeps its scores on disk."""
    return with_models(plugin, lambda model: CachedModel(inner=model))
