"""The pictures in a table's cells. Those that it holds itself are unpacked into the cache."""

import hashlib
import re
from base64 import b64decode
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from deixis.core.files import home, write_atomically
from deixis.core.rows import Row

PICTURE_FILE = re.compile(r"\.(jpe?g|png|webp|gif|bmp|tiff?|heic|avif)\W{0,2}$", re.IGNORECASE)
# The first bytes of JPEG, PNG, GIF, WebP, BMP and TIFF.
_ENCODED = re.compile(
    r"(?:data:image/[\w.+-]+;base64,|(?<![\w+/])(?=/9j/|iVBORw|R0lGOD|UklGR|Qk[0-3]|SUkq|TU0A))"
    r"([A-Za-z0-9+/]{40,}=*)"
)


def unpacked(row: Row) -> Row:
    """The row with a path in place of each picture that it holds, as bytes or in base64."""
    cells, extra = ({k: _unpacked(v) for k, v in own.items()} for own in (row.cells, row.extra))
    return replace(row, cells=cells, extra=extra)


def kept(key: str, content: Callable[[], bytes]) -> Path:
    path = home() / "cache" / "questions" / key
    if not path.exists():
        write_atomically(path, content())
    return path


def _unpacked(value: Any) -> Any:
    if isinstance(value, dict) and value.keys() == {"bytes", "path"}:
        value = value["bytes"] or value["path"]
    if isinstance(value, bytes):
        return kept(hashlib.sha256(value).hexdigest(), lambda: value)
    if isinstance(value, list):
        return [_unpacked(each) for each in value]
    if isinstance(value, str) and _ENCODED.match(value.lstrip("['\"")[:200]):
        # Whatever is left of a cell that was cut short fails later, as a broken picture.
        texts = (text.rstrip("=") for text in _ENCODED.findall(value))
        found = [_unpacked(b64decode(t[: len(t) - (len(t) % 4 == 1)] + "==")) for t in texts]
        return found[0] if len(found) == 1 else found
    return value


def holds_pictures(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(holds_pictures, value))
    return isinstance(value, Path) or bool(isinstance(value, str) and PICTURE_FILE.search(value))


def located(folder: Path, name: str) -> Path:
    name = name.replace("\\", "/")
    return folder / name if (folder / name).is_file() else folder / "images" / name
