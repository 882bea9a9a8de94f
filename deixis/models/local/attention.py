"""Faster attention for vision encoders on CPUs that have AVX512-BF16 but no AMX.

There, PyTorch's fused kernel computes bfloat16 at float32's speed, and two plain matrix products
take half as long.
"""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

NAME = "deixis_matmul"


def speed_up_vision(model: Any) -> None:
    on_cpu_in_16_bits = model.device.type == "cpu" and model.dtype == torch.bfloat16
    if on_cpu_in_16_bits and not torch.cpu._is_amx_tile_supported():
        AttentionInterface.register(NAME, attend)
        AttentionMaskInterface.register(NAME, sdpa_mask)
        model.set_attn_implementation({"vision_config": NAME})


def attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    scaling: float,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    if attention_mask is not None and not attention_mask.all():
        return sdpa_attention_forward(
            module, query, key, value, attention_mask, scaling=scaling, **options
        )
    weights = ((query * scaling) @ key.transpose(2, 3)).softmax(-1)
    return (weights @ value).transpose(1, 2).contiguous(), None
