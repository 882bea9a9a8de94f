"""Tuning an encoder so that a post lies near the words for its topics, and far from others."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import yaml
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from deixis.agents import crisis
from deixis.evals.labelled_lines import Labelled, read_labelled
from deixis.evals.reading.varying import mistyped
from deixis.evals.tuning import LEARNING_RATE, descend
from deixis.language.spelling import parts_of_speech
from deixis.language.tokens import words
from deixis.memory.record import chunks
from deixis.models.adapters import TopicEncoder
from deixis.models.embedders import SentenceEmbedder
from deixis.models.heads import SavedHead
from deixis.models.topics import KIND, MIDPOINT, SCALE

FOLDER = Path(crisis.__file__).with_name("topics")
BATCH, OWN_WORDS = 24, 24
"""Posts in a step, and how many of their own nouns stand as topics, so that rare ones are kept."""


def train_topics(
    data: Sequence[Path],
    out: Path,
    encoder: SentenceEmbedder,
    epochs: int,
    limit: int | None,
    seed: int,
) -> dict[str, Any]:
    table = yaml.safe_load((FOLDER / "topics.yaml").read_bytes())
    names = {frozenset(key.split()): text.split(" | ") for key, text in table.items()}
    known, draw = set().union(*names), random.Random(seed)
    posts = [
        each
        for path in (*sorted(FOLDER.glob("*.txt")), *data)
        for each in read_labelled(path, known)
    ]
    torch.manual_seed(seed)
    model = TopicEncoder(encoder.encoder)

    def loss(batch: list[Labelled]) -> Tensor:
        held = [set(words(text)) for _, text in batch]
        topics = [
            (draw.choice(said), [bool(covers & own) for own, _ in batch])
            for covers, said in names.items()
        ]
        topics = [each for each in topics if any(each[1]) or draw.random() < 0.3]
        nouns = sorted(
            w for w in set().union(*held) if parts_of_speech().get(w, "")[:2] == "NN" and len(w) > 3
        )
        taken = {word for said in names.values() for name in said for word in words(name)}
        for noun in draw.sample(nouns, min(OWN_WORDS, len(nouns))):
            topics += [] if noun in taken else [(noun, [noun in each for each in held])]
        said = [mistyped(name, draw) if draw.random() < 0.1 else name for name, _ in topics]
        cosines = model(said) @ model([text for _, text in batch]).T
        right = torch.tensor([row for _, row in topics], dtype=cosines.dtype, device=cosines.device)
        return binary_cross_entropy_with_logits(
            SCALE * (cosines - MIDPOINT), right, pos_weight=torch.tensor(3.0)
        )

    count = min(limit or len(posts), len(posts))
    batches = [batch for _ in range(epochs) for batch in chunks(draw.sample(posts, count), BATCH)]
    descend(model, batches, loss, LEARNING_RATE)
    SavedHead({"encoder": encoder.name}, model.arrays()).write(out, KIND)
    return {"posts": len(posts), "topics": len(names)}
