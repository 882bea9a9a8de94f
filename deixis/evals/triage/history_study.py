"""The experiment that asks whether an author's history helps, and training its models for use."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from deixis.core.errors import UserError, suggest
from deixis.core.files import write_atomically
from deixis.core.fingerprint import fingerprint
from deixis.core.plugin import Plugin
from deixis.evals.runner import Case, Record, run_cases, sample
from deixis.evals.triage import examples, history_report
from deixis.evals.triage.history_data import Corpus, read_annotations
from deixis.evals.triage.history_fitting import Problem, Setting
from deixis.evals.triage.measures import Places, grouped_folds, sharpness
from deixis.evals.triage.splits import LabelledPost, tested_ids
from deixis.memory.store import Store
from deixis.models.heads import SavedHead, prefixed
from deixis.models.post_networks import weights_of
from deixis.tools.triage.base import INFORMATIVENESS
from deixis.tools.triage.history import KIND
from deixis.tools.triage.history_features import FeatureSet

Method = Literal["post", "mean", "lstm", "bilstm", "attention"]
Study = Literal["per_event", "balanced", "left_out", "pictures"]
HURRICANES = ["hurricane_harvey", "hurricane_irma", "hurricane_maria"]
FEWEST_PICTURED = 50
PICTURE_FOLDS = 5


class HistoryStudy(Plugin, FeatureSet):
    """Train and compare models of informativeness with and without the author's history."""

    kind: ClassVar[str] = "experiment"

    methods: list[Method] = Field(default=["post", "mean", "lstm", "attention"], min_length=1)
    events: list[str] | None = None
    """By default Harvey, Irma and Maria, or every event if the data has none of those."""
    studies: list[Study] = ["balanced", "left_out", "pictures"]
    """What to run beside `per_event`, the 80/20 split of each event."""
    history: int = Field(default=10, ge=0, le=1000)
    """How many earlier posts a model reads."""
    candidates: int = Field(default=3, ge=0, le=24)
    """Settings that the random search tries. 0 takes fixed ones."""
    folds: int = Field(default=10, ge=2, le=100)
    trials: int = Field(default=5, ge=1, le=100)
    """Times that each model is trained, from different seeds."""

    def run(self, data: Path, out: Path, limit: int | None = None, seed: int = 0) -> dict[str, Any]:
        """Write each model's predictions, the metrics and the report. It resumes when run again."""
        everything = read_annotations(data)
        posts = [item.post for item in everything]
        events = self._events(everything)
        chosen = sample([item for item in everything if item.post.event in events], limit, seed)
        pictured = sample([item for item in everything if item.post.images], limit, seed)
        runner = _Runs(self, seed, *(Corpus.of(x, posts, self.history) for x in (chosen, pictured)))
        cases = [Case(" ".join(job), job) for job in runner.jobs(events)]
        labels = [[item.id, item.label, item.group, item.post.text] for item in everything]
        settings = [self, seed, limit, fingerprint(labels), len(pictured)]
        runs = run_cases(runner.work, cases, out, settings, name="runs")
        for run in (run for run in runs if run["status"] == "failed"):
            raise UserError(f"{run['id']}: {run['detail']}")
        rows = [row for run in runs if run["study"] == "per_event" for row in _lines(run)]
        write_atomically(out / "predictions.jsonl", "".join(f"{json.dumps(r)}\n" for r in rows))
        return history_report.write(runs, out)

    def train(self, method: str, data: Path, out: Path, store: Store, seed: int) -> dict[str, Any]:
        """Fit one model on every event, less the official test tweets, and save it."""
        tested, corrections = tested_ids(data), store.corrections()
        items = [item for item in read_annotations(data) if item.id not in tested]
        others = [item.post for item in items]
        for post in corrections:
            others += store.history(post.author, post.time, self.history)
        items = examples.corrected(items, "informative", corrections, tested)
        examples.need_every_label(items, INFORMATIVENESS)
        corpus = Corpus.of(items, [post for post in others if post.id not in tested], self.history)
        pictures = sum(bool(item.post.images) for item in items) >= FEWEST_PICTURED
        train, held = grouped_folds(corpus.truth, corpus.groups.tolist(), 5, seed, False)[0]
        raw = self.raw(corpus.posts, pictures)
        problem = Problem.of(corpus, raw, train, self.features == "classic", pictures)
        setting = problem.search(method, train, self.candidates, self.folds, seed)
        network = problem.fit(method, setting, train, seed)
        features = {name: getattr(self, name) for name in FeatureSet.model_fields}
        about = {
            "network": problem.shape(method, setting),
            "features": {**features, "glove": self.glove and str(self.glove.absolute())},
            "terms": problem.reduction.terms,
            "history": self.history,
            "sharpness": sharpness(problem.logits(network, held), problem.truth[held]),
        }
        arrays = prefixed("network", weights_of(network))
        SavedHead(about, arrays | prefixed("reduction", problem.reduction.arrays)).write(out, KIND)
        return {
            "trained": f"the history model {method}",
            "out": str(out),
            "posts": len(items),
            "corrections": examples.count_corrections(items),
            "reads_pictures": pictures,
            "setting": setting._asdict(),
        }

    def _events(self, items: Sequence[LabelledPost]) -> list[str]:
        found = sorted({item.post.event for item in items})
        for event in set(self.events or ()) - set(found):
            raise UserError(f'The data has no event "{event}". {suggest(event, found)}')
        return self.events or [event for event in HURRICANES if event in found] or found


@dataclass
class _Runs:
    """The study's runs. Each is one method in one study on one event."""

    study: HistoryStudy
    seed: int
    corpus: Corpus
    pictured: Corpus

    def __post_init__(self) -> None:
        self._kept: dict[Any, Any] = {}

    def jobs(self, events: Sequence[str]) -> Iterator[tuple[str, str, str]]:
        wanted = dict.fromkeys(["per_event", *self.study.studies])
        for name in wanted:
            if name == "pictures":
                enough = len(self.pictured.items) >= FEWEST_PICTURED
                cells = ["text only", "text and pictures"] if enough else []
            else:
                cells = [] if name == "left_out" and len(events) < 2 else list(events)
            yield from ((name, cell, method) for cell in cells for method in self.study.methods)

    def work(self, job: tuple[str, str, str]) -> Record:
        name, cell, method = job
        corpus = self.pictured if name == "pictures" else self.corpus
        trials, tested, priors = [], [], []
        for fold, (train, test) in enumerate(self._splits(name, cell)):
            problem = self._problem(corpus, name, cell, fold, train)
            setting = self._setting(name, cell, method, problem, train)
            seeds = range(self.seed, self.seed + self.study.trials)
            networks = (problem.fit(method, setting, train, s, name == "balanced") for s in seeds)
            trials.append([problem.predict(network, test) for network in networks])
            tested += test.tolist()
            priors.append(problem.truth[train].mean())
        return {
            "status": "answered",
            "study": name,
            "cell": cell,
            "method": method,
            "setting": setting._asdict(),
            "prior": np.mean(priors),
            "ids": [corpus.items[at].id for at in tested],
            "groups": corpus.groups[tested],
            "history_lengths": [len(corpus.threads[at]) - 1 for at in tested],
            "truth": corpus.truth[tested],
            "prediction": np.hstack(trials).round(5),
        }

    def _splits(self, name: str, cell: str) -> list[tuple[Places, Places]]:
        if name == "pictures":
            groups = self.pictured.groups.tolist()
            return grouped_folds(self.pictured.truth, groups, PICTURE_FOLDS, self.seed)
        groups = self.corpus.groups
        inside = np.array([item.post.event == cell for item in self.corpus.items])
        own = np.flatnonzero(inside)
        if name == "left_out":
            return [(np.flatnonzero(~inside & ~np.isin(groups, groups[own])), own)]
        truth = self.corpus.truth[own]
        train, test = grouped_folds(truth, groups[own].tolist(), 5, self.seed, False)[0]
        return [(own[train], own[test])]

    def _problem(self, corpus: Corpus, name: str, cell: str, fold: int, train: Places) -> Problem:
        pictured = name == "pictures"
        if pictured not in self._kept:
            self._kept[pictured] = self.study.raw(corpus.posts, pictured)
        key = (name, cell, fold)
        if key not in self._kept:
            classic, sees = self.study.features == "classic", cell == "text and pictures"
            self._kept[key] = Problem.of(corpus, self._kept[pictured], train, classic, sees)
        problem: Problem = self._kept[key]
        return problem

    def _setting(self, name: str, cell: str, method: str, problem: Problem, train: Any) -> Setting:
        """An event's own search serves its two 80/20 studies. In the others it would leak."""
        if name not in ("per_event", "balanced"):
            return Setting()
        if (cell, method) not in self._kept:
            numbers = (self.study.candidates, self.study.folds, self.seed)
            self._kept[cell, method] = problem.search(method, train, *numbers)
        setting: Setting = self._kept[cell, method]
        return setting


def _lines(run: Record) -> Iterator[Record]:
    chances = np.mean(run["prediction"], 0).tolist()
    for id, truth, chance in zip(run["ids"], run["truth"], chances, strict=True):
        yield {
            "id": id,
            "method": run["method"],
            "status": "answered",
            "prediction": INFORMATIVENESS[chance < 0.5],
            "truth": INFORMATIVENESS[not truth],
            "informative_probability": chance,
        }
