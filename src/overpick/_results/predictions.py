"""Predictions and the truth, turned into the cells that a metric scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._results import confusion, metrics
from overpick._results.arrays import Floats, Grid, is_gap
from overpick._results.checks import InputError, one_of, real_number
from overpick._results.metrics import ACCURACY, Metric

# (predictions, y_true, positive label) to (cells, truth as numbers)
Encoder = Callable[[Grid, NDArray[Any], Any], tuple[Floats, Floats]]


def encode(
    grid: Grid, y_true: NDArray[Any], metric: str, tolerance: float | None, positive_label: Any
) -> tuple[Floats, Floats, Metric]:
    """Return the cells, the truth as numbers, and the metric that scores them."""
    encoder, scoring = _METRICS[one_of("metric", metric, _METRICS)]
    if encoder is _rankings and grid.cells.shape[2:] == (2,):  # as predict_proba gives them
        positive = _labels(y_true).index(_two_labels(y_true, positive_label)[1])
        grid = replace(grid, cells=grid.cells[:, :, positive])
    if grid.cells.ndim == 3 and encoder not in (_log_losses, _brier_losses):
        raise InputError(f"{metric} takes one prediction per example and candidate, not several.")
    if encoder is _brier_losses and grid.cells.shape[2:] > (2,):
        scoring = replace(scoring, bounds=(0.0, 2.0))
    if tolerance is None:
        return *encoder(grid, y_true, positive_label), scoring
    if metric != "accuracy" or real_number("tolerance", tolerance) <= 0:
        raise InputError(
            "tolerance is the distance from the truth at which a prediction is wrong: give more "
            f"than 0, with the metric accuracy, not {tolerance!r} with {metric}."
        )
    misses, truth = _absolute_errors(grid, y_true, None)
    return np.where(np.isnan(misses), np.nan, misses < tolerance), truth, scoring


def _classes(grid: Grid, y_true: NDArray[Any], positive: Any) -> tuple[Floats, Floats]:
    """Number the labels, the true ones first. With `positive`, that label becomes 1 of two."""
    labels = _labels(y_true) if positive is None else _two_labels(y_true, positive)
    n_true, numbers = len(labels), {label: number for number, label in enumerate(labels)}
    cells, present = np.full(grid.cells.shape, np.nan), ~is_gap(grid.cells)
    if grid.cells.dtype.kind == "f" and not _is_continuous(y_true):
        grid.reject(
            present & (np.rint(grid.cells) != grid.cells),
            "is not a class label. For probabilities use the metric roc_auc or log_loss, or "
            "apply a threshold; for regression use squared_error, or give a tolerance.",
        )
    cells[present] = _numbered(grid.cells[present], numbers)
    if n_true > 1 and present.any() and not (cells < n_true).any():
        grid.reject(present, f"is not among the true labels, such as {labels[0]!r}; nor is any.")
    if positive is not None:
        grid.reject(cells > 1, f"is neither of the two classes, {labels[0]!r} and {labels[1]!r}.")
    return cells, _numbered(y_true, numbers)


def _is_continuous(y_true: NDArray[Any]) -> bool:
    return y_true.dtype.kind == "f" and bool((np.rint(y_true) != y_true).any())


def _numbered(values: NDArray[Any], numbers: dict[Any, int]) -> Floats:
    """Look each value up, giving the next free number to one that is new."""
    if values.dtype.kind == "O":
        try:
            return np.array([numbers.setdefault(value, len(numbers)) for value in values], float)
        except TypeError as error:
            raise InputError(f"A label must be a number or a word ({error}).") from error
    distinct = np.unique(values)
    return _numbered(distinct.astype(object), numbers)[np.searchsorted(distinct, values)]


def _labels(y_true: NDArray[Any]) -> list[Any]:
    try:
        return sorted(set(y_true.tolist()))
    except TypeError as error:
        raise InputError("y_true mixes labels of different types. Use one type.") from error


def _two_labels(y_true: NDArray[Any], positive: Any) -> list[Any]:
    """The negative and the positive label, which by default is the greater."""
    labels = _labels(y_true)
    if len(labels) != 2:
        raise InputError(
            f"This metric needs two classes, but y_true has {len(labels):,}. For several, use "
            "accuracy, balanced_accuracy, f1_macro, mcc, or log_loss with a probability per class."
        )
    if positive is not None and not (np.isscalar(positive) and positive in labels):
        raise InputError(
            f"Say which of {labels[0]!r} and {labels[1]!r} is the positive class, with "
            f"positive_label; it is not {positive!r}."
        )
    return labels[::-1] if positive is not None and positive == labels[0] else labels


def _all_classes(grid: Grid, y_true: NDArray[Any], positive: Any) -> tuple[Floats, Floats]:
    return _classes(grid, y_true, None)


def _two_classes(grid: Grid, y_true: NDArray[Any], positive: Any) -> tuple[Floats, Floats]:
    return _classes(grid, y_true, 1 if positive is None else positive)


def _hits(grid: Grid, y_true: NDArray[Any], positive: Any) -> tuple[Floats, Floats]:
    if _is_continuous(y_true):
        raise InputError(
            "y_true is continuous, and accuracy asks for exact matches. Give a tolerance, or use "
            "the metric squared_error, absolute_error or r2."
        )
    cells, truth = _classes(grid, y_true, None)
    return np.where(np.isnan(cells), np.nan, cells == truth[:, np.newaxis]), truth


def _rankings(grid: Grid, y_true: NDArray[Any], positive: Any) -> tuple[Floats, Floats]:
    is_positive = y_true == _two_labels(y_true, positive)[1]
    return grid.numbers().astype(float), is_positive.astype(float)


def _probabilities(grid: Grid, y_true: NDArray[Any], positive: Any) -> tuple[Floats, Floats]:
    """Rows x candidates x classes probabilities, and each row's class."""
    given = grid.numbers().astype(float)
    grid.reject((given < 0) | (given > 1), "is not a probability between 0 and 1.")
    if given.ndim == 2:
        return np.stack([1 - given, given], axis=2), _rankings(grid, y_true, positive)[1]
    labels = _labels(y_true)
    if given.shape[2] != len(labels) or (abs(given.sum(axis=2) - 1) > 1e-3).any():
        raise InputError(
            f"Give a probability for each of the {len(labels)} classes of y_true, in sorted order "
            "along the last axis and adding up to 1."
        )
    return given, _numbered(y_true, {label: number for number, label in enumerate(labels)})


def _log_losses(grid: Grid, y_true: NDArray[Any], positive: Any) -> tuple[Floats, Floats]:
    probabilities, truth = _probabilities(grid, y_true, positive)
    of_truth = probabilities[np.arange(len(truth)), :, truth.astype(np.intp)]
    least = float(np.finfo(grid.cells.dtype if grid.cells.dtype.kind == "f" else float).eps)
    return -np.log(of_truth.clip(least, 1 - least)), truth  # scikit-learn clips the same way


def _brier_losses(grid: Grid, y_true: NDArray[Any], positive: Any) -> tuple[Floats, Floats]:
    misses, truth = _probabilities(grid, y_true, positive)
    misses[np.arange(len(truth)), :, truth.astype(np.intp)] -= 1
    return np.square(misses).sum(axis=2) / (2 if misses.shape[2] == 2 else 1), truth


def _absolute_errors(grid: Grid, y_true: NDArray[Any], positive: Any) -> tuple[Floats, Floats]:
    truth = Grid(y_true[:, np.newaxis], ["y_true"]).numbers().astype(float)
    with np.errstate(over="ignore"):
        misses = np.abs(grid.numbers() - truth)
    grid.reject(misses > 1e70, "is too far from the truth to score. Mark it as missing (NaN).")
    return misses, truth[:, 0]


def _squared_errors(grid: Grid, y_true: NDArray[Any], positive: Any) -> tuple[Floats, Floats]:
    misses, truth = _absolute_errors(grid, y_true, positive)
    return np.square(misses), truth


def _another_class(cells: Floats, truth: Floats) -> Floats:
    return np.where(truth[:, np.newaxis] == 0, 1.0, 0.0)


def _true_class(cells: Floats, truth: Floats) -> Floats:
    return truth[:, np.newaxis]


def _wrong_end(cells: Floats, truth: Floats) -> Floats:
    return np.where(truth[:, np.newaxis] == 1, -np.inf, np.inf)


def _right_end(cells: Floats, truth: Floats) -> Floats:
    return -_wrong_end(cells, truth)


def _no_error(cells: Floats, truth: Floats) -> Floats:
    return np.zeros(1)


def _hit_rate(name: str, recall_part: float, average: confusion.Average) -> tuple[Encoder, Metric]:
    evaluate = partial(confusion.evaluate, partial(confusion.hit_rate, recall_part, average), 1)
    encoder = _two_classes if average == "binary" else _all_classes
    return encoder, Metric(name, evaluate=evaluate, extremes=_CLASSES)


def _area(name: str, curve: metrics.Curve) -> Metric:
    return Metric(name, evaluate=partial(metrics.ranked, curve), extremes=(_wrong_end, _right_end))


_LOSS = (0.0, np.inf)
_CLASSES = (_another_class, _true_class)
_R_SQUARED = Metric(
    "r2", True, (-np.inf, 1.0), metrics.r_squared, (metrics.largest_loss, _no_error)
)
_MATTHEWS = partial(confusion.evaluate, confusion.matthews, 2)
_METRICS: dict[str, tuple[Encoder, Metric]] = {
    metric.name: (encoder, metric)
    for encoder, metric in [
        (_hits, ACCURACY),
        _hit_rate("balanced_accuracy", 1, "present"),
        _hit_rate("f1", 0.5, "binary"),
        _hit_rate("f1_macro", 0.5, "macro"),
        _hit_rate("f1_weighted", 0.5, "weighted"),
        _hit_rate("precision", 0, "binary"),
        _hit_rate("precision_macro", 0, "macro"),
        _hit_rate("recall", 1, "binary"),
        _hit_rate("recall_macro", 1, "macro"),
        (_all_classes, Metric("mcc", True, (-1.0, 1.0), _MATTHEWS, _CLASSES)),
        (_rankings, _area("roc_auc", metrics.roc_area)),
        (_rankings, _area("average_precision", metrics.precision_area)),
        (_log_losses, Metric("log_loss", False, _LOSS)),
        (_brier_losses, Metric("brier", False)),
        (_squared_errors, Metric("squared_error", False, _LOSS)),
        (_squared_errors, Metric("root_squared_error", False, _LOSS, metrics.root_mean)),
        (_absolute_errors, Metric("absolute_error", False, _LOSS)),
        (_squared_errors, _R_SQUARED),
    ]
}
METRIC_NAMES = tuple(_METRICS)
