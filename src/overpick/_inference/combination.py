"""One answer from two independent sets of examples."""

import math
from typing import NamedTuple

import numpy as np

from overpick._util import constants
from overpick._util.arrays import divide


class Bracket(NamedTuple):
    estimate: float
    low: float
    high: float


def combined(search: Bracket, fresh: Bracket) -> Bracket:
    """Weigh each by its precision, and recover the variance on each side from its interval.

    If the two conflict, only the fresh examples are believed.
    """
    if conflict(search, fresh):
        return fresh
    estimates, lows, highs = np.transpose([search, fresh])
    variances = (highs - lows) ** 2
    weights = (
        divide(variances[::-1], float(variances.sum())) if variances.any() else np.full(2, 0.5)
    )
    estimate = float(weights @ estimates)
    below, above = (float(np.linalg.norm(weights * (end - estimates))) for end in (lows, highs))
    return Bracket(estimate, estimate - below, estimate + above)


def conflict(search: Bracket, fresh: Bracket) -> bool:
    """Whether the fresh examples are far worse than the two intervals together can explain."""
    reach = math.hypot(search.estimate - search.low, fresh.high - fresh.estimate)
    return search.estimate - fresh.estimate > constants.Thresholds.CONFLICT * reach
