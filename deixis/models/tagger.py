"""A tuned text encoder that labels each word of a message."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from deixis.core.errors import UserError
from deixis.language.readings import Labels, units
from deixis.models.adapters import AdaptedEncoder
from deixis.models.embedders import Encoder
from deixis.models.heads import Arrays

RANK = 32
MAX_TOKENS = 510


class TooLong(UserError):
    """A message that the encoder cannot take in whole."""


class WordLogits(NamedTuple):
    """Each is indexed by message, word and label."""

    acts: Tensor
    starts: Tensor
    """Whether a request starts at the word."""
    roles: Tensor
    """The last is no role."""
    flags: Tensor


class Tagger(AdaptedEncoder):
    def __init__(self, encoder: Encoder, labels: Labels) -> None:
        super().__init__(encoder, RANK)
        self.labels = labels
        width = self.model.config.hidden_size
        self.sizes = [len(labels.acts), 1, len(labels.roles) + 1, len(labels.flags)]
        self.contexts = nn.Parameter(torch.zeros(len(labels.contexts), width))
        self.output = nn.Linear(2 * width, sum(self.sizes))
        # Most labels are rare. If the biases don't say so from the start, the adapters learn to,
        # by making every word alike, and never recover.
        _, starts, roles, flags = self.output.bias.data.split(self.sizes)
        starts[:], roles[:-1], flags[:] = -2.5, -4.0, -4.5
        self.to(self.model.device)

    def take_over(self, arrays: Arrays, labels: Labels) -> None:
        """Start from another head. A label that it lacks starts afresh."""

        def rows(each: Labels) -> list[tuple[int, str]]:
            groups = (each.acts, [""], [*each.roles, ""], each.flags)
            return [(group, name) for group, names in enumerate(groups) for name in names]

        theirs, own = {row: at for at, row in enumerate(rows(labels))}, self.arrays()
        for name in ("output.weight", "output.bias"):
            for at, row in enumerate(rows(self.labels)):
                own[name][at] = arrays[name][theirs[row]] if row in theirs else own[name][at]
        self.take(arrays | {name: own[name] for name in ("output.weight", "output.bias")})

    def forward(self, messages: Sequence[str], contexts: Sequence[str]) -> WordLogits:
        # Letter by letter, as `lower` may change a text's length and so its offsets.
        lowered = ["".join(letter.lower()[0] for letter in each) for each in messages]
        lowered = [each.replace("\u2019", "'") for each in lowered]
        inputs = self.tokens(lowered, return_offsets_mapping=True)
        if inputs.input_ids.shape[1] > MAX_TOKENS:
            raise TooLong("That is more than I can read at once: please send it in parts.")
        pooling = self.pooling(list(map(units, messages)), inputs.offset_mapping)
        inputs = inputs.to(self.model.device)
        context = self.contexts[[self.labels.contexts.index(each) for each in contexts]]
        tokens = self.model(
            inputs_embeds=self.model.get_input_embeddings()(inputs.input_ids) + context[:, None],
            attention_mask=inputs.attention_mask,
            output_hidden_states=True,
        ).hidden_states
        # The last layer was trained for whole sentences, and a middle one knows more of each word.
        layers = [pooling @ tokens[at] for at in (len(tokens) // 2, -1)]
        words = torch.cat([nn.functional.layer_norm(each, each.shape[-1:]) for each in layers], -1)
        return WordLogits(*self.output(words).split(self.sizes, -1))
