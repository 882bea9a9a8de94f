"""A small two-stream transformer in the manner of LXMERT (Tan and Bansal, 2019).

The language stream holds the dialogue's words and one token for each object's description. The
vision stream holds one token for each object's box, counter and visual features. Each stream
attends to itself, then to the other, and an object's two tokens together give its logit.
"""

from collections.abc import Mapping
from math import ceil

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from deixis.core.progress import progress

WIDTH, HEADS = 64, 4
Batch = Mapping[str, Tensor]


class _Block(nn.Module):
    """Attention over a context, then a feed-forward layer."""

    def __init__(self) -> None:
        super().__init__()
        self.norm, self.inner_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.query, self.out = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.key_value = nn.Linear(WIDTH, 2 * WIDTH)
        self.feed = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))

    def forward(self, tokens: Tensor, context: Tensor, present: Tensor) -> Tensor:
        query = self.query(self.norm(tokens))
        key, value = self.key_value(self.norm(context)).chunk(2, -1)
        query, key, value = (
            each.unflatten(-1, (HEADS, -1)).transpose(1, 2) for each in (query, key, value)
        )
        seen = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
        tokens = tokens + self.out(seen.transpose(1, 2).flatten(2))
        return tokens + self.feed(self.inner_norm(tokens))


class CrossModal(nn.Module):
    """Reads, per turn: `words` and `places` [word]; `descriptions` and `vision` [object, feature];
    `present` [object]. Word 0 is padding, and word 1 stands for any rare word."""

    def __init__(self, words: int, places: int, description: int, vision: int) -> None:
        super().__init__()
        self.words, self.places = nn.Embedding(words, WIDTH), nn.Embedding(places, WIDTH)
        for embedding in (self.words, self.places):
            nn.init.normal_(embedding.weight, std=0.1)
        self.description = nn.Sequential(
            nn.Linear(description, 2 * WIDTH),
            nn.ReLU(),
            nn.Dropout(0.15),
            nn.Linear(2 * WIDTH, WIDTH),
        )
        self.vision = nn.Linear(vision, WIDTH)
        self.language_self, self.vision_self = _Block(), _Block()
        self.cross, self.joint = _Block(), _Block()
        self.logit = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 1))

    def forward(self, batch: Batch) -> Tensor:
        length = int((batch["words"] > 0).sum(1).max())
        words, present = batch["words"][:, :length], batch["present"]
        said = words > 0
        if self.training:
            words = words.masked_fill(torch.rand(words.shape) < 0.15, 1)
        dialogue = self.words(words) + self.places(batch["places"][:, :length])
        language = torch.cat([dialogue, self.description(batch["descriptions"])], 1)
        spoken = torch.cat([said, present], 1)
        language = self.language_self(language, language, spoken)
        vision = self.vision(batch["vision"])
        vision = self.vision_self(vision, vision, present)
        # As in LXMERT, both directions of the cross-attention share their weights.
        described = self.cross(language[:, length:], vision, present)
        objects = described + self.cross(vision, language, spoken)
        return self.logit(self.joint(objects, objects, present))[..., 0]

    def probabilities(self, batch: Mapping[str, np.ndarray]) -> np.ndarray:
        with torch.inference_mode():
            return self({k: torch.from_numpy(v) for k, v in batch.items()}).sigmoid().numpy()

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value.numpy() for name, value in self.state_dict().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "CrossModal":
        sizes = [len(arrays["words.weight"]), len(arrays["places.weight"])]
        sizes += [arrays[name].shape[1] for name in ("description.0.weight", "vision.weight")]
        network = cls(*sizes)
        network.load_state_dict({name: torch.tensor(value) for name, value in arrays.items()})
        return network.eval()


def train_cross_modal(
    data: Mapping[str, np.ndarray], truth: np.ndarray, words: int, epochs: int, seed: int
) -> CrossModal:
    """Fit by binary cross-entropy on each object."""
    torch.manual_seed(seed)
    tensors = {name: torch.from_numpy(values) for name, values in data.items()}
    target = torch.from_numpy(truth).float()
    sizes = data["places"].shape[1], data["descriptions"].shape[2], data["vision"].shape[2]
    network = CrossModal(words, *sizes)
    # Turns with no referent teach little, so each epoch sees a third of them, at thrice the weight.
    weight = torch.where(target.any(1), 1.0, 3.0)
    full, empty = (weight == 1).nonzero()[:, 0], (weight > 1).nonzero()[:, 0]
    size = 32
    steps = epochs * ceil((len(full) + ceil(len(empty) / 3)) / size)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.2, fused=True)
    rate = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, steps + 20, pct_start=0.1)
    for _ in progress(range(epochs), "transformer"):
        rows = torch.cat([full, empty[torch.randperm(len(empty))[::3]]])
        for chosen in rows[torch.randperm(len(rows))].split(size):
            batch = {name: values[chosen] for name, values in tensors.items()}
            counted = weight[chosen, None] * batch["present"]
            loss = functional.binary_cross_entropy_with_logits(
                network(batch), target[chosen], counted
            )
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5, foreach=True)
            optimiser.step()
            rate.step()
    return network.eval()
