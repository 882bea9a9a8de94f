"""Running a grid of multiple-choice methods on a data set, and fitting their thresholds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from deixis.configs.config import Config
from deixis.core.errors import UserError
from deixis.core.execution import Executor
from deixis.core.fingerprint import fingerprint
from deixis.evals.choice.answering import Contestant, answer_all, calibrate, draw_examples
from deixis.evals.choice.datasets import Item, Splits, open_splits, pick_split
from deixis.evals.choice.grid import Cell, Grid
from deixis.evals.choice.hub import hub_splits, is_on_hub
from deixis.evals.choice.metrics import measure
from deixis.evals.choice.page import write_report
from deixis.evals.runner import sample, write_metrics
from deixis.graphs.choose import Choose
from deixis.graphs.methods import method_config
from deixis.models.base import Model, with_models
from deixis.tools.elimination.conformal import Calibration, Conformal

FIT_LIMIT = 1000
"""The most held-out questions that a threshold is fitted on. More would hardly move it."""

Configure = Callable[..., Config]
"""Takes presets and overrides, and returns them as a config together with the user's own."""


@dataclass
class ChoiceExperiment:
    data: str
    """A path, or a data set's name on the Hugging Face Hub."""
    out: Path
    cells: Sequence[Cell]
    configure: Configure
    seed: int = 0

    def __post_init__(self) -> None:
        self.graphs: dict[str, Choose] = {}
        self.to_fit: list[str] = []
        shared: dict[str, Model] = {}
        for cell in self.cells:
            overrides = {**cell.overrides, **({"model": cell.model} if cell.model else {})}
            with method_config(self.configure, cell.method, **overrides) as config:
                graph = config.part("graph", Choose, "choose")
                self.executor = config.part("executor", Executor, "local")
                config.part("experiment", Grid, "grid")
            # Cells that name the same model share it, and so its budget and rate limit.
            self.graphs[cell.name] = with_models(
                graph, lambda model: shared.setdefault(fingerprint(model), model)
            )
            # The default is measured as it ships; a conformal step that was asked for is fitted.
            asked = config.gives("choose", "eliminator")
            if asked and isinstance(graph.eliminator, Conformal) and not graph.eliminator.fit:
                self.to_fit.append(cell.name)

    @cached_property
    def splits(self) -> Splits:
        if Path(self.data).exists():
            return open_splits(Path(self.data))
        if not is_on_hub(self.data):
            raise UserError(f"{self.data}: no such file or folder.")
        return hub_splits(self.data)

    def evaluate(
        self, split: str, limit: int | None, pictures_only: bool, circular: bool = False
    ) -> dict[str, Any]:
        split = pick_split(self.splits, split)
        items = self._items(split, limit, pictures_only)
        contestants = self._contestants(split)
        held_out = (name for name in ("val", "dev") if name in self.splits and name != split)
        fitted_on = next(held_out, None) if self.to_fit else None
        if fitted_on:
            unfitted = {name: contestants[name] for name in self.to_fit}
            for name, fit in self._fit(unfitted, fitted_on, FIT_LIMIT, pictures_only).items():
                saved = fit.save(self.out / "fits" / fingerprint(name)[:8])
                graph = self.graphs[name]
                assert graph.eliminator
                fitted = graph.replaced(eliminator=graph.eliminator.replaced(fit=saved))
                contestants[name] = replace(contestants[name], graph=fitted)
        cells = answer_all(contestants, items, self.out, self.executor)
        copies = {}
        if circular or any(item.copies for item in items):
            turned = [replace(copy, id=item.id) for item in items for copy in item.rotated()]
            copies = answer_all(contestants, turned, self.out, self.executor, "circular")
        promises = {
            name: each.graph.eliminator.coverage
            for name, each in contestants.items()
            if isinstance(each.graph.eliminator, Conformal)
        }
        configs = {name: each.graph.spec() for name, each in contestants.items()}
        about = {"split": split, "threshold_fitted_on": fitted_on, "configs": configs}
        metrics = write_metrics(self.out, {**measure(cells, copies, promises), **about})
        write_report(metrics, cells, self.out)
        return metrics

    def train(self, split: str | None, limit: int | None) -> Calibration:
        """Fit every cell's scorer, and save the fits as one file."""
        if split is None and set(self.splits) == {"train", "test"}:
            split = "train"
        split = pick_split(self.splits, split or ("val" if len(self.splits) > 1 else "test"))
        fits = list(self._fit(self._contestants(split), split, limit or FIT_LIMIT, False).values())
        merged = {key: truth for fit in fits for key, truth in fit.truth_probabilities.items()}
        calibration = Calibration(data=fits[0].data, truth_probabilities=merged)
        calibration.save(self.out)
        return calibration

    def _items(self, split: str, limit: int | None, pictures_only: bool) -> list[Item]:
        items = self.splits[split]()
        items = [item for item in items if item.pictures or item.problem or not pictures_only]
        if not items:
            raise UserError(f"The {split} split has no questions with pictures.")
        return sample(items, limit, self.seed)

    def _contestants(self, asked: str) -> dict[str, Contestant]:
        """Each cell's graph, with examples from the train split, or else from the nearest."""
        source = next(name for name in ("train", "dev", "val", asked) if name in self.splits)
        pool = self.splits[source]() if any(cell.shots for cell in self.cells) else []
        contestants = {}
        for cell in self.cells:
            graph = self.graphs[cell.name]
            examples = draw_examples(pool, cell.shots, cell.seed, spare=source == asked)
            if any(example.pictures for example in examples) and hasattr(graph.scorer, "model"):
                graph.scorer.model.need("several_pictures", "Few-shot with pictures")
            contestants[cell.name] = Contestant(graph, cell.shots, examples)
        return contestants

    def _fit(
        self, contestants: dict[str, Contestant], split: str, limit: int, pictures_only: bool
    ) -> dict[str, Calibration]:
        items = self._items(split, limit, pictures_only)
        description = f"the {split} split of {Path(self.data).resolve().name}"
        return calibrate(contestants, items, description, self.out, self.executor)
