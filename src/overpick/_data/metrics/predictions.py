"""Predictions and the true labels, checked against a metric and turned into its cells."""

from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._data.design import Design
from overpick._data.labelled import LabelledArray
from overpick._data.metrics.encoding import losses, positive_column
from overpick._data.metrics.function import MetricFunction
from overpick._data.metrics.function_metric import encode_for_function
from overpick._data.metrics.lookup import ChosenMetric
from overpick._data.metrics.metric import Encoded, Metric
from overpick._data.metrics.registry import ACCURACY, METRICS
from overpick._util.arrays import codes_of
from overpick._util.checks import real_number
from overpick._util.errors import InputError, argument_name


def encode_for_metric(
    table: LabelledArray,
    y_true: NDArray[Any],
    design: Design,
    chosen: ChosenMetric,
    tolerance: float | None,
    largest_weight: float = 1.0,
) -> tuple[Encoded, Design]:
    """The design comes back with more rows if the classes are scored in pairs."""
    metric, positive_label = chosen.metric, chosen.positive_label
    if tolerance is not None and metric != ACCURACY:
        raise _bad_tolerance(tolerance, metric.name)
    is_ranking = isinstance(metric, Metric) and metric.takes == "ranking"
    takes_one_column = is_ranking if isinstance(metric, Metric) else metric.takes_one_column
    if isinstance(metric, Metric) and table.cells.ndim == 3 and metric.pairing:
        table, y_true, design = _two_class_problems(table, y_true, metric, design)
    elif takes_one_column and table.cells.shape[2:] == (2,):  # as predict_proba gives them
        table = replace(table, cells=table.cells[:, :, positive_column(y_true, positive_label)])
    elif metric == METRICS["average_precision"] and table.cells.ndim == 3:  # as in scikit-learn
        one_against_rest = ChosenMetric(METRICS["average_precision_ovr"])
        return encode_for_metric(table, y_true, design, one_against_rest, None)
    if isinstance(metric, MetricFunction):
        return encode_for_function(table, y_true, metric, design, largest_weight), design
    return encode_predictions(table, y_true, metric, tolerance, positive_label), design


def encode_predictions(
    table: LabelledArray,
    y_true: NDArray[Any],
    metric: Metric,
    tolerance: float | None,
    positive_label: Any,
) -> Encoded:
    """For a metric that has a formula."""
    if table.cells.ndim == 3 and metric.takes != "probability":
        raise InputError(
            f"{metric.name} takes one prediction per example and candidate, not several."
        )
    if table.cells.shape[2:] > (2,) and np.isfinite(metric.bounds[1]):
        metric = replace(metric, bounds=(0.0, 2.0))  # the Brier score of several classes
    if tolerance is None:
        assert metric.encode is not None
        return Encoded(*metric.encode(table, y_true, positive_label), metric)
    if real_number("tolerance", tolerance) <= 0:
        raise _bad_tolerance(tolerance, metric.name)
    misses, truth = losses(lambda y, p: abs(p - y), table, y_true, None)
    return Encoded(np.where(np.isnan(misses), np.nan, misses < tolerance), truth, metric)


def _bad_tolerance(tolerance: float, metric: str) -> InputError:
    return InputError(
        f"{argument_name('tolerance')} is the distance from the truth at which a prediction is "
        f"wrong: give more than 0, with the metric accuracy, not {tolerance!r} with {metric}."
    )


def _two_class_problems(
    table: LabelledArray, y_true: NDArray[Any], metric: Metric, design: Design
) -> tuple[LabelledArray, NDArray[Any], Design]:
    """Set each class against the rest, or against each other one.

    Each such problem becomes a fold in which the examples come again, so that the score is the
    mean over problems and an example still counts once.
    """
    labels, truth = np.unique(y_true, return_inverse=True)
    if table.cells.shape[2:] != labels.shape:
        raise InputError(
            f"{metric.name}_{metric.pairing} takes a prediction for each of the {len(labels)} "
            "classes, in sorted order along the last axis."
        )
    if metric.pairing == "ovr":
        problems = [(own, np.arange(len(truth))) for own in range(len(labels))]
    else:
        pairs = permutations(range(len(labels)), 2)
        problems = [(own, np.flatnonzero(np.isin(truth, (own, other)))) for own, other in pairs]
    rows = np.concatenate([some for _, some in problems])
    problem = np.arange(len(problems)).repeat([len(some) for _, some in problems])
    positive = np.array([own for own, _ in problems])[problem]
    folds = 0 if design.folds is None else codes_of(design.folds)[rows]
    ids = np.arange(design.n_rows) if design.examples is None else design.examples
    design = replace(design.take(rows), examples=ids[rows], folds=folds * len(problems) + problem)
    return replace(table, cells=table.cells[rows, :, positive]), truth[rows] == positive, design
