"""`deixis eval grounding`."""

from pathlib import Path

import click

from deixis.configs.command_line import Options, common_options
from deixis.evals.options import data_options, emit_metrics, eval_options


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


@click.command()
@data_options
@common_options
def train_resolver(options: Options, data: Path, out: Path, seed: int) -> None:
    """Learn which object a phrase means from DATA/train, and fit the cut-off on DATA/dev."""
    from deixis.evals.grounding.training import train
    from deixis.graphs.resolve import Resolve

    with options.configure() as config:
        graph = config.part("resolve", Resolve, "resolve")
    done = train(graph, data, out, seed)
    options.emit(
        done,
        f"Learned from {done['phrases']:,} phrases. The best guess is right for "
        f"{done['accuracy']:.1%} of {done['n']:,} held-out ones.\n"
        f"Use it with: --set coreference.head={out}",
    )
