"""Single results laid out as a table, with a row for each example, run and repeat."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from overpick._readers import limits
from overpick._readers.table import gaps
from overpick._util.arrays import Indices, codes_of, occurrences, sum_by
from overpick._util.errors import InputError, option


class Entries(NamedTuple):
    """For each result: the numbers of its example and candidate, and any code for its run."""

    values: NDArray[Any]
    examples: Indices
    candidates: Indices
    runs: Indices | None = None

    def take(self, order: Indices) -> "Entries":
        runs = None if self.runs is None else self.runs[order]
        return Entries(self.values[order], self.examples[order], self.candidates[order], runs)


class Rows(NamedTuple):
    """A table in order of example, with each row's example and run."""

    values: NDArray[Any]
    examples: Indices
    runs: Indices


def pivot(place: str, entries: Entries, n_candidates: int, *, are_predictions: bool) -> Rows:
    """Lay the entries out. Each candidate's runs count from 0, and its repeats keep their order."""
    slots, n_runs = entries.examples, 1
    if entries.runs is not None:
        runs = _renumbered(entries.runs, entries.candidates)
        n_runs = int(runs.max()) + 1
        slots = slots * n_runs + runs
    n_slots = int(slots.max()) + 1
    limits.check_fill(place, n_slots * n_candidates, len(slots))
    cells = slots * n_candidates + entries.candidates
    if len(cells) == n_slots * n_candidates:  # the usual case: one result in every cell
        is_filled, values = np.zeros(len(cells), bool), np.empty_like(entries.values)
        is_filled[cells], values[cells] = True, entries.values
        if is_filled.all():
            return Rows(values.reshape(n_slots, -1), *np.divmod(np.arange(n_slots), n_runs))
    counts = np.bincount(cells, minlength=n_slots * n_candidates).reshape(n_slots, -1)
    depths = counts.max(axis=1)
    slot_of_row, starts = np.repeat(np.arange(n_slots), depths), depths.cumsum() - depths
    shape, dtype = (len(slot_of_row), n_candidates), entries.values.dtype
    limits.check_fill(place, shape[0] * shape[1], len(slots))
    rows = starts[slots]
    if depths.max() > 1:
        if are_predictions:
            raise InputError(
                f"{place} has several predictions by one candidate for one example. Keep one, name "
                f"the column of runs with {option('runs')}, or save whether each is right."
            )
        rows += occurrences(((counts > 0).cumsum() - 1)[cells])
    values = np.empty(shape, dtype) if len(cells) == shape[0] * shape[1] else gaps(shape, dtype)
    values[rows, entries.candidates] = entries.values
    if ((counts > 0) & (counts < depths[:, np.newaxis])).any():
        values = _padded(values, counts[slot_of_row], starts[slot_of_row])
    return Rows(values, *np.divmod(slot_of_row, n_runs))


def _renumbered(runs: Indices, candidates: Indices) -> Indices:
    n_codes = int(runs.max()) + 1
    pairs = candidates * n_codes + runs
    distinct = np.unique(pairs)
    firsts = distinct.searchsorted(distinct - distinct % n_codes)  # of each pair's candidate
    positions = distinct.searchsorted(pairs)
    numbers: Indices = positions - firsts[positions]
    return numbers


def _padded(values: NDArray[Any], counts: Indices, starts: Indices) -> NDArray[Any]:
    """Fill the rows of repeats that only other candidates had, which are no gaps.

    The candidate's mean keeps its score, and going round its own repeats its share of gaps.
    """
    is_scored, first, slots = ~np.isnan(values), starts[:, np.newaxis], codes_of(starts)
    sums, n_scored = (sum_by(slots, part) for part in (np.nan_to_num(values), 1.0 * is_scored))
    repeat = np.arange(len(values))[:, np.newaxis] - first
    is_filled = np.take_along_axis(is_scored, first + repeat % np.maximum(counts, 1), axis=0)
    return np.where(is_filled & ~is_scored, (sums / np.maximum(n_scored, 1))[slots], values)
