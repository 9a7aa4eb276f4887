"""Predictions beside a column of true labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._data.metrics.registry import ACCURACY, METRICS
from overpick._data.outliers import sample_of, unlike
from overpick._readers import vocabulary as names
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import listed, quoted
from overpick._readers.questions import AmbiguousError, Answer, answer
from overpick._readers.sheet import Column, Sheet
from overpick._util.arrays import Floats
from overpick._util.errors import InputError, option

_GLANCE = 200
_DERIVED = names.METRIC | names.FACT | names.AMOUNT | names.MAYBE_EXAMPLE | names.LABEL
_DERIVED |= names.Names(r".*_(error|correct)|(.*_)?residuals?")


def _is_numeric(label: Column) -> bool:
    return not label.n_unreadable and label.n_filled == len(label.values)


def classes(column: Column, label: Column) -> NDArray[Any]:
    """Return cells in the form in which they are compared: 1.0 is 1, and Cat is cat."""
    if _is_numeric(label) and not column.n_unreadable:
        return column.numbers
    codes, levels = column.levels
    forms = np.array([level.casefold() or np.nan for level in levels], object)[codes]
    if _is_numeric(label):  # an answer that is no number is a wrong one
        return np.where(np.isinf(column.numbers), forms, column.numbers)
    return forms


def _takes_numbers(options: ReadOptions) -> bool:
    takes = METRICS.get(options.metric or "", ACCURACY).takes
    return takes != "label" or (options.tolerance, options.threshold) != (None, None)


def predictions(sheet: Sheet, column: Column, label: Column, options: ReadOptions) -> NDArray[Any]:
    if not _takes_numbers(options):
        return classes(column, label)
    numbers = sheet.results(column)
    if options.threshold is None:
        return numbers
    both = sorted(set(classes(label, label).tolist()))
    if len(both) != 2:
        raise InputError(f"{option('threshold')} needs two classes in {quoted(label.name)}.")
    wanted = classes(Column.of("", [options.positive_label or ""]), label).item()
    negative, positive = both[::-1] if both[0] == wanted else both
    kind = float if _is_numeric(label) else object
    choices = np.array([negative, positive, np.nan], kind)
    return np.asarray(choices[np.where(np.isnan(numbers), 2, numbers >= options.threshold)])


def _could_predict(sheet: Sheet, label: Column, takes_numbers: bool) -> list[Column]:
    """Return the columns whose cells are of the label's kind."""
    known = set() if takes_numbers else {level.casefold() for level in label.levels[1]}
    fitting = [
        column
        for column in sheet.columns
        if column is not label
        and (column.name not in _DERIVED or column.name in names.PREDICTION)
        and (
            column.holds_results
            if takes_numbers
            else any(level.casefold() in known for level in column.levels[1] if level)
        )
    ]
    return fitting or [c for c in sheet.called(names.PREDICTION) if c is not label]


def answers(sheet: Sheet, label: Column) -> list[Answer]:
    """Offer the ways to score other columns as predictions of this one, if any could be."""
    if label.is_blank.any() or label.n_levels < 2 or label.name in names.PREDICTION:
        return []
    name, columns = quoted(label.name), _could_predict(sheet, label, _is_numeric(label))
    numeric = [c for c in _could_predict(sheet, label, True)[:_GLANCE] if c.holds_results]
    ways: list[dict[str, Any]] = []
    if label.n_levels == 2 and numeric and not all(column.is_whole for column in numeric):
        ways = [{"metric": "roc_auc"}, {"metric": "log_loss"}, {"threshold": 0.5}]
    elif _is_numeric(label) and numeric:
        sample, truth = (sample_of([c.numbers for c in x]) for x in (numeric, [label]))
        are_marks = all(column.is_binary for column in numeric) and not label.is_binary
        if not (are_marks or unlike(sample, truth).all()):
            ways = [{"metric": "absolute_error"}, {"metric": "squared_error"}]
            is_whole = label.is_whole and any(column.is_whole for column in numeric)
            ways = [{}] if label.is_binary else [{}, *ways] if is_whole else ways
    elif label.n_levels == 2 and numeric and all(column.is_binary for column in numeric):
        ways = [{"threshold": 0.5}]
    elif columns:
        ways = [{}]
    return [answer(f"predictions of {name}", label=label.name, **way) for way in ways]


def predicting(
    sheet: Sheet, label: Column, is_by_row: bool, options: ReadOptions
) -> Sequence[Column]:
    """Choose the columns of predictions: one for each candidate, or the only one."""
    if not (options.metric or _takes_numbers(options)):
        offered = answers(sheet, label)
        if offered and all(len(one.options) > 1 for one in offered):
            raise AmbiguousError(f"{sheet.name}: the predictions are not classes.", offered)
    columns = _could_predict(sheet, label, _takes_numbers(options) or _is_numeric(label))
    if not columns:
        raise InputError(
            f"{sheet.name} has no predictions of {quoted(label.name)}. Name their columns with "
            f"{option('columns')}, and for probabilities give {option('metric')}."
        )
    if is_by_row and len(columns) > 1 and not options.candidates_in:
        columns = [c for c in columns if c.name in names.PREDICTION] or columns
        if len(columns) > 1:
            ways = [answer(f"predictions in {quoted(c.name)}", columns=[c.name]) for c in columns]
            ways.append(answer("every column is a candidate", candidates_in="columns"))
            which = listed(column.name for column in columns)
            raise AmbiguousError(f"{sheet.name}: the predictions could be in {which}.", ways)
    return columns


def are_classes(sample: Floats) -> bool:
    """Whether whole numbers mostly agree, yet miss by as much as chance would when they differ.

    Two marks for one example differ by a little. Two class numbers may differ by anything.
    """
    misses, by_chance = (abs(sample[1:] - x) for x in (sample[0], np.roll(sample[0], 7)))
    misses, by_chance = misses[misses > 0], by_chance[by_chance > 0]
    is_enough = sample.shape[1] >= 20 and 0 < 2 * len(misses) < len(by_chance)
    return is_enough and len(np.unique(sample[0])) > 3 and misses.mean() > 0.8 * by_chance.mean()
