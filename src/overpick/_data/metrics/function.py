"""A metric known only as a function of the truth and the predictions."""

import inspect
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from overpick._data.labelled import LabelledArray, is_gap
from overpick._util.arrays import Floats, Indices, divide, midranks
from overpick._util.errors import InputError


@dataclass(frozen=True)
class MetricFunction:
    """`function(y_true, y_pred)`, and what is known of it."""

    function: Callable[..., Any]
    name: str
    greater_is_better: bool | None  # None if nobody said
    is_negated: bool = False
    takes_one_column: bool = False  # of two classes' scores only the positive one's, as scorers do

    @cached_property
    def takes_weights(self) -> bool:
        return has_parameter(self.function, "sample_weight")


def has_parameter(function: Callable[..., Any], name: str) -> bool:
    try:
        return name in inspect.signature(function).parameters
    except ValueError:  # compiled functions may have no signature
        return False


class Pairs(NamedTuple):
    """Rows of one candidate, as positions in a `CodedFunction`'s lists."""

    truth: Indices
    predicted: Indices

    def at(self, rows: Any) -> "Pairs":
        return Pairs(self.truth[rows], self.predicted[rows])

    def joined(self, other: "Pairs") -> "Pairs":
        return Pairs(np.r_[self.truth, other.truth], np.r_[self.predicted, other.predicted])


@dataclass(frozen=True, eq=False)
class CodedFunction:
    """A metric function that takes codes, so that cells can stand for words or for vectors."""

    metric: MetricFunction
    labels: NDArray[Any]  # the distinct true values, sorted
    predictions: NDArray[Any]
    # For each label, the codes of the prediction that is furthest from it and of the nearest.
    wrong: Indices
    right: Indices

    def strictly(self, pairs: Pairs, weights: Floats | None = None) -> float:
        weighted = {} if weights is None else {"sample_weight": weights}
        y_true, y_pred = self.labels[pairs.truth], self.predictions[pairs.predicted]
        with warnings.catch_warnings(action="ignore"):  # about rows that the user never chose
            return float(self.metric.function(y_true, y_pred, **weighted))

    def __call__(self, pairs: Pairs, weights: Floats | None = None) -> float:
        """The metric, or NaN on rows where it is undefined."""
        try:
            value = self.strictly(pairs, weights)
        except Exception:  # users' functions fail in any way on rows that lack a class
            return math.nan
        return value if math.isfinite(value) else math.nan

    def features(self, pairs: Pairs) -> Floats:
        """Coordinates in which rows that lie close have about the same influence."""
        truth, predicted = self.labels[pairs.truth], self.predictions[pairs.predicted]
        if predicted.ndim == 2:
            own = predicted[np.arange(len(truth)), pairs.truth % predicted.shape[1]]
            parts = [pairs.truth, own, own - predicted.max(axis=1), predicted.argmax(axis=1)]
        elif _is_numeric(truth) and _is_numeric(predicted):
            parts = [truth, predicted, predicted.astype(float) - truth]
        else:
            parts = [pairs.truth, pairs.predicted, pairs.predicted == self.right[pairs.truth]]
        columns = np.array([*parts, *map(midranks, parts)], float).T
        return divide(columns, columns.std(axis=0))


def coded(
    metric: MetricFunction, table: LabelledArray, y_true: NDArray[Any]
) -> tuple[CodedFunction, Floats, Indices]:
    """The function on codes, the table's codes with NaN in a gap, and the truth's."""
    is_present = ~is_gap(table.cells).reshape(*table.cells.shape[:2], -1).any(axis=2)
    if not is_present.any():
        raise InputError("The table holds no result: every cell is missing.")
    y_true, given = _typed(y_true), _typed(table.cells[is_present])
    if _is_numeric(given):
        table.numbers()  # refuses infinities
        is_whole = y_true.dtype.kind in "biu" and np.array_equal(given, given.astype(y_true.dtype))
        if given.dtype.kind == "f":  # gaps turn labels into floats; differences need precision
            given = given.astype(y_true.dtype if is_whole and given.ndim == 1 else float)
    try:
        labels, truth = np.unique(y_true, return_inverse=True)
        every = np.concatenate([*_extreme_predictions(labels, given), given])
        axis = 0 if every.ndim > 1 else None
        predictions, codes = np.unique(every, return_inverse=True, axis=axis)
    except TypeError as error:
        raise InputError(f"Labels and predictions must each have one type ({error}).") from error
    wrong, right, codes = np.split(codes.ravel(), [len(labels), 2 * len(labels)])
    cells = np.full(is_present.shape, np.nan)
    cells[is_present] = codes
    return CodedFunction(metric, labels, predictions, wrong, right), cells, truth


def _extreme_predictions(
    labels: NDArray[Any], given: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each label, a prediction of the given kind that is as wrong as can be, and as right."""
    if given.ndim == 2:
        certain = np.eye(given.shape[1])[np.arange(len(labels)) % given.shape[1]]
        return np.roll(certain, 1, axis=1), certain
    if not _is_numeric(given) or (len(labels) == 2 and np.isin(given, labels).all()):
        return np.roll(labels, 1), labels
    if len(labels) == 2 or not _is_numeric(labels):  # scores, which rise with the label
        right = np.linspace(min(given.min(), 0), max(given.max(), 1), len(labels))
        return right[::-1], right
    least, most = min(given.min(), labels[0]), max(given.max(), labels[-1])
    return np.where(labels > least / 2 + most / 2, least, most), labels


def _typed(values: NDArray[Any]) -> NDArray[Any]:
    """Numbers that were kept as objects, as numbers."""
    is_boxed = values.dtype.kind == "O" and all(
        isinstance(value, int | float | np.number | np.bool_) for value in values.flat
    )
    return np.array(values.tolist()) if is_boxed else values


def _is_numeric(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "biuf"
