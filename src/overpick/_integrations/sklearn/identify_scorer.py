"""Which metric a scikit-learn scorer computes, found by trying it on made-up predictions.

A scorer has no public attribute that says so, and trying it serves names, `make_scorer` and plain
functions alike.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from overpick._data.metrics.registry import METRICS
from overpick._integrations.sklearn.rules import Column, ScoringRule

Scorer = Callable[..., Any]

_MOST_CLASSES_TRIED = 20


@dataclass(frozen=True)
class ScorerSpec:
    """What a scorer asks of an estimator, and a rule that gave the same score."""

    responses: tuple[str, ...]  # methods, in order of preference
    rule: ScoringRule
    # Every such rule: recall_macro, say, differs from balanced_accuracy only on odd folds.
    rules: Callable[[], Iterator[ScoringRule]]


def identify_scorer(scorer: Scorer, classes: Column | None) -> ScorerSpec | None:
    """Work out what a scorer computes for these classes, or for regression if there are none."""
    if classes is None:
        y_true = np.random.default_rng(0).lognormal(0, 2, 101)
    else:
        classes = classes[:_MOST_CLASSES_TRIED]
        # Unequal classes tell weighted averages from plain ones.
        y_true = classes.repeat(37 + 16 * np.arange(len(classes)))
    stub = _stub_estimator(y_true, classes)
    searches = {}
    while np.isfinite(score := stub.scored_by(scorer, y_true)) and len(stub.asked) == 1:
        response = stub.asked.pop()
        answer = stub.answers.pop(response)
        searches[response] = partial(_rules_giving, score, response, answer, y_true, repr(scorer))
    if not searches:
        return None
    rules = next(iter(searches.values()))
    rule = next(rules(), None)
    return None if rule is None else ScorerSpec(tuple(searches), rule, rules)


def is_defined_on(scorer: Scorer, y_true: Column, classes: Column | None) -> bool:
    """Whether a scorer gives a number on a fold with this truth."""
    return bool(np.isfinite(_stub_estimator(y_true, classes).scored_by(scorer, y_true)))


def _rules_giving(
    score: float, response: str, answer: Column, y_true: Column, hint: str
) -> Iterator[ScoringRule]:
    # The metric that the scorer names is the likeliest, and where two agree it is the user's word.
    metrics = sorted(METRICS, key=lambda metric: metric not in hint)
    labels = np.unique(y_true).tolist()
    for metric, positive in product(metrics, labels[::-1] if len(labels) == 2 else [None]):
        column = answer
        if positive is not None and response == "predict_proba":
            column = answer[:, labels.index(positive)]
        elif positive == labels[0] and response == "decision_function":
            column = -answer
        with suppress(ValueError, TypeError):  # most metrics cannot score this kind of prediction
            rule = ScoringRule(metric, positive)
            if np.isclose(rule.results(column[:, None], y_true).scores[0], score, 1e-9, 0):
                yield rule


class _StubEstimator(BaseEstimator):  # type: ignore[misc]
    """Plays a fitted estimator whose methods return set answers."""

    def __init__(self, answers: dict[str, Column], classes_: Column | None) -> None:
        self.answers, self.classes_ = answers, classes_
        self.asked: set[str] = set()

    def __getattr__(self, name: str) -> Callable[..., Column]:
        if name not in vars(self).get("answers", ()):
            raise AttributeError(name)

        def method(X: Any) -> Column:
            self.asked.add(name)
            return self.answers[name].copy()

        method.__name__ = name  # scorers go by it
        return method

    def scored_by(self, scorer: Scorer, y_true: Column) -> float:
        """The scorer's value, or NaN if it wants more of an estimator than its answers."""
        with warnings.catch_warnings(action="ignore"), suppress(Exception):
            return float(scorer(self, np.zeros((len(y_true), 1)), y_true))
        return np.nan


class _Classifier(ClassifierMixin, _StubEstimator): ...  # type: ignore[misc]


class _Regressor(RegressorMixin, _StubEstimator): ...  # type: ignore[misc]


def _stub_estimator(y_true: Column, classes: Column | None) -> _StubEstimator:
    """An estimator of middling skill on this truth."""
    rng = np.random.default_rng(1)
    if classes is None:
        return _Regressor({"predict": y_true * rng.lognormal(0, 0.5, len(y_true))}, None)
    margins = rng.normal(size=(len(y_true), len(classes))) + (y_true[:, None] == classes)
    odds = np.exp(margins)
    answers = {
        "predict": classes[margins.argmax(axis=1)],
        "predict_proba": odds / odds.sum(axis=1, keepdims=True),
        "decision_function": margins[:, 1] - margins[:, 0] if len(classes) == 2 else margins,
    }
    return _Classifier(answers, classes)
