"""How classifiers lie in Hamming space: distances, trees, covers and chains."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._data.packed import PackedErrors
from overpick._engine.compiling import compiled_or, is_loaded

_CELLS_AT_ONCE = 1 << 24
_SECONDS_WORTH_COMPILING = 0.6


def distinct(table: PackedErrors) -> NDArray[np.intp]:
    """The first classifier of each different pattern of errors."""
    return np.flatnonzero(table.first_copies() == np.arange(table.n_candidates))


def transposed(table: PackedErrors) -> PackedErrors:
    """The table with a row of bits for each example."""
    step = max(1, _CELLS_AT_ONCE // (64 * table.n_candidates))
    parts = []
    for start in range(0, table.words.shape[1], step):
        words = np.ascontiguousarray(table.words[:, start : start + step])
        some = PackedErrors(words, min(64 * step, table.n_examples - 64 * start))
        parts.append(PackedErrors.from_rows(some.unpack().T).words)
    return PackedErrors(np.concatenate(parts), table.n_candidates)


def example_blocks(table: PackedErrors) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
    """The different examples, as blocks x classifiers, and how often each occurs."""
    words = transposed(table).words
    keys = words if words.shape[1] == 1 else words.view(f"V{words.strides[0]}")
    patterns, sizes = np.unique(keys.ravel(), return_counts=True)
    return PackedErrors(
        patterns.view(np.uint64).reshape(len(sizes), -1), table.n_candidates
    ).unpack(), sizes


def threshold_order(table: PackedErrors) -> NDArray[np.intp] | None:
    """An order of the classifiers along which each example changes at most once, or None."""
    # Along such a chain distances add up, so the farthest from any classifier is an end.
    from_end = table.distances(int(table.distances(0).argmax()))
    order = np.argsort(from_end, kind="stable")
    words = table.words[order]
    return order if np.bitwise_count(words[1:] ^ words[:-1]).sum() == from_end.max() else None


def seconds_for_all_pairs(table: PackedErrors) -> float:
    """Roughly how long it takes to compare every classifier with every other."""
    return table.n_candidates * (4e-10 * table.words.size + 3e-9 * table.n_candidates + 1e-5)


def distances_from(table: PackedErrors) -> Callable[[int], NDArray[Any]]:
    """Return a function from a classifier to its distances from all, to be called for each."""
    size = table.n_candidates
    if not _is_worth_compiling("from_row", size * (2e-9 * table.words.size + 2e-8 * size)):
        return table.distances
    words = np.require(table.words, requirements=("C", "W"))

    def compiled(row: int) -> NDArray[Any]:
        from overpick._theory.distance_kernel import from_row

        return from_row(words, words[row], np.empty(len(words), np.int32))

    return lambda row: compiled_or(lambda: compiled(row), lambda: table.distances(row))


def distance_matrix(table: PackedErrors) -> NDArray[np.int32]:
    """The distance of every pair."""
    size = table.n_candidates
    matrix = np.empty((size, size), np.int32)

    def compiled() -> None:
        from overpick._theory.distance_kernel import all_pairs

        all_pairs(np.require(table.words, requirements=("C", "W")), matrix)

    if _is_worth_compiling("all_pairs", size * (1e-9 * table.words.size + 3e-9 * size)):
        compiled_or(compiled, lambda: _fill_distances(table, matrix))
    else:
        _fill_distances(table, matrix)
    return matrix


def _fill_distances(table: PackedErrors, matrix: NDArray[np.int32]) -> None:
    if len(matrix) * table.n_examples < _CELLS_AT_ONCE:  # so float32 holds every sum exactly
        signs = np.subtract(0.5, table.unpack(), dtype=np.float32)
        agreement = signs @ signs.T
        agreement *= 2
        np.subtract(table.n_examples / 2, agreement, out=matrix, casting="unsafe")
    else:
        for row in range(len(matrix)):
            matrix[row, row:] = matrix[row:, row] = table.take(slice(row, None)).distances(0)


def _is_worth_compiling(name: str, seconds_in_numpy: float) -> bool:
    module = f"{__package__}.distance_kernel"
    return seconds_in_numpy > _SECONDS_WORTH_COMPILING or is_loaded(module, name)


def greedy_order(
    table: PackedErrors, start: int, *, nearest: bool
) -> Iterator[tuple[int, int, int]]:
    """Take the classifier nearest to those already taken, or the farthest, until none is left.

    Yields it, its closest predecessor and their distance. The nearest make a minimum spanning
    tree (Prim); the farthest are centres of covers with ever smaller radius (Gonzalez).
    """
    distances = distances_from(table)
    gaps, parents = distances(start).astype(np.int32), np.full(table.n_candidates, start)
    # Once taken, a classifier has the gap 0 and keeps it. Unsigned, 0 - 1 is the largest number.
    for _ in range(table.n_candidates - 1):
        row = int((gaps - 1).view(np.uint32).argmin() if nearest else gaps.argmax())
        yield row, int(parents[row]), int(gaps[row])
        closer = np.flatnonzero((new := distances(row)) < gaps)
        gaps[closer], parents[closer] = new[closer], row


def strongest_rivals(table: PackedErrors) -> Iterator[NDArray[np.int64]]:
    """For each classifier, its better rivals as rows of (errors only it makes, only they make).

    A rival is left out if another has no fewer of the first and no more of the second.
    """
    distances, counts = distances_from(table), table.counts
    for row, n_errors in enumerate(counts):
        better = np.flatnonzero(counts < n_errors)
        behind = n_errors - counts[better]
        only_own = (distances(row)[better] + behind) >> 1
        furthest = np.zeros(n_errors + 1, np.int64)
        np.maximum.at(furthest, only_own, behind)
        own = np.flatnonzero(furthest)[::-1]
        theirs = own - furthest[own]
        is_record = np.diff(np.minimum.accumulate(theirs), prepend=n_errors + 1) < 0
        yield np.column_stack([own, theirs])[is_record]
