"""A trained head on disk: one safetensors file, with its description as JSON in the header."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from deixis.core.errors import SetupError, first_line
from deixis.core.files import write_atomically

HEAD_FORMAT = 1

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class SavedHead:
    about: dict[str, Any]
    arrays: Arrays

    def write(self, folder: Path, kind: str) -> None:
        header = {"head": json.dumps({**self.about, "format": HEAD_FORMAT})}
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        write_atomically(head_file(folder, kind), save(arrays, header))

    @classmethod
    def read(cls, folder: Path, kind: str) -> Self:
        try:
            with safe_open(head_file(folder, kind), "numpy") as file:
                about = json.loads(file.metadata()["head"])
                if about["format"] <= HEAD_FORMAT:
                    return cls(about, {name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise SetupError(
                f"{folder} holds no {kind} head from deixis train ({first_line(error)})."
            ) from error
        raise SetupError(f"The head in {folder} is from a newer deixis: upgrade, or train again.")

    def under(self, prefix: str) -> Arrays:
        """The arrays that `prefixed` filed under a name."""
        start = f"{prefix}."
        return {k.removeprefix(start): v for k, v in self.arrays.items() if k.startswith(start)}


def prefixed(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def head_file(folder: Path, kind: str) -> Path:
    return folder / f"{kind}.safetensors"
