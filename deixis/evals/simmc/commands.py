"""`deixis eval` and `deixis train`, for `ambiguity` and `coreference`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from deixis.configs.command_line import Command, Options, common_options
from deixis.evals.options import data_options, emit_metrics, eval_options

INPUTS = [
    "utterance",
    "history",
    "mentions",
    "descriptions",
    "boxes",
    "counters",
    "visual",
    "prefab",
]


def coreference_options(command: Command) -> Command:
    """Add `--method` and `--without`."""
    for option in (
        click.option(
            "--without",
            type=click.Choice(INPUTS),
            multiple=True,
            help="Switch an input off. May be repeated.",
        ),
        click.option(
            "--method",
            type=click.Choice(["catalogue", "challenge"]),
            help="catalogue (the default) reads each item's colour, type and pattern; "
            "challenge keeps to DSTC10's rules.",
        ),
    ):
        command = option(command)
    return command


def summary_text(summary: Mapping[str, Any], out: Path) -> str:
    return "\n".join([*(f"{name}: {value}" for name, value in summary.items()), f"Head: {out}"])


@click.command()
@eval_options
@common_options
def eval_ambiguity(
    options: Options, data: Path, out: Path, seed: int, split: str, limit: int | None
) -> None:
    """Measure the ambiguity detector on SIMMC 2, and write the DSTC10 submission for subtask 1."""
    from deixis.core.execution import Executor
    from deixis.evals.simmc.ambiguity import evaluate_ambiguity
    from deixis.evals.simmc.dialogues import Simmc
    from deixis.tools.ambiguity.detector import Ambiguity

    with options.configure() as config:
        detector = config.part("ambiguity", Ambiguity, "wording")
        executor = config.part("executor", Executor, "local")
    metrics = evaluate_ambiguity(Simmc(data), split, detector, out, limit, seed, executor)
    emit_metrics(options, metrics, out)


@click.command()
@eval_options
@coreference_options
@common_options
def eval_coreference(
    options: Options,
    data: Path,
    out: Path,
    seed: int,
    split: str,
    limit: int | None,
    method: Any,
    without: tuple[Any, ...],
) -> None:
    """Measure object F1 on SIMMC 2 dialogues, and write the DSTC10 submission for subtask 2."""
    from deixis.core.errors import SetupError
    from deixis.core.execution import Executor
    from deixis.evals.simmc.coreference import evaluate_coreference
    from deixis.evals.simmc.dialogues import Simmc
    from deixis.tools.coreference.scorer import CoreferenceScorer
    from deixis.tools.elimination import Eliminator
    from deixis.tools.scoring import Scorer

    with options.configure() as config:
        scorer = config.part("coreference", Scorer, "coreference", keep="likeliest")
        eliminator = config.part("eliminator", Eliminator, "threshold")
        executor = config.part("executor", Executor, "local")
    if isinstance(scorer, CoreferenceScorer):
        switched = {"method": method or scorer.method, "without": [*scorer.without, *without]}
        scorer = scorer.model_copy(update=switched)
        method = scorer.trained.facts.method
    elif without:
        raise SetupError('--without applies only to the scorer "coreference".')
    metrics = evaluate_coreference(
        Simmc(data), split, scorer, eliminator, method or "catalogue", out, limit, seed, executor
    )
    emit_metrics(options, metrics, out)


@click.command()
@data_options
@common_options
def train_ambiguity(options: Options, data: Path, out: Path, seed: int) -> None:
    """Train the ambiguity detector on SIMMC 2. Use it with --set ambiguity.head=OUT."""
    from deixis.evals.simmc.ambiguity import train_ambiguity
    from deixis.evals.simmc.dialogues import Simmc

    with options.configure():
        pass  # There is nothing to configure, but an override that nothing uses is an error.
    out.mkdir(parents=True, exist_ok=True)
    summary = train_ambiguity(Simmc(data), out, seed)
    options.emit(summary, summary_text(summary, out))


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
def train_coreference(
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
