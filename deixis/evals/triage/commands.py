"""`deixis eval` and `deixis train`, for `humanitarian`, `informativeness` and `signals`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deixis.configs.command_line import Command, Options, common_options
from deixis.evals.options import data_options, emit_metrics, eval_options

if TYPE_CHECKING:
    from deixis.core.post import Post
    from deixis.evals.triage.fusion_head import FusionTraining

HISTORY_METHODS = ["post", "mean", "lstm", "bilstm", "attention"]


def fusion_options(command: Command) -> Command:
    for option in (
        click.option(
            "--finetune",
            type=click.IntRange(min=1),
            metavar="EPOCHS",
            help="Fusion: train the encoders too. Slow without a GPU.",
        ),
        click.option("--cnn", metavar="NAME", help="Fusion: a timm model.  [default: ResNet-50]"),
        click.option(
            "--text-encoder", metavar="NAME", help="A Hugging Face name, a folder or `signals`."
        ),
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


IN_SAMPLE = (
    "The shipped head took six mixing and calibration numbers from CrisisMMD's 669 pictured test "
    "rows, whose pictures are reconstructions. Its model card gives cross-validated figures."
)
FOLDED = "Author-grouped {}-fold cross-validation on the rows with pictures; not a held-out test."


@click.command()
@eval_options
@click.option(
    "--method",
    type=click.Choice(["default", "zero-shot", "fusion"]),
    default="default",
    help="default is the config's classifier. fusion is trained and cross-validated here.",
)
@click.option("--text-only", is_flag=True, help="Leave the pictures out.")
@click.option("--folds", type=click.IntRange(2, 100), help="Fusion: how many.  [default: 5]")
@fusion_options
@common_options
def eval_humanitarian(
    options: Options,
    data: Path,
    out: Path,
    seed: int,
    split: str,
    limit: int | None,
    method: str,
    text_only: bool,
    folds: int | None,
    **fusion: Any,
) -> None:
    """Triage's five categories on CrisisMMD, or on a file with columns id, text and label."""
    from deixis.core.errors import UserError
    from deixis.evals.runner import sample
    from deixis.evals.triage.evaluation import evaluate, without_pictures
    from deixis.evals.triage.splits import is_own_file, read_split, training_items
    from deixis.graphs.triage_many import triage_of
    from deixis.tools.triage.trained import TrainedClassifier

    if method != "fusion":
        refuse_unused(method, folds=folds, **fusion)
    elif options.model:
        refuse_unused(method, model=options.model)
    graph, executor = triage_of(options, **({"use": "zero_shot"} if method == "zero-shot" else {}))
    items, note = sample(read_split(data, "humanitarian", split), limit, seed), ""
    if method == "fusion":
        from deixis.tools.triage.fusion import FusionClassifier

        if not (items := [item for item in items if item.post.images]):
            raise UserError(f"Fusion is measured on rows with pictures, and {split} has none.")
        extra = [] if is_own_file(data) else training_items(data, "humanitarian")
        training = fusion_training(seed=seed, **fusion)
        training.train_folds(items, sample(extra, limit, seed), folds or 5, out / "head")
        graph = graph.replaced(classifier=FusionClassifier(head=out / "head"))
        note = FOLDED.format(folds or 5)
    if text_only:
        items = without_pictures(items)
    shipped = isinstance(graph.classifier, TrainedClassifier) and not graph.classifier.head
    if shipped and not is_own_file(data) and split == "test" and not text_only:
        note = IN_SAMPLE
    emit_metrics(options, evaluate(graph, items, "humanitarian", out, executor, note), out)


@click.command()
@eval_options
@click.option(
    "--method",
    type=click.Choice(["default", "zero-shot", "history"]),
    default="default",
    help="default is the config's graph. history trains and compares the history models, on "
    "splits of its own; change it with --set experiment.KEY=VALUE.",
)
@click.option("--pictures", is_flag=True, default=None, help="Show the pictures too.")
@common_options
def eval_informativeness(
    options: Options,
    data: Path,
    out: Path,
    seed: int,
    split: str,
    limit: int | None,
    method: str,
    pictures: bool | None,
) -> None:
    """Informative or not on CrisisMMD, from the text alone."""
    from deixis.evals.runner import sample
    from deixis.evals.triage.evaluation import evaluate, without_pictures
    from deixis.evals.triage.splits import read_split
    from deixis.graphs.triage_many import triage_of

    if method == "history":
        from deixis.evals.triage.history_study import HistoryStudy

        refuse_unused(method, pictures=pictures, split=None if split == "test" else split)
        with options.configure() as config:
            study = config.part("experiment", HistoryStudy, "history")
        emit_metrics(options, study.run(data, out, limit, seed), out)
        return
    graph, executor = triage_of(options, **({"use": "zero_shot"} if method == "zero-shot" else {}))
    items = sample(read_split(data, "informative", split), limit, seed)
    items = items if pictures else without_pictures(items)
    emit_metrics(options, evaluate(graph, items, "informative", out, executor), out)


@click.command()
@data_options
@click.option("--method", type=click.Choice(["default", "fusion"]), default="default")
@fusion_options
@common_options
def train_humanitarian(
    options: Options, data: Path, out: Path, seed: int, method: str, **fusion: Any
) -> None:
    """Train a triage classifier on CrisisMMD or a labelled file, and the store's corrections."""
    from deixis.evals.triage.examples import corrected, need_every_label
    from deixis.evals.triage.splits import LABELS, tested_ids, training_items

    if method == "default":
        refuse_unused(method, cnn=fusion["cnn"], finetune=fusion["finetune"])
        train_default_head(options, data, out, seed, fusion["text_encoder"])
        return
    with options.configure() as config:
        corrections = corrections_of(config)
    items = training_items(data, "humanitarian")
    items = corrected(items, "humanitarian", corrections, tested_ids(data))
    need_every_label(items, LABELS["humanitarian"])
    summary = fusion_training(seed=seed, **fusion).train(items, out)
    emit_trained(options, summary, f"--set classifier=fusion --set classifier.head={out}")


@click.command()
@data_options
@click.option(
    "--method",
    type=click.Choice(["default", *HISTORY_METHODS]),
    default="default",
    help="default is the head that train humanitarian makes, which does both tasks. The others "
    "are history models; change their features with --set experiment.KEY=VALUE.",
)
@common_options
def train_informativeness(options: Options, data: Path, out: Path, seed: int, method: str) -> None:
    """Train informative or not on CrisisMMD or a labelled file, and the store's corrections."""
    if method == "default":
        train_default_head(options, data, out, seed)
        return
    from deixis.evals.triage.history_study import HistoryStudy
    from deixis.memory.store import Store

    with options.configure() as config:
        study = config.part("experiment", HistoryStudy, "history")
        store = config.part("store", Store, "sql")
    use = f"--set graph.informativeness=history --set graph.informativeness.head={out}"
    emit_trained(options, study.train(method, data, out, store, seed), use)


@click.command()
@eval_options
@common_options
def eval_signals(
    options: Options, data: Path, out: Path, seed: int, split: str, limit: int | None
) -> None:
    """Urgency, requests, needs and places, on a folder of messages or a file of written posts."""
    from deixis.evals.runner import sample
    from deixis.evals.triage.messages import read_messages, read_written
    from deixis.evals.triage.messages_evaluation import MEASURES, evaluate_messages
    from deixis.graphs.triage_many import triage_of

    graph, executor = triage_of(options)
    if not graph.signals:
        raise click.UsageError("The config's triage has no signals to measure.")
    read = read_written(data) if data.is_file() else read_messages(data, split)
    messages = sample([each for each in read if each.source in MEASURES], limit, seed)
    emit_metrics(options, evaluate_messages(graph, messages, out, executor), out)


@click.command()
@data_options
@click.argument("more", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--start", type=click.Path(exists=True, path_type=Path), help="A head to go on from.")
@click.option("--epochs", type=click.IntRange(min=1), default=4, show_default=True)
@click.option("--limit", type=click.IntRange(min=1), help="Messages in each epoch.")
@common_options
def train_signals(
    options: Options,
    data: Path,
    more: tuple[Path, ...],
    out: Path,
    seed: int,
    start: Path | None,
    epochs: int,
    limit: int | None,
) -> None:
    """Train urgency, requests, needs and places on a folder of messages, and any written posts."""
    from deixis.evals.triage.messages import read_written, training_messages
    from deixis.evals.triage.signals_fitting import finished
    from deixis.evals.triage.signals_training import padded, tuned
    from deixis.models.embedders import MultilingualEmbedder
    from deixis.models.runtime.posts import QuickTagger
    from deixis.tools.triage.signals_head import KIND

    train, held_out = training_messages(data)
    train += [each for path in more for each in read_written(path)]
    train += padded(train, seed)
    encoder = MultilingualEmbedder()
    arrays = tuned(train, encoder, epochs, limit, seed, start).arrays()
    head = finished(QuickTagger(encoder.name, arrays), train, held_out)
    head.saved().write(out, KIND)
    summary = {"messages": len(train), "held_out": len(held_out), "set_aside": head.set_aside}
    emit_trained(options, summary, f"--set signals.head={out}")
