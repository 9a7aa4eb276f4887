"""Predictions beside a column of true labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._data.metrics.metric import Prediction
from overpick._data.metrics.registry import ACCURACY, METRICS
from overpick._readers import vocabulary
from overpick._readers.options import ReadOptions
from overpick._readers.sheet import Column, Sheet


def _is_numeric(label: Column) -> bool:
    return not label.n_unreadable and label.n_filled == len(label.values)


def classes(column: Column, label: Column) -> NDArray[Any]:
    """Return cells in the form in which they are compared: 1.0 is 1, and Cat is cat."""
    if _is_numeric(label) and not column.n_unreadable:
        return column.numbers
    codes, names = column.levels
    forms = np.array([name.casefold() or np.nan for name in names], object)[codes]
    if _is_numeric(label):  # an answer that is no number is a wrong one
        return np.where(np.isinf(column.numbers), forms, column.numbers)
    return forms


def _prediction_kind(options: ReadOptions) -> Prediction:
    return METRICS.get(options.metric or "", ACCURACY).takes


def _takes_numbers(options: ReadOptions) -> bool:
    return _prediction_kind(options) != "label" or options.tolerance is not None


def predictions(sheet: Sheet, column: Column, label: Column, options: ReadOptions) -> NDArray[Any]:
    if not _takes_numbers(options):
        return classes(column, label)
    if _prediction_kind(options) in ("label", "number"):
        sheet.results(label)
    return sheet.results(column)


def could_predict(columns: Sequence[Column], label: Column, options: ReadOptions) -> list[Column]:
    """Keep the columns whose cells are of the label's kind."""
    takes_numbers = _takes_numbers(options) or _is_numeric(label)
    known = set() if takes_numbers else {name.casefold() for name in label.levels[1]}

    def fits(column: Column) -> bool:
        if takes_numbers:
            return column.holds_results
        return any(name.casefold() in known for name in column.levels[1])

    return [column for column in columns if column.name in vocabulary.PREDICTION or fits(column)]
