"""Tuning the tagger on labelled messages."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from deixis.evals.reading.examples import NO_ROLE, Example
from deixis.evals.tuning import LEARNING_RATE, batched, descend
from deixis.language.readings import Labels, units
from deixis.models.tagger import Tagger

SMOOTHING = 0.02
UNKNOWN = -100


class Target(NamedTuple):
    """One request: its words, and their labels."""

    words: slice
    act: int
    roles: list[int]
    flags: list[float] | None


def targets(example: Example, labels: Labels) -> list[Target]:
    words, found, start = units(example.text), [], 0
    roles = {role: at for at, role in enumerate((*labels.roles, NO_ROLE))}
    for request in example.requests:
        letters = [roles.get(role, UNKNOWN) for text, role in request.pieces for _ in text]
        own = [at for at, word in enumerate(words) if 0 <= word.start - start < len(letters)]
        flags = request.flags
        found.append(
            Target(
                slice(own[0], own[-1] + 1),
                labels.acts.index(request.act),
                [letters[words[at].start - start] for at in own],
                None if flags is None else [float(flag in flags) for flag in labels.flags],
            )
        )
        start += len(letters) + 1
    return found


def fit(
    tagger: Tagger,
    epochs: Sequence[Sequence[Example]],
    draw: random.Random,
    learning_rate: float = LEARNING_RATE,
) -> None:
    batches = [
        batch
        for examples in epochs
        for batch in batched(tagger, examples, [each.text.lower() for each in examples], draw)
    ]

    def loss(batch: list[Example]) -> Tensor:
        return _loss(
            tagger, batch, [e.context or draw.choice(tagger.labels.contexts) for e in batch]
        )

    descend(tagger, batches, loss, learning_rate)


def _loss(tagger: Tagger, batch: Sequence[Example], contexts: Sequence[str]) -> Tensor:
    logits, losses = tagger([each.text for each in batch], contexts), []
    for example, *rows in zip(batch, *logits, strict=True):
        for target in targets(example, tagger.labels):
            acts, starts, roles, flags = (each[target.words].cpu() for each in rows)
            # Each word learns the act, to split the message by, and so does their mean.
            both = torch.stack([acts, acts.mean(0).expand_as(acts)]).flatten(0, 1)
            right = torch.full((len(both),), target.act)
            losses.append(cross_entropy(both, right, label_smoothing=SMOOTHING))
            first = (torch.arange(len(starts)) == 0).float()
            losses.append(_binary(starts[:, 0], first))
            losses.append(cross_entropy(roles, torch.tensor(target.roles), reduction="sum") / 4)
            if target.flags is not None:
                losses.append(_binary(flags.amax(0), torch.tensor(target.flags)) / 2)
    return torch.stack(losses).sum() / len(batch)


def _binary(logits: Tensor, right: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, right, reduction="sum")
