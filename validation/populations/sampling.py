"""What the populations are built from."""

import numpy as np
from scipy.special import ndtri

from overpick import Results

SIZE = 30_000


def traits(n_candidates, likeness, rng, size=SIZE):
    """Standard normal columns, any two of which have correlation `likeness`."""
    common, own = rng.normal(size=(size, 1)), rng.normal(size=(size, n_candidates))
    return np.sqrt(likeness) * common + np.sqrt(1 - likeness) * own


def probit(accuracies, likeness, rng):
    return traits(len(accuracies), likeness, rng) < ndtri(np.asarray(accuracies))


def sample(population, size, rng):
    return population[rng.integers(len(population), size=size)]


def right_or_wrong(population, size):
    """The case of `size` examples from a 0/1 population."""
    truth = population.mean(axis=0)
    return lambda rng: (Results.from_correct(sample(population, size, rng)), truth)
