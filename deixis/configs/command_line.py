"""The options that every command takes, and printing results."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from deixis.core.text import printable
from deixis.core.tracing import set_tracing

if TYPE_CHECKING:
    from deixis.configs.config import Config

Command = Callable[..., Any]


@dataclass(frozen=True)
class Options:
    config: str | None
    model: str | None
    assignments: tuple[str, ...]
    json: bool

    def configure(self, *presets: str, **overrides: Any) -> "Config":
        """Lay `--config`, then `overrides`, then `--model` and `--set` over the given presets."""
        from deixis.configs.config import Config
        from deixis.configs.layers import Layer, assignment

        flags = [Layer("--model", {"model": self.model})] if self.model else []
        flags += map(assignment, self.assignments)
        config = Config(*presets, self.config, overrides=overrides, flags=flags)
        set_tracing(config.tracing)
        return config

    def emit(self, data: Any, text: str) -> None:
        """Print one result: `data` on one line under `--json`, and otherwise `text`."""
        click.echo(json.dumps(data) if self.json else printable(text))


def common_options(command: Command) -> Command:
    """Add `--config`, `--model`, `--set` and `--json`, and pass them as the first argument."""

    @click.option("--config", metavar="FILE_OR_PRESET", help="A YAML file or a preset's name.")
    @click.option("--model", metavar="SPEC", help="The model that decides, as provider:name.")
    @click.option("--set", "sets", metavar="KEY=VALUE", multiple=True, help="Change one setting.")
    @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
    @wraps(command)
    def with_options(
        config: str | None, model: str | None, sets: tuple[str, ...], as_json: bool, **rest: Any
    ) -> Any:
        return command(Options(config, model, sets, as_json), **rest)

    return with_options


def pairs_like(example: str) -> Callable[..., dict[str, str]]:
    """The callback of an option that is given as NAME=VALUE, any number of times."""

    def read(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
        if not all("=" in pair for pair in pairs):
            raise click.BadParameter(f"write it like {example}")
        split = (pair.split("=", 1) for pair in pairs)
        return {name.strip().lower(): value for name, value in split}

    return read
