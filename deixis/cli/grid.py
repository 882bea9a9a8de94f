"""The options that lay out a multiple-choice experiment, for `eval choice` and `train choice`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from deixis.cli.options import Command, Options

if TYPE_CHECKING:
    from deixis.evals.choice.experiment import Experiment

AXES = {
    "method": ("methods", "default, poe, conformal, mcp, lm, avg, calibration or channel."),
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
    options: Options, data: Path, out: Path, seed: int, flags: dict[str, tuple[str, ...]]
) -> "Experiment":
    from deixis.evals.choice.experiment import Experiment
    from deixis.evals.choice.grid import Grid

    axes = {
        axis: [value.strip() for flag in given for value in flag.split(",")]
        for axis, given in flags.items()
        if given
    }
    grid = options.configure(experiment=axes).part("experiment", Grid, "grid")
    return Experiment(data, out, grid.cells(seed), options.configure, seed)
