"""scikit-learn's metrics as `Results`, those that it has no name for included."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from overpick._adapters.searches.order import at_rows
from overpick._results.arrays import Floats
from overpick._results.predictions import METRIC_NAMES
from overpick._results.table import Results

Column = NDArray[Any]

# Losses of (truth, prediction) that scikit-learn averages and `Results` has no name for.
_LOSSES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "absolute_percentage_error": lambda y, p: abs(p - y) / np.maximum(abs(y), np.finfo(float).eps),
    "squared_log_error": lambda y, p: np.square(np.log1p(p) - np.log1p(y)),
    "poisson_deviance": lambda y, p: 2 * np.maximum(xlogy(y, y / p) - y + p, 0),
    "gamma_deviance": lambda y, p: 2 * np.maximum(np.log(p / y) + y / p - 1, 0),
}
_MEANS = ("accuracy", "log_loss", "brier", "squared_error", "absolute_error", *_LOSSES)
# Means over two-class contests: each class against the rest, or against each other one.
_CONTESTS = ("roc_auc_ovr", "roc_auc_ovo", "average_precision_ovr")
AUDITED_METRICS = (*METRIC_NAMES, *_CONTESTS, *_LOSSES)


@dataclass(frozen=True)
class Rule:
    """A way to score predictions."""

    metric: str
    positive_label: Any = None

    @property
    def is_mean(self) -> bool:
        """Whether a single example has a score, and a fold's is the mean of those."""
        return self.metric in _MEANS

    def results(self, table: NDArray[Any], y_true: Column, **options: Any) -> Results:
        """Score a rows x candidates table of predictions. Losses come back negated."""
        if self.metric in _LOSSES:
            results = _losses(self.metric, table, y_true, **options)
        elif self.metric in _CONTESTS:
            results = _contests(self.metric, table, y_true, **options)
        else:
            results = Results.from_predictions(
                table, y_true, self.metric, positive_label=self.positive_label, **options
            )
        return results if results.greater_is_better else results.negated()


def _losses(metric: str, table: NDArray[Any], y_true: Column, **options: Any) -> Results:
    with np.errstate(all="ignore"):
        losses = _LOSSES[metric](y_true.astype(float)[:, None], table.astype(float))
    return Results.from_scores(losses, False, bounds=(0, np.inf), metric=metric, **options)


def _contests(
    metric: str, table: NDArray[Any], y_true: Column, names: Any = None, **design: Any
) -> Results:
    """Make each contest within a fold a fold of its own, in which the examples come again."""
    area, _, scheme = metric.rpartition("_")
    labels, truth = np.unique(y_true, return_inverse=True)
    if table.shape[2:] != labels.shape:
        raise ValueError(f"{metric} takes a prediction for each class.")
    if scheme == "ovr":
        contests = [(own, np.arange(len(truth))) for own in range(len(labels))]
    else:
        pairs = permutations(range(len(labels)), 2)
        contests = [(own, np.flatnonzero(np.isin(truth, (own, other)))) for own, other in pairs]
    rows = np.concatenate([some for _, some in contests])
    contest = np.arange(len(contests)).repeat([len(some) for _, some in contests])
    positive = np.array([own for own, _ in contests])[contest]
    design = {name: at_rows(part, rows) for name, part in design.items()}
    design["folds"] = design.get("folds", 0) * len(contests) + contest
    cells, is_positive = table[rows, :, positive], truth[rows] == positive
    return Results.from_predictions(cells, is_positive, area, names=names, **design)
