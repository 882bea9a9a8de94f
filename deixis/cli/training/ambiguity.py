"""deixis train ambiguity"""

from pathlib import Path

import click

from deixis.cli.options import Options, common_options, data_options
from deixis.cli.simmc_options import summary_text


@click.command()
@data_options
@common_options
def command(options: Options, data: Path, out: Path, seed: int) -> None:
    """Train the ambiguity detector on SIMMC 2. Use it with --set ambiguity.head=OUT."""
    from deixis.evals.simmc.ambiguity import train_ambiguity
    from deixis.evals.simmc.dialogues import Simmc

    with options.configure():
        pass  # There is nothing to configure, but an override that nothing uses is an error.
    out.mkdir(parents=True, exist_ok=True)
    summary = train_ambiguity(Simmc(data), out, seed)
    options.emit(summary, summary_text(summary, out))
