"""What the commands that triage, or train triage, have in common."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deixis.cli.options import Command, Options

if TYPE_CHECKING:
    from deixis.core.execution import Executor
    from deixis.core.post import Post
    from deixis.evals.triage.fusion_head import FusionTraining
    from deixis.graphs.triage import Triage

HISTORY_METHODS = ["post", "mean", "lstm", "bilstm", "attention"]


def triage_of(options: Options, **classifier: Any) -> tuple["Triage", "Executor"]:
    """The configured graph and executor."""
    from deixis.core.execution import Executor
    from deixis.graphs.triage import Triage

    overrides = {"classifier": classifier} if classifier else Triage.implied(options.configure())
    with options.configure(**overrides) as config:
        return config.part("graph", Triage, "triage"), config.part("executor", Executor, "local")


def fusion_options(command: Command) -> Command:
    for option in (
        click.option(
            "--finetune",
            type=click.IntRange(min=1),
            metavar="EPOCHS",
            help="Fusion: train the encoders too. Slow without a GPU.",
        ),
        click.option("--cnn", metavar="NAME", help="Fusion: a timm model.  [default: ResNet-50]"),
        click.option("--text-encoder", metavar="NAME", help="A Hugging Face name or a folder."),
    ):
        command = option(command)
    return command


def fusion_training(
    text_encoder: str | None, cnn: str | None, finetune: int | None, seed: int
) -> "FusionTraining":
    from deixis.evals.triage.fusion_head import FusionTraining
    from deixis.models.cnn import CnnEmbedder
    from deixis.tools.triage.fusion import Towers

    towers = Towers(text_encoder or "distilbert/distilbert-base-uncased", cnn or CnnEmbedder().name)
    return FusionTraining(towers, finetune=finetune or 0, seed=seed)


def refuse_unused(method: str, **given: Any) -> None:
    for name in (name for name, value in given.items() if value is not None):
        raise click.UsageError(f"--method {method} has no use for --{name.replace('_', '-')}.")


def corrections_of(config: Any) -> list["Post"]:
    from deixis.memory.store import Store

    return list(config.part("store", Store, "sql").corrections())


def train_default_head(
    options: Options, data: Path, out: Path, seed: int, text_encoder: str | None = None
) -> None:
    from deixis.evals.triage.default_head import TEXT_ENCODER, train_default

    with options.configure() as config:
        corrections = corrections_of(config)
    summary = train_default(data, out, corrections, text_encoder or TEXT_ENCODER, seed)
    emit_trained(options, summary, f"--set classifier.head={out}")


def emit_trained(options: Options, summary: dict[str, Any], use: str) -> None:
    lines = [f"{k}: {v}" for k, v in summary.items() if not isinstance(v, dict | None)]
    if folds := summary.get("cross_validated"):
        both = folds["both"]
        lines.append(
            f"cross-validated on {folds['n']} posts with pictures: "
            f"macro F1 {both['macro_f1']:.3f}, weighted F1 {both['weighted_f1']:.3f}"
        )
    options.emit(summary, "\n".join([*lines, f"Use it with {use}"]))
