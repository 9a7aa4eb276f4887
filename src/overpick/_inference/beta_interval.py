"""From critical values to limits on a score, with the skew and the bounds of that score."""

import math

import numpy as np
from scipy.special import betaincinv, ndtr, stdtrit

from overpick._data.influence import InfluenceValues
from overpick._inference.critical_values import CriticalValues
from overpick._inference.small_sample import effective_sample_size
from overpick._util import constants
from overpick._util.arrays import Indices

_FAR = 1e4  # a beta law with one end this far out is a gamma law


def score_interval(
    influence: InfluenceValues, pick: int, z: CriticalValues, peers: Indices, margin: float = 0
) -> tuple[float, float]:
    """The interval for a pick whose noise lies between these critical values.

    Each end adds one pseudo-observation at the extreme on its side, and takes a quantile of the
    beta law with the mean and variance that result. On 0/1 data this is Clopper and Pearson's
    limit. Without bounds, the extremes are those seen among `peers`, which could pass for the pick;
    and the worst is bad enough to move the score by `margin`.
    """
    worst, best, n = influence.worst, influence.best, float(effective_sample_size(influence)[pick])
    score, se = float(influence.scores[pick]), float(influence.se[pick])
    if round(n - influence.independent_n[pick], 6):
        # The pick may have won by meeting no bad group, so it is taken to vary as its peers do.
        se = max(se, math.sqrt(np.mean(influence.se[peers] ** 2)))
    # Where a few large units make most of the variance, the standard error is itself noisy.
    se *= student(z.z_upper, degrees_of_freedom(influence)) / student(
        z.z_upper, max(n, influence.n_units)
    )
    if influence.is_bounded:
        low = _limit(score, se, n, z.z_upper, worst, (worst, best))
        high = _limit(score, se, n, -z.z_lower, best, (best, worst))
        return low, high
    units = influence.columns(peers[: constants.MOST_PEERS]) * n
    least, most = score + float(units.min()), min(score + float(units.max()), best)
    least = worst if np.isfinite(worst) else min(least, score - margin * n)
    se *= student(z.z_upper, n) / z.z_upper
    floor, ceiling = max(score - _FAR * (score - least), worst), score + _FAR * (most - score)
    low = _limit(score, se, n, z.z_upper, least, (floor, most))
    high = _limit(score, se, n, -z.z_lower, most, (min(ceiling, best), least))
    return low, high


def degrees_of_freedom(influence: InfluenceValues) -> float:
    return min(
        max(influence.degrees_of_freedom, constants.LEAST_DEGREES_OF_FREEDOM), influence.n_units
    )


def student(z: float, n: float) -> float:
    """The quantile of Student's t, for `n` observations, that has the tail probability of `z`."""
    return -float(stdtrit(max(n - 1, 1), ndtr(-z)))


def _limit(
    score: float, se: float, n: float, z: float, extreme: float, support: tuple[float, float]
) -> float:
    """The limit `z` standard errors towards `support[0]`, which is at or beyond `extreme`."""
    origin, span = support[0], support[1] - support[0]
    if span == 0:
        return score
    observed, pseudo = (score - origin) / span, (extreme - origin) / span
    mean = (n * observed + pseudo) / (n + 1)
    squares = n * (n - 1) * (se / span) ** 2 + (pseudo - observed) ** 2 * n / (n + 1)
    variance = squares / ((n + 1) * (n + 2))
    if not (0 < mean < 1 and variance > 0):
        return score
    size = max(mean * (1 - mean) / variance - 1, 0.5)
    return origin + span * float(betaincinv(mean * size, (1 - mean) * size, ndtr(-z)))
