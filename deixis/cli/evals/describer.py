"""`deixis eval describer`."""

from pathlib import Path

import click

from deixis.cli.options import Options, common_options, eval_options


@click.command()
@eval_options
@click.option("--method", metavar="NAME", help="The describer: siglip (the default) or detectron2.")
@click.option(
    "--scenes",
    type=click.IntRange(min=0),
    default=20,
    show_default=True,
    help="The most whole scenes to measure.",
)
@common_options
def command(
    options: Options,
    data: Path,
    out: Path,
    seed: int,
    split: str,
    limit: int | None,
    method: str | None,
    scenes: int,
) -> None:
    """Measure the object describer on SIMMC's crops and scenes.

    The split is by source image (test), or by prefab.
    """
    from deixis.evals.describer.data import read_gallery
    from deixis.evals.describer.evaluation import evaluate
    from deixis.tools.describers.base import Describer

    with options.configure(**{"describer": method} if method else {}) as config:
        describer = config.part("describer", Describer, "siglip")
    metrics = evaluate(describer, read_gallery(data), out, split, limit, scenes, seed)
    if not options.json:
        for name, each in metrics["scenes"].items():
            if isinstance(each, dict):
                click.echo(f"scenes, {name}: {each['hits']} of {each['n']}")
    options.emit_metrics(metrics, out)
