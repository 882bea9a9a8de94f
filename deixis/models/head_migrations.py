"""Bringing the heads that earlier releases trained up to date."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from deixis.core.fingerprint import fingerprint
from deixis.models.trees import NODE, Trees, packed


@dataclass
class HeadFiles:
    """A head's file, and what has been read of it. In version 1 that file may not exist."""

    path: Path
    kind: str
    about: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)


def _into_one_file(head: HeadFiles) -> HeadFiles:
    """Version 1 kept four kinds of head, wholly or partly, in JSON and LightGBM files."""
    folder = head.path.parent
    if head.kind == "conformal":
        path = head.path if head.path.exists() else folder / "conformal.json"
        fit = json.loads(path.read_bytes())
        head.about = {"data": fit["data"]}
        head.arrays = {name: np.array(each) for name, each in fit["truth_probabilities"].items()}
    elif head.kind in ("ambiguity", "coreference"):
        _read_folder(head, json.loads((folder / "head.json").read_bytes()))
    elif not head.about:
        raise FileNotFoundError(f"there is no {head.path.name}")
    elif head.about.get("encoder") == "detectron2":
        head.about["seen_images"] = json.loads((folder / "training.json").read_bytes())["images"]
    return head


def _read_folder(head: HeadFiles, listing: dict[str, Any]) -> None:
    if listing["task"] != head.kind:
        raise ValueError(f"it is for {listing['task']}")
    head.about = {"facts": listing["facts"], "parts": listing["parts"]}
    for name, digest in listing["files"].items():
        path = head.path.with_name(Path(name).name)
        if fingerprint(path) != digest:
            raise ValueError(f"{path.name} is missing or damaged")
        if path.suffix == ".txt":
            trees = _lightgbm_trees(path.read_text(encoding="utf-8"))
            head.arrays |= {f"{path.stem}/{key}": array for key, array in trees.items()}
        else:
            head.arrays |= load_file(path)
    head.arrays, head.about["parts"] = _renamed(head.arrays), _renamed(head.about["parts"])


def _renamed(values: dict[str, Any]) -> dict[str, Any]:
    parts = {"looks": "appearances", "wording": "ngrams"}
    split = ((name.partition("."), value) for name, value in values.items())
    return {f"{parts.get(part, part)}.{rest}": value for (part, _, rest), value in split}


def _lightgbm_trees(text: str) -> Trees:
    header, *trees = (
        dict(line.split("=", 1) for line in block.splitlines() if "=" in line)
        for block in text.split("end of trees")[0].split("\nTree=")
    )
    count = int(header["num_class"])
    classes = [at % count if count > 1 else 1 for at in range(len(trees))]
    return packed(list(map(_lightgbm_nodes, trees)), classes, [0.0] * max(count, 2))


def _lightgbm_nodes(tree: dict[str, str]) -> NDArray[Any]:
    def numbers(name: str) -> NDArray[Any]:
        return np.array(tree[name].split(), float)

    thresholds, rules = numbers("threshold"), numbers("decision_type").astype(int)
    nodes = np.zeros(2 * len(thresholds) + 1, NODE)
    nodes["value"] = np.concatenate([thresholds, numbers("leaf_value")])
    splits = nodes[: len(thresholds)]
    splits["feature"] = numbers("split_feature")
    # Bit 8 marks a split that saw missing values, and bit 2 sends them left. Others read them as 0.
    splits["missing_left"] = np.where(rules & 8, rules & 2, thresholds >= 0)
    for side in ("left", "right"):
        child = numbers(f"{side}_child")  # Leaf n is written as -n - 1.
        splits[side] = np.where(child < 0, len(splits) - child - 1, child)
    return nodes


MIGRATIONS = (_into_one_file,)
