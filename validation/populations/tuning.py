"""The 0/1 populations on which the constants were set: examples x candidates, 1 = correct."""

from functools import cache

import numpy as np

SIZE = 20_000


def latent(accuracy, shared, rng, families=0, within=0.0):
    """Candidates of exactly the given accuracies whose errors share a Gaussian difficulty."""
    count = len(accuracy)
    hardness = np.sqrt(shared) * rng.standard_normal((SIZE, 1))
    if families:
        family = rng.integers(families, size=count)
        hardness = hardness + np.sqrt(within) * rng.standard_normal((SIZE, families))[:, family]
    hardness = hardness + np.sqrt(1 - shared - within) * rng.standard_normal((SIZE, count))
    rank = hardness.argsort(axis=0).argsort(axis=0)
    return (rank < np.round(np.asarray(accuracy) * SIZE)).astype(np.uint8)


def thresholds(count, noise, rng):
    """A chain: threshold classifiers on one noisy feature."""
    feature = rng.standard_normal(SIZE)
    label = feature + noise * rng.standard_normal(SIZE) > 0
    return ((feature[:, None] > np.linspace(-2, 2, count)) == label[:, None]).astype(np.uint8)


@cache
def synthetic():
    """Name -> population, from all candidates equal to one far ahead."""
    rng = np.random.default_rng(0)
    return {
        "equal-independent": latent([0.8] * 100, 0.0, rng),
        "equal-similar": latent([0.8] * 100, 0.85, rng),
        "equal-near-perfect": latent([0.96] * 100, 0.5, rng),
        "spread": latent(0.75 + 0.03 * rng.standard_normal(200), 0.7, rng),
        "plateau": latent(0.88 - np.minimum(rng.exponential(0.06, 200), 0.4), 0.8, rng),
        "clear-leader": latent([0.85] + [0.7] * 99, 0.5, rng),
        "hidden-leader": latent([0.83] + [0.8] * 99, 0.5, rng),
        "families": latent(0.8 + 0.01 * rng.standard_normal(200), 0.5, rng, 8, 0.45),
        "two": latent([0.8, 0.8], 0.3, rng),
        "chain": thresholds(200, 0.8, rng),
        "equal-near-zero": latent([0.03] * 150, 0.2, rng),
    }


@cache
def hidden_leaders():
    """One candidate leads by a few standard errors of 100 examples, as a lucky equal might."""
    rng, se = np.random.default_rng(3), np.sqrt(0.21 / 100)
    return {
        f"leader by {lead} SE of {count}": latent([0.7 + lead * se] + [0.7] * (count - 1), 0.4, rng)
        for count, lead in [(4, 3), (20, 2), (20, 3), (100, 2)]
    }
