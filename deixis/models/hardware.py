"""Picking a device and a number format for the machine."""

from typing import TYPE_CHECKING, Literal

from deixis.core.errors import SetupError

if TYPE_CHECKING:
    import torch

Precision = Literal["auto", "float32", "bfloat16", "float16"]


def pick_device(device: str = "auto") -> "torch.device":
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    usable = [*(name for name, found in present.items() if found), "cpu"]
    try:
        picked = torch.device(usable[0] if device == "auto" else device)
    except RuntimeError:
        picked = None
    if picked is None or picked.type not in usable:
        raise SetupError(f'There is no device "{device}" here: use auto or {" or ".join(usable)}.')
    return picked


def pick_dtype(device: "torch.device", precision: Precision = "auto") -> "torch.dtype":
    import torch

    if precision != "auto":
        return getattr(torch, precision)
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    if device.type == "mps":
        return torch.float16
    # Without these instructions bfloat16 is emulated, and slower than float32.
    native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return torch.bfloat16 if native else torch.float32
