"""`deixis eval shopper`."""

from pathlib import Path

import click

from deixis.configs.command_line import Options, common_options
from deixis.evals.options import emit_metrics, eval_options


@click.command()
@eval_options
@common_options
def eval_shopper(
    options: Options, data: Path, out: Path, seed: int, split: str, limit: int | None
) -> None:
    """Count the questions that reach a simulated shopper's item in SIMMC's scenes."""
    from deixis.agents.shopping.agent import ShoppingAgent
    from deixis.evals.shopper.evaluation import evaluate

    with options.configure() as config:
        agent = config.part("agent", ShoppingAgent, "shopping")
    emit_metrics(options, evaluate(agent, data, out, split, limit, seed), out)
