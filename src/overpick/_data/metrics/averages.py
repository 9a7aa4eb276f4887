"""Metrics that are means over rows, or smooth functions of such means."""

from typing import NamedTuple

import numpy as np

from overpick._util.arrays import Floats, divide


class Evaluation(NamedTuple):
    scores: Floats
    influence: Floats  # rows x candidates; each column adds up to 0
    # How much of the sample informs each score, from 0 to 1: F1 rests on the positives alone.
    informative: Floats


def mean(cells: Floats, truth: Floats, weights: Floats) -> Evaluation:
    # Equal weights become exactly 1, so that equal totals give equal scores.
    relative = divide(weights, weights.max(axis=0))
    scores = divide((cells * relative).sum(axis=0), relative.sum(axis=0))
    influence = cells - scores
    influence *= weights
    return Evaluation(scores, influence, np.ones(len(scores)))


def root_mean(cells: Floats, truth: Floats, weights: Floats) -> Evaluation:
    squared = mean(cells, truth, weights)
    roots = np.sqrt(np.maximum(squared.scores, 0))
    return Evaluation(roots, divide(squared.influence, 2 * roots), squared.informative)


def r_squared(cells: Floats, truth: Floats, weights: Floats) -> Evaluation:
    """R² from squared errors. A constant truth scores 1 if met and else 0, as in scikit-learn."""
    targets = (truth - truth[0])[:, np.newaxis]  # exactly 0 where the truth is constant
    spread = np.square(targets - mean(targets, truth, weights).scores)
    total, missed = (spread * weights).sum(axis=0), (cells * weights).sum(axis=0)
    unexplained = np.where(total > 0, divide(missed, total), missed > 0)
    influence = divide((unexplained * spread - cells) * weights, total)
    return Evaluation(1 - unexplained, influence, np.ones(len(missed)))
