"""Missing results. Gaps are rarely random: a timeout or a crash tends to hide a wrong answer."""

import numpy as np

from overpick._data.packed import PackedErrors
from overpick._data.table import AnyTable, Table, cells_of, take_candidates, take_rows, with_cells
from overpick._util.arrays import Floats, Mask, sum_by
from overpick._util.constants import Thresholds
from overpick._util.errors import InputError


def completeness(table: Table) -> Floats:
    """The share of the examples on which each candidate has a result; of rows, with folds."""
    shares: Floats = 1 - table.n_gaps / table.design.n_rows
    if table.n_gaps.any() and table.design.averages_repeats:
        shares = (repeats_present(table) > 0).mean(axis=0)
    return shares


def repeats_present(table: Table) -> Floats:
    """Examples x candidates counts of results."""
    return sum_by(table.design.example_codes, 1.0 - np.isnan(cells_of(table)))


def with_gaps_filled(table: AnyTable, *, success: bool) -> AnyTable:
    """Count every gap as a success, or as a failure."""
    cells = table.cells
    if isinstance(cells, PackedErrors) or not table.n_gaps.any():
        return table
    filler = table.scoring.extreme(cells, table.truth, success=success)
    return with_cells(table, np.where(np.isnan(cells), filler.astype(cells.dtype), cells))


def with_gaps_dropped(table: AnyTable) -> AnyTable:
    """Drop the rows on which any candidate that can compete has a gap."""
    if isinstance(table.cells, PackedErrors):
        return table
    competes = ~is_incomplete(table, with_gaps_filled(table, success=False))
    rows = np.flatnonzero(~np.isnan(table.cells[:, competes]).any(axis=1))
    if not len(rows):
        raise InputError(
            "Every example has a gap for some candidate, so dropping them leaves nothing. "
            "Count gaps as wrong instead, or leave them to the audit."
        )
    return take_rows(table, rows)


def is_incomplete(table: Table, worst_case: Table) -> Mask:
    """Mark the candidates with too few results to compete, unless they lead in the worst case."""
    shares, scores = completeness(table), worst_case.oriented_scores
    is_short: Mask = shares < Thresholds.FULL_ENOUGH * shares.max()
    if is_short.any():
        is_short &= ~(scores > np.fmax.reduce(scores[~is_short])) | (shares == 0)
    return is_short


def ranking_scores(table: Table, worst_case: Table) -> Floats:
    """What candidates are ranked by: gaps count as failures, so that skipping never pays."""
    scores = worst_case.oriented_scores
    is_undefined = np.isnan(scores + table.oriented_scores)
    return np.where(is_incomplete(table, worst_case) | is_undefined, -np.inf, scores)


def imputed(table: Table, worst_case: Table, leader: int) -> Table:
    """Fill every gap, with a failure or, for a candidate that was cut short, the leader's result.

    Such a candidate cannot win, but the leader had to beat it on the examples that it has, and
    that was a chance to be lucky.
    """
    if not (is_short := is_incomplete(table, worst_case)).any():
        return worst_case
    cells, is_borrowed = cells_of(worst_case), np.isnan(cells_of(table)) & is_short
    return with_cells(table, np.where(is_borrowed, cells[:, [leader]], cells))


def best_case(table: Table, candidate: int) -> Table:
    """One candidate's results, had each of its gaps been a success."""
    return with_gaps_filled(take_candidates(table, np.array([candidate])), success=True)
