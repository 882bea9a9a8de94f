"""A catalogue with its index, as it stands at one time, and the file that holds both."""

import json
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any, Self

import numpy as np
import safetensors.numpy
from cachetools import LRUCache

from deixis.agents.shopping.catalogue.cells import SOLD_OUT
from deixis.agents.shopping.catalogue.products import Product
from deixis.agents.shopping.catalogue.report import Report
from deixis.core.choice import Mask
from deixis.core.fingerprint import fingerprint
from deixis.core.scene import SceneObject
from deixis.language.closed_forms import size_among
from deixis.language.object_index import ObjectIndex, table_of
from deixis.language.object_words import UNSPOKEN
from deixis.language.vocabulary import Vocabulary
from deixis.models.embedders import Embedder, Vectors
from deixis.models.kept_vectors import picture_vectors, text_vectors

VERSION = 1
"""Of the file. One of another version is built again."""
MAX_PORTRAIT = 600
_PLAIN = ("rows", "digests", "portraits", "pictures", "boxed", "at", "until", "edition", "stamp")


class _Shown(Sequence[SceneObject]):
    """Products as objects, each parsed only when it is asked for."""

    def __init__(self, rows: list[str], now: datetime) -> None:
        self._rows = rows
        self.product = lru_cache(2048)(lambda row: Product.model_validate_json(rows[row]))
        self._shown = lru_cache(2048)(lambda row: self.product(row).shown(now))

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: Any) -> Any:
        return self._shown(row)


@dataclass(eq=False)
class Catalogue:
    """No turn changes it, so conversations share it."""

    index: ObjectIndex
    rows: list[str]
    """Each product's JSON."""
    digests: list[str]
    """Of what each product's entries in the index come from."""
    portraits: list[str]
    """The words that say what each is, and is for."""
    pictures: list[tuple[int, str]]
    """Each picture's file, after its product's row."""
    boxed: list[int]
    """The rows that give a box in the shop's photo."""
    at: float
    until: float
    """When the next sale starts or ends."""
    edition: str
    """Changes when any product or price does."""
    report: Report = field(default_factory=Report)
    stamp: str = ""
    """Of the file that it was read from."""

    def __post_init__(self) -> None:
        self.now = datetime.fromtimestamp(self.at, UTC)
        self.index.objects = self._shown = _Shown(self.rows, self.now)
        self._made: dict[str, Vectors] = {}
        self._vocabularies: LRUCache[ObjectIndex, Vocabulary] = LRUCache(64)
        self._embedding, self._lock = threading.Lock(), threading.Lock()

    @classmethod
    def of(cls, objects: Sequence[SceneObject], earlier: "Catalogue | None" = None) -> Self:
        """The words of a product that is the same in an `earlier` catalogue are not read again."""
        now, products = datetime.now(UTC), [*map(Product.of, objects)]
        shown = [each.shown(now) for each in products]
        rows = [each.model_dump_json(exclude_defaults=True) for each in products]
        digests = [_digest(repr((e.id, e.description, e.kind, e.attributes))) for e in shown]
        places = {digest: row for row, digest in enumerate(earlier.digests if earlier else ())}
        known = (
            earlier.index.entries_at(places[each]) if earlier and each in places else None
            for each in digests
        )
        times = (
            time.timestamp()
            for each in products
            for variant in each.variants
            for time in (variant.sale_from, variant.sale_until)
            if time and time >= now
        )
        until = min(times, default=math.inf)
        return cls(
            index=ObjectIndex.of(shown, known),
            rows=rows,
            digests=digests,
            portraits=[*map(_portrait, products)],
            pictures=[(row, file) for row, each in enumerate(products) for file in each.pictures],
            boxed=[row for row, each in enumerate(products) if each.box],
            at=now.timestamp(),
            until=until,
            edition=_digest("".join([*rows, str(until)])),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def product(self, row: int) -> Product:
        return self._shown.product(row)

    def products(self) -> Iterator[Product]:
        return map(Product.model_validate_json, self.rows)

    def vocabulary_with(self, others: ObjectIndex) -> Vocabulary:
        with self._lock:
            if others not in self._vocabularies:
                self._vocabularies[others] = Vocabulary(self.index, others)
            return self._vocabularies[others]

    @cached_property
    def sold_out(self) -> Mask:
        return self.index.having("=stock", "0", SOLD_OUT)

    def in_size(self, size: str) -> Mask:
        """Those that come in a size, unless it is sold out where others are left."""
        own = [each for each in self.index.values("=sizes") if size_among([each], size)]
        return self.index.having("=sizes", *own) & ~self.index.having("=sold out sizes", *own)

    def text_vectors(self, embedder: Embedder) -> Vectors:
        """One for each of the `portraits`."""
        return self._once(["text", embedder], lambda: text_vectors(embedder, self.portraits))

    def picture_vectors(self, embedder: Embedder, most: int | None = None) -> Vectors:
        """One for each of the `pictures`, with at most `most` of them embedded now."""
        files = [file for _, file in self.pictures]
        return self._once(
            ["pictures", embedder, most], lambda: picture_vectors(embedder, files, most)
        )

    def _once(self, key: Any, make: Callable[[], Vectors]) -> Vectors:
        with self._embedding:
            if (name := fingerprint(key)) not in self._made:
                self._made[name] = make()
            return self._made[name]

    def saved(self) -> bytes:
        index, own = self.index, {name: getattr(self, name) for name in _PLAIN}
        about = own | {"ids": index.ids, "entries": index.entries, "report": dict(self.report)}
        arrays = {f"={name}": values for name, values in index.measures.items()}
        arrays |= {"cells": index.table.indices, "starts": index.table.indptr}
        text = np.frombuffer(json.dumps(about).encode(), np.uint8)
        return safetensors.numpy.save({**arrays, "about": text})

    @classmethod
    def loaded(cls, content: bytes) -> Self:
        arrays: dict[str, Any] = safetensors.numpy.load(content)
        about = json.loads(arrays["about"].tobytes())
        entries = [*map(tuple, about["entries"])]
        table = table_of(arrays["cells"], arrays["starts"], len(entries))
        measures = {name[1:]: values for name, values in arrays.items() if name[0] == "="}
        index = ObjectIndex((), about["ids"], entries, table, measures)
        return cls(
            index, report=Report(**about["report"]), **{name: about[name] for name in _PLAIN}
        )


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def _portrait(product: Product) -> str:
    facts = product.attributes
    skipped = UNSPOKEN | {"name", "description", "colour", "brand", "price"}
    cells = [facts.get("description"), *(v for key, v in facts.items() if key not in skipped)]
    words = [", ".join(map(str, each)) if isinstance(each, list) else each for each in cells]
    texts = [facts.get("name") or product.description, *words]
    return ". ".join(e.rstrip(".") for e in texts if isinstance(e, str))[:MAX_PORTRAIT]
