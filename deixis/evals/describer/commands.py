"""`deixis eval describer` and `deixis train describer`."""

from pathlib import Path

import click
from click.core import ParameterSource

from deixis.configs.command_line import Options, common_options
from deixis.evals.options import data_options, emit_metrics, eval_options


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
def eval_describer(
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
    emit_metrics(options, metrics, out)


COUNT = click.IntRange(min=1)


@click.command()
@data_options
@click.option(
    "--method",
    metavar="NAME",
    help="The describer to train: siglip (the default) or detectron2.",
)
@click.option(
    "--hold-out",
    metavar="IMAGE",
    multiple=True,
    help="Train on nothing from this source image. Repeat it for several.",
)
@click.option("--spare-fold", is_flag=True, help="Hold out a fifth of the source images too.")
@click.option("--steps", type=COUNT, default=1000, show_default=True, help="For detectron2.")
@click.option("--batch-size", type=COUNT, default=2, show_default=True, help="For detectron2.")
@click.option(
    "--rate",
    type=click.FloatRange(min=0, min_open=True),
    default=4e-4,
    show_default=True,
    help="The learning rate, for detectron2.",
)
@common_options
def train_describer(
    options: Options,
    data: Path,
    out: Path,
    seed: int,
    method: str | None,
    hold_out: tuple[str, ...],
    spare_fold: bool,
    steps: int,
    batch_size: int,
    rate: float,
) -> None:
    """Train an object describer on SIMMC's crops and scenes."""
    from deixis.core.errors import SetupError
    from deixis.evals.describer.data import fold_of, read_gallery
    from deixis.evals.describer.training import Schedule, train_detectron2, train_siglip
    from deixis.tools.describers.base import Describer
    from deixis.tools.describers.detectron2 import Detectron2Describer
    from deixis.tools.describers.siglip import SiglipDescriber

    with options.configure(**{"describer": method} if method else {}) as config:
        describer = config.part("describer", Describer, "siglip")
    gallery = read_gallery(data).without([name.removesuffix(".png") for name in hold_out])
    if spare_fold:
        images = {crop.image for crop in gallery.crops} | gallery.scenes.keys()
        gallery = gallery.without({name for name in images if fold_of(name) == 0})
    out.mkdir(parents=True, exist_ok=True)
    if isinstance(describer, Detectron2Describer):
        summary = train_detectron2(describer, gallery, out, seed, Schedule(steps, batch_size, rate))
        use = f"--set describer.use=detectron2 --set describer.weights={out}"
    elif isinstance(describer, SiglipDescriber):
        source = click.get_current_context().get_parameter_source
        if any(source(name) != ParameterSource.DEFAULT for name in ("steps", "batch_size", "rate")):
            raise SetupError("--steps, --batch-size and --rate are for --method detectron2 only.")
        summary, use = train_siglip(describer, gallery, out, seed), f"--set describer.head={out}"
    else:
        raise SetupError("Only the siglip and detectron2 describers can be trained.")
    name = describer.spec()["use"]
    lines = [f"{key.replace('_', ' ')}: {value}" for key, value in summary.items()]
    options.emit(
        {"trained": name, "data": str(data), "out": str(out), **summary},
        "\n".join([f"Trained the {name} describer.", *lines, f"Use it with {use}"]),
    )
