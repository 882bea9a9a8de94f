"""Training the resolver's network, and fitting its cut-off."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from deixis.core.boxes import Floats, area, iou
from deixis.core.errors import SetupError, UserError
from deixis.core.picture import Picture
from deixis.core.progress import progress
from deixis.core.reference import SceneReference
from deixis.evals.grounding.drills import Drill, drills
from deixis.evals.grounding.evaluation import RIGHT_AT, read_cases
from deixis.evals.runner import Case, Record
from deixis.evals.statistics import proportion_interval
from deixis.graphs.resolve import Resolve
from deixis.tools.referring.evidence import FINDER, Evidence
from deixis.tools.referring.ranker import Ranker
from deixis.tools.referring.scorer import WordScorer, left_open, read
from deixis.tools.referring.search import ObjectSearch

STEPS, BATCH, LEARNING_RATE = 2000, 64, 0.01
WRITTEN = 3
"""For how many drills a phrase that a person wrote counts."""
NO_FINDER = 0.15
"""How often a phrase is learned without the finder's opinion, which a config may turn off."""


class Lesson(NamedTuple):
    evidence: Evidence
    right: Floats
    """A row for each thing that may be meant, of which boxes are right. None, if it isn't there."""
    shares: Floats


def train(graph: Resolve, data: Path, out: Path, seed: int = 0) -> Record:
    """Learn from `data/train`, and fit the cut-off on `data/dev`."""
    if not (isinstance(graph.coreference, WordScorer) and graph.coreference.embedder):
        raise SetupError("The resolver is the head of the scorer `scenes`, with an embedder.")
    scorer, encoder = graph.coreference, graph.coreference.embedder.name
    learned, held_out = (_by_photo(data / split) for split in ("train", "dev"))
    draw = random.Random(seed)
    lessons = [
        lesson
        for path, cases in progress(learned.items(), "Photos", len(learned))
        for lesson in lessons_of(graph, scorer, Picture.open(path), cases, draw)
    ]
    ranker, about = fit(lessons, seed), {"encoder": encoder, "finder": bool(scorer.finder)}
    ranker.save(out, held_out=[], **about)
    trained, truths, hits = scorer.replaced(head=out), [], []
    for cases in progress(held_out.values(), "Held-out photos", len(held_out)):
        for case in cases:
            choice = _choice(graph, case.input)
            boxes = [each.box or (0, 0, 0, 0) for each in choice.candidates]
            right = iou(case.fields["boxes"], boxes)[0] >= RIGHT_AT
            scores = trained.probabilities(choice)
            truths.append(round(float((scores * right).max(initial=0)), 4))
            hits.append(truths[-1] > 0 and bool(right[scores.argmax()]))
    ranker.save(out, held_out=truths, **about)
    intervals = {"accuracy": proportion_interval(sum(hits), len(hits))}
    counts = {"phrases": sum(map(len, learned.values())), "n": len(hits)}
    return {**counts, "accuracy": float(np.mean(hits)), "intervals": intervals}


def _by_photo(folder: Path) -> dict[Path, list[Case]]:
    if not (folder / "expressions.jsonl").is_file():
        raise UserError(f"{folder.parent} needs train/ and dev/, each with an expressions.jsonl.")
    photos = defaultdict(list)
    for case in read_cases(folder):
        if case.fields["sort"] == "expression":
            photos[case.input["image"]].append(case)
    if not photos:
        raise UserError(f"{folder / 'expressions.jsonl'} is empty.")
    return photos


def _choice(graph: Resolve, given: Record) -> SceneReference:
    return cast(SceneReference, graph.described(given)["choice"])


def lessons_of(
    graph: Resolve, scorer: WordScorer, picture: Picture, cases: Sequence[Case], draw: random.Random
) -> Iterator[Lesson]:
    scene = _choice(graph, {"image": picture, "utterance": "it"}).scene
    ids = [each.id for each in scene.in_sight]
    # A mention of anything at all teaches that words of their own outweigh it.
    written = [
        Drill(e.fields["phrase"], e.fields["boxes"], (*draw.sample(ids, draw.random() < 0.2),))
        for e in cases
        if ids
    ]
    made = (*written, *drills(scene, picture, graph.finder, draw))
    for at, (text, boxes, mentioned) in enumerate(made):
        history = [{"mentioned": mentioned}, *[{"mentioned": ids[:1]}] * (draw.random() < 0.3)]
        given = {"image": picture, "scene": scene, "utterance": text}
        choice = _choice(graph, given | {"history": history if mentioned else []})
        search = ObjectSearch(replace(choice, wanted=1))
        for phrase in read(text, search.vocabulary).phrases[:1]:
            for among in left_open(search, phrase, search.scores(phrase) >= 0.5):
                right = iou(boxes, search.boxes[among]) >= RIGHT_AT
                if right.any(1).all():
                    shares = area(boxes) / (area(boxes).sum() or 1)
                    evidence = scorer.evidence(search, phrase, among)
                    lesson = Lesson(evidence, right.astype(float), shares)
                    yield from [lesson] * (WRITTEN if at < len(written) else 1)


def fit(lessons: Sequence[Lesson], seed: int) -> Ranker:
    torch.manual_seed(seed)
    draw, first = np.random.default_rng(seed), lessons[0].evidence
    usual = np.mean([each.evidence.wording for each in lessons], axis=0)
    ranker = Ranker(first.names, len(first.cues), first.layout.shape[1], len(usual))
    ranker.usual_wording[:] = torch.tensor(usual)
    optimiser = torch.optim.Adam(ranker.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, STEPS)
    penalties = {"direct": 1e-3, "hidden": 3e-4, "by_cues": 3e-4, "by_wording": 1e-2}
    weights = [(penalties[n.split(".")[0]], w) for n, w in ranker.named_parameters() if w.ndim > 1]
    of_the_finder = torch.tensor([name.startswith(FINDER) for name in first.names])
    for _ in range(STEPS):
        some = [lessons[at] for at in draw.integers(len(lessons), size=BATCH)]
        batch = ranker.batch([each.evidence for each in some])
        batch.looks.masked_fill_((torch.rand(BATCH, 1, 1) < NO_FINDER) & of_the_finder, 0)
        meant = [
            e.right[draw.choice(len(e.shares), p=e.shares)] if len(e.shares) else e.right.sum(0)
            for e in some
        ]
        right = pad_sequence([torch.tensor(each).float() for each in meant], batch_first=True)
        logits, by_looks, there = ranker(batch)
        loss = binary_cross_entropy_with_logits(there, right.amax(1))
        for own, share in ((logits, 1), (by_looks, 0.3)):
            # A floor under the probability keeps a mislabelled phrase from counting for much.
            loss -= share * (((own.softmax(1) * right).sum(1) + 0.003).log() * right.amax(1)).mean()
        optimiser.zero_grad()
        (loss + sum(penalty * each.square().sum() for penalty, each in weights)).backward()
        optimiser.step()
        schedule.step()
    return ranker.eval()
