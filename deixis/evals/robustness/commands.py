"""`deixis eval robustness`, and the options that `deixis perturb` shares with it."""

import re
import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from deixis.configs.command_line import Command, Options, common_options
from deixis.core.text import printable
from deixis.evals.options import eval_options, need_answers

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


@click.command()
@eval_options
@click.option(
    "--system",
    "specs",
    metavar="[NAME=]SPEC",
    multiple=True,
    help="A preset, YAML file, provider:model or file.py:function to test, and then any "
    "KEY=VALUE settings. Repeat it to compare several. By default, the configured graph.",
)
@click.option(
    "--perturbations",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A saved set, or a table with the columns id, kind and text.",
)
@click.option(
    "--worst-of", type=click.IntRange(1, 1000), default=1, help="Score the worst of so many tries."
)
@perturb_options
@click.option(
    "--fail-under",
    "floors",
    type=click.FloatRange(-1, 1),
    multiple=True,
    help="Exit with 1 if the metric is under this on any text, such as 0.8; or, if it is "
    "negative, if its relative change is, such as -0.03.",
)
@click.option(
    "--metric",
    type=click.Choice(["macro_f1", "weighted_f1", "accuracy"]),
    help="What is printed and gated. By default macro_f1, or accuracy for questions.",
)
@common_options
def eval_robustness(
    options: Options,
    data: Path,
    split: str,
    task: Any,
    specs: tuple[str, ...],
    perturbations: Path | None,
    export: Path | None,
    floors: tuple[float, ...],
    metric: str | None,
    **settings: Any,
) -> None:
    """How much harmless extra words change the answers of any classifiers."""
    from deixis.core.execution import Executor
    from deixis.evals.robustness.examples import read_examples
    from deixis.evals.robustness.experiment import RobustnessExperiment
    from deixis.evals.robustness.metrics import shortfalls
    from deixis.evals.robustness.page import summary_text
    from deixis.evals.robustness.systems import asking_the_model, configured_graph, system_of
    from deixis.graphs.perturb import Perturb

    check_export(export, data, perturbations)
    if any(floor != floor for floor in floors):
        raise click.UsageError("--fail-under needs a number.")
    examples = read_examples(data, task, split)
    given = _parsed(specs)
    zero_shot = asking_the_model(examples.task) if options.model and not given else {}
    with options.configure(**zero_shot) as config:
        source = perturbations or config.part("perturb", Perturb, "perturb")
        executor = config.part("executor", Executor, "local")
        if not given:
            name = options.model or options.config or "default"
            given = {name: (configured_graph(config, examples.task), [])}
    if export and split == "test" and data.is_dir():
        click.echo(f"{export} will hold test rows: to train on it, give --split train.", err=True)
    experiment = RobustnessExperiment(
        examples=examples, source=source, executor=executor, **settings
    )
    # What a user's code prints must not end up among the results.
    with redirect_stdout(sys.stderr):
        systems = {name: system_of(spec, examples, sets) for name, (spec, sets) in given.items()}
        metrics = experiment.run(systems, export)
    if strangers := metrics.get("not_in_data"):
        click.echo(f"{strangers:,} ids in {perturbations} are not in the data.", err=True)
    metric = metric or ("accuracy" if examples.task == "choice" else "macro_f1")
    report = experiment.out / "report.html"
    options.emit(metrics, f"{summary_text(metrics, metric)}\nReport: {report}")
    rates = {name: each["failure_rate"] for name, each in metrics["systems"].items()}
    need_answers(rates, experiment.out)
    if failed := shortfalls(metrics, metric, floors):
        click.echo(printable("\n".join(failed)), err=True)
        sys.exit(1)


def _parsed(specs: tuple[str, ...]) -> dict[str, tuple[Any, list[str]]]:
    """Each `NAME=SPEC KEY=VALUE ...` as its spec and settings, by name."""
    given: dict[str, tuple[Any, list[str]]] = {}
    for text in specs:
        named = re.match(r"([\w-]+)=(.*)", text.strip(), re.DOTALL)
        name, rest = named.groups() if named else (text, text)
        # The spec ends at the first setting, so a path may have spaces and backslashes.
        spec, *tail = re.split(r"\s+(?=[\w.]+=)", rest.strip(), maxsplit=1)
        if name in given:
            raise click.UsageError(f'Two systems are named "{name}".')
        try:
            given[name] = spec, shlex.split("".join(tail))
        except ValueError as error:
            raise click.UsageError(f"--system {text}: {error}.") from error
    return given
