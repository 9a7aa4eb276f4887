"""A table as it was understood."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from overpick._data.labelled import is_gap
from overpick._data.results import TaskWeighting
from overpick._readers.options import ReadOptions, Role
from overpick._readers.phrases import quoted
from overpick._readers.questions import AmbiguousError, answer
from overpick._readers.sheet import is_binary
from overpick._util.arrays import Indices
from overpick._util.errors import option

# Pass rates are 0/1 results that may have repeats. Errors are 0/1 cells in which 1 is wrong.
Kind = Literal["scores", "pass rates", "losses", "errors"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    """Results or predictions, rows x candidates, with NaN for a gap."""

    values: NDArray[Any]
    names: Sequence[str]
    examples: Sequence[str] | None = None  # rows that share an id are repeats
    facts: Mapping[Role, NDArray[Any]] = field(default_factory=dict)  # a value for each row
    contents: Collection[str] = ()  # digests of what the examples say
    origin: str = ""  # the name of the file or folder that was read
    kind: Kind = "scores"
    measure: str = ""  # the name of the results, if one column held those of every candidate
    task_weighting: TaskWeighting = "unstated"  # how the tool averages over the fact "task"
    parents: Mapping[str, Sequence[str]] | None = None  # what candidates were built from, by name
    notes: tuple[str, ...] = ()

    @property
    def is_right_or_wrong(self) -> bool:
        """Whether the cells are 0 or 1, and not the repeats of a pass rate or of a loss."""
        ids = self.examples if self.kind in ("pass rates", "losses") else None
        return is_binary(self.values) and (ids is None or len(set(ids)) == len(ids))

    def weighting(self, options: ReadOptions) -> TaskWeighting:
        return "macro" if options.macro else "pooled" if options.pooled else self.task_weighting

    def take(self, rows: Indices) -> "Table":
        examples = self.examples and [self.examples[row] for row in rows.tolist()]
        facts = {role: fact[rows] for role, fact in self.facts.items()}
        return replace(self, values=self.values[rows], examples=examples, facts=facts)

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=tuple(dict.fromkeys(self.notes + notes)))


def kind_of(values: NDArray[Any], *, is_loss: bool) -> Kind:
    """The kind of table that these results make."""
    return "losses" if is_loss else "pass rates" if is_binary(values) else "scores"


def gaps(shape: tuple[int, int], dtype: np.dtype[Any]) -> NDArray[Any]:
    """An empty table that can take cells of this type."""
    return np.full(shape, np.nan, object if dtype.kind == "O" else float)


def coverage(table: Table, examples: Indices) -> list[str]:
    """Say if the candidates did not all see the same examples; refuse if one shares none.

    `examples` has each row's number, in rising order.
    """
    if table.values.dtype.kind not in "fO":
        return []
    present = ~is_gap(table.values)
    if len(starts := np.flatnonzero(np.diff(examples, prepend=-1))) < len(present):
        present = np.logical_or.reduceat(present, starts)
    counts, n_examples = present.sum(axis=0), len(present)
    n_shared = int(present.all(axis=1).sum())
    if n_shared == present.any(axis=1).sum():
        return []
    apart = (counts > 0) & ~_linked(present, int(counts.argmax()))
    if apart.any():
        one, other = (quoted(table.names[which.argmax()]) for which in (counts, apart))
        raise AmbiguousError(
            f"{one} and {other} did not see the same examples: they have none in common, so they "
            "cannot be compared. Pass results on one set of examples; in a table, check the ids "
            f"({option('example_column')}).",
            [answer("each file lists the examples in one order", example_column=["(row)"])],
        )
    fewest = int(counts.argmin())
    return [
        f"The candidates did not all see the same examples: {n_shared:,} of {n_examples:,} have "
        f"every result, and {quoted(table.names[fewest])} has {counts[fewest]:,}."
    ]


def _linked(present: NDArray[np.bool_], candidate: int) -> NDArray[np.bool_]:
    """Mark the candidates that share examples with this one, directly or through others."""
    linked: NDArray[np.bool_] = np.arange(present.shape[1]) == candidate
    fresh = linked.copy()
    while fresh.any() and not linked.all():
        fresh = present[present[:, fresh].any(axis=1)].any(axis=0) & ~linked
        linked |= fresh
    return linked
