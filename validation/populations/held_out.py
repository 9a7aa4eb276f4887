"""Synthetic 0/1 populations on which no constant was set."""

from functools import cache

import numpy as np

from validation.populations.sampling import SIZE, probit


def checkpoints(count, rng):
    """A training run that improves and then overfits; neighbours are nearly alike."""
    state, columns = rng.normal(size=SIZE), []
    hardness = rng.normal(size=SIZE)
    for step in np.linspace(0, 1, count):
        state = 0.95 * state + np.sqrt(1 - 0.95**2) * rng.normal(size=SIZE)
        columns.append(0.8 * hardness + 0.6 * state < 1.0 - 1.5 * (step - 0.6) ** 2)
    return np.array(columns).T


def specialists(count, rng):
    """Each candidate is strong on its own few of twelve topics."""
    skill = 0.7 + 0.2 * rng.choice([-1, 0, 1], size=(12, count))
    return rng.random((SIZE, count)) < skill[rng.integers(12, size=SIZE)]


@cache
def synthetic():
    rng = np.random.default_rng(20270102)
    return {
        "checkpoints": checkpoints(60, rng),
        "specialists": specialists(40, rng),
        "two tiers": probit([0.72] * 25 + [0.6] * 55, 0.4, rng),
        "coin flips": probit([0.5] * 150, 0.0, rng),
        "copies": np.repeat(probit([0.85] * 6, 0.3, rng), 10, axis=1),
        "rarely right": probit(rng.uniform(0.02, 0.1, 60), 0.5, rng),
        "nearly perfect": probit(rng.uniform(0.95, 0.99, 60), 0.6, rng),
        "leader by 5": probit([0.7] + [0.65] * 79, 0.3, rng),
        "leader by 12": probit([0.77] + [0.65] * 79, 0.3, rng),
        "leader of 3": probit([0.62, 0.58, 0.58], 0.5, rng),
    }
