"""What turns a post into vectors for a triage head."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from deixis.core.errors import SetupError
from deixis.core.picture import Picture
from deixis.models.embedders import SentenceEmbedder, SiglipEmbedder
from deixis.models.hardware import Precision
from deixis.tools.triage.head import Floats
from deixis.tools.triage.signals import TrainedSignals
from deixis.tools.triage.signals_head import SignalsHead, plain, windows
from deixis.tools.triage.text import cleaned

SIGNALS = "signals"
"""As a text encoder, the shipped signals' head, which has read the post already."""


@cache
def _shipped() -> SignalsHead:
    return TrainedSignals().fitted


def pinned(text_encoder: str) -> str:
    """The name for a head to keep."""
    return f"{SIGNALS}:{_shipped().stamp}" if text_encoder == SIGNALS else text_encoder


@dataclass(frozen=True)
class Encoders:
    text: str
    picture: str
    device: str = "auto"
    precision: Precision = "auto"

    @property
    def quick(self) -> bool:
        return self.text.startswith(f"{SIGNALS}:")

    def texts(self, texts: Sequence[str]) -> Floats:
        if not self.quick:
            encoder = SentenceEmbedder(name=self.text, device=self.device, precision=self.precision)
            # E5 models were trained with this prefix.
            return encoder.embed_texts([f"query: {cleaned(text)}" for text in texts])
        if self.text != pinned(SIGNALS):
            raise SetupError("The triage head was fitted on other signals: train it again.")
        pieces = [windows(plain(text)) for text in texts]
        read = iter(_shipped().read([piece for own in pieces for piece in own]))
        return np.array([np.mean([next(read).vector for _ in own], 0) for own in pieces])

    def pictures(self, pictures: Sequence[Picture]) -> Floats:
        if self.quick and self.device == self.precision == "auto":
            from deixis.models.runtime.pictures import embed_pictures

            return embed_pictures(self.picture, pictures)
        encoder = SiglipEmbedder(name=self.picture, device=self.device, precision=self.precision)
        return encoder.embed_pictures(pictures)
