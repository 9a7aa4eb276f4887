"""Influence values of any metric function, from a bounded number of calls for each candidate.

A row's influence depends only on its truth and its prediction. The jackknife measures it for each
distinct pair of those, which settles functions of a confusion matrix. Where pairs are many, it
measures some and interpolates. That can miss detail, and the jackknife fails for quantiles, so
bootstrap samples then correct the result.
"""

import hashlib
from dataclasses import dataclass, field

import numpy as np

from overpick._data.metrics.averages import Evaluation
from overpick._data.metrics.function import CodedFunction, Pairs
from overpick._util.arrays import Floats, Indices, divide
from overpick._util.errors import InputError

_MOST_DELETIONS = 64
_BOOTSTRAP_SAMPLES = 48


@dataclass(frozen=True, eq=False)
class NumericalEvaluator:
    """An `Evaluator` whose cells and truth are the codes of `function`."""

    function: CodedFunction
    # An audit evaluates a column several times, and the calls are what it costs.
    _known: dict[bytes, tuple[float, Floats]] = field(default_factory=dict)

    def __call__(self, cells: Floats, truth: Floats, weights: Floats) -> Evaluation:
        scores, influence = np.empty(cells.shape[1]), np.zeros(cells.shape)
        for j, weight in enumerate(np.broadcast_to(weights, cells.shape).T):
            rows = np.flatnonzero(weight)
            pairs = Pairs(truth[rows].astype(np.intp), cells[rows, j].astype(np.intp))
            column = np.array([*pairs, weight[rows].astype(np.float32)])
            key = hashlib.blake2b(column.tobytes()).digest()
            if key not in self._known:
                self._known[key] = self._evaluate(pairs, weight[rows])
            scores[j], influence[rows, j] = self._known[key]
        informative = np.ones(len(scores))
        if len(self.function.labels) == 2:  # the metric may rest on the smaller class alone
            share = (weights * (truth == 1)[:, np.newaxis]).sum(axis=0)
            informative *= np.minimum(share, 1 - share)
        return Evaluation(scores, influence, informative)

    def fill(self, success: bool, cells: Floats, truth: Floats) -> Floats:
        codes = self.function.right if success else self.function.wrong
        return codes[truth.astype(np.intp), np.newaxis].astype(float)

    def _evaluate(self, pairs: Pairs, shares: Floats) -> tuple[float, Floats]:
        if not len(shares) or np.isnan(score := self._score(pairs, shares, slice(None))):
            return np.nan, np.zeros(len(shares))
        keys = pairs.truth * len(self.function.predictions) + pairs.predicted
        _, first, pair_of_row = np.unique(keys, return_index=True, return_inverse=True)
        if len(first) <= _MOST_DELETIONS:
            slopes = self._jackknife(pairs, shares, score, first)[pair_of_row]
        else:
            from scipy.interpolate import RBFInterpolator

            points = self.function.features(pairs.at(first))
            knots = _far_apart(points, _MOST_DELETIONS)
            measured = self._jackknife(pairs, shares, score, first[knots])
            slopes = RBFInterpolator(points[knots], measured, kernel="linear")(points)[pair_of_row]
        influence: Floats = shares * (slopes - shares @ slopes)
        is_tabular = len(first) <= min(_MOST_DELETIONS, len(shares) / 2)
        if len(first) > 1 and not (is_tabular and influence.any()):
            influence = self._corrected(pairs, shares, influence)
        return score, influence

    def _jackknife(self, pairs: Pairs, shares: Floats, score: float, rows: Indices) -> Floats:
        """The score's slope in the weight of each of these rows."""
        every = np.arange(len(shares))
        without = np.array([self._score(pairs, shares, every != row) for row in rows])
        slopes: Floats = np.nan_to_num(score - without) * (1 - shares[rows]) / shares[rows]
        return slopes

    def _corrected(self, pairs: Pairs, shares: Floats, influence: Floats) -> Floats:
        """Regress bootstrap scores on what `influence` predicts, and add what it leaves over."""
        n = len(shares)
        rng = np.random.default_rng(n)  # the same samples for every candidate keep them paired
        counts = np.array(
            [np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(_BOOTSTRAP_SAMPLES)]
        )
        scores = np.array([self._score(pairs, shares, np.arange(n).repeat(one)) for one in counts])
        if (is_defined := ~np.isnan(scores)).sum() < _BOOTSTRAP_SAMPLES / 2:
            return influence
        changes, scores = (one[is_defined] - one[is_defined].mean(0) for one in (counts, scores))
        predicted = changes @ influence
        slope = divide(predicted @ scores, predicted @ predicted)
        residuals = scores - slope * predicted
        # Along the samples' own directions, what is left keeps its covariance between candidates.
        rest = residuals @ changes
        spread = np.linalg.norm(residuals) / np.sqrt(len(scores) - 2)
        corrected: Floats = slope * influence + divide(rest * spread, float(np.linalg.norm(rest)))
        return corrected

    def _score(self, pairs: Pairs, shares: Floats, rows: np.ndarray | slice) -> float:
        if np.ptp(shares) <= 1e-9 * shares.max():
            return self.function(pairs.at(rows))
        if not self.function.metric.takes_weights:
            raise InputError(
                f"The rows have unequal weights, or unequal numbers of repeats, and "
                f"{self.function.metric.name} cannot weigh them. Give it a sample_weight argument."
            )
        return self.function(pairs.at(rows), shares[rows] * len(shares))


def _far_apart(points: Floats, count: int) -> Indices:
    """Choose points in turn, each as far as can be from those before it."""
    chosen, distances = [0], np.full(len(points), np.inf)
    for _ in range(count - 1):
        distances = np.minimum(distances, np.square(points - points[chosen[-1]]).sum(axis=1))
        if distances.any():
            chosen.append(int(distances.argmax()))
    return np.array(chosen)
