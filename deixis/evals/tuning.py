"""What tuning any adapted encoder takes: batches and gradient descent."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn
from transformers import get_linear_schedule_with_warmup

from deixis.core.progress import progress
from deixis.memory.record import chunks
from deixis.models.adapters import AdaptedEncoder

BATCH = 32
LEARNING_RATE = 1.5e-3
OUTPUT_RATE = 2
"""How much faster than the adapters the layers outside the encoder learn."""
Batch = TypeVar("Batch")
Item = TypeVar("Item")


def batched(
    model: AdaptedEncoder, items: Sequence[Item], texts: list[str], draw: random.Random
) -> list[list[Item]]:
    """Batches in random order. Texts of like length share one, so little of it is padding."""
    counts = model.tokens(texts).attention_mask.sum(1).tolist()
    order = sorted(range(len(items)), key=lambda at: counts[at] + 2 * draw.random())
    batches = list(chunks([items[at] for at in order], BATCH))
    return draw.sample(batches, len(batches))


def descend(
    model: AdaptedEncoder, batches: Sequence[Batch], loss: Callable[[Batch], Tensor], rate: float
) -> None:
    learned = [each for each in model.parameters() if each.requires_grad]
    inner = {id(each) for each in model.model.parameters()}
    groups = [
        {"params": [each for each in learned if id(each) in inner]},
        {"params": [each for each in learned if id(each) not in inner], "lr": OUTPUT_RATE * rate},
    ]
    optimiser = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 16, len(batches))
    model.train()
    for batch in progress(batches, "Training"):
        loss(batch).backward()
        nn.utils.clip_grad_norm_(learned, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.eval()
