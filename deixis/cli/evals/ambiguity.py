"""deixis eval ambiguity"""

from pathlib import Path

import click

from deixis.cli.options import Options, common_options, eval_options


@click.command()
@eval_options
@common_options
def command(
    options: Options, data: Path, out: Path, seed: int, split: str, limit: int | None
) -> None:
    """Measure the ambiguity detector on SIMMC 2, and write the DSTC10 submission for subtask 1."""
    from deixis.core.execution import Executor
    from deixis.evals.simmc.ambiguity import evaluate_ambiguity
    from deixis.evals.simmc.dialogues import Simmc
    from deixis.tools.ambiguity.detector import Ambiguity

    with options.configure() as config:
        detector = config.part("ambiguity", Ambiguity, "wording")
        executor = config.part("executor", Executor, "local")
    metrics = evaluate_ambiguity(Simmc(data), split, detector, out, limit, seed, executor)
    options.emit_metrics(metrics, out)
