from pathlib import Path
from typing import Any

import click

from deixis.cli import triage_options as shared
from deixis.cli.options import Options, common_options, data_options


@click.command()
@data_options
@click.option("--method", type=click.Choice(["default", "fusion"]), default="default")
@shared.fusion_options
@common_options
def command(options: Options, data: Path, out: Path, seed: int, method: str, **fusion: Any) -> None:
    """Train a triage classifier on CrisisMMD or a labelled file, and the store's corrections."""
    from deixis.evals.triage.examples import corrected, need_every_label
    from deixis.evals.triage.splits import LABELS, tested_ids, training_items

    if method == "default":
        shared.refuse_unused(method, cnn=fusion["cnn"], finetune=fusion["finetune"])
        shared.train_default_head(options, data, out, seed, fusion["text_encoder"])
        return
    with options.configure() as config:
        corrections = shared.corrections_of(config)
    items = training_items(data, "humanitarian")
    items = corrected(items, "humanitarian", corrections, tested_ids(data))
    need_every_label(items, LABELS["humanitarian"])
    summary = shared.fusion_training(seed=seed, **fusion).train(items, out)
    shared.emit_trained(options, summary, f"--set classifier=fusion --set classifier.head={out}")
