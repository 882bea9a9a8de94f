from pathlib import Path

import click

from deixis.cli import triage_options as shared
from deixis.cli.options import Options, common_options, data_options


@click.command()
@data_options
@click.option(
    "--method",
    type=click.Choice(["default", *shared.HISTORY_METHODS]),
    default="default",
    help="default is the head that train humanitarian makes, which does both tasks. The others "
    "are history models; change their features with --set experiment.KEY=VALUE.",
)
@common_options
def command(options: Options, data: Path, out: Path, seed: int, method: str) -> None:
    """Train informative or not on CrisisMMD or a labelled file, and the store's corrections."""
    if method == "default":
        shared.train_default_head(options, data, out, seed)
        return
    from deixis.evals.triage.history_study import HistoryStudy
    from deixis.memory.store import Store

    with options.configure() as config:
        study = config.part("experiment", HistoryStudy, "history")
        store = config.part("store", Store, "sql")
    use = f"--set graph.informativeness=history --set graph.informativeness.head={out}"
    shared.emit_trained(options, study.train(method, data, out, store, seed), use)
