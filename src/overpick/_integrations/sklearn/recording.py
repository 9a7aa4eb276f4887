"""Fits a search as usual, and keeps every candidate's out-of-fold predictions."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import is_classifier
from sklearn.metrics import check_scoring, make_scorer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

from overpick._data.access import with_se_inflation
from overpick._data.design import Design
from overpick._data.influence import InfluenceValues
from overpick._data.labelled import as_column
from overpick._data.results import Results
from overpick._integrations.errors import as_input_error
from overpick._integrations.folds import Folds
from overpick._integrations.sklearn import prediction_capture
from overpick._integrations.sklearn.naming import names_of
from overpick._integrations.sklearn.order import RowTimes, at_rows, inferred_time
from overpick._integrations.sklearn.routing import routed_column
from overpick._integrations.sklearn.rules import Column
from overpick._integrations.sklearn.scoring import SINGLE, Scoring
from overpick._integrations.sklearn.targets import classes_of, targets_of
from overpick._util.checks import true_or_false
from overpick._util.errors import InputError

CvResults = dict[str, Any]

_HANDLE = "overpick"
_TOLERANCES = 1e-4, 1e-6  # relative and absolute: scikit-learn may score in single precision


@dataclass(eq=False)
class Recording:
    """What is known of a search, filled in as it runs."""

    scoring: Scoring
    y: Column
    classes: Column | None
    groups: Column | None
    weights: Column | None
    time: RowTimes
    store: prediction_capture.PredictionStore
    training_only_sizes: set[int] = field(default_factory=set)
    folds: Folds = field(init=False)
    cv_results: CvResults = field(init=False)  # with the handles

    def note_splits(self, X: Any, splits: list[tuple[Any, Any]]) -> None:
        """Keep the splits, or refuse them while nothing has been fitted."""
        self.folds = Folds.checked(splits, len(self.y), self.groups)
        self.scoring.require_scorable([self.y[test] for test in self.folds.tests], self.classes)
        if self.time is None:
            self.time = inferred_time(X, self.y, self.classes is not None, self.folds)
        self.training_only_sizes |= {*map(len, self.folds.trains)} - {*map(len, self.folds.tests)}

    def standard_error(self, candidate: int) -> float:
        """Of a candidate's cross-validated score."""
        own = self.results.take([candidate])
        return float(InfluenceValues.of(own, self.folds.noise_factor).se[0])

    @cached_property
    def results(self) -> Results:
        """The per-example results whose scores are those in `cv_results`."""
        cv_results = self.cv_results
        table, is_whole = self._predictions(cv_results)
        self.store.clear()
        reported = cv_results[f"mean_test_{self.scoring.key}"][is_whole]
        # In the examples' own order, in which dependence between neighbours shows.
        order = self.folds.rows.argsort(kind="stable")
        table, rows = table[order], self.folds.rows[order]
        design = {
            "names": names_of(cv_results["params"]),
            "examples": rows,
            "folds": self.folds.numbers[order],
            "groups": at_rows(self.groups, rows),
            "time": at_rows(self.time, rows),
        }
        # Whether weights reach a scorer depends on routing, and on scikit-learn's version.
        weightings = [None] if self.weights is None else [self.weights, None]
        rules = self.scoring.spec.rules()
        for rule, weights in ((rule, weights) for rule in rules for weights in weightings):
            weighted = {} if weights is None else {"weights": weights[rows]}
            results = rule.results(table, self.y[rows], **weighted, **design)
            if np.allclose(results.scores[is_whole], reported, *_TOLERANCES):
                return with_se_inflation(results, self.folds.noise_factor)
        raise InputError(
            f"The search's scores are not the {self.scoring.spec.rule.metric} of its "
            "predictions, so they cannot be audited. Give scoring the name of a metric, and pass "
            "its weights as sample_weight."
        )

    def _predictions(self, cv_results: CvResults) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Rows x candidates predictions, and which candidates were scored in every fold."""
        splits = range(len(self.folds.tests))
        numbers = np.array([cv_results[f"split{split}_test_{_HANDLE}"] for split in splits]).T
        is_whole = np.isfinite(cv_results[f"mean_test_{self.scoring.key}"])
        is_whole &= [all(number in self.store for number in row) for row in numbers.tolist()]
        if not is_whole.any():
            raise InputError(
                "No candidate was fitted and scored in every fold. Set error_score='raise' to see "
                "why."
            )
        columns = [
            np.concatenate([_flat(self.store[number]) for number in row])
            for row in numbers[is_whole].tolist()
        ]
        whole = np.stack(columns, axis=1)
        if is_whole.all():
            return whole, is_whole
        kind = np.result_type(whole, np.float32) if whole.dtype.kind in "biuf" else object
        table = np.full((len(whole), len(is_whole), *whole.shape[2:]), np.nan, kind)
        table[:, is_whole] = whole
        return table, is_whole


def _flat(predictions: NDArray[Any]) -> NDArray[Any]:
    return predictions[:, 0] if predictions.shape[1:] == (1,) else predictions


Picker = Callable[[CvResults, Recording], int]


def require_search(search: Any) -> None:
    if not isinstance(search, GridSearchCV | RandomizedSearchCV):
        raise InputError(
            f"search must be a GridSearchCV or a RandomizedSearchCV, not a {type(search).__name__}"
            ": every candidate has to be scored on the same folds."
        )
    if not (callable(search.refit) or isinstance(search.refit, str)):
        true_or_false("refit", search.refit)


def record_search(
    search: Any,
    X: Any,
    y: Any,
    metric: str | None,
    time: Any,
    pick: Picker,
    params: Mapping[str, Any],
) -> Recording:
    """Fit `search`. If its `refit` is callable, `pick` chooses in its place."""
    targets = targets_of(X, y)
    classes = classes_of(search.estimator, targets)
    scoring = Scoring.checked(search, metric, classes)
    with as_input_error():
        cv = check_cv(search.cv, y, classifier=is_classifier(search.estimator))
        scorer = check_scoring(search.estimator, scoring.scorers[scoring.key])
    if not hasattr(cv, "get_n_splits"):
        raise InputError(
            f"cv must be a number of folds, a splitter or a list of splits, not {cv!r}."
        )
    groups = routed_column(params, "groups", "split", [cv, search.estimator], len(targets))
    weights = routed_column(params, "sample_weight", "score", [scorer], len(targets))
    if weights is not None:
        scoring.require_weighable()
    if not isinstance(time, bool | np.bool_ | None):
        time = as_column("time", time, len(targets))
    Design.checked(len(targets), weights=weights, time=time)
    with prediction_capture.open_store() as (address, store):
        recording = Recording(scoring, targets, classes, groups, weights, time, store)
        with _recording(search, _RecordingSplitter(cv, recording, pick), address, recording):
            search.fit(X, y, **params)
    recording.cv_results = search.cv_results_
    _restore_fitted_attributes(search, scoring)
    return recording


class _RecordingSplitter:
    """Takes the place of a search's splitter and of a callable `refit`, to watch both."""

    def __init__(self, cv: Any, recording: Recording, pick: Picker) -> None:
        self.cv, self._recording, self._pick = cv, recording, pick

    def __getstate__(self) -> dict[str, Any]:
        return {"cv": None}  # workers are sent the search, but neither split nor pick

    def get_n_splits(self, *data: Any, **params: Any) -> Any:
        with as_input_error():
            return self.cv.get_n_splits(*data, **params)

    def get_metadata_routing(self) -> Any:
        return get_routing_for_object(self.cv)

    def split(self, X: Any, *data: Any, **params: Any) -> list[tuple[Any, Any]]:
        with as_input_error():
            splits = list(self.cv.split(X, *data, **params))
            self._recording.note_splits(X, splits)
        return splits

    def __call__(self, cv_results: CvResults) -> int:
        self._recording.cv_results = cv_results
        return self._pick(_without_handles(cv_results), self._recording)


@contextmanager
def _recording(
    search: Any, recorder: _RecordingSplitter, address: str, recording: Recording
) -> Iterator[None]:
    spec = recording.scoring.spec
    capture_scorer = make_scorer(
        prediction_capture.capture_predictions,
        response_method=spec.responses,
        address=address,
        skipped_sizes=recording.training_only_sizes,
        pos_label=spec.rule.positive_label,
    )
    if get_config()["enable_metadata_routing"]:
        capture_scorer.set_score_request(sample_weight=False)
    own = {name: getattr(search, name) for name in ("cv", "scoring", "refit")}
    search.cv, search.scoring = recorder, {**recording.scoring.scorers, _HANDLE: capture_scorer}
    if callable(search.refit):
        search.refit = recorder
    elif recording.scoring.is_single:
        search.refit = bool(search.refit) and SINGLE
    try:
        yield
    finally:
        vars(search).update(own)
        if recording.scoring.is_single and hasattr(search, "multimetric_"):
            search.multimetric_ = False  # also if the refit failed or was interrupted
        kept = [name for name, value in vars(search).items() if value is recorder]
        vars(search).update(dict.fromkeys(kept, recorder.cv))


def _without_handles(cv_results: CvResults) -> CvResults:
    ends = (f"_test_{_HANDLE}", f"_train_{_HANDLE}")
    return {key: column for key, column in cv_results.items() if not key.endswith(ends)}


def _restore_fitted_attributes(search: Any, scoring: Scoring) -> None:
    """Undo what followed from there being one more metric."""
    search.cv_results_ = _without_handles(search.cv_results_)
    del search.scorer_[_HANDLE]
    if not scoring.is_single:
        return
    search.scorer_ = check_scoring(search.estimator, search.scoring)
    if not search.refit:
        search.best_index_ = search.cv_results_[f"rank_test_{SINGLE}"].argmin()
        search.best_score_ = search.cv_results_[f"mean_test_{SINGLE}"][search.best_index_]
        search.best_params_ = search.cv_results_["params"][search.best_index_]
