"""`deixis eval choice` and `deixis train choice`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deixis.configs.command_line import Command, Options, common_options
from deixis.core.errors import log
from deixis.evals.options import data_options, emit_metrics, eval_options, need_answers

if TYPE_CHECKING:
    from deixis.evals.choice.experiment import ChoiceExperiment

AXES = {
    "models": ("models", "Models, each as provider:name."),
    "method": (
        "methods",
        "default, poe, conformal, mcp, reasoning, lm, avg, calibration or channel.",
    ),
    "scorer": ("scorers", "The scorer that poe eliminates by."),
    "eliminator": ("eliminators", "lowest, below_average, min_k or conformal."),
    "mask": ("masks", "The mask token, or drop."),
    "shots": ("shots", "The number of solved examples."),
    "seeds": ("seeds", "The seed that draws the examples."),
}


def grid_options(command: Command) -> Command:
    for flag, (axis, meaning) in reversed(AXES.items()):
        help_ = f"{meaning} Several, with commas, make a grid."
        command = click.option(f"--{flag}", axis, metavar="A,B", multiple=True, help=help_)(command)
    return command


def experiment_of(
    options: Options, data: str, out: Path, seed: int, flags: dict[str, tuple[str, ...]]
) -> "ChoiceExperiment":
    from deixis.evals.choice.experiment import ChoiceExperiment
    from deixis.evals.choice.grid import Grid

    axes = {
        axis: [value.strip() for flag in given for value in flag.split(",")]
        for axis, given in flags.items()
        if given
    }
    grid = options.configure(experiment=axes).part("experiment", Grid, "grid")
    if grid.models and options.model:
        raise click.UsageError("Give --model or a list of models, not both.")
    return ChoiceExperiment(data, out, grid.cells(seed), options.configure, seed)


@click.command()
@partial(eval_options, data=click.STRING)
@grid_options
@click.option("--pictures-only", is_flag=True, help="Leave out the questions with no picture.")
@click.option("--circular", is_flag=True, help="Also score every rotation of the options.")
@common_options
def eval_choice(
    options: Options,
    data: str,
    out: Path,
    seed: int,
    split: str,
    limit: int | None,
    pictures_only: bool,
    circular: bool,
    **grid: Any,
) -> None:
    """Multiple-choice accuracy and coverage, of one method or a grid of them.

    DATA is a file, a folder, or a Hugging Face data set as OWNER/NAME.
    """
    from tabulate import tabulate

    from deixis.evals.choice.page import category_rows, summary_rows
    from deixis.evals.report import shown

    experiment = experiment_of(options, data, out, seed, grid)
    metrics = experiment.evaluate(split, limit, pictures_only, circular)
    for warning in metrics["warnings"]:
        log.warning(warning)

    def table(rows: list[dict[str, Any]]) -> str:
        cells = [{name: shown(value) for name, value in row.items()} for row in rows]
        return tabulate(cells, headers="keys", tablefmt="github", disable_numparse=True)

    if "by_category" in metrics and not options.json:
        options.emit(None, table(category_rows(metrics, "by_category")) + "\n")
    if len(metrics["cells"]) == 1:
        emit_metrics(options, metrics, out)
        return
    options.emit(metrics, f"{table(summary_rows(metrics))}\nReport: {out / 'report.html'}")
    need_answers({name: cell["failure_rate"] for name, cell in metrics["cells"].items()}, out)


@click.command()
@partial(data_options, data=click.STRING)
@click.option("--split", help="The split to fit on.  [default: val]")
@click.option("--limit", type=click.IntRange(min=1), help="Take a seeded sample this big.")
@grid_options
@common_options
def train_choice(
    options: Options,
    data: str,
    out: Path,
    seed: int,
    split: str | None,
    limit: int | None,
    **grid: Any,
) -> None:
    """Fit conformal elimination for a model and its scorers, on held-out questions."""
    from deixis.models.heads import head_file
    from deixis.tools.elimination.conformal import KIND

    calibration = experiment_of(options, data, out, seed, grid).train(split, limit)
    counts = {source: len(truth) for source, truth in calibration.truth_probabilities.items()}
    lines = [f"Fitted {name} on {n} questions of {calibration.data}." for name, n in counts.items()]
    options.emit(
        {
            "trained": "conformal",
            "data": calibration.data,
            "n": counts,
            "file": str(head_file(out, KIND)),
        },
        "\n".join([*lines, f"Use it with --set eliminator.fit={out}"]),
    )
