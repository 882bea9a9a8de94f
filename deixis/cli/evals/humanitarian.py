from pathlib import Path
from typing import Any

import click

from deixis.cli.options import Options, common_options, eval_options
from deixis.cli.triage_options import fusion_options, fusion_training, refuse_unused, triage_of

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
def command(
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
    options.emit_metrics(evaluate(graph, items, "humanitarian", out, executor, note), out)
