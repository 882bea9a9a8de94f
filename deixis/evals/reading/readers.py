"""An assistant's reader, from its example messages, public data and a user's own messages."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from zlib import crc32

import torch
import yaml

from deixis import agents
from deixis.core.errors import UserError
from deixis.evals.reading.calibration import calibrate
from deixis.evals.reading.examples import Example, read_examples
from deixis.evals.reading.public import SOURCES, public_examples
from deixis.evals.reading.training import fit
from deixis.evals.reading.varying import Fillers, filled, varied
from deixis.evals.tuning import LEARNING_RATE
from deixis.language.readings import Labels
from deixis.models.embedders import SentenceEmbedder
from deixis.models.heads import SavedHead
from deixis.models.tagger import Tagger
from deixis.tools.reading import KIND

HELD_OUT = 16
"""One in this many of the shipped examples is kept for fitting the cut-offs."""
OWN_WEIGHT = 4
"""How often an epoch sees each of a user's own messages."""


@dataclass(frozen=True)
class Corpus:
    labels: Labels
    fillers: Fillers
    train: list[Example]
    held_out: list[Example]

    @classmethod
    def of(cls, assistant: str) -> Self:
        folder = Path(agents.__file__).parent / assistant / "examples"
        labels = Labels(**yaml.safe_load((folder / "labels.yaml").read_bytes()))
        fillers = Fillers(**yaml.safe_load((folder / "fillers.yaml").read_bytes()))
        train, held_out, draw = [], [], random.Random(0)
        for path in sorted(folder.glob("*.txt")):
            for example in read_examples(path, labels, fillers.placeholders):
                if crc32(example.text.encode()) % HELD_OUT:
                    train.append(example)
                else:
                    held_out.append(filled(example, fillers, draw))
        return cls(labels, fillers, train, held_out)


def train_reader(
    assistant: str,
    data: Sequence[Path],
    out: Path,
    encoder: SentenceEmbedder,
    start: Path | None,
    epochs: int,
    limit: int | None,
    seed: int,
    keep: float = 0,
) -> dict[str, Any]:
    """`data` are files of a user's own messages, and folders of those or of public data sets.

    `keep` is the share of the `start` head that is mixed back in, so that less is forgotten.
    """
    corpus, draw = Corpus.of(assistant), random.Random(seed)
    folders = [path for path in data if path.is_dir()]
    files = [
        each for path in data for each in (sorted(path.glob("*.txt")) if path.is_dir() else [path])
    ]
    known = corpus.fillers.placeholders
    own = [each for path in files for each in read_examples(path, corpus.labels, known)]
    public = list(public_examples(folders, assistant))
    if data and not (own or public):
        names = ", ".join(source.file for source in SOURCES[assistant])
        raise UserError(f"{data[0]} holds no labelled messages, and none of {names}.")
    plan = []
    for _ in range(epochs):
        examples = draw.sample(corpus.train, min(limit or len(corpus.train), len(corpus.train)))
        for source, written in public:
            examples += draw.sample(written, min(source.drawn, len(written)))
        plan.append(list(varied([*examples, *own * OWN_WEIGHT], corpus.fillers, draw)))
    torch.manual_seed(seed)
    tagger = Tagger(encoder.encoder, corpus.labels)
    if start:
        head = SavedHead.read(start, KIND)
        if head.about["assistant"] != assistant:
            raise UserError(f"{start} is not for the {assistant} assistant.")
        tagger.take_over(head.arrays, Labels(**head.about["labels"]))
    fit(tagger, plan, draw, LEARNING_RATE / (2 if start else 1))
    if start and keep:
        new = tagger.arrays()
        tagger.take_over(head.arrays, Labels(**head.about["labels"]))
        tagger.take({k: keep * old + (1 - keep) * new[k] for k, old in tagger.arrays().items()})
    tagger.take(arrays := tagger.arrays())  # Cut-offs are fitted at the precision that is saved.
    fitted = calibrate(tagger, corpus.held_out)
    about = {"assistant": assistant, "encoder": encoder.name, "labels": corpus.labels.model_dump()}
    SavedHead(about | fitted, arrays).write(out, KIND)
    counts = {"examples": len(corpus.train), "own": len(own)}
    return counts | {"public": [source.file for source, _ in public]} | fitted
