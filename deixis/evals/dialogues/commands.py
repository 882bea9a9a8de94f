"""`deixis eval dialogues` and `deixis eval purchases`."""

from pathlib import Path

import click

from deixis.configs.command_line import Options, common_options
from deixis.evals.options import agent_option, data_options, emit_metrics, eval_options


@click.command()
@data_options
@agent_option
@click.option("--limit", type=click.IntRange(min=1), help="Take a seeded sample this big.")
@common_options
def eval_dialogues(
    options: Options, data: Path, out: Path, seed: int, agent: str, limit: int | None
) -> None:
    """Hold the conversations in DATA, and judge each reply and the cart."""
    from deixis.agents.base import Agent
    from deixis.evals.dialogues.evaluation import evaluate

    with options.configure(agent=agent) as config:
        assistant = config.part("agent", Agent, agent)
    emit_metrics(options, evaluate(assistant, data, out, limit, seed), out)


@click.command()
@eval_options
@common_options
def eval_purchases(
    options: Options, data: Path, out: Path, seed: int, split: str, limit: int | None
) -> None:
    """Put each of SIMMC 1's turns to a shop of one item, and see what it buys and prices."""
    from deixis.agents.shopping.agent import ShoppingAgent
    from deixis.evals.dialogues.purchases import evaluate

    with options.configure() as config:
        agent = config.part("agent", ShoppingAgent, "shopping")
    emit_metrics(options, evaluate(agent, data, out, split, limit, seed), out)
