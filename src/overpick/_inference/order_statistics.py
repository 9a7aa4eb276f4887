"""The best of several independent standard normal draws."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from overpick._util.arrays import Floats

_GRID, _STEP = np.linspace(-9, 9, 361, retstep=True)


def expected_best(n_tries: ArrayLike) -> Floats:
    """The mean of the largest of `n_tries` draws, which need not be a whole number."""
    below = ndtr(_GRID) ** np.asarray(n_tries, float)[..., np.newaxis]
    means: Floats = _GRID[-1] - np.trapezoid(below, dx=_STEP, axis=-1)
    return np.where(means > 1e-9, means, 0)


def effective_number(luck: float) -> float:
    """How many draws have a largest whose mean is `luck`."""
    means, log_tries = _table()
    return float(np.exp(np.interp(luck, means, log_tries)))


def worst_regret(n_tries: int) -> float:
    """The most that picking the largest can lose on average, where one try's mean is ahead."""
    leads = np.linspace(0, 8, 161)
    density = np.exp(-(_GRID**2) / 2) / np.sqrt(2 * np.pi)
    found = ndtr(_GRID + leads[:, np.newaxis]) ** (n_tries - 1) @ density * _STEP
    return float(max((leads * (1 - found)).max().round(9), 0))


@cache
def _table() -> tuple[Floats, Floats]:
    log_tries = np.linspace(0, 4, 120) ** 2
    return expected_best(np.exp(log_tries)), log_tries
