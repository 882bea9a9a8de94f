"""One Detectron2 model, with what any of them can give: detections, and features for a box."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from deixis.core.boxes import Floats, as_array
from deixis.core.decision import Box
from deixis.core.errors import SetupError
from deixis.core.picture import Picture
from deixis.models.detectors import scaled
from deixis.models.hardware import Precision, pick_device, pick_dtype
from deixis.models.rcnn.configs import is_yaml


class View(NamedTuple):
    """A picture after one pass through the model."""

    boxes: Floats
    scores: Floats
    classes: NDArray[np.int64]
    maps: dict[str, Any]
    scale: Floats
    """What turns a box in the picture into one in the model's input."""


class Rcnn:
    """A model with random weights until `load` is called."""

    def __init__(self, config: Any, device: str, precision: Precision) -> None:
        from detectron2.config import instantiate
        from detectron2.modeling import build_model

        self.config = config
        self.device = pick_device(device)
        if is_yaml(config):
            config.MODEL.DEVICE = str(self.device)
            config.MODEL.MASK_ON = config.MODEL.KEYPOINT_ON = False
            if config.MODEL.META_ARCHITECTURE == "PanopticFPN":
                config.MODEL.META_ARCHITECTURE = "GeneralizedRCNN"
            if config.MODEL.META_ARCHITECTURE == "ProposalNetwork" or config.MODEL.LOAD_PROPOSALS:
                raise SetupError("That config holds only half of a detector: choose a whole one.")
            self.model = build_model(config)
            self.sides = config.INPUT.MIN_SIZE_TEST or 800, config.INPUT.MAX_SIZE_TEST
            self.bgr = config.INPUT.FORMAT == "BGR"
        else:
            self.model = instantiate(config.model).to(self.device)
            self.sides = 800, 1333
            self.bgr = config.dataloader.test.mapper.image_format == "BGR"
        self.model.eval()
        self._dtype = pick_dtype(self.device, precision)
        self._lock = threading.Lock()
        self._maps: dict[str, Any] = {}
        self._plain_backbone = self.model.backbone.forward
        self.model.backbone.forward = self._backbone

    def load(self, weights: dict[str, Any], source: str, needed: str = "") -> None:
        """Take the weights that fit. Those whose names start with `needed` must all be there."""
        own = self.model.state_dict()
        fitting = {k: v for k, v in weights.items() if k in own and v.shape == own[k].shape}
        if missing := [name for name in own if name.startswith(needed) and name not in fitting]:
            raise SetupError(
                f"The weights in {source} do not fit the config: {len(missing)} tensors, such as "
                f"{missing[0]}, are missing or of another shape."
            )
        self.model.load_state_dict(own | fitting)

    def pixels(self, image: Image.Image) -> Any:
        import torch

        channels = torch.tensor(np.asarray(image)).permute(2, 0, 1)
        return channels.flip(0) if self.bgr else channels

    def view(self, picture: Picture, shorter: int | None = None) -> View:
        """Run the model, with the picture's shorter side scaled to `shorter` or as configured."""
        import torch

        image = scaled(picture, shorter or self.sides[0], self.sides[1])
        width, height = picture.size
        with self._lock, torch.inference_mode():
            given = {"image": self.pixels(image), "height": height, "width": width}
            found = self.model([given])[0]["instances"].to("cpu")
            return View(
                as_array(found.pred_boxes.tensor.numpy()),
                found.scores.double().numpy(),
                found.pred_classes.numpy(),
                self._maps,
                np.tile(np.divide(image.size, picture.size), 2),
            )

    def features(self, view: View, boxes: Sequence[Box] | Floats) -> NDArray[np.float32]:
        """A unit vector for each box: the RoI features from which the model would classify it."""
        import torch
        from detectron2.structures import Boxes
        from torchvision.ops import roi_align

        corners = torch.tensor(
            as_array(boxes) * view.scale, dtype=torch.float32, device=self.device
        )
        heads: Any = getattr(self.model, "roi_heads", None)
        with self._lock, torch.inference_mode():
            if hasattr(heads, "box_head"):
                maps = [view.maps[name] for name in heads.box_in_features]
                cascade = isinstance(heads.box_head, torch.nn.ModuleList)
                head = heads.box_head[0] if cascade else heads.box_head
                pooled = head(heads.box_pooler(maps, [Boxes(corners)]))
            elif hasattr(heads, "res5"):
                maps = [view.maps[name] for name in heads.in_features]
                pooled = heads.res5(heads.pooler(maps, [Boxes(corners)]))
            else:  # A one-stage detector has no RoI head, so its finest map stands in.
                shapes = self.model.backbone.output_shape()
                name = min(shapes, key=lambda each: shapes[each].stride)
                pooled = roi_align(
                    view.maps[name], [corners], 7, 1 / shapes[name].stride, aligned=True
                )
            flat = pooled.mean((2, 3)) if pooled.dim() == 4 else pooled
            return np.asarray(torch.nn.functional.normalize(flat).cpu().numpy(), np.float32)

    def _backbone(self, images: Any) -> dict[str, Any]:
        """The backbone alone runs in half precision. Its maps are kept for `features`."""
        import torch

        # float16 would need loss scaling to train.
        with torch.autocast(
            self.device.type, torch.bfloat16, enabled=self._dtype == torch.bfloat16
        ):
            maps = self._plain_backbone(images.contiguous(memory_format=torch.channels_last))
        self._maps = {name: each.float().contiguous() for name, each in maps.items()}
        return self._maps
