"""Where state lives, and writing a file so that a crash leaves the old one or the new one."""

import os
from pathlib import Path
from uuid import uuid4

from platformdirs import user_data_path

HEADS = Path(__file__).parent.parent / "heads"
"""The trained heads that ship with the package."""


def home() -> Path:
    """The folder for stores, conversations and caches. It is private to its owner."""
    folder = Path(os.environ.get("DEIXIS_HOME") or user_data_path("deixis")).expanduser()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def write_atomically(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
