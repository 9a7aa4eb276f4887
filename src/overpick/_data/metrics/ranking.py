"""Metrics of a ranking: areas under a curve. The positive class is 1."""

from collections.abc import Callable

import numpy as np

from overpick._data.metrics.averages import Evaluation
from overpick._util.arrays import Floats, divide

# From the weight of each class at each rising level, to the area and its slope in those weights.
AreaFormula = Callable[[Floats, Floats], tuple[float, Floats, Floats]]


def evaluate(formula: AreaFormula, cells: Floats, truth: Floats, weights: Floats) -> Evaluation:
    """Score each candidate's ranking of the rows with the area under a curve."""
    is_positive = truth == 1
    scores, informative = np.empty((2, cells.shape[1]))
    influence = np.empty(cells.shape)
    for j, weight in enumerate(np.broadcast_to(weights, cells.shape).T):
        level = np.unique(cells[:, j], return_inverse=True)[1]
        positives = np.bincount(level, weight * is_positive).astype(float)
        negatives = np.bincount(level, weight * ~is_positive).astype(float)
        scores[j], per_positive, per_negative = formula(positives, negatives)
        influence[:, j] = np.where(is_positive, per_positive[level], per_negative[level]) * weight
        informative[j] = min(positives.sum(), negatives.sum())
    return Evaluation(np.where(informative > 0, scores, np.nan), influence, informative)


def roc_area(positives: Floats, negatives: Floats) -> tuple[float, Floats, Floats]:
    """The area under the ROC curve; its slopes are DeLong's placements."""
    n_positive, n_negative = positives.sum(), negatives.sum()
    negatives_below = divide(negatives.cumsum() - negatives / 2, n_negative)
    positives_above = 1 - divide(positives.cumsum() - positives / 2, n_positive)
    area = float(divide(positives, n_positive) @ negatives_below)
    return (
        area,
        divide(negatives_below - area, n_positive),
        divide(positives_above - area, n_negative),
    )


def precision_area(positives: Floats, negatives: Floats) -> tuple[float, Floats, Floats]:
    """Average precision: the precision at each positive's level, averaged over the positives."""
    n_positive = positives.sum()
    flagged = (positives + negatives)[::-1].cumsum()[::-1]
    precision = divide(positives[::-1].cumsum()[::-1], flagged)
    area = float(divide(positives, n_positive) @ precision)
    # A row also moves the precision at every level up to its own.
    reach = divide(positives, flagged * n_positive)
    per_negative = -(reach * precision).cumsum()
    return area, divide(precision - area, n_positive) + reach.cumsum() + per_negative, per_negative
