from pathlib import Path

import click

from deixis.cli.options import Options, common_options, eval_options
from deixis.cli.triage_options import refuse_unused, triage_of


@click.command()
@eval_options
@click.option(
    "--method",
    type=click.Choice(["default", "zero-shot", "history"]),
    default="default",
    help="default is the config's graph. history trains and compares the history models, on "
    "splits of its own; change it with --set experiment.KEY=VALUE.",
)
@click.option("--pictures", is_flag=True, default=None, help="Show the pictures too.")
@common_options
def command(
    options: Options,
    data: Path,
    out: Path,
    seed: int,
    split: str,
    limit: int | None,
    method: str,
    pictures: bool | None,
) -> None:
    """Informative or not on CrisisMMD, from the text alone."""
    from deixis.evals.runner import sample
    from deixis.evals.triage.evaluation import evaluate, without_pictures
    from deixis.evals.triage.splits import read_split

    if method == "history":
        from deixis.evals.triage.history_study import HistoryStudy

        refuse_unused(method, pictures=pictures, split=None if split == "test" else split)
        with options.configure() as config:
            study = config.part("experiment", HistoryStudy, "history")
        options.emit_metrics(study.run(data, out, limit, seed), out)
        return
    graph, executor = triage_of(options, **({"use": "zero_shot"} if method == "zero-shot" else {}))
    items = sample(read_split(data, "informative", split), limit, seed)
    items = items if pictures else without_pictures(items)
    options.emit_metrics(evaluate(graph, items, "informative", out, executor), out)
