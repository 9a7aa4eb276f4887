"""The cells of a table with the metric and design that score them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from overpick._results.arrays import Floats, Indices, sum_by
from overpick._results.bits import BitTable
from overpick._results.checks import InputError
from overpick._results.design import Design
from overpick._results.metrics import Evaluation, Metric, divide, mean

_CELLS_AT_ONCE = 1 << 21
# A candidate with a smaller part of the fullest one's results was cut short, not merely unlucky.
FULL_ENOUGH = 0.75


@dataclass(frozen=True, eq=False)
class Observations:
    """What was observed: bits where the table is complete and 0/1, else floats with NaN gaps."""

    cells: BitTable | Floats  # as floats: rows x candidates
    truth: Floats
    metric: Metric
    design: Design
    run_sd: Floats | None = None  # what training runs add to each score's standard error

    @classmethod
    def stored(
        cls, cells: BitTable | NDArray[Any], truth: Floats, metric: Metric, design: Design
    ) -> Self:
        """Keep a private copy of the cells, packed if they can be."""
        if isinstance(cells, BitTable):
            return cls(cells, truth, metric, design)
        if metric.evaluate is mean and metric.bounds == (0, 1) and (ones := packed(cells)):
            return cls(ones.inverted() if metric.greater_is_better else ones, truth, metric, design)
        is_frozen = cells.flags.owndata and not cells.flags.writeable  # as a reader hands it over
        cells = cells.astype(np.result_type(cells, np.float32), order="F", copy=not is_frozen)
        return cls(cells, truth, metric, design)

    @property
    def n_candidates(self) -> int:
        return self.cells.n_candidates if isinstance(self.cells, BitTable) else self.cells.shape[1]

    def columns(self, candidates: Indices | slice = slice(None)) -> Floats:
        """These candidates' cells as floats."""
        if not isinstance(self.cells, BitTable):
            return self.cells[:, candidates].astype(float)
        errors = self.cells.take(candidates).unpack().T
        return (errors ^ self.metric.greater_is_better).astype(float)

    def chunks(self) -> Iterator[slice]:
        """Ranges of candidates small enough to work on as floats."""
        step = max(_CELLS_AT_ONCE // self.design.n_rows, 1)
        return (slice(start, start + step) for start in range(0, self.n_candidates, step))

    @cached_property
    def n_gaps(self) -> Indices:
        """On how many rows each candidate has no result."""
        if isinstance(self.cells, BitTable):
            return np.zeros(self.n_candidates, np.intp)
        counts: Indices = np.count_nonzero(np.isnan(self.cells), axis=0)
        return counts

    @cached_property
    def completeness(self) -> Floats:
        """The share of the examples on which each candidate has a result; of rows, with folds."""
        shares: Floats = 1 - self.n_gaps / self.design.n_rows
        if self.n_gaps.any() and self.design.averages_repeats:
            shares = (self._repeats_present() > 0).mean(axis=0)
        return shares

    @cached_property
    def assured_scores(self) -> Floats:
        """Each candidate's score if its gaps were failures, signed so that higher is better."""
        return self.metric.sign * self.with_gaps_filled(success=False).scores

    @cached_property
    def is_cut_short(self) -> NDArray[np.bool_]:
        """Mark the candidates with too few results to compete, unless they lead even so."""
        cut_short: NDArray[np.bool_] = self.completeness < FULL_ENOUGH * self.completeness.max()
        if cut_short.any():
            leads = self.assured_scores > np.fmax.reduce(self.assured_scores[~cut_short])
            cut_short &= ~leads | (self.completeness == 0)
        return cut_short

    @cached_property
    def scores(self) -> Floats:
        """Each candidate's score on the rows that it has."""
        if isinstance(self.cells, BitTable) and self.design.has_equal_rows:
            errors, n_rows = self.cells.counts, self.design.n_rows
            return (n_rows - errors if self.metric.greater_is_better else errors) / n_rows
        scores = np.concatenate([self.evaluate(chunk).scores for chunk in self.chunks()])
        return scores.clip(*self.metric.bounds)

    def evaluate(self, candidates: Indices | slice) -> Evaluation:
        """Score these candidates in each fold, and average over the folds."""
        cells, shares = self.columns(candidates), self.design.shares[:, np.newaxis]
        if (gaps := np.isnan(cells)).any():
            cells[gaps], shares = 0, self.design.shares_without(gaps)
        parts, weights = [], []
        for rows in self.design.fold_rows:
            weights.append(divide(shares[rows], shares[rows].sum(axis=0)))
            part = self.metric.evaluate(cells[rows], self.truth[rows], weights[-1])
            parts.append(
                part._replace(scores=np.where(weights[-1].any(axis=0), part.scores, np.nan))
            )
        if len(parts) == 1:
            return parts[0]
        fold_scores = np.array([part.scores for part in parts])
        n_scored = np.isfinite(fold_scores).sum(axis=0)
        scores = np.nansum(fold_scores, axis=0) / np.where(n_scored, n_scored, np.nan)
        # Folds are drawn at random too, so a fold's distance from the mean is noise as well.
        contributions = np.empty(cells.shape)
        for rows, part, weight in zip(self.design.fold_rows, parts, weights, strict=True):
            noise = part.contributions + (part.scores - scores) * weight
            contributions[rows] = divide(np.nan_to_num(noise), n_scored)
        return Evaluation(scores, contributions, np.mean([p.informative for p in parts], axis=0))

    def disagreements(self, candidate: int) -> NDArray[np.int64]:
        """On how many of the rows that both have each candidate differs from this one."""
        if isinstance(self.cells, BitTable):
            return self.cells.distances(candidate)
        own = self.cells[:, [candidate]]
        counts: NDArray[np.int64] = np.count_nonzero(
            (self.cells < own) | (self.cells > own), axis=0
        )
        return counts

    def take(self, candidates: Indices) -> Self:
        """Return the observations of these candidates."""
        run_sd = None if self.run_sd is None else self.run_sd[candidates]
        if isinstance(self.cells, BitTable):
            return replace(self, cells=self.cells.take(candidates), run_sd=run_sd)
        return replace(self.with_cells(self.cells[:, candidates]), run_sd=run_sd)

    def take_rows(self, rows: Indices) -> Self:
        """Return the observations on these rows."""
        cells = self.columns()[rows]
        return replace(self, truth=self.truth[rows], design=self.design.take(rows)).with_cells(
            cells
        )

    def with_cells(self, cells: Floats) -> Self:
        return replace(self.stored(cells, self.truth, self.metric, self.design), run_sd=self.run_sd)

    def with_gaps_filled(self, *, success: bool) -> Self:
        """Count every gap as a success, or as a failure."""
        if isinstance(self.cells, BitTable) or not self.n_gaps.any():
            return self
        filler = self.metric.extreme(self.cells, self.truth, success=success)
        return self.with_cells(
            np.where(np.isnan(self.cells), filler.astype(self.cells.dtype), self.cells)
        )

    def with_gaps_dropped(self) -> Self:
        """Drop the rows on which any candidate that can compete has a gap."""
        if isinstance(self.cells, BitTable):
            return self
        rows = np.flatnonzero(~np.isnan(self.cells[:, ~self.is_cut_short]).any(axis=1))
        if not len(rows):
            raise InputError(
                "Every example has a gap for some candidate, so dropping them leaves nothing. "
                "Count gaps as wrong instead, or leave them to the audit."
            )
        return self.take_rows(rows)

    def with_repeats_averaged(self, *, over_gaps: bool) -> Self:
        """Give each example one row, where the score is a plain mean.

        A missing repeat may hide a failure like any gap, so unless `over_gaps` it keeps the rows.
        """
        design = self.design
        is_mean = self.metric.evaluate is mean
        if not (design.averages_repeats and is_mean) or design.has_repeats_over_time:
            return self
        counts = self._repeats_present()
        is_partial = (counts > 0) & (counts < np.bincount(design.example_codes)[:, np.newaxis])
        if is_partial.any() and not over_gaps:
            return self
        totals = sum_by(design.example_codes, np.nan_to_num(self.columns()))
        means = totals / np.where(counts, counts, np.nan)
        return replace(self, truth=np.zeros(len(means)), design=design.per_example()).with_cells(
            means
        )

    def _repeats_present(self) -> Floats:
        """Examples x candidates counts of results."""
        return sum_by(self.design.example_codes, 1.0 - np.isnan(self.columns()))


def packed(cells: NDArray[Any]) -> BitTable | None:
    """Cells that lie from 0 to 1 as bits, unless one is a fraction or a gap."""
    if cells.dtype.kind in "biu" and cells.itemsize == 1:
        return BitTable.from_rows(cells.T)
    if not np.isin(cells[0], (0, 1)).all():
        return None
    is_one = cells == 1
    return BitTable.from_rows(is_one.T) if (is_one | (cells == 0)).all() else None
