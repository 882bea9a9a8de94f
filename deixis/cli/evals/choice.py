from pathlib import Path
from typing import Any

import click

from deixis.cli.grid import experiment_of, grid_options
from deixis.cli.options import Options, common_options, eval_options


@click.command()
@eval_options
@grid_options
@click.option("--pictures-only", is_flag=True, help="Leave out the questions with no picture.")
@common_options
def command(
    options: Options,
    data: Path,
    out: Path,
    seed: int,
    split: str,
    limit: int | None,
    pictures_only: bool,
    **grid: Any,
) -> None:
    """Multiple-choice accuracy and coverage, of one method or a grid of them."""
    from tabulate import tabulate

    from deixis.evals.choice.page import summary_rows
    from deixis.evals.report import shown

    metrics = experiment_of(options, data, out, seed, grid).evaluate(split, limit, pictures_only)
    if len(metrics["cells"]) == 1:
        options.emit_metrics(metrics, out)
        return
    rows = [{name: shown(value) for name, value in row.items()} for row in summary_rows(metrics)]
    table = tabulate(rows, headers="keys", tablefmt="github", disable_numparse=True)
    options.emit(metrics, f"{table}\nReport: {out / 'report.html'}")
