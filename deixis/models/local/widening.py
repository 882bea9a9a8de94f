"""Running a bfloat16 model in float32, in as little memory as costs no time."""

import ctypes
import mmap
import sys
from functools import partial
from typing import Any

import torch

LARGE = 2e9
"""So many weights would take 8 GB in float32."""


def widen(model: Any) -> None:
    """The word table, the vision tower and all of a large model are widened as they are used."""
    table, large = model.get_input_embeddings(), model.num_parameters() > LARGE
    table.register_forward_hook(lambda _, __, rows: rows.float())
    for path, module in model.named_modules():
        if (large or "vision" in path) and isinstance(module, torch.nn.Linear):
            module.forward = partial(_linear, module)
        elif module is not table:
            for weight in module.parameters(recurse=False):
                if (stored := weight.data).dtype == torch.bfloat16:
                    weight.data = stored.float()
                    _release(stored)


def _linear(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
    # Pieces of 4 MB stay in the cache between being widened and being used.
    pieces = layer.weight.split(max(2**20 // layer.in_features, 1))
    outputs = torch.cat([inputs @ piece.float().T for piece in pieces], -1)
    return outputs if layer.bias is None else outputs.add_(layer.bias)


def _release(stored: torch.Tensor) -> None:
    """The weights' file is mapped, and Linux would keep each page that was read of it."""
    start = -(-stored.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
    size = (stored.data_ptr() + stored.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if sys.platform == "linux" and size > 0:
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), mmap.MADV_DONTNEED)
