"""`deixis eval shopper`."""

from pathlib import Path

import click

from deixis.cli.options import Options, common_options, eval_options


@click.command()
@eval_options
@common_options
def command(
    options: Options, data: Path, out: Path, seed: int, split: str, limit: int | None
) -> None:
    """Count the questions that reach a simulated shopper's item in SIMMC's scenes."""
    from deixis.agents.shopping import ShoppingAgent
    from deixis.evals.shopper import evaluate

    with options.configure() as config:
        agent = config.part("agent", ShoppingAgent, "shopping")
    options.emit_metrics(evaluate(agent, data, out, split, limit, seed), out)
