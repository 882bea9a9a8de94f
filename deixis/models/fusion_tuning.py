"""Fine-tuning a text encoder and a CNN together, through an MLP that joins them."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from safetensors.torch import save_file
from torch import Tensor, nn

from deixis.core.picture import Picture, PictureSource
from deixis.models.cnn import load_cnn
from deixis.models.hardware import pick_device
from deixis.models.hub import pretrained, snapshot
from deixis.models.post_networks import fit, fusion_mlp


def fine_tune(
    names: tuple[str, str],
    folders: tuple[Path, Path],
    posts: Sequence[tuple[str, Sequence[PictureSource]]],
    targets: NDArray[Any],
    weights: NDArray[Any],
    *,
    epochs: int,
    seed: int,
) -> None:
    """Tune the text encoder and the CNN in `names`, and save them to `folders`."""
    from transformers import AutoModel, AutoTokenizer

    device = pick_device()
    tokenizer = pretrained(AutoTokenizer, names[0])
    reader = pretrained(AutoModel, names[0], dtype=torch.float32, use_safetensors=True)
    cnn, transform = load_cnn(names[1])
    width, classes = cnn.head_hidden_size, int(targets.max()) + 1

    def make() -> nn.Module:
        join = fusion_mlp(reader.config.hidden_size + width, classes)
        return nn.ModuleList([reader, cnn, join]).to(device)

    def look(images: Sequence[PictureSource]) -> Tensor:
        if not images:
            return torch.zeros(width, device=device)
        pixels = torch.stack([transform(Picture.open(image).image) for image in images])
        # One post's pictures are too few for batch normalisation to learn from.
        return cnn.eval()(pixels.to(device)).mean(0)

    def logits(network: Any, batch: Any) -> Tensor:
        texts, images = zip(*(posts[at] for at in batch), strict=True)
        inputs = tokenizer(
            list(texts), padding=True, truncation=True, max_length=256, return_tensors="pt"
        ).to(device)
        mask = inputs.attention_mask.unsqueeze(-1)
        read = (reader(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1)
        return network[-1](torch.cat([read, torch.stack([look(each) for each in images])], 1))

    fit(make, logits, targets, weights, epochs=epochs, rate=3e-5, batch_size=16, seed=seed)
    reader.save_pretrained(folders[0])
    tokenizer.save_pretrained(folders[0])
    folders[1].mkdir(parents=True, exist_ok=True)
    shutil.copyfile(snapshot(names[1]) / "config.json", folders[1] / "config.json")
    state = {name: value.cpu().contiguous() for name, value in cnn.state_dict().items()}
    save_file(state, folders[1] / "model.safetensors")
