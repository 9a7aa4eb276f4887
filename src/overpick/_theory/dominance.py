"""Which classifiers dominate others, and which are neighbours."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from overpick._data.packed import PackedErrors
from overpick._theory.geometry import transposed


@dataclass(frozen=True, eq=False)
class Dominance:
    """Which classifiers err only where another errs too, and so dominate it."""

    edges: NDArray[np.intp]  # pairs that differ on one example; the first dominates the second
    n_avoidable: NDArray[np.int64]  # each one's errors that some classifier dominating it avoids

    @property
    def n_above(self) -> NDArray[np.int64]:
        """For each classifier, how many equal it but for one error more."""
        return np.bincount(self.edges[:, 0], minlength=len(self.n_avoidable))

    @property
    def n_below(self) -> NDArray[np.int64]:
        """For each classifier, how many equal it but for one error less."""
        return np.bincount(self.edges[:, 1], minlength=len(self.n_avoidable))


def seconds_for_dominance(table: PackedErrors) -> float:
    """Roughly how long `find_dominance` takes, at worst: when no test ends early."""
    return table.n_candidates * (2e-10 * table.words.size + 1e-8 * table.n_examples + 4e-5)


def find_dominance(table: PackedErrors) -> Dominance:
    """Find what dominates each of these distinct classifiers."""
    order = np.argsort(table.counts, kind="stable")
    table = table.take(order)
    right = transposed(table.inverted())  # for each example, the classifiers that have it right
    hardest = np.argsort(right.counts, kind="stable")
    hardest = hardest[(right.counts[hardest] > 0) & (right.counts[hardest] < table.n_candidates)]
    n_better = table.counts.searchsorted(table.counts)
    edges, n_avoidable = [np.empty((0, 2), np.intp)], np.zeros(len(order), np.int64)
    for row in np.flatnonzero(n_better):
        is_wrong = table.take(slice(row, row + 1)).unpack()[0][hardest]
        dominators = _right_on_all(right.words, hardest[~is_wrong], n_better[row])
        if len(dominators):
            unavoidable = np.bitwise_and.reduce(table.words[dominators])
            n_avoidable[order[row]] = table.counts[row] - np.bitwise_count(unavoidable).sum(
                dtype=int
            )
            below = order[dominators[table.counts[dominators] == table.counts[row] - 1]]
            edges.append(np.column_stack([below, np.full_like(below, order[row])]))
    return Dominance(np.concatenate(edges), n_avoidable)


def _right_on_all(
    right: NDArray[np.uint64], examples: NDArray[np.intp], n_classifiers: int
) -> NDArray[np.intp]:
    """Which of the first classifiers have all these examples right. Most fail on the first few."""
    alive = np.full(-(-n_classifiers // 64), 2**64 - 1, np.uint64)
    alive[-1] >>= np.uint64(-n_classifiers % 64)
    start, size = 0, 32
    while start < len(examples):
        alive &= np.bitwise_and.reduce(right[examples[start : start + size], : len(alive)])
        if not alive.any():
            return np.empty(0, np.intp)
        start, size = start + size, min(4 * size, 2048)
    return np.flatnonzero(PackedErrors(alive[None], n_classifiers).unpack())
