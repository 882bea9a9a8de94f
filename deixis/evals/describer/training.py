"""Training either describer on SIMMC."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deixis.core.files import write_atomically
from deixis.core.picture import Picture
from deixis.core.progress import progress
from deixis.evals.describer.compose import SHARE, windows
from deixis.evals.describer.data import Crop, Gallery
from deixis.evals.runner import sample
from deixis.models.rcnn.configs import SMALL, read_config
from deixis.models.rcnn.training import TrainingPicture, fine_tune, starting_point
from deixis.tools.describers import detectron2
from deixis.tools.describers.colours import histograms
from deixis.tools.describers.head import MAX_EXAMPLES, DescriberHead, group_of
from deixis.tools.describers.siglip import SiglipDescriber

Batch = tuple[Sequence[Crop], Sequence[Picture], NDArray[Any]]
BATCH = 64


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    rate: float


def train_siglip(
    describer: SiglipDescriber, gallery: Gallery, out: Path, seed: int
) -> dict[str, Any]:
    """Fit a head on SigLIP's features of the crops."""
    crops = sample(gallery.crops, MAX_EXAMPLES, seed)

    def batch(start: int) -> Batch:
        pictures = [crop.open() for crop in crops[start : start + BATCH]]
        return crops[start : start + BATCH], pictures, describer.embedder.embed_pictures(pictures)

    starts = progress(range(0, len(crops), BATCH), "embedding crops")
    _head(describer.embedder.name, map(batch, starts)).save(out)
    return {"encoder": describer.embedder.name, **_counts(crops)}


def train_detectron2(
    describer: detectron2.Detectron2Describer,
    gallery: Gallery,
    out: Path,
    seed: int,
    schedule: Schedule,
) -> dict[str, Any]:
    """Fine-tune the detector on asset types, then fit a head on its RoI features."""
    import torch
    from safetensors.torch import save

    crops = [*gallery.crops, *(crop for scene in gallery.scenes.values() for crop in scene)]
    crops = list(dict.fromkeys(crops))
    classes = sorted({crop.label.asset for crop in crops})
    config, weights = describer.files()
    torch.manual_seed(seed)
    rcnn = starting_point(
        read_config(config or SMALL), len(classes), weights, describer.device, describer.precision
    )
    # A window is scaled as much as the whole scene will be.
    side = round(SHARE * rcnn.sides[0])
    stream = windows(gallery, seed)
    examples = (
        TrainingPicture(
            each.picture, each.boxes, [classes.index(crop.label.asset) for crop in each.crops]
        )
        for each in stream
    )
    losses = fine_tune(rcnn, examples, side, schedule.steps, schedule.batch_size, schedule.rate)

    def batches() -> Iterable[Batch]:
        wanted = min(3 * len(crops), MAX_EXAMPLES, 2 * schedule.steps * schedule.batch_size + 10)
        while wanted > 0:
            picture, boxes, shown = next(stream)
            wanted -= len(boxes)
            features = rcnn.features(rcnn.view(picture, min(side, *picture.size)), boxes)
            yield shown, [picture.crop(box) for box in boxes], features

    head = _head("detectron2", progress(batches(), "fitting the head"))
    state = {name: each.cpu().contiguous() for name, each in rcnn.model.state_dict().items()}
    images = sorted({group_of(crop.image) for crop in crops})
    write_atomically(out / detectron2.WEIGHTS_FILE, save(state))
    write_atomically(out / detectron2.CONFIG_FILE, rcnn.config.dump())
    replace(head, seen_images=images).save(out)
    tenth = max(len(losses) // 10, 1)
    return {
        **_counts(crops),
        "real_scenes": len(gallery.scenes),
        "classes": len(classes),
        "steps": schedule.steps,
        "first_loss": round(fmean(losses[:tenth]), 3),
        "last_loss": round(fmean(losses[-tenth:]), 3),
    }


def _head(encoder: str, batches: Iterable[Batch]) -> DescriberHead:
    crops: list[Crop] = []
    features, colours = [], []
    for batch, pictures, vectors in batches:
        crops += batch
        features.append(vectors)
        colours.append(histograms(pictures))
    return DescriberHead(
        encoder,
        np.vstack(features).astype(np.float16),
        np.vstack(colours).astype(np.float16),
        [crop.label for crop in crops],
        np.array([group_of(crop.image) for crop in crops], np.uint32),
        np.array([group_of(crop.prefab) for crop in crops], np.uint32),
    )


def _counts(crops: Sequence[Crop]) -> dict[str, int]:
    return {
        "crops": len(crops),
        "source_images": len({crop.image for crop in crops}),
        "prefabs": len({crop.prefab for crop in crops}),
    }
