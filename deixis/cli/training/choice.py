from pathlib import Path
from typing import Any

import click

from deixis.cli.grid import experiment_of, grid_options
from deixis.cli.options import Options, common_options, data_options


@click.command()
@data_options
@click.option("--split", help="The split to fit on.  [default: val]")
@click.option("--limit", type=click.IntRange(min=1), help="Take a seeded sample this big.")
@grid_options
@common_options
def command(
    options: Options,
    data: Path,
    out: Path,
    seed: int,
    split: str | None,
    limit: int | None,
    **grid: Any,
) -> None:
    """Fit conformal elimination for a model and its scorers, on held-out questions."""
    from deixis.tools.conformal import FILE_NAME

    calibration = experiment_of(options, data, out, seed, grid).train(split, limit)
    counts = {source: len(truth) for source, truth in calibration.truth_probabilities.items()}
    lines = [f"Fitted {name} on {n} questions of {calibration.data}." for name, n in counts.items()]
    options.emit(
        {
            "trained": "conformal",
            "data": calibration.data,
            "n": counts,
            "file": str(out / FILE_NAME),
        },
        "\n".join([*lines, f"Use it with --set eliminator.fit={out}"]),
    )
