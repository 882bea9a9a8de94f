"""A text encoder in training to label a post, and the words in it that name places."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from deixis.models.adapters import AdaptedEncoder
from deixis.models.embedders import Encoder
from deixis.models.runtime.posts import BEGINS, MAX_TOKENS, units

RANK = 32


class PostLogits(NamedTuple):
    labels: Tensor
    """By post and label."""
    places: Tensor
    """By post, word and part in a name."""
    vectors: Tensor
    """A row of length 1 for each post."""


class PostTagger(AdaptedEncoder):
    def __init__(self, encoder: Encoder, labels: int) -> None:
        super().__init__(encoder, RANK)
        width = 2 * self.model.config.hidden_size
        self.whole = nn.Linear(width, labels)
        self.anywhere = nn.Linear(width, labels, bias=False)
        self.places = nn.Linear(width, 3)
        # As in `Tagger`, the biases say from the start that most labels are rare.
        self.whole.bias.data[:], self.places.bias.data[BEGINS:] = -2.0, -4.0
        nn.init.zeros_(self.anywhere.weight)
        self.to(self.model.device)

    def forward(self, texts: Sequence[str]) -> PostLogits:
        inputs = self.tokens(
            list(texts), return_offsets_mapping=True, truncation=True, max_length=MAX_TOKENS
        )
        pooling = self.pooling(list(map(units, texts)), inputs.pop("offset_mapping"))
        inputs = inputs.to(self.model.device)
        tokens = self.layers(input_ids=inputs.input_ids, attention_mask=inputs.attention_mask)
        real = inputs.attention_mask[..., None]
        mean = (tokens * real).sum(1) / real.sum(1)
        # One word can settle a label, however long the post.
        strongest = self.anywhere(tokens).masked_fill(real == 0, -torch.inf).amax(1)
        places = self.places(pooling @ tokens)
        return PostLogits(self.whole(mean) + strongest, places, nn.functional.normalize(mean))
