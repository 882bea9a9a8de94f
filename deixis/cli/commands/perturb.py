from pathlib import Path
from typing import Any

import click

from deixis.configs.command_line import Options, common_options
from deixis.core.errors import RunError
from deixis.evals.options import data_options
from deixis.evals.robustness.commands import check_export, perturb_options


@click.command()
@data_options
@click.option("--split", help="By default test, or train with --export where the data has splits.")
@click.option("--limit", type=click.IntRange(min=1), help="Take a stratified sample this big.")
@click.option("--variants", type=click.IntRange(1, 1000), default=1, help="How many of each kind.")
@perturb_options
@common_options
def command(
    options: Options,
    data: Path,
    split: str | None,
    task: Any,
    variants: int,
    export: Path | None,
    **settings: Any,
) -> None:
    """Write a set of perturbations, to evaluate on later or to train on."""
    from deixis.core.execution import Executor
    from deixis.evals.robustness import sets
    from deixis.evals.robustness.examples import read_examples
    from deixis.evals.robustness.experiment import RobustnessExperiment
    from deixis.evals.robustness.page import generation_rows, text_table
    from deixis.graphs.perturb import Perturb

    check_export(export, data)
    with options.configure() as config:
        graph = config.part("graph", Perturb, "perturb")
        executor = config.part("executor", Executor, "local")
    examples = read_examples(data, task, split or ("train" if export and data.is_dir() else "test"))
    experiment = RobustnessExperiment(
        examples=examples, source=graph, worst_of=variants, executor=executor, **settings
    )
    sample, made, _ = experiment.perturbations()
    counts, saved = sets.summary(made), experiment.out / "perturbations.jsonl"
    result = {"n": len(sample), "perturbations": counts, "set": str(saved)}
    lines = [text_table(generation_rows(counts)), f"Set: {saved}"]
    if export:
        result["exported"] = sets.export(export, sample, made)
        lines.append(f"Training data: {export} ({result['exported']:,} rows)")
    options.emit(result, "\n".join(lines))
    if not any(variant.text for variant in made):
        raise RunError(f"No perturbation could be written: {saved} has the reasons.")
