"""The true luck and cost of picking the best of a 0/1 population, at any number of examples."""

import numpy as np

from validation.populations.sampling import sample

SIZES = np.unique(np.geomspace(2, 2**24, 47).round().astype(int))
_MOST_SAMPLED = 256  # beyond this the scores are drawn from their normal limit


class TrueCurves:
    def __init__(self, population, rng, n_draws=8000):
        truth, best = population.mean(axis=0), population.mean(axis=0).argmax()
        covariance = np.cov(population.T.astype(np.float32), ddof=0)
        normal = rng.multivariate_normal(0 * truth, covariance, n_draws, method="eigh")
        totals, drawn, figures = np.zeros(normal.shape, np.int16), 0, []
        for size in SIZES:
            while drawn < size <= _MOST_SAMPLED:
                totals, drawn = totals + sample(population, n_draws, rng), drawn + 1
            errors = totals / size - truth if size <= _MOST_SAMPLED else normal / np.sqrt(size)
            picks = (truth + errors).round(12).argmax(axis=1)
            luck = errors[np.arange(n_draws), picks] - errors[:, best]  # whose mean is 0
            figures.append([luck.mean(), (truth[best] - truth[picks]).mean()])
        self.curves = dict(zip(("luck", "cost"), np.transpose(figures), strict=True))

    def at(self, what, size):
        scaled = np.interp(np.log(size), np.log(SIZES), self.curves[what] * np.sqrt(SIZES))
        return scaled / np.sqrt(size)

    def needed(self, what, target):
        """The size from which on the target is met."""
        sizes = np.geomspace(2, SIZES[-1], 2000)
        return sizes[self.at(what, sizes) > target].max(initial=2)
