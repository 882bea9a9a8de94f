"""The mean picture embedding of each prefab."""

from collections import defaultdict
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from deixis.core.decision import Box
from deixis.core.files import home, write_atomically
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture
from deixis.core.progress import progress
from deixis.evals.simmc.dialogues import Simmc
from deixis.models.embedders import Embedder
from deixis.tools.simmc import is_readable, read_json

_PER_PREFAB, _SMALLEST_SIDE, _BATCH = 4, 32, 32


class _Crop(BaseModel):
    # The index also has each crop's colour and type. They come from the catalogue: leave them.
    file: str
    prefab_path: str


def prefab_embeddings(
    data: Simmc, scenes: Iterable[str], embedder: Embedder
) -> dict[str, np.ndarray]:
    """From `crops/`, or else from the pictures of these scenes. Empty if there is neither."""
    crops = _listed(data) or _from_scenes(data, scenes)
    if not crops:
        return {}
    cached = cache_path(crops, embedder)
    if not cached.exists():
        batches = []
        for start in progress(range(0, len(crops), _BATCH), "crops"):
            batch = crops[start : start + _BATCH]
            pictures = [
                Picture.open(path).crop(box) if box else Picture.open(path)
                for _, path, box in batch
            ]
            batches.append(embedder.embed_pictures(pictures))
        np.save(file := BytesIO(), np.vstack(batches))
        write_atomically(cached, file.getvalue())
    by_prefab = defaultdict(list)
    for (prefab, _, _), embedding in zip(crops, np.load(cached), strict=True):
        by_prefab[prefab].append(embedding)
    return {prefab: np.mean(embeddings, axis=0) for prefab, embeddings in by_prefab.items()}


def cache_path(crops: list[tuple[str, Path, Box | None]], embedder: Embedder) -> Path:
    return home() / "cache" / "simmc-crops" / f"{fingerprint([embedder, crops])}.npy"


def _listed(data: Simmc) -> list[tuple[str, Path, Box | None]]:
    index = data.folder / "crops" / "index.json"
    listed = read_json(index, list[_Crop], "an index of crops") if index.exists() else []
    return [(crop.prefab_path, index.with_name(Path(crop.file).name), None) for crop in listed]


def _from_scenes(data: Simmc, scenes: Iterable[str]) -> list[tuple[str, Path, Box | None]]:
    found: dict[str, list[tuple[str, Path, Box | None]]] = defaultdict(list)
    for name in sorted(scenes):
        if (picture := data.picture(name)) and is_readable(picture):
            for each in data.scene(name, catalogue=False).objects:
                prefab, box = each.attributes["prefab_path"], each.box
                if prefab and box and min(box[2] - box[0], box[3] - box[1]) >= _SMALLEST_SIDE:
                    found[prefab].append((prefab, picture, box))
    return [crop for crops in found.values() for crop in crops[:_PER_PREFAB]]
