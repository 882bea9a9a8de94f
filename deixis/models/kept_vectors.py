"""Keeping a catalogue's vectors on disk, so that no text or picture is embedded twice.

A key is a hash of the embedder and of a text, or of a picture's file. So the file
holds no text or picture, and deleting it loses only time.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext, suppress
from hashlib import sha256
from pathlib import Path

import numpy as np

from deixis.core.errors import UserError
from deixis.core.files import home
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture
from deixis.core.progress import progress
from deixis.models.embedders import Embedder, Vectors

_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
PICTURE_SIDE = 640


def text_vectors(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    def compute(places: list[int]) -> Sequence[Vectors]:
        return [*embedder.embed_texts([texts[at] for at in places])]

    return _kept(embedder, [f"text {each}" for each in texts], compute, "Indexing words", 256)


def picture_vectors(embedder: Embedder, paths: Sequence[str], most: int | None = None) -> Vectors:
    """A row of zeros stands for a file that is no picture, or that is past the `most` new ones."""

    def embedded(files: list[str]) -> Sequence[Vectors]:
        pictures = {}
        for file in files:
            with suppress(UserError):
                pictures[file] = Picture(Picture.open(file).reduced(PICTURE_SIDE))
        found = dict(zip(pictures, embedder.embed_pictures([*pictures.values()]), strict=True))
        return [found.get(file, np.zeros(0, np.float32)) for file in files]

    def compute(places: list[int]) -> Sequence[Vectors]:
        # A file that has only been moved or copied is known by its contents.
        files = [paths[at] for at in places]
        contents = [f"file {fingerprint(Path(file))}" for file in files]
        return [*_kept(embedder, contents, lambda some: embedded([files[at] for at in some]))]

    names = [f"picture {path} {_changed(path)}" for path in paths]
    return _kept(embedder, names, compute, "Indexing pictures", most=most)


def _changed(path: str) -> object:
    with suppress(OSError):
        status = Path(path).stat()
        return status.st_size, status.st_mtime_ns
    return None


def _kept(
    embedder: Embedder,
    names: list[str],
    compute: Callable[[list[int]], Sequence[Vectors]],
    label: str = "",
    step: int = 16,
    most: int | None = None,
) -> Vectors:
    model = fingerprint(embedder)
    keys = [sha256(f"{model} {name}".encode(errors="replace")).digest()[:16] for name in names]
    (folder := home() / "catalogues").mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / "vectors.sqlite", timeout=60)) as file:
        file.execute(_TABLE)
        found: dict[bytes, bytes] = {}
        for start in range(0, len(keys), 900):
            some = keys[start : start + 900]
            marks = ",".join("?" * len(some))
            found.update(file.execute(f"SELECT * FROM vectors WHERE key IN ({marks})", some))
        missing = [*{key: at for at, key in enumerate(keys) if key not in found}.values()][:most]
        with progress(None, label, len(missing)) if label else nullcontext() as bar:
            for start in range(0, len(missing), step):
                places = missing[start : start + step]
                new = {
                    keys[at]: row.tobytes() for at, row in zip(places, compute(places), strict=True)
                }
                with file:
                    file.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", new.items())
                found |= new
                if bar is not None:
                    bar.update(len(places))
    width = max(map(len, found.values()), default=0)
    joined = b"".join(found.get(key, b"").ljust(width, b"\0") for key in keys)
    return np.frombuffer(joined, np.float32).reshape(len(keys), width // 4)
