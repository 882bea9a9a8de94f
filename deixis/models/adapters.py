"""Low-rank adapters on a text encoder: a few megabytes that fit it to one job."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from deixis.language.tokens import Token
from deixis.models.embedders import Encoder
from deixis.models.heads import Arrays


class Adapted(nn.Module):
    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Linear(base.in_features, rank, bias=False, device=base.weight.device)
        self.up = nn.Linear(rank, base.out_features, bias=False, device=base.weight.device)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        adapted: Tensor = self.base(inputs) + self.up(self.down(inputs))
        return adapted


class AdaptedEncoder(nn.Module):
    """A copy of an encoder, in which only the adapters learn."""

    def __init__(self, encoder: Encoder, rank: int) -> None:
        super().__init__()
        self.shared = encoder
        # The table of words is most of the encoder, and is not copied.
        table = encoder.model.get_input_embeddings()
        self.model: Any = deepcopy(encoder.model, {id(table): table}).requires_grad_(False)
        for module in list(self.model.encoder.modules()):
            if isinstance(module, nn.Dropout):
                module.p = 0.0  # It is slow on a CPU. The embeddings keep theirs.
            for name, child in module.named_children():
                if isinstance(child, nn.Linear):
                    setattr(module, name, Adapted(child, rank))

    def tokens(self, texts: list[str], **options: Any) -> Any:
        with self.shared.lock:
            return self.shared.processor(texts, padding=True, return_tensors="pt", **options)

    def layers(self, **inputs: Tensor) -> Tensor:
        """Each token's vectors from the middle layer and the last, side by side."""
        states = self.model(**inputs, output_hidden_states=True).hidden_states
        both = (states[len(states) // 2], states[-1])
        return torch.cat([nn.functional.layer_norm(each, each.shape[-1:]) for each in both], -1)

    def pooling(self, texts: Sequence[Sequence[Token]], offsets: Tensor) -> Tensor:
        """Weights that give each word of each text the mean of the tokens that overlap it."""
        places = [torch.tensor([word[1:] for word in text]).reshape(-1, 2) for text in texts]
        words = nn.utils.rnn.pad_sequence(places, batch_first=True)
        overlaps = (words[:, :, None, 0] < offsets[:, None, :, 1]) & (
            offsets[:, None, :, 0] < words[:, :, None, 1]
        )
        return (overlaps / overlaps.sum(-1, keepdim=True).clamp(min=1)).to(self.model.device)

    def arrays(self) -> Arrays:
        """What training changed."""
        learned = ((name, each) for name, each in self.named_parameters() if each.requires_grad)
        return {name: each.detach().cpu().numpy().astype(np.float16) for name, each in learned}

    def take(self, arrays: Arrays) -> None:
        self.load_state_dict({k: torch.tensor(v) for k, v in arrays.items()}, strict=False)


class TopicEncoder(AdaptedEncoder):
    """Posts, and words for what posts are about, as vectors whose cosine says whether one is."""

    RANK, MAX_TOKENS = 16, 96

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder, self.RANK)

    def forward(self, texts: list[str]) -> Tensor:
        lowered = [text.lower() for text in texts]
        inputs = self.tokens(lowered, truncation=True, max_length=self.MAX_TOKENS)
        inputs = inputs.to(self.model.device)
        tokens = self.model(**inputs).last_hidden_state
        return nn.functional.normalize((tokens * inputs.attention_mask[..., None]).sum(1))
