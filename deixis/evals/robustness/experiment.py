"""Putting originals and their perturbations to several systems, side by side."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from deixis.configs.config import Config
from deixis.core.errors import UserError
from deixis.core.execution import Executor
from deixis.evals.robustness import sets
from deixis.evals.robustness.examples import Examples, LabelledText, Task, read_examples, stratified
from deixis.evals.robustness.metrics import pairs_of, random_baseline, system_metrics
from deixis.evals.robustness.page import write_report
from deixis.evals.robustness.sets import KINDS, ORIGINAL, Variant
from deixis.evals.robustness.systems import System, system_of
from deixis.evals.runner import Case, Record, run_cases, write_metrics
from deixis.graphs.perturb import Perturb


@dataclass(frozen=True, kw_only=True)
class RobustnessExperiment:
    examples: Examples
    out: Path
    source: Perturb | Path
    """The graph that writes the perturbations, or a table that has them."""
    kinds: Sequence[str] = ()
    """By default the built-in ones, or all that the table has."""
    limit: int | None = None
    seed: int = 0
    worst_of: int = 1
    executor: Executor | None = None

    def perturbations(self) -> tuple[list[LabelledText], list[Variant], Record]:
        """The sample, its variants, and counts of what a table and the data do not share."""
        rows = self.examples.rows
        if isinstance(self.source, Perturb):
            sample = stratified(rows, self.limit, self.seed)
            kinds = list(dict.fromkeys(self.kinds or KINDS))
            made = sets.generate_set(
                self.source,
                sample,
                kinds,
                self.out,
                seed=self.seed,
                variants=self.worst_of,
                executor=self.executor,
            )
            return sample, made, {}
        if self.worst_of > 1:
            raise UserError("Leave out --worst-of: the worst of a table's rows for an id counts.")
        variants, strangers = sets.read_set(self.source, rows, self.kinds)
        listed = {variant.id for variant in variants}
        sample = stratified([row for row in rows if row.id in listed], self.limit, self.seed)
        kept = {example.id for example in sample}
        unmatched = {"not_in_table": len(rows) - len(listed), "not_in_data": len(strangers)}
        return sample, [variant for variant in variants if variant.id in kept], unmatched

    def run(self, systems: Mapping[str, System], export: Path | None = None) -> Record:
        """Write the predictions, metrics and report. The first system's figures are on top."""
        sample, variants, unmatched = self.perturbations()
        records = self._answers(systems, sample, variants)
        generated = sets.summary(variants)
        pairs = {
            name: pairs_of(sample, [record for record in records if record["system"] == name])
            for name in systems
        }
        results = {name: system_metrics(pairs[name], list(generated)) for name in systems}
        first = next(iter(systems))
        metrics = {
            "task": self.examples.task,
            **results[first],
            "perturbation_pass_rate": sum(bool(v.text) for v in variants) / len(variants),
            **unmatched,
            "perturbations": generated,
            "random": random_baseline(sample, self.examples.classes),
            "systems": results,
        }
        metrics = write_metrics(self.out, metrics)
        write_report(self.out, metrics, sample, variants, pairs)
        if export:
            worst = [
                Variant(pair.example.id, kind, pair.after["text"])
                for kind in generated
                for pair in pairs[first].get(kind, [])
            ]
            sets.export(export, sample, worst)
        return metrics

    def _answers(
        self,
        systems: Mapping[str, System],
        sample: Sequence[LabelledText],
        variants: Sequence[Variant],
    ) -> list[Record]:
        texts = {example.id: {(ORIGINAL, example.text): None} for example in sample}
        for variant in variants:
            if variant.text:
                texts[variant.id][variant.kind, variant.text] = None
        # All of an example's cases come in a row, while a local model still has its picture.
        cases = [
            Case(
                example.id,
                (name, system.identity, example, text),
                {"system": name, "kind": kind, "label": example.label, "text": text},
            )
            for example in sample
            for kind, text in texts[example.id]
            for name, system in systems.items()
        ]
        return run_cases(
            partial(_answer, systems, self.examples.classes),
            cases,
            self.out,
            self.examples.classes,
            executor=self.executor,
            # A user's function is not known to be safe in threads.
            concurrency=min(system.concurrency for system in systems.values()),
        )


def _answer(
    systems: Mapping[str, System], classes: Sequence[str], case: tuple[str, str, LabelledText, str]
) -> Record:
    name, _, example, text = case
    return systems[name].answer(example, text, classes)


def evaluate(
    systems: Mapping[str, Any],
    data: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    perturbations: str | os.PathLike[str] | None = None,
    generator: Any = None,
    task: Task | None = None,
    split: str = "test",
    **settings: Any,
) -> Record:
    """`deixis eval robustness` from Python. `settings` are the other fields of the experiment."""
    if not systems:
        raise UserError("Give at least one system, as {name: graph, model or function}.")
    with Config(overrides={"generator": generator} if generator else {}) as config:
        source = (
            Path(perturbations) if perturbations else config.part("perturb", Perturb, "perturb")
        )
    examples = read_examples(Path(data), task, split)
    experiment = RobustnessExperiment(examples=examples, out=Path(out), source=source, **settings)
    return experiment.run({name: system_of(given, examples) for name, given in systems.items()})
