"""What `deixis memory` and `deixis desk` share: a config's parts, and how they print."""

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

import click

from deixis.configs.command_line import Options
from deixis.core.text import printable

if TYPE_CHECKING:
    from deixis.configs.config import Config
    from deixis.core.execution import Executor
    from deixis.core.post import Post
    from deixis.graphs.triage import Triage
    from deixis.memory.store import Store


def store_in(config: "Config") -> "Store":
    from deixis.memory.store import Store

    return config.part("store", Store, "sql")


def executor_in(config: "Config") -> "Executor":
    from deixis.core.execution import Executor

    return config.part("executor", Executor, "local")


class Parts(NamedTuple):
    store: "Store"
    graph: "Triage"
    executor: "Executor"

    @classmethod
    def of(cls, options: Options) -> "Parts":
        from deixis.graphs.triage import Triage

        with options.configure() as config:
            return cls(
                store_in(config), config.part("graph", Triage, "triage"), executor_in(config)
            )

    def triage(self, posts: Iterable["Post"] | None = None, again: bool = False) -> int:
        """Triage some of the store's posts, by default those that wait. Counts the new labels."""
        from deixis.core.progress import progress
        from deixis.graphs.triage_many import triage_stored, untriaged

        posts = untriaged(self.store) if posts is None else posts
        results = triage_stored(self.graph, self.store, posts, self.executor, again)
        return sum(bool(out.kept and not post.label) for post, out in progress(results, "Triaging"))


def as_time(ctx: click.Context, param: click.Parameter, text: str | None) -> datetime | None:
    from deixis.core.times import parse_time

    return None if text is None else parse_time(text)


def note(message: object) -> None:
    click.echo(printable(str(message)), err=True)
