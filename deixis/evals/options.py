"""What the commands of all tasks share: their options, and printing a run's figures."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click

from deixis.configs.command_line import Command, Options
from deixis.core.errors import RunError

EXISTING = click.Path(exists=True, path_type=Path)
agent_option = click.option(
    "--agent",
    type=click.Choice(["shopping", "crisis"]),
    default="shopping",
    show_default=True,
    help="The assistant that it is for.",
)


def out_options(command: Command) -> Command:
    """Add `--out` and `--seed`, which every `eval` and `train` task takes."""
    folder = click.Path(file_okay=False, path_type=Path)
    for option in (
        click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds all sampling."),
        click.option("--out", type=folder, required=True, help="The folder to write to."),
    ):
        command = option(command)
    return command


def data_options(command: Command, data: click.ParamType = EXISTING) -> Command:
    """Add `DATA` and `out_options`."""
    return click.argument("data", type=data)(out_options(command))


def eval_options(command: Command, data: click.ParamType = EXISTING) -> Command:
    """Add `data_options`, `--split`, `--limit` and `--fresh`."""
    for option in (
        click.option(
            "--fresh",
            is_flag=True,
            expose_value=False,
            callback=_start_afresh,
            help="Use no result of an earlier run.",
        ),
        click.option("--limit", type=click.IntRange(min=1), help="Take a seeded sample this big."),
        click.option("--split", default="test", show_default=True, help="The split to measure."),
    ):
        command = option(command)
    return data_options(command, data)


def _start_afresh(context: click.Context, _: click.Parameter, fresh: bool) -> None:
    if fresh:
        from deixis.core.provenance import FRESH

        context.call_on_close(partial(FRESH.reset, FRESH.set(True)))


def emit_metrics(options: Options, metrics: Mapping[str, Any], out: Path) -> None:
    """Print an evaluation's top-level figures, each with its entry in `intervals`."""
    from deixis.evals.report import shown

    intervals = metrics.get("intervals", {})
    lines = [
        f"{name}: {shown(value)}" + (f" ({shown(intervals[name])})" if name in intervals else "")
        for name, value in metrics.items()
        if not isinstance(value, dict | list) and name != "format"
    ]
    options.emit(metrics, "\n".join([*lines, f"Report: {out / 'report.html'}"]))
    need_answers({"": metrics.get("failure_rate")}, out)


def need_answers(failure_rates: Mapping[str, float | None], out: Path) -> None:
    """Fail the command if a run, or a named part of one, has no answer for any row."""
    for name, rate in failure_rates.items():
        if rate == 1:
            whose = f" for {name}" if name else ""
            raise RunError(f"Every row failed{whose}: {out / 'predictions.jsonl'} has the reasons.")
