"""Fine-tuning a Detectron2 model on pictures with boxes."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from deixis.core.boxes import as_array
from deixis.core.decision import Box
from deixis.core.errors import RunError, SetupError
from deixis.core.picture import Picture
from deixis.core.progress import progress
from deixis.models.detectors import IMAGENET_MEAN, IMAGENET_STD, scaled
from deixis.models.hardware import Precision
from deixis.models.hub import snapshot
from deixis.models.rcnn.configs import is_yaml, read_weights
from deixis.models.rcnn.model import Rcnn


class TrainingPicture(NamedTuple):
    picture: Picture
    boxes: Sequence[Box]
    classes: Sequence[int]


def starting_point(
    config: Any, classes: int, weights: Path | None, device: str, precision: Precision
) -> Rcnn:
    """A model for this many classes, from a detector's `weights` or else from timm's ResNet."""
    if not is_yaml(config):
        raise SetupError("Fine-tuning takes one of the YAML configs, not a .py one.")
    model = config.MODEL
    model.ROI_HEADS.NUM_CLASSES = model.RETINANET.NUM_CLASSES = classes
    model.WEIGHTS = ""
    if weights:
        rcnn = Rcnn(config, device, precision)
        rcnn.load(read_weights(weights), str(weights), needed="backbone.")
        return rcnn
    # timm's ResNets take RGB with ImageNet's statistics, and stride in the 3x3 convolution.
    config.INPUT.FORMAT = "RGB"
    model.PIXEL_MEAN = [255 * each for each in IMAGENET_MEAN]
    model.PIXEL_STD = [255 * each for each in IMAGENET_STD]
    model.RESNETS.STRIDE_IN_1X1 = False
    rcnn = Rcnn(config, device, precision)
    name = f"timm/resnet{model.RESNETS.DEPTH}.a1_in1k"
    prefix = "backbone.bottom_up." if hasattr(rcnn.model.backbone, "bottom_up") else "backbone."
    resnet = read_weights(snapshot(name) / "model.safetensors")
    renamed = {prefix + _detectron2_name(key): tensor for key, tensor in resnet.items()}
    # A C4 model keeps the ResNet's last stage in its RoI head.
    renamed |= {
        key.replace(prefix, "roi_heads."): v for key, v in renamed.items() if ".res5." in key
    }
    rcnn.load(renamed, name, needed=prefix)
    return rcnn


def fine_tune(
    rcnn: Rcnn,
    examples: Iterator[TrainingPicture],
    side: int,
    steps: int,
    batch_size: int,
    rate: float,
) -> list[float]:
    """Train on pictures scaled down to `side`, and return each step's loss."""
    import torch
    from detectron2.utils.events import EventStorage

    trained = [each for each in rcnn.model.parameters() if each.requires_grad]
    optimiser = torch.optim.AdamW(trained, rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (1 + steps // 20), 2 * (1 - step / steps), 1)
    )
    losses = []
    rcnn.model.train()
    with EventStorage():
        for step in progress(range(steps), "training"):
            batch = [_as_input(rcnn, each, side) for each in islice(examples, batch_size)]
            try:
                loss = torch.stack(list(rcnn.model(batch).values())).sum()
                optimiser.zero_grad()
                loss.backward()
                if not torch.nn.utils.clip_grad_norm_(trained, 5.0).isfinite():
                    raise FloatingPointError
            except FloatingPointError as error:
                raise RunError(f"Training diverged at step {step}: lower the rate.") from error
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
    rcnn.model.eval()
    return losses


def _as_input(rcnn: Rcnn, example: TrainingPicture, side: int) -> dict[str, Any]:
    import torch
    from detectron2.structures import Boxes, Instances

    image = scaled(example.picture, min(side, *example.picture.size), 2 * side)
    boxes = as_array(example.boxes) * image.width / example.picture.size[0]
    instances = Instances(
        (image.height, image.width),
        gt_boxes=Boxes(torch.tensor(boxes)),
        gt_classes=torch.tensor(example.classes, dtype=torch.int64),
    )
    return {"image": rcnn.pixels(image), "instances": instances}


def _detectron2_name(timm_name: str) -> str:
    name = re.sub(r"^(conv1|bn1)", r"stem.\1", timm_name)
    name = re.sub(r"^layer(\d)", lambda match: f"res{int(match[1]) + 1}", name)
    name = re.sub(r"bn(\d)", r"conv\1.norm", name)
    return name.replace("downsample.0", "shortcut").replace("downsample.1", "shortcut.norm")
