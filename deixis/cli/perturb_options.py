"""The options that `perturb` and `eval robustness` share."""

from pathlib import Path

import click

from deixis.cli.options import Command

TASKS = ["humanitarian", "informativeness", "posts", "choice"]


def _kinds(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [kind.strip() for each in given for kind in each.split(",") if kind.strip()]


def _table_to_write(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".csv", ".jsonl"):
        raise click.BadParameter("name a .csv or .jsonl file.")
    return path


def perturb_options(command: Command) -> Command:
    """Add `--task`, `--kind` (passed as `kinds`) and `--export`."""
    for option in (
        click.option(
            "--export",
            type=click.Path(dir_okay=False, path_type=Path),
            callback=_table_to_write,
            help="Write the originals and perturbations as training data, in CSV or JSONL.",
        ),
        click.option(
            "--kind",
            "kinds",
            multiple=True,
            callback=_kinds,
            help="Only these of dilution, insertion, both and dilution_front, or a plugin's name.",
        ),
        click.option("--task", type=click.Choice(TASKS), help="By default, what DATA looks like."),
    ):
        command = option(command)
    return command


def check_export(export: Path | None, *inputs: Path | None) -> None:
    if export and export.exists() and any(path and export.samefile(path) for path in inputs):
        raise click.UsageError(f"--export would overwrite {export}, an input: name another file.")
