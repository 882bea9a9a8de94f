"""The network that weighs the evidence for each object."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from deixis.core.boxes import Floats
from deixis.core.errors import SetupError
from deixis.models.heads import SavedHead
from deixis.tools.referring.evidence import Evidence

KIND = "resolver"
HIDDEN = 48


class Batch(NamedTuple):
    """`Evidence` for several phrases, padded to the most objects."""

    looks: Tensor
    layout: Tensor
    present: Tensor
    cues: Tensor
    wording: Tensor


class Ranker(nn.Module):
    """Looks say which objects could be meant. The phrase then picks by place or size among those.

    So "the man on the left" is the leftmost of the likely men, whatever else lies further left.
    """

    def __init__(self, names: Sequence[str], cues: int, layout: int, width: int) -> None:
        super().__init__()
        self.names, self.shape = [*names], [cues, layout, width]
        self.direct = nn.Linear(len(names), 3)
        self.hidden = nn.Sequential(
            nn.Linear(len(names), HIDDEN), nn.GELU(), nn.Dropout(0.1), nn.Linear(HIDDEN, 3)
        )
        self.by_cues = nn.Linear(cues, 4 * layout + 1)
        self.by_wording = nn.Linear(width, 4 * layout + 1, bias=False)
        self.usual_wording = nn.Parameter(torch.zeros(width), requires_grad=False)
        for layer in (self.direct, self.by_cues, self.by_wording):
            nn.init.zeros_(layer.weight)

    def batch(self, cases: Sequence[Evidence]) -> Batch:
        def padded(rows: list[Floats]) -> Tensor:
            return pad_sequence([torch.tensor(each).float() for each in rows], batch_first=True)

        usual = self.usual_wording.numpy()
        return Batch(
            padded([each.looks for each in cases]),
            padded([each.layout for each in cases]),
            padded([np.ones(len(each.looks)) for each in cases]),
            padded([each.cues for each in cases]),
            padded([2 * (each.wording - usual) for each in cases]),
        )

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Each object's logit, the same by looks alone, and the log-odds that any is meant."""
        own = self.direct(batch.looks) + self.hidden(batch.looks)
        base, likely, there = (own - 1e4 * (1 - batch.present[..., None])).unbind(-1)
        picks = self.by_cues(batch.cues) + self.by_wording(batch.wording)
        placed = (_standing(batch.layout, likely.softmax(1)) * picks[:, None]).sum(-1)
        return base + placed, likely, there.logsumexp(1)

    @torch.inference_mode()
    def weigh(self, evidence: Evidence) -> tuple[Floats, float]:
        """Each object's probability if one is meant, and the probability that one is."""
        if evidence.names != self.names:
            raise SetupError("This resolver head is from another version: train it again.")
        logits, _, there = self(self.batch([evidence]))
        return logits[0].double().softmax(0).numpy(), float(there.sigmoid())

    def save(self, folder: Path, **about: object) -> None:
        arrays = {name: each.numpy() for name, each in self.state_dict().items()}
        SavedHead({"names": self.names, "shape": self.shape, **about}, arrays).write(folder, KIND)

    @classmethod
    def of(cls, head: SavedHead) -> "Ranker":
        ranker = cls(head.about["names"], *head.about["shape"])
        ranker.load_state_dict({name: torch.tensor(each) for name, each in head.arrays.items()})
        return ranker.eval()


def _standing(layout: Tensor, shares: Tensor) -> Tensor:
    """Each measure of each object: as it is, against the likely objects', and as first or last."""
    shares = shares[..., None]
    centred = layout - (shares * layout).sum(1, keepdim=True)
    spread = centred / ((shares * centred**2).sum(1, keepdim=True) + 0.003).sqrt()
    others = 1 - torch.eye(layout.shape[1])[None, ..., None]
    rivals = (shares / shares.amax(1, keepdim=True))[:, None] * others
    further = torch.sigmoid(30 * (layout[:, None] - layout[:, :, None]))
    ends = [2 * torch.exp(-(side * rivals).sum(2)) for side in (further, 1 - further)]
    middle = spread[..., :1].abs().clamp(max=3)
    return torch.cat([4 * (layout - 0.4), 2 * torch.tanh(spread / 2), *ends, middle], -1)
