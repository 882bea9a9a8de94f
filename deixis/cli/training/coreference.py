"""deixis train coreference"""

from pathlib import Path
from typing import Any

import click

from deixis.cli.options import Options, common_options, data_options
from deixis.cli.simmc_options import coreference_options, summary_text


@click.command()
@data_options
@coreference_options
@click.option(
    "--epochs",
    type=click.IntRange(min=0),
    default=8,
    show_default=True,
    help="The transformer's epochs. 0 trains the ranker alone.",
)
@common_options
def command(
    options: Options,
    data: Path,
    out: Path,
    seed: int,
    method: Any,
    without: tuple[Any, ...],
    epochs: int,
) -> None:
    """Train the coreference scorer on SIMMC 2. Use it with --set coreference.head=OUT."""
    from deixis.evals.simmc.coreference_training import train_coreference
    from deixis.evals.simmc.dialogues import Simmc
    from deixis.models.embedders import Embedder

    with options.configure() as config:
        embedder = config.part("embedder", Embedder, "siglip")
    out.mkdir(parents=True, exist_ok=True)
    summary = train_coreference(
        Simmc(data), out, embedder, method or "catalogue", without, epochs, seed
    )
    options.emit(summary, summary_text(summary, out))
