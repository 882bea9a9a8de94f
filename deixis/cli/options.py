"""The options that every command takes, and printing results."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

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
        return Config(*presets, self.config, overrides=overrides, flags=flags)

    def emit(self, data: Any, text: str) -> None:
        """Print one result: `data` on one line under `--json`, and otherwise `text`."""
        click.echo(json.dumps(data) if self.json else printable(text))

    def emit_metrics(self, metrics: Mapping[str, Any], out: Path) -> None:
        """Print an evaluation's top-level figures, each with its entry in `intervals`."""
        from deixis.evals.report import shown

        intervals = metrics.get("intervals", {})
        lines = [
            f"{name}: {shown(value)}"
            + (f" ({shown(intervals[name])})" if name in intervals else "")
            for name, value in metrics.items()
            if not isinstance(value, dict | list) and name != "format"
        ]
        self.emit(metrics, "\n".join([*lines, f"Report: {out / 'report.html'}"]))


def printable(text: str) -> str:
    """Text with no control characters, by which a post could rewrite the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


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


def data_options(command: Command) -> Command:
    """Add `DATA`, `--out` and `--seed`, which every `eval` and `train` task takes."""
    folder = click.Path(file_okay=False, path_type=Path)
    for option in (
        click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds all sampling."),
        click.option("--out", type=folder, required=True, help="The folder to write to."),
        click.argument("data", type=click.Path(exists=True, path_type=Path)),
    ):
        command = option(command)
    return command


def eval_options(command: Command) -> Command:
    """Add `data_options`, `--split` and `--limit`."""
    for option in (
        click.option("--limit", type=click.IntRange(min=1), help="Take a seeded sample this big."),
        click.option("--split", default="test", show_default=True, help="The split to measure."),
    ):
        command = option(command)
    return data_options(command)
