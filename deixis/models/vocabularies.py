"""The vectors of the describer's fixed phrases, from scripts/ship_vocabularies.py."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deixis.core.files import HEADS
from deixis.models.heads import SavedHead

KIND = "vocabularies"
Vectors = NDArray[np.float32]


@cache
def shipped(model: str) -> dict[str, Any]:
    saved = SavedHead.read(HEADS / KIND, KIND)
    return dict(zip(saved.about.get(model, ()), saved.arrays.get(model, ()), strict=True))


def with_shipped(
    model: str, revision: str | None, texts: Sequence[str], embed: Callable[[list[str]], Vectors]
) -> Vectors:
    """A row for each text. `embed` gives those that don't ship."""
    known = {} if revision else shipped(model)
    new = [text for text in texts if text not in known]
    if len(new) == len(texts):
        return embed(new)
    rows = iter(embed(new) if new else ())
    return np.array([known[text] if text in known else next(rows) for text in texts], np.float32)
