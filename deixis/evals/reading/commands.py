"""`deixis train reader` and `deixis train topics`."""

from pathlib import Path

import click

from deixis.configs.command_line import Options, common_options
from deixis.evals.options import agent_option, out_options

EPOCHS, FURTHER_EPOCHS, TOPIC_EPOCHS = 6, 1, 3


@click.command()
@click.argument("data", nargs=-1, type=click.Path(exists=True, path_type=Path))
@out_options
@agent_option
@click.option("--anew", is_flag=True, help="Start from the bare encoder, not the config's head.")
@click.option(
    "--epochs",
    type=click.IntRange(min=1),
    help=f"[default: {FURTHER_EPOCHS}, or {EPOCHS} with --anew]",
)
@click.option("--limit", type=click.IntRange(min=1), help="Shipped examples in each epoch.")
@click.option(
    "--keep",
    type=click.FloatRange(0, 1),
    default=0,
    help="The share of the starting head to mix back in, so that less is forgotten.",
)
@common_options
def train_reader(
    options: Options,
    data: tuple[Path, ...],
    out: Path,
    agent: str,
    anew: bool,
    keep: float,
    epochs: int | None,
    limit: int | None,
    seed: int,
) -> None:
    """Teach an assistant to read messages, from its own examples and any in DATA."""
    from deixis.evals.reading import readers
    from deixis.tools.reading import Reader, shipped_head

    with options.configure() as config:
        reader = config.part("reader", Reader, "tagger")
    start = None if anew else reader.head or shipped_head(agent)
    epochs = epochs or (EPOCHS if anew else FURTHER_EPOCHS)
    done = readers.train_reader(agent, data, out, reader.encoder, start, epochs, limit, seed, keep)
    options.emit(
        done,
        f"Learned from {done['examples']:,} shipped examples and {done['own']:,} of yours. The "
        f"likeliest act is right for {done['accuracy']:.1%} of {done['n']:,} held-out requests.\n"
        f"Use it with: --set reader.head={out}",
    )


@click.command()
@click.argument("data", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@out_options
@click.option(
    "--epochs",
    type=click.IntRange(min=1),
    default=TOPIC_EPOCHS,
    show_default=True,
    help="Passes over the posts.",
)
@click.option("--limit", type=click.IntRange(min=1), help="Posts in each epoch.")
@common_options
def train_topics(
    options: Options, data: tuple[Path, ...], out: Path, epochs: int, limit: int | None, seed: int
) -> None:
    """Teach the desk what posts are about, from its own examples and any in DATA."""
    from deixis.evals.reading import topics
    from deixis.tools.reading import Reader

    with options.configure() as config:
        reader = config.part("reader", Reader, "tagger")
    done = topics.train_topics(data, out, reader.encoder, epochs, limit, seed)
    options.emit(
        done, f"Learned from {done['posts']:,} posts.\nUse it with: --set crisis.topics.head={out}"
    )
