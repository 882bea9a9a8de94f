"""Keeping catalogues between turns and processes, and following their files as they change."""

import json
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from time import time
from typing import TypedDict

from cachetools import LRUCache
from filelock import FileLock
from safetensors import SafetensorError

from deixis import __version__
from deixis.agents.shopping.catalogue.downloads import last_download
from deixis.agents.shopping.catalogue.index import VERSION, Catalogue
from deixis.agents.shopping.catalogue.products import Product
from deixis.agents.shopping.catalogue.reading import MAX_PRODUCTS, Listing, read_catalogue
from deixis.agents.shopping.catalogue.report import is_private
from deixis.core.errors import RunError, UserError, log
from deixis.core.files import home, write_atomically
from deixis.core.fingerprint import fingerprint
from deixis.core.rows import column_key
from deixis.core.scene import SceneObject
from deixis.core.text import printable
from deixis.memory.checkpoints import Checkpoints

UNUSED_DAYS = 30
"""An index that no process has opened for so long is deleted."""
Given = Path | str | Listing | Sequence[SceneObject]

_open: LRUCache[str, Catalogue] = LRUCache(4 * MAX_PRODUCTS, getsizeof=lambda e: len(e) + 1000)
_lock = threading.Lock()


class Kept(TypedDict):
    """What a conversation remembers of its catalogue."""

    key: str
    """Of the copy beside the checkpoints, for where neither the file nor its index is."""
    path: str | None


@dataclass(frozen=True)
class Catalogues:
    checkpoints: Checkpoints
    shows: Sequence[str] = ()
    currency: str = ""
    own: Path | None = None
    """The shop's own file. While that can't be read, new conversations get it as it last was."""

    def keep(self, thread: str, given: Given) -> Kept:
        if isinstance(given, Path | str):
            path = Path(given).expanduser().absolute()
            catalogue, key = self.indexed(path, given == self.own), self._key(path)
        else:
            path, catalogue = (
                None,
                Catalogue.of(given.products if isinstance(given, Listing) else given),
            )
            _remember(key := catalogue.edition, catalogue)
        self.checkpoints.keep(thread, key, partial(_copy, catalogue))
        return {"key": key, "path": str(path) if path else None}

    def current(self, kept: Kept) -> Catalogue:
        """As its file now has it. If that is gone or can't be read, as it last was."""
        key = self._key(Path(kept["path"])) if kept["path"] else kept["key"]
        if kept["path"]:
            with suppress(UserError):
                return self.indexed(Path(kept["path"]), or_earlier=True)
        catalogue = _recalled(key) or self._copied(kept["key"])
        return _remember(key, _at_todays_prices(catalogue))

    def indexed(self, path: Path, or_earlier: bool = False) -> Catalogue:
        """A file's catalogue. Its index is built once, and then updated by the changed rows."""
        key, stamp = self._key(path), _stamp(path)
        known = _recalled(key)
        if known and known.stamp == stamp and time() < known.until:
            return known
        (folder := home() / "catalogues").mkdir(exist_ok=True)
        file = folder / f"{key}.index"
        with FileLock(folder / f"{key[:2]}.lock"):
            known, stamp = _recalled(key), _stamp(path)
            if not (known and known.stamp == stamp):
                with suppress(OSError, SafetensorError):
                    known = Catalogue.loaded(file.read_bytes())
                    file.touch()
            try:
                fresh = known if known and known.stamp == stamp else self._read(path, stamp, known)
            except UserError as error:
                if not (known and or_earlier):
                    raise
                _warn_once(stamp, f"{error} The catalogue stays as it last was.")
                return _remember(key, _at_todays_prices(_recalled(key) or known))
            if (fresh := _at_todays_prices(fresh)) is not known:
                write_atomically(file, fresh.saved())
                self.checkpoints.renew(key, partial(_copy, fresh))
                _delete_unused(folder)
        if fresh.report.warnings:
            advice = "`deixis catalogue check` gives the details."
            _warn_once(stamp, " ".join([f"{path}:", *fresh.report.warnings, advice]))
        return _remember(key, fresh)

    def _read(self, path: Path, stamp: str, earlier: Catalogue | None) -> Catalogue:
        products, report, _ = read_catalogue(path, None, self.shows, self.currency)
        if earlier and report.numbered:
            _keep_numbers(products, earlier)
        catalogue = Catalogue.of(products, earlier)
        catalogue.report, catalogue.stamp = report, stamp
        return catalogue

    def _key(self, path: Path) -> str:
        return fingerprint([VERSION, __version__, str(path), sorted(self.shows), self.currency])

    def _copied(self, key: str) -> Catalogue:
        if (content := self.checkpoints.fetch(key)) is None:
            raise RunError("This conversation's catalogue is gone: start a new one.")
        products, shown = [], {*map(column_key, self.shows), "price"}
        for each in json.loads(content)["objects"]:
            if "variants" not in each:  # Version 1 kept every column.
                facts = each.get("attributes", {}).items()
                each["attributes"] = {
                    k: v for k, v in facts if column_key(k) in shown or not is_private(k)
                }
            products.append(Product(**each))
        return Catalogue.of(products)


def _recalled(key: str) -> Catalogue | None:
    with _lock:
        return _open.get(key)


def _remember(key: str, catalogue: Catalogue) -> Catalogue:
    with _lock:
        _open[key] = catalogue
    return catalogue


def _copy(catalogue: Catalogue) -> bytes:
    return ('{"objects": [' + ",".join(catalogue.rows) + "]}").encode()


def _stamp(path: Path) -> str:
    changes: list[object] = [str(path)]
    for file in (path, last_download()):
        with suppress(OSError):
            status = file.stat()
            changes += [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return json.dumps(changes)


def _at_todays_prices(catalogue: Catalogue) -> Catalogue:
    if time() < catalogue.until:
        return catalogue
    fresh = Catalogue.of([*catalogue.products()], catalogue)
    fresh.report, fresh.stamp = catalogue.report, catalogue.stamp
    return fresh


def _keep_numbers(products: list[Product], earlier: Catalogue) -> None:
    """Where a row's number is its id, a row that has moved keeps the one that shoppers know."""
    numbers = defaultdict(list)
    for each in earlier.products():
        numbers[each.description].append(each.id)
    unused = count(
        max((each for each in earlier.index.ids if isinstance(each, int)), default=0) + 1
    )
    for each in products:
        own = numbers[each.description]
        each.id = own.pop(0) if own else next(unused)


@lru_cache(256)
def _warn_once(stamp: str, text: str) -> None:
    log.warning(printable(text))


def _delete_unused(folder: Path) -> None:
    for file in folder.glob("*.index"):
        with suppress(OSError):
            if time() - file.stat().st_mtime > UNUSED_DAYS * 86_400:
                file.unlink()
