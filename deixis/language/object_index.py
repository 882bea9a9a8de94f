"""Which objects have each word or value, so that no search has to read every object."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from deixis.core.boxes import Floats
from deixis.core.choice import Mask
from deixis.core.reference import Id
from deixis.core.scene import SceneObject
from deixis.language.object_words import Entry, entries_of, term

Rows = NDArray[np.int64]


@dataclass(eq=False)
class ObjectIndex:
    """A row for each object, and a column for each entry that `entries_of` gives for any."""

    objects: Sequence[SceneObject]
    ids: list[Id]
    entries: Sequence[Entry]
    table: csr_array
    measures: dict[str, Floats]
    """Each numeric attribute's values, with NaN where an object has none."""
    _codes: dict[str, Rows] = field(default_factory=dict)

    @classmethod
    def of(cls, objects: Sequence[SceneObject], known: Iterable[list[Entry] | None] = ()) -> Self:
        """`known` gives, in order, the entries of any objects that were indexed before."""
        columns: dict[Entry, int] = {}
        cells: list[int] = []
        starts, earlier = [0], iter(known)
        measures: dict[str, Floats] = defaultdict(lambda: np.full(len(objects), np.nan))
        for row, each in enumerate(objects):
            own = next(earlier, None) or entries_of(each)
            cells += [columns.setdefault(entry, len(columns)) for entry in own]
            starts.append(len(cells))
            for name, value in each.attributes.items():
                if isinstance(value, int | float):
                    measures[name][row] = value
        table = table_of(np.array(cells, np.int32), np.array(starts, np.int32), len(columns))
        return cls(objects, [each.id for each in objects], [*columns], table, dict(measures))

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def places(self) -> dict[Id, int]:
        return {id_: row for row, id_ in enumerate(self.ids)}

    def values(self, name: str) -> Mapping[str, int]:
        """All that any object has in a field, each with its column."""
        return self._fields.get(name, {})

    def entries_at(self, row: int) -> list[Entry]:
        start, end = self.table.indptr[row : row + 2]
        return [self.entries[column] for column in self.table.indices[start:end].tolist()]

    def having(self, name: str, *values: str) -> Mask:
        """The objects that have any of some values in a field."""
        found, columns = np.zeros(len(self), bool), self.values(name)
        for value in values:
            if value in columns:
                found[self._rows(columns[value])] = True
        return found

    def mentioning(self, word: str) -> Mask:
        return self.having("label", term(word)) | self.having("prose", term(word))

    def best(self, name: str, fit: Callable[[str], float]) -> Floats:
        """For each object, the best fit of any of its values in a field."""
        found = np.zeros(len(self))
        for value, column in self.values(name).items():
            if own := fit(value):
                rows = self._rows(column)
                found[rows] = np.maximum(found[rows], own)
        return found

    def counts(self, name: str, among: Mask | None = None) -> dict[str, int]:
        """How many objects have each value of a field, the commonest first."""
        values = self.values(name)
        table = self._by_column[:, [*values.values()]]
        totals = np.diff(table.indptr) if among is None else among.astype(np.int32) @ table
        names = [*values]
        return {names[at]: int(totals[at]) for at in np.argsort(-totals, stable=True) if totals[at]}

    def codes(self, name: str) -> Rows:
        """For a field in which each object has one value: that value's column, or -1."""
        if name not in self._codes:
            codes = np.full(len(self), -1)
            for column in self.values(name).values():
                codes[self._rows(column)] = column
            self._codes[name] = codes
        return self._codes[name]

    def numbers(self, attribute: str) -> Floats:
        known = self.measures.get(attribute)
        return np.full(len(self), np.nan) if known is None else known

    def _rows(self, column: int) -> Rows:
        start, end = self._by_column.indptr[column : column + 2]
        return self._by_column.indices[start:end]

    @cached_property
    def _by_column(self) -> csc_array:
        return self.table.tocsc()

    @cached_property
    def _fields(self) -> dict[str, dict[str, int]]:
        fields: dict[str, dict[str, int]] = defaultdict(dict)
        for column, (name, value) in enumerate(self.entries):
            fields[name][value] = column
        return fields


def table_of(cells: NDArray[np.int32], starts: NDArray[np.int32], width: int) -> csr_array:
    return csr_array((np.ones(len(cells), bool), cells, starts), (len(starts) - 1, width))
