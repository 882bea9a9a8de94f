"""The small networks that classify posts from their features, and how they are fitted.

Importing this module imports torch.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence


def mlp(inputs: int, hidden: Sequence[int], outputs: int, dropout: float) -> nn.Sequential:
    layers: list[nn.Module] = []
    for width in hidden:
        layers += [nn.Linear(inputs, width), nn.ReLU(), nn.Dropout(dropout)]
        inputs = width
    return nn.Sequential(*layers, nn.Linear(inputs, outputs))


def fusion_mlp(inputs: int, classes: int) -> nn.Sequential:
    """Joins a text's and a picture's features by three hidden layers."""
    return mlp(inputs, (256, 128, 64), classes, dropout=0.3)


@dataclass(frozen=True)
class Threads:
    """Posts' features, and for each post to classify the rows of its history and of itself."""

    texts: NDArray[np.float32]
    pictures: Sequence[NDArray[np.float32]] | None
    """For each post, a row for each picture. None for a model of text alone."""
    rows: Sequence[Sequence[int]]
    """Oldest first, ending with the post itself."""


class HistoryNetwork(nn.Module):
    """Two logits, not informative and informative, for the last post of each thread.

    `post` reads that post alone. `mean` adds the mean of its history. `lstm` and `bilstm` read the
    thread in order, with an inner LSTM over each post's pictures. `attention` lets the post weigh
    each earlier one, or none.
    """

    def __init__(
        self, method: str, text_size: int, picture_size: int, hidden: int, dropout: float
    ) -> None:
        super().__init__()
        self.method, self.picture_size = method, picture_size
        recurrent = method in ("lstm", "bilstm")
        self.inner = None
        if recurrent and picture_size:
            self.inner = nn.LSTM(picture_size, hidden, batch_first=True)
        size = text_size + (hidden if self.inner else picture_size)
        if recurrent:
            self.outer = nn.LSTM(size, hidden, batch_first=True, bidirectional=method == "bilstm")
            read = hidden * (2 if method == "bilstm" else 1)
            self.out = nn.Sequential(nn.Dropout(dropout), nn.Linear(read, 2))
        else:
            self.out = mlp(size * (1 if method == "post" else 2), [hidden], 2, dropout)
        if method == "attention":
            self.query, self.key = nn.Linear(size, hidden), nn.Linear(size, hidden)

    def forward(self, threads: Threads, chosen: Sequence[int]) -> Tensor:
        rows = [threads.rows[at][-1 if self.method == "post" else 0 :] for at in chosen]
        lengths = torch.tensor([len(row) for row in rows])
        posts = self._posts(threads, [at for row in rows for at in row])
        ends = lengths.cumsum(0)
        own = posts[ends - 1]
        if self.method == "post":
            return self.out(own)
        steps = torch.arange(int(lengths.max()))
        places = ((ends - lengths)[:, None] + steps).clamp(max=len(posts) - 1)
        thread = posts[places]
        if self.method in ("lstm", "bilstm"):
            return self.out(_last_state(self.outer, thread, lengths))
        earlier = steps < (lengths - 1)[:, None]
        if self.method == "mean":
            weights = earlier / earlier.sum(1, keepdim=True).clamp(min=1)
        else:
            keys = self.key(posts)[places]
            match = (keys * self.query(own)[:, None]).sum(-1) / keys.shape[-1] ** 0.5
            # The extra column stands for "nothing earlier matters".
            match = nn.functional.pad(match.masked_fill(~earlier, -torch.inf), (0, 1))
            weights = match.softmax(1)[:, :-1]
        return self.out(torch.cat([own, torch.bmm(weights[:, None], thread)[:, 0]], 1))

    def _posts(self, threads: Threads, rows: list[int]) -> Tensor:
        texts = torch.from_numpy(threads.texts[rows])
        if threads.pictures is None:
            return texts
        each = [torch.from_numpy(threads.pictures[row]) for row in rows]
        counts = torch.tensor([len(pictures) for pictures in each])
        blank = torch.zeros(1, self.picture_size)
        padded = nn.utils.rnn.pad_sequence([p if len(p) else blank for p in each], batch_first=True)
        if self.inner:
            seen = _last_state(self.inner, padded, counts.clamp(min=1)) * (counts > 0)[:, None]
        else:
            seen = padded.sum(1) / counts.clamp(min=1)[:, None]
        return torch.cat([texts, seen], 1)


def _last_state(lstm: nn.LSTM, padded: Tensor, lengths: Tensor) -> Tensor:
    packed = pack_padded_sequence(padded, lengths, batch_first=True, enforce_sorted=False)
    _, (state, _) = lstm(packed)
    return torch.cat(list(state), 1)


def fit(
    make: Callable[[], Any],
    logits: Callable[[Any, NDArray[np.intp]], Tensor],
    targets: NDArray[Any],
    weights: NDArray[Any],
    *,
    epochs: int,
    rate: float,
    batch_size: int,
    seed: int,
) -> Any:
    """Make a network and minimise its weighted cross-entropy. `logits` takes a batch's places."""
    wanted = torch.as_tensor(targets, dtype=torch.long)
    weight = torch.as_tensor(weights / weights.mean(), dtype=torch.float32)
    shuffle = np.random.default_rng(seed).permutation
    batches = -(-len(targets) // batch_size)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = make().train()
        optimizer = torch.optim.AdamW(network.parameters(), rate, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.05, epochs * batches)
        for _ in range(epochs):
            for batch in np.array_split(shuffle(len(targets)), batches):
                output = logits(network, batch).cpu()
                losses = nn.functional.cross_entropy(output, wanted[batch], reduction="none")
                optimizer.zero_grad()
                (losses * weight[batch]).mean().backward()
                optimizer.step()
                schedule.step()
    return network.eval()


def weights_of(network: nn.Module) -> dict[str, NDArray[Any]]:
    return {name: value.numpy() for name, value in network.state_dict().items()}


def restored(network: Any, weights: Mapping[str, NDArray[Any]]) -> Any:
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    return network.eval().requires_grad_(False)
