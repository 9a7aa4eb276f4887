"""Dependence in time, which makes a mean noisier than independent rows would."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri, stdtrit

from overpick._results.arrays import Floats, Indices, midranks, sum_by
from overpick._results.design import Design
from overpick._results.diagnostic import Diagnostic
from overpick._results.metrics import divide
from overpick._results.observations import Observations

_FALSE_ALARMS = 0.005  # for each of the leader and its lead
_UNDATED_AUTOCORRELATION = 0.3  # benchmarks that are only sorted by topic stay below this
_FEWEST_CHANGES = 10  # results that change less often were laid out in blocks
_MOST_POOLED = 20
_MOST_TESTED = 1 << 16


@dataclass(frozen=True)
class SerialDependence:
    se_inflation: float
    diagnostic: Diagnostic


def serial_dependence(
    observations: Observations, ranking: Indices, baseline: int | None = None
) -> SerialDependence | None:
    """By how much dependence in time raises the standard errors; None if none is allowed for."""
    design = observations.design
    if design.is_serial is False or (design.time is None and design.n_units < 3):
        return None
    wanted = ranking
    if baseline is not None:
        others = ranking[ranking != baseline]
        wanted = np.r_[others[:1], baseline, others[1:]]
    if not design.is_serial:
        if not _shows(_influence(observations, wanted[:2]), design):
            return None
        if design.time is None and _is_sorted(observations, wanted[:2]):
            return None
    rows = _influence(observations, wanted[:_MOST_POOLED])
    differences = rows - rows.mean(axis=1, keepdims=True)
    inflation = float(np.sqrt(max(_variance_ratio(one, design) for one in (rows, differences))))
    if not design.is_serial and round(inflation, 1) == 1:
        return None
    effect = f"so the intervals allow for {inflation:.1f} times the noise of independent rows"
    way_out = "If the order of the rows means nothing, pass time=False (--no-time)."
    if design.is_serial:
        message = f"The rows are in time order, {effect}."
    elif design.time is None:
        message = f"Neighbouring rows are very alike, as in a back-test, {effect}. {way_out}"
    else:
        message = f"Rows that are close in time are alike, {effect}. {way_out}"
    return SerialDependence(inflation, Diagnostic("time-dependence", message))


def _influence(observations: Observations, candidates: Indices) -> Floats:
    rows = np.nan_to_num(observations.evaluate(candidates).contributions)
    return observations.design.within_strata(rows)


def _series(rows: Floats, design: Design) -> Floats:
    """Totals for each date; without dates, for each unit in the table's order."""
    codes = design.unit_codes if design.time is None else design.period_codes
    is_in_order = design.time is None and design.n_units == design.n_rows
    return rows if is_in_order else sum_by(codes, rows)


def _shows(rows: Floats, design: Design) -> bool:
    """Test the leader's results, and its lead, for likeness at one date and at the next."""
    rows = np.column_stack([rows[:, 0], rows[:, 0] - rows[:, -1]])
    series = _series(rows, design)
    if design.time is not None and 1 < len(series) < len(rows):
        ratios = divide((series**2).sum(axis=0), (rows**2).sum(axis=0))
        if chdtrc(len(series) - 1, ratios.max() * len(series)) < _FALSE_ALARMS:
            return True
    tested = series[:_MOST_TESTED].T
    is_enough = _is_autocorrelated if design.time is not None else _looks_like_a_back_test
    return any(map(is_enough, tested))


def _lag_one(column: Floats) -> tuple[float, float]:
    """The lag-1 rank autocorrelation, and its z."""
    ranks = midranks(column) - len(column) / 2
    products = ranks[1:] * ranks[:-1]
    # Self-normalised, so that two rare events side by side prove nothing.
    correlation, z = divide(products.sum(), np.array([ranks @ ranks, np.linalg.norm(products)]))
    return float(correlation), float(z)


def _is_autocorrelated(column: Floats) -> bool:
    return bool(ndtr(-_lag_one(column)[1]) < _FALSE_ALARMS)


def _looks_like_a_back_test(column: Floats) -> bool:
    """Strong dependence throughout: not one outage, nor a table that was laid out in blocks."""
    return (
        _lag_one(column)[0] > _UNDATED_AUTOCORRELATION
        and _is_autocorrelated(column)
        and np.count_nonzero(np.diff(column)) >= _FEWEST_CHANGES
        and all(
            _lag_one(half)[0] > _UNDATED_AUTOCORRELATION / 2 for half in np.array_split(column, 2)
        )
    )


def _is_sorted(observations: Observations, candidates: Indices) -> bool:
    """Whether the rows were sorted by the label, by one of these candidates or by difficulty."""
    totals = sum(np.nansum(observations.columns(chunk), axis=1) for chunk in observations.chunks())
    keys = np.column_stack([observations.truth, observations.columns(candidates), totals])
    steps = np.diff(keys, axis=0)
    return bool(((steps > 0).any(axis=0) != (steps < 0).any(axis=0)).any())


def _variance_ratio(rows: Floats, design: Design) -> float:
    """The long-run variance of the columns' totals, over what independent units would give."""
    units = sum_by(design.unit_codes, rows)
    lengths = np.linalg.norm(units, axis=0)
    is_varied = lengths > 1e-9 * lengths.max()
    series = _series(rows[:, is_varied] / lengths[is_varied], design)
    if not series.any() or len(series) < 2:
        return 1.0
    student = (stdtrit(len(series) - 1, 0.975) / ndtri(0.975)) ** 2
    long_run = (series**2).sum(axis=0).mean() * autocorrelation_time(series) * student
    # Dates and groups may cut across each other; each row's own variance is then counted once.
    cells = design.unit_codes if design.time is None else design.unit_period_codes
    shared = ((sum_by(cells, rows)[:, is_varied] / lengths[is_varied]) ** 2).sum(axis=0).mean()
    return max(float(1 + long_run - shared), 1.0)


def autocorrelation_time(series: Floats) -> float:
    """Geyer's (1992) initial positive sequence estimate, from the columns' mean autocovariance."""
    n = len(series)
    power = np.square(np.abs(np.fft.rfft(series, 2 * n, axis=0))).mean(axis=1)
    covariances = np.fft.irfft(power)[: n - n % 2]
    pairs = (covariances / covariances[0]).reshape(-1, 2).sum(axis=1)
    n_positive = int(np.append(pairs <= 0, True).argmax())
    # Taking off the sample mean shrinks each of the 4 m lags that are summed by about 1 / n.
    return max(float(2 * pairs[:n_positive].sum() - 1) / max(1 - 4 * n_positive / n, 0.25), 1.0)
