"""The picture tower of SigLIP 2 base, without the two thirds of the model that read text."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
from safetensors import safe_open

from deixis.core.picture import Picture
from deixis.models.embedders import MAX_SIDE, Vectors
from deixis.models.hub import once, snapshot
from deixis.models.runtime.network import FUSED, Network, Session

LAYERS, HEADS, WIDTH, PATCH, PATCHES = 12, 12, 768, 16, 14
TOWER = "vision_model."


def embed_pictures(name: str, pictures: Sequence[Picture], int8: bool = True) -> Vectors:
    """As `SiglipEmbedder.embed_pictures`. Threads run side by side, each on a core."""
    outputs = _session(name, int8).run([*map(_patches, pictures)])
    vectors = np.stack([each[0][0, 0] for each in outputs])
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _patches(picture: Picture) -> Vectors:
    square = picture.reduced(MAX_SIDE).resize((PATCH * PATCHES,) * 2, Image.Resampling.BILINEAR)
    cut = np.asarray(square, np.float32).reshape(PATCHES, PATCH, PATCHES, PATCH, 3)
    return cut.transpose(0, 2, 4, 1, 3).reshape(1, PATCHES**2, -1) / 127.5 - 1


@once
def _session(name: str, int8: bool) -> Session:
    with safe_open(snapshot(name) / "model.safetensors", "numpy") as file:
        own = (key for key in file.keys() if key.startswith(TOWER))  # noqa: SIM118
        weights = {key.removeprefix(TOWER): file.get_tensor(key) for key in own}
    net = Network(weights, 1e-6, int8)

    def fed(x: str, norm: str, mlp: str, exact: bool = False) -> str:
        wide = net.op("FastGelu", net.linear(net.norm(x, norm), f"{mlp}.fc1", exact), domain=FUSED)
        return net.op("Add", x, net.linear(wide, f"{mlp}.fc2", exact))

    x = net.op("MatMul", "x", weights["embeddings.patch_embedding.weight"].reshape(WIDTH, -1).T)
    positions = weights["embeddings.position_embedding.weight"]
    x = net.op("Add", x, positions + weights["embeddings.patch_embedding.bias"])
    for layer in (f"encoder.layers.{at}" for at in range(LAYERS)):
        normed = net.norm(x, f"{layer}.layer_norm1")
        three = [net.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv"]
        seen = net.linear(net.attention(three, HEADS), f"{layer}.self_attn.out_proj")
        x = fed(net.op("Add", x, seen), f"{layer}.layer_norm2", f"{layer}.mlp")
    for kind in ("weight", "bias"):
        parts = np.split(weights[f"head.attention.in_proj_{kind}"], 3)
        weights |= {f"{part}.{kind}": each for part, each in zip("qkv", parts, strict=True)}
    x, probe = net.norm(x, "post_layernorm"), net.op("Identity", weights["head.probe"])
    three = [net.linear(*pair, exact=True) for pair in zip((probe, x, x), "qkv", strict=True)]
    pooled = net.linear(net.attention(three, HEADS), "head.attention.out_proj", exact=True)
    return net.session(3 * PATCH**2, fed(pooled, "head.layernorm", "head.mlp", exact=True))
