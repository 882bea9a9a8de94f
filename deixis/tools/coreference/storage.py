"""The files of a head: `head.json`, its arrays as safetensors, and its trees as LightGBM text."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import lightgbm
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from deixis.core.errors import SetupError, first_line
from deixis.core.files import write_atomically
from deixis.core.fingerprint import fingerprint

FORMAT = 1
T = TypeVar("T")


def save_head(folder: Path, task: str, facts: Mapping[str, Any], parts: Mapping[str, Any]) -> None:
    """`parts` are dataclasses whose fields are arrays, dicts of arrays, trees or JSON."""
    arrays, plain, files = {}, {}, {}
    for part, value in parts.items():
        for field in fields(value):
            name, held = f"{part}.{field.name}", getattr(value, field.name)
            if isinstance(held, lightgbm.Booster):
                files[f"{name}.txt"] = held.model_to_string().encode()
            elif isinstance(held, np.ndarray):
                arrays[name] = held
            elif isinstance(held, dict):
                arrays |= {f"{name}/{key}": each for key, each in held.items()}
            else:
                plain[name] = held
    arrays = {name: np.ascontiguousarray(each, np.float32) for name, each in arrays.items()}
    files["arrays.safetensors"] = save(arrays)
    for name, content in files.items():
        write_atomically(folder / name, content)
    digests = {name: fingerprint(folder / name) for name in files}
    head = {"format": FORMAT, "task": task, "facts": facts, "files": digests, "parts": plain}
    write_atomically(folder / "head.json", json.dumps(head) + "\n")


@dataclass
class Stored:
    facts: dict[str, Any]
    values: dict[str, Any]

    def part(self, name: str, shape: Callable[..., T]) -> T:
        """Rebuild one of the dataclasses that were saved."""
        prefix = f"{name}."
        held = {k.removeprefix(prefix): v for k, v in self.values.items() if k.startswith(prefix)}
        return shape(**held)


def read_head(folder: Path, task: str) -> Stored:
    complaint = f"{folder} is not a head from deixis train {task}"
    try:
        head = json.loads((folder / "head.json").read_bytes())
        if head["format"] > FORMAT:
            raise SetupError(f"{folder} is from a newer deixis: upgrade, or train it again.")
        if head["task"] != task:
            raise SetupError(f"{complaint}.")
        values = head["parts"]
        for name, digest in head["files"].items():
            path = folder / Path(name).name
            # LightGBM can end the process on a cut-off file, so the check comes first.
            if fingerprint(path) != digest:
                raise SetupError(f"{path} is missing or damaged: train the head again.")
            if path.suffix == ".txt":
                values[path.stem] = lightgbm.Booster(model_str=path.read_text(encoding="utf-8"))
        for name, array in load_file(folder / "arrays.safetensors").items():
            field, _, key = name.partition("/")
            values[field] = {**values.get(field, {}), key: array} if key else array
        return Stored(head["facts"], values)
    except SetupError:
        raise
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise SetupError(f"{complaint} ({first_line(error)}).") from error
