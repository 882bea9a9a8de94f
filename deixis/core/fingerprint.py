"""Hashes of settings and inputs, by which caches and resumed runs know what is the same."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

INCIDENTAL = {"incidental": True}
"""The metadata of a dataclass field that changes no result, and so is left out of a hash."""


def fingerprint(value: Any) -> str:
    """Hash any mix of JSON values, plugins, dataclasses, pictures, arrays and paths.

    A path stands for what is in the file or folder, so a retrained head or a replaced picture
    gives another hash, and a moved one the same.
    """
    return hashlib.sha256(json.dumps(_plain(value), sort_keys=True).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Path):
        return _contents(value)
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if callable(getattr(value, "identity", None)):
        return _plain(value.identity())
    if isinstance(getattr(value, "digest", None), str):
        return value.digest
    if isinstance(value, BaseModel):
        return _plain(dict(value))
    if dataclasses.is_dataclass(value):
        names = (each.name for each in dataclasses.fields(value) if each.metadata != INCIDENTAL)
        return {name: _plain(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(fingerprint, value))
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    return repr(value)


def _contents(path: Path) -> Any:
    if path.is_dir():
        return {entry.name: _contents(entry) for entry in path.iterdir() if entry.is_file()}
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return str(path)
