"""Populations with exact truth, whose samples come with the textbook's interval for a gain."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, ndtr, ndtri, stdtrit
from scipy.stats import rankdata

from overpick import Results


@dataclass
class Sample:
    """Scores are signed so that higher is better. Candidate 0 is the baseline."""

    results: Callable[[], Results]
    truth: np.ndarray
    scores: np.ndarray
    noise: np.ndarray  # units x candidates; a column's squares add up to its score's variance
    df: float
    sign: int = 1
    textbook: Callable[[], tuple[float, float]] | None = None  # by default Student's, on `noise`


# Textbook intervals, for the gain of the second candidate over the first.


def student(sample):
    """The paired t interval; on groups' means the cluster t, and on placements DeLong's."""
    contrast = [-1.0, 1.0]
    reach = stdtrit(sample.df, 0.975) * np.linalg.norm(sample.noise @ contrast)
    return sample.scores @ contrast + reach * np.array([-1, 1])


def f1_bootstrap(flagged, y, rng):
    kinds, counts = np.unique(np.column_stack([y, flagged]), axis=0, return_counts=True)
    weights = rng.multinomial(len(y), counts / len(y), 1000)
    actual, said = kinds[:, :1].astype(float), kinds[:, 1:].astype(float)
    f1 = 2 * weights @ (actual * said) / np.maximum(weights @ (actual + said), 1)
    return np.quantile(f1[:, 1] - f1[:, 0], [0.025, 0.975])


# Populations. `levels` holds a value per candidate, and `rho` is how alike the candidates are.


def latent(rng, n, k, rho):
    shared, own = rng.standard_normal((n, 1)), rng.standard_normal((n, k))
    return np.sqrt(rho) * shared + np.sqrt(1 - rho) * own


def of_means(units, truth, results, sign=1):
    n, scores = len(units), units.mean(axis=0)
    noise = (units - scores) / np.sqrt(n * (n - 1))
    return Sample(results, sign * truth, sign * scores, sign * noise, n - 1, sign)


def right_or_wrong(n, levels, rho, rng):
    table = latent(rng, n, len(levels), rho) < ndtri(levels)
    return of_means(table * 1.0, levels, partial(Results.from_correct, table))


def marks(n, levels, rho, rng):
    cuts = np.array([-1.8, -1.0, -0.3, 0.6])
    table = 1.0 + np.searchsorted(cuts, latent(rng, n, len(levels), rho) + levels)
    truth = 1 + ndtr(levels[:, None] - cuts).sum(axis=1)
    return of_means(table, truth, partial(Results.from_scores, table, bounds=(1, 5)))


NODES, MASSES = np.polynomial.hermite_e.hermegauss(40)


def rates(n, levels, rho, rng, spread=0.7, zeros=0):
    """Scores in [0, 1] with an sd of about 0.14. The last candidate gets 0 on a share `zeros`."""
    table = expit(levels + spread * latent(rng, n, len(levels), rho))
    truth = expit(levels[:, None] + spread * NODES) @ MASSES / MASSES.sum()
    if zeros:
        table[:, -1] *= rng.random(n) > zeros
        truth[-1] *= 1 - zeros
    return of_means(table, truth, partial(Results.from_scores, table))


def forecasts(n, levels, rho, rng, phi=0.8):
    """Squared errors of a back-test whose errors are AR(1)."""
    shocks = latent(rng, n + 200, len(levels), rho)
    losses = lfilter([np.sqrt(1 - phi**2)], [1, -phi], shocks, axis=0)[200:] ** 2 * levels
    return of_means(losses, levels, partial(Results.from_scores, losses, False), -1)


def seeded(n, levels, rho, rng, seeds=3, tau=0.063, is_declared=False):
    """Each candidate is trained `seeds` times; a seed moves its true accuracy by about 2 points."""
    k = len(levels)
    hardness = np.sqrt(rho) * latent(rng, n, k, 0.875)
    hardness = hardness + np.sqrt(1 - rho) * rng.standard_normal((seeds, n, k))
    skill = ndtri(levels) * np.sqrt(1 + tau**2) + tau * rng.standard_normal((seeds, 1, k))
    table, ids = hardness < skill, np.tile(np.arange(n), seeds)
    runs = np.arange(seeds).repeat(n) if is_declared else None
    results = partial(Results.from_correct, table.reshape(-1, k), examples=ids, runs=runs)
    return of_means(table.mean(axis=0), levels, results)


def clustered(n, levels, rho, rng, size=20, share=0.15, keyword="groups"):
    """`n` groups (or examples, run `size` times), whose effect is `share` of the variance."""
    ids, k = np.arange(n).repeat(size), len(levels)
    within = latent(rng, n * size, k, rho if keyword == "groups" else 0)
    table = np.sqrt(share) * latent(rng, n, k, rho)[ids] + np.sqrt(1 - share) * within
    table = table < ndtri(levels)
    results = partial(Results.from_correct, table, **{keyword: ids})
    return of_means(table.reshape(n, size, k).mean(axis=1), levels, results)


rerun = partial(clustered, size=5, share=0.6, keyword="examples")


def binormal(n, levels, rho, prevalence, rng):
    """Labels, and rankings whose true ROC AUCs are `levels`."""
    while not 2 <= (y := rng.random(n) < prevalence).sum() <= n - 2:
        pass
    return y, latent(rng, n, len(levels), rho) + y[:, None] * np.sqrt(2) * ndtri(levels)


def of_rankings(y, table, truth):
    """DeLong's placements."""
    ranks, p, q = rankdata(table, axis=0), y.sum(), (~y).sum()
    above = (ranks[y] - rankdata(table[y], axis=0)) / q
    below = 1 - (ranks[~y] - rankdata(table[~y], axis=0)) / p
    auc = above.mean(axis=0)
    noise = np.vstack([(above - auc) / np.sqrt(p * (p - 1)), (below - auc) / np.sqrt(q * (q - 1))])
    results = partial(Results.from_predictions, table, y.astype(int), "roc_auc")
    return Sample(results, truth, auc, noise, np.inf)


def roc_auc(n, levels, rho, rng, prevalence=0.3):
    return of_rankings(*binormal(n, levels, rho, prevalence, rng), levels)


def f1(n, levels, rho, rng, prevalence=0.3, cut=0.9):
    y, table = binormal(n, levels, rho, prevalence, rng)
    flagged = table > cut
    hits = prevalence * ndtr(np.sqrt(2) * ndtri(levels) - cut)
    truth = 2 * hits / (prevalence + hits + (1 - prevalence) * ndtr(-cut))
    tops, bases = 2.0 * (flagged & y[:, None]), flagged * 1.0 + y[:, None]
    scores = tops.sum(axis=0) / bases.sum(axis=0)
    noise = (tops - scores * bases) / bases.sum(axis=0)
    results = partial(Results.from_predictions, flagged.astype(int), y.astype(int), "f1")
    return Sample(results, truth, scores, noise, np.inf, 1, partial(f1_bootstrap, flagged, y, rng))


def field(middle, spread, k=30):
    """True levels spread normally, with a baseline in the middle."""
    return np.r_[middle, middle + spread * ndtri((np.arange(k - 1) + 0.5) / (k - 1))]
