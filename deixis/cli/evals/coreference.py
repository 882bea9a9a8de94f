"""deixis eval coreference"""

from pathlib import Path
from typing import Any

import click

from deixis.cli.options import Options, common_options, eval_options
from deixis.cli.simmc_options import coreference_options


@click.command()
@eval_options
@coreference_options
@common_options
def command(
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
    options.emit_metrics(metrics, out)
