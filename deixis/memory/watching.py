"""Noticing the files of posts that arrive in a folder."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from time import sleep

from deixis.core.fingerprint import fingerprint
from deixis.memory.post_files import SUFFIXES
from deixis.memory.store import Store

SECONDS = 1.0


def arrivals(folder: Path, store: Store) -> Iterator[list[Path]]:
    """For ever, the files that are new or changed, once they have stopped growing.

    They are noted in the store as read when the next ones are asked for, so a restart loses none,
    and brings back no post that was erased since.
    """
    name = f"watching {fingerprint(str(folder.resolve()))[:16]}"
    read: dict[str, list[int]] = store.note(name) or {}
    before: dict[Path, list[int]] = {}
    while True:
        now = _stamps(folder)
        keys = {path: fingerprint(str(path.relative_to(folder)))[:16] for path in now}
        ready = [path for path in now if now[path] == before.get(path) != read.get(keys[path])]
        yield sorted(ready, key=lambda path: now[path][0])
        if ready:
            read |= {keys[path]: now[path] for path in ready}
            store.keep_note(name, read)
        before = now
        sleep(SECONDS)


def _stamps(folder: Path) -> dict[Path, list[int]]:
    found = {}
    for path in folder.rglob("*"):
        hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        with suppress(FileNotFoundError):
            if path.suffix.lower() in SUFFIXES and not hidden and path.is_file():
                found[path] = [path.stat().st_mtime_ns, path.stat().st_size]
    return found
