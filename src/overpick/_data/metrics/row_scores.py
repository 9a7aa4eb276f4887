"""Each row's own score, where a metric function proves to be a mean or a sum over rows."""

from typing import NamedTuple

import numpy as np

from overpick._data.metrics.function import CodedFunction, Pairs, has_parameter
from overpick._util.arrays import Floats, Indices, first_rows

_PROBED_ROWS = 24
_MOST_CLASSES = 100
_MOST_CALLS = 50_000  # past this, a mean is left to `numerical`, which needs few calls


class RowScores(NamedTuple):
    cells: Floats
    is_sum: bool


def row_scores(
    function: CodedFunction, cells: Floats, truth: Indices, scores: Floats
) -> RowScores | None:
    """None unless the rows' scores give back `scores`, the function's values on whole columns."""
    rows, columns = np.nonzero(~np.isnan(cells))
    every = Pairs(truth[rows], cells[rows, columns].astype(np.intp))
    keys = every.truth * len(function.predictions) + every.predicted
    _, first, pair_of_cell = np.unique(keys, return_index=True, return_inverse=True)
    distinct = every.at(first)
    # Many functions fail on one row, so each is added to a base that holds every class.
    base = distinct.at(first_rows(distinct.truth))
    base = base.at(slice(None if len(base.truth) <= _MOST_CLASSES else 2))
    probe = distinct.at(np.random.default_rng(0).integers(len(first), size=_PROBED_ROWS))
    # Where every prediction is right, any metric looks like a mean.
    mistaken = Pairs(base.truth, function.wrong[base.truth])
    if np.isfinite(function(base.joined(mistaken))):
        probe = probe.joined(mistaken)
    for is_sum in (False, True):
        if not _adds_up(function, base, probe, is_sum):
            continue
        values = None if is_sum else _as_outputs(function, distinct)
        if values is None and not is_sum and len(first) > _MOST_CALLS:
            return None
        values = _by_difference(function, base, distinct, is_sum) if values is None else values
        table = np.full(cells.shape, np.nan)
        table[rows, columns] = values[pair_of_cell]
        totals, counts = np.nansum(table, axis=0), np.bincount(columns, minlength=len(scores))
        expected = np.where(counts > 0, scores, 0) * (1 if is_sum else counts)
        if _are_equal(totals, expected, np.abs(values).max()):
            return RowScores(table, is_sum)
    return None


def _adds_up(function: CodedFunction, base: Pairs, probe: Pairs, is_sum: bool) -> bool:
    values = _by_difference(function, base, probe, is_sum)
    together = _total(function, base.joined(probe), is_sum) - _total(function, base, is_sum)
    return _are_equal(values.sum(), together, np.abs(values).max())


def _by_difference(function: CodedFunction, base: Pairs, pairs: Pairs, is_sum: bool) -> Floats:
    """What each pair adds to the base's total. Pairs that are equal cost one call."""
    distinct, places = np.unique(np.transpose(pairs), axis=0, return_inverse=True)
    joined = (base.joined(Pairs(pair[:1], pair[1:])) for pair in distinct)
    totals = np.array([_total(function, one, is_sum) for one in joined])
    values = totals - _total(function, base, is_sum)
    # The subtraction leaves rounding, which would hide that a score is exactly 0 or 1.
    whole = np.rint(values) + 0.0
    cleaned: Floats = np.where(abs(values - whole) < 1e-13 * abs(totals), whole, values)
    return cleaned[places.ravel()]


def _as_outputs(function: CodedFunction, pairs: Pairs) -> Floats | None:
    """scikit-learn's regression losses score all rows in one call, as outputs of one example."""
    loss = function.metric.function
    if not has_parameter(loss, "multioutput"):
        return None
    y_true, y_pred = function.labels[pairs.truth], function.predictions[pairs.predicted]
    return np.asarray(loss(y_true[np.newaxis], y_pred[np.newaxis], multioutput="raw_values"))


def _total(function: CodedFunction, pairs: Pairs, is_sum: bool) -> float:
    return function(pairs) * (1 if is_sum else len(pairs.truth))


def _are_equal(first: Floats | float, second: Floats | float, scale: float) -> bool:
    return bool(np.all(np.abs(first - second) <= 1e-7 * (scale + np.abs(second))))
