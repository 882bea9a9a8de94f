"""Running a bfloat16 model in float32, in as little memory as costs no time."""

import ctypes
import mmap
import sys
from functools import partial
from typing import Any

import torch


def widen(model: Any) -> None:
    """The word table and the vision tower stay as stored, and are widened as they are used."""
    table = model.get_input_embeddings()
    table.register_forward_hook(lambda _, __, rows: rows.float())
    for path, module in model.named_modules():
        if "vision" in path and isinstance(module, torch.nn.Linear):
            module.forward = partial(_linear, module)
        elif module is not table:
            for weight in module.parameters(recurse=False):
                if (stored := weight.data).dtype == torch.bfloat16:
                    weight.data = stored.float()
                    _release(stored)


def _linear(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
    bias = None if layer.bias is None else layer.bias.float()
    return torch.nn.functional.linear(inputs, layer.weight.float(), bias)


def _release(stored: torch.Tensor) -> None:
    """The weights' file is mapped, and Linux would keep each page that was read of it."""
    start = -(-stored.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
    size = (stored.data_ptr() + stored.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if sys.platform == "linux" and size > 0:
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), mmap.MADV_DONTNEED)
