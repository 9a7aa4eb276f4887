"""Counting the training sets that hold few of some marked examples.

G(M, n, m, t) is the number of n-subsets of M examples with at most t of m marked ones. It is 0
for any impossible arguments, negative ones included. The float functions broadcast their
arguments and work in logarithms, so nothing overflows; their relative error is about 1e-15 * M.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_STIRLING_ERRORS = np.array(
    [0.0] + [math.lgamma(n + 1) - (n + 0.5) * math.log(n) + n for n in range(1, 64)]
)
_MOST_TERMS = 2**13
_BLOCK_CELLS = 2**18


def binomial(n: int, r: int) -> int:
    """C(n, r), which is 0 unless 0 <= r <= n."""
    return math.comb(n, r) if 0 <= r <= n else 0


def count_at_most(population: int, drawn: int, marked: int, most: int) -> int:
    """G(population, drawn, marked, most), exactly."""
    population, drawn, marked, most = int(population), int(drawn), int(marked), int(most)
    unmarked = population - marked
    fewest, most = max(0, drawn - unmarked), min(most, marked, drawn)
    if most < fewest:
        return 0
    total = term = binomial(marked, fewest) * binomial(unmarked, drawn - fewest)
    for s in range(fewest, most):
        term = term * ((marked - s) * (drawn - s)) // ((s + 1) * (unmarked - drawn + s + 1))
        total += term
    return total


def log_binomial(n: ArrayLike, r: ArrayLike) -> Floats:
    """ln C(n, r), which is minus infinity unless 0 <= r <= n."""
    n, r = np.asarray(n, np.float64), np.asarray(r, np.float64)
    fewer = np.minimum(r, n - r)
    k = np.maximum(fewer, 1)
    n = np.maximum(n, 2 * k)
    # Stirling's form, arranged so that nothing large cancels as three log-factorials would.
    whole, part, rest = _stirling_error(np.stack([n, k, n - k]))
    main = k * np.log(n / k) - (n - k + 0.5) * np.log1p(-k / n) - np.log(k) / 2
    return np.where(fewer > 0, main + whole - part - rest, np.where(fewer < 0, -np.inf, 0.0))


def log_count_at_most(
    population: ArrayLike, drawn: ArrayLike, marked: ArrayLike, most: ArrayLike
) -> Floats:
    """ln G. Subtract `log_binomial(L, l)` and exponentiate for a share of all splits."""
    return log_probability_at_most(population, drawn, marked, most) + log_binomial(
        population, drawn
    )


def probability_at_most(
    population: ArrayLike, drawn: ArrayLike, marked: ArrayLike, most: ArrayLike
) -> Floats:
    """G / C(population, drawn): the hypergeometric distribution function."""
    return np.exp(log_probability_at_most(population, drawn, marked, most))


def log_probability_at_most(
    population: ArrayLike, drawn: ArrayLike, marked: ArrayLike, most: ArrayLike
) -> Floats:
    """The logarithm of `probability_at_most`, accurate however far out the tail is."""
    arguments = (np.asarray(each, np.int64) for each in (population, drawn, marked, most))
    total, n, m, t = np.broadcast_arrays(*arguments)
    possible = (np.maximum(0, n + m - total) <= np.minimum(t, np.minimum(n, m))) & (total >= 0)
    logarithm = np.where(possible, 0.0, -np.inf)
    uncertain = possible & (t < np.minimum(n, m))
    total, n, m, t = total[uncertain], n[uncertain], m[uncertain], t[uncertain]
    # Terms fall away from the mean, so above it sum the other tail: that of the unmarked.
    above = t * total > n * m
    m, t = np.where(above, total - m, m), np.where(above, n - t - 1, t)
    tails = log_lower_tail(total, n, m, t)
    tails[above] = np.log1p(-np.exp(tails[above]))
    logarithm[uncertain] = tails
    return logarithm


def log_lower_tail(
    population: ArrayLike, drawn: ArrayLike, marked: ArrayLike, most: ArrayLike
) -> Floats:
    """`log_probability_at_most`, for a possible count `most` that is at most the mean."""
    total, n, m, t = (np.asarray(each, np.float64) for each in (population, drawn, marked, most))
    # Counted as the places of the marked, which cancels less when they are few.
    term = log_binomial(n, t) + log_binomial(total - n, m - t) - log_binomial(total, m)
    return term + np.log(tail_over_term(_hypergeometric_step, t, total - n, n, m))


def _hypergeometric_step(s: Floats, left: Floats, drawn: Floats, marked: Floats) -> Floats:
    return s * (left - marked + s) / ((marked - s + 1) * (drawn - s + 1))


def tail_over_term(step: Callable[..., Floats], last: Floats, *parameters: Floats) -> Floats:
    """Return (t[last] + ... + t[0]) / t[last], where step(s, *parameters) is t[s - 1] / t[s].

    The steps must be below 1 and shrink with s. Terms past the first `_MOST_TERMS` are then
    rounded up to a geometric series, which keeps every bound on the safe side.
    """
    arrays = np.broadcast_arrays(last, *parameters)
    columns = np.stack([array.ravel() for array in arrays])[:, :, None]
    total, term = np.ones((2, columns.shape[1]))
    live = np.arange(len(total))
    done = 0
    while len(live):
        width = max(4, min(max(32, 3 * done), _BLOCK_CELLS // len(live)))
        top, *rest = columns[:, live]
        steps = np.maximum(step(np.maximum(top - np.arange(done, done + width), 0), *rest), 0)
        terms = np.cumprod(steps, axis=1)
        total[live] += term[live] * terms.sum(axis=1)
        term[live] *= terms[:, -1]
        done += width
        if done >= _MOST_TERMS:
            total[live] += term[live] * steps[:, -1] / (1 - steps[:, -1])
            break
        live = live[term[live] > 1e-17]
    sums: Floats = total.reshape(arrays[0].shape)
    return sums


def _stirling_error(n: Floats) -> Floats:
    """ln(n!) - (n + 1/2) ln(n) + n. SciPy's import would outlast most jobs."""
    series = math.log(2 * math.pi) / 2 + (1 / 12 - (1 / 360 - 1 / (1260 * n * n)) / (n * n)) / n
    return np.where(n < 64, _STIRLING_ERRORS[np.minimum(n, 63).astype(np.intp)], series)
