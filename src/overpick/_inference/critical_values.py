"""How lucky, and how unlucky, a selected candidate can have been, in its own standard errors."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from overpick._inference import constants
from overpick._inference.bootstrap import normal_quantiles
from overpick._inference.simulation import SelectionSimulator
from overpick._util.arrays import Floats, divide


class CriticalValues(NamedTuple):
    """Limits on the pick's noise. The upper one sets the lower end of its interval."""

    z_upper: float
    z_lower: float


def for_best(simulator: SelectionSimulator, tail: float, step: float) -> CriticalValues:
    """For the candidate that scored best, whose z moves in steps of `step`."""
    z_alpha = -float(ndtri(tail))
    if len(simulator.draws) * tail < constants.FEWEST_TAIL_DRAWS:
        return CriticalValues(_bonferroni(simulator, tail), -z_alpha)
    se, slopes = simulator.se, simulator.regression_on_leader
    # At one true score all candidates would have one variance, so z decides among those that tie.
    tied = simulator.tie_within(constants.TIE_WIDTH) / np.maximum(se, 1)
    tied_z = np.sort(simulator.select(tied, np.ones(len(tied)))[1])
    excess = np.clip(_excess(tied_z, 1 - tail), 0, _bonferroni(simulator, tail) - z_alpha)
    z_upper = z_alpha + max(float(excess) - constants.SPARE_STEP * step, 0)

    per_lead = np.where(slopes < 0.98, divide(1.0, 1 - slopes), 0)
    if not per_lead.any():
        return CriticalValues(z_upper, -z_alpha)
    # A lead is how far the leader's noise could fall, with the rest following, before it lost.
    deficits = np.where(per_lead > 0, simulator.observed * per_lead, -np.inf)
    leads = -simulator.highest(deficits, se * per_lead, slopes * per_lead)
    leads += (1 - constants.SIMULATED_LEAD_WEIGHT) * (-float(deficits.max()) - leads.mean())
    upper_tail = tail * (1 + constants.SPARE_TAIL * min(excess / 0.2, 1))
    z_lower = min(_unluckiest_win(leads, upper_tail), _excess(tied_z, tail) - z_alpha)
    return CriticalValues(z_upper, max(z_lower, -z_alpha))


def simultaneous(simulator: SelectionSimulator, tail: float) -> CriticalValues:
    """Max-t limits, which hold for all candidates at once and so for a pick made in any way."""
    z_alpha, limit = -float(ndtri(tail)), _bonferroni(simulator, tail)
    if len(simulator.draws) * tail >= constants.FEWEST_TAIL_DRAWS:
        largest = np.sort(simulator.per_draw(lambda draws: draws.max(axis=1)))
        limit = float(np.clip(z_alpha + _excess(largest, 1 - tail), z_alpha, limit))
    return CriticalValues(limit, -limit)


def _bonferroni(simulator: SelectionSimulator, tail: float) -> float:
    return -float(ndtri(tail / len(simulator.observed)))


def _excess(ordered_z: Floats, level: float) -> float:
    """How far a quantile of these draws lies above that of one normal variable."""
    count = len(ordered_z)
    reach = constants.QUANTILE_SMOOTHING * min(level, 1 - level)
    around = slice(int(count * (level - reach)), int(count * (level + reach)) + 1)
    return round(float((ordered_z[around] - normal_quantiles(count)[around]).mean()), 5)


def _unluckiest_win(leads: Floats, tail: float) -> float:
    """The z for which the leader wins with that z or less in a share `tail` of samples."""
    typical = np.sort(leads)[np.linspace(0, len(leads), 81, dtype=int)[1::2]].clip(0)
    z = ndtri(tail) + np.linspace(0, 2.5, 60) ** 2
    shares = ndtr(z) - ndtr(z[:, np.newaxis] - typical).mean(axis=1)
    if shares.max() < tail:
        return np.inf
    return float(np.interp(tail, np.maximum.accumulate(shares), z))
