"""A trained head on disk: one safetensors file, with its description as JSON in the header."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from deixis.core.errors import SetupError, first_line
from deixis.core.files import write_atomically
from deixis.core.formats import Format
from deixis.models.head_migrations import MIGRATIONS, HeadFiles

HEAD = Format(MIGRATIONS)
Arrays = dict[str, NDArray[Any]]
Part = TypeVar("Part")


@dataclass(frozen=True)
class SavedHead:
    about: dict[str, Any]
    arrays: Arrays

    def write(self, folder: Path, kind: str) -> None:
        header = {"head": json.dumps({**self.about, "format": HEAD.version})}
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        write_atomically(head_file(folder, kind), save(arrays, header))

    @classmethod
    def read(cls, place: Path, kind: str) -> Self:
        """`place` is the head's folder or its file. An older format is migrated in memory."""
        path = place if place.is_file() else head_file(place, kind)
        head = HeadFiles(path, kind)
        try:
            if path.suffix == ".safetensors" and path.exists():
                with safe_open(path, "numpy") as file:
                    head.about = json.loads(file.metadata()["head"])
                    head.arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            head = HEAD.upgraded(head, head.about.get("format", 1), f"The head in {place}")
        except SetupError:
            raise
        except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
            raise SetupError(
                f"{place} holds no {kind} head from deixis train ({first_line(error)})."
            ) from error
        return cls(head.about, head.arrays)

    @classmethod
    def of_parts(cls, parts: Mapping[str, Any], **about: Any) -> Self:
        """`parts` are dataclasses whose fields are arrays, dicts of arrays or JSON values."""
        arrays, plain = {}, {}
        for part, value in parts.items():
            for field in fields(value):
                name, held = f"{part}.{field.name}", getattr(value, field.name)
                if isinstance(held, np.ndarray):
                    arrays[name] = held.astype(np.float32)
                elif isinstance(held, dict):
                    arrays |= {f"{name}/{key}": each for key, each in held.items()}
                else:
                    plain[name] = held
        return cls({**about, "parts": plain}, arrays)

    def part(self, name: str, shape: Callable[..., Part]) -> Part:
        """Rebuild one of the dataclasses that `of_parts` was given."""
        values = _under(name, self.about["parts"])
        for path, array in self.under(name).items():
            field, _, key = path.partition("/")
            values[field] = {**values.get(field, {}), key: array} if key else array
        return shape(**values)

    def under(self, prefix: str) -> Arrays:
        """The arrays that `prefixed` filed under a name."""
        return _under(prefix, self.arrays)


def prefixed(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def head_file(folder: Path, kind: str) -> Path:
    return folder / f"{kind}.safetensors"


def _under(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    start = f"{prefix}."
    return {k.removeprefix(start): v for k, v in values.items() if k.startswith(start)}
