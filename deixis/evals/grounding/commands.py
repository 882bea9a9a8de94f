"""`deixis eval grounding`."""

from pathlib import Path

import click

from deixis.configs.command_line import Options, common_options
from deixis.evals.options import emit_metrics, eval_options


@click.command()
@eval_options
@common_options
def eval_grounding(
    options: Options, data: Path, out: Path, seed: int, split: str, limit: int | None
) -> None:
    """Measure how well phrases are resolved in photos, and when a question is asked."""
    from deixis.core.execution import Executor
    from deixis.evals.grounding.evaluation import evaluate
    from deixis.graphs.resolve import Resolve

    with options.configure() as config:
        graph = config.part("resolve", Resolve, "resolve")
        executor = config.part("executor", Executor, "local")
    emit_metrics(options, evaluate(graph, data, out, split, limit, seed, executor), out)
