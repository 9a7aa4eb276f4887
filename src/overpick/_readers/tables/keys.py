"""Columns taken together, as what tells rows apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from overpick._readers.sheet import Column, first_appearances


@dataclass(frozen=True, eq=False)
class Key:
    """Columns taken together, with each row's index among their distinct combinations."""

    columns: tuple[Column, ...]
    codes: NDArray[np.intp]
    size: int

    @classmethod
    def of(cls, columns: Sequence[Column], n_rows: int) -> "Key":
        if not columns:
            return cls((), np.zeros(n_rows, np.intp), 1)
        codes, levels = columns[-1].levels
        last = cls((columns[-1],), codes, len(levels))
        return cls.of(columns[:-1], n_rows).crossed(last) if len(columns) > 1 else last

    def crossed(self, other: "Key") -> "Key":
        pairs = self.codes * other.size + other.codes
        n_codes = self.size * other.size
        if n_codes > 2 * len(pairs):  # else a table of all pairs is quicker than sorting
            distinct, pairs = np.unique(pairs, return_inverse=True)
            n_codes = len(distinct)
        first = first_appearances(pairs, n_codes)
        codes = np.empty(n_codes, np.intp)
        codes[first.argsort(kind="stable")] = np.arange(n_codes)
        return Key(self.columns + other.columns, codes[pairs], int((first < len(pairs)).sum()))

    def plus(self, column: Column) -> "Key":
        return self.crossed(Key.of([column], len(self.codes)))

    def n_pairs(self, other: "Key") -> int:
        """How many combinations of the two keys occur."""
        pairs = self.codes * other.size + other.codes
        if self.size * other.size > 16 * len(pairs):
            return len(np.unique(pairs))
        seen = np.zeros(self.size * other.size, bool)
        seen[pairs] = True
        return int(np.count_nonzero(seen))

    def determines(self, column: Column) -> bool:
        values = column.values if column.words is None else column.levels[0]
        return np.array_equal(values, values[self.first][self.codes], equal_nan=True)

    @property
    def first(self) -> NDArray[np.intp]:
        return first_appearances(self.codes, self.size)

    @property
    def headings(self) -> list[str]:
        return [column.name for column in self.columns]

    def names(self, *, with_headings: bool = False) -> list[str]:
        """Spell each combination. A bare number after a name says little without its heading."""
        parts: list[list[str]] = []
        for column in self.columns:
            codes, levels = column.levels
            if with_headings and parts and column.holds_results:
                levels = [f"{column.name}={level}" for level in levels]
            is_alone = len(self.columns) == 1
            parts.append(levels if is_alone else [levels[x] for x in codes[self.first].tolist()])
        return parts[0] if len(parts) == 1 else [" / ".join(p) for p in zip(*parts, strict=True)]
