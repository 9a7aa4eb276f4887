"""Fits a grid or randomized search as usual, and keeps its out-of-fold predictions."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.metrics import check_scoring, make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.utils.metadata_routing import get_routing_for_object

from overpick._integrations.errors import as_input_error
from overpick._integrations.sklearn.fitted import FittedSearch, swapped
from overpick._integrations.sklearn.naming import names_of
from overpick._integrations.sklearn.prediction_capture import (
    HANDLE,
    PredictionStore,
    capture_predictions,
    open_store,
)
from overpick._integrations.sklearn.recording import OutOfFold, Recording, Splits, joined
from overpick._integrations.sklearn.scoring import SINGLE, Scoring
from overpick._integrations.sklearn.search_results import SearchResults
from overpick._integrations.sklearn.simplest import SimplestContender

CvResults = dict[str, Any]


def fit_grid(search: Any, recording: Recording) -> FittedSearch:
    scoring, refit = recording.scoring, search.refit
    training_only_sizes: set[int] = set()
    known: list[SearchResults] = []

    def note(splits: Splits) -> None:
        recording.note_splits(splits)
        trains, tests = (
            {*map(len, sets)} for sets in (recording.folds.trains, recording.folds.tests)
        )
        training_only_sizes.update(trains - tests)

    def results_of(cv_results: CvResults) -> SearchResults:
        if not known:
            columns = [joined(one) for one in predictions_in(cv_results, store, scoring)]
            store.clear()
            reported = cv_results.get(f"mean_test_{scoring.key}")
            known.append(recording.results(columns, names_of(cv_results["params"]), reported))
        return known[0]

    def pick(cv_results: CvResults) -> Any:
        is_ours = isinstance(refit, SimplestContender) and scoring.key is not None
        if is_ours and (scoring.is_single or refit.metric in (None, scoring.key)):
            return refit.choose(results_of(cv_results), cv_results["params"])
        return refit(_without_handles(cv_results))

    with open_store() as (address, store):
        cv = WatchedSplitter(recording.cv, note)
        scorers = with_capture(scoring, address, training_only_sizes)
        if callable(refit):
            stand_in: Any = LocalFunction(pick)
        else:
            stand_in = bool(refit) and SINGLE if scoring.is_single else refit
        with recorded(search, scoring, cv=cv, scoring=scorers, refit=stand_in):
            search.fit(recording.X, recording.y, **recording.params)
    cv_results = search.cv_results_
    restore_fitted_attributes(search, scoring)
    if scoring.is_single and not refit:
        set_best(search, search.cv_results_[f"rank_test_{SINGLE}"].argmin())
    return fitted_search(search, recording, results_of(cv_results))


def fitted_search(search: Any, recording: Recording, results: SearchResults) -> FittedSearch:
    scores = search.cv_results_.get(f"mean_test_{recording.scoring.key}", results.scores)
    has_pick = search.refit or recording.scoring.is_single
    winner = int(search.best_index_ if has_pick else np.nanargmax(results.oriented_scores))
    candidates = search.cv_results_["params"]
    model = clone(search.estimator).set_params(**clone(candidates[winner], safe=False))
    retrain = partial(out_of_fold, model, recording.X, recording, search.n_jobs)
    return FittedSearch(
        results, candidates, winner, retrain if search.refit else None, float(scores[winner])
    )


def out_of_fold(
    model: Any,
    X: Any,
    recording: Recording,
    n_jobs: int | None,
    splits: Splits,
    responses: Sequence[str] | None = None,
    positive_label: Any = None,
) -> OutOfFold:
    """A model's predictions for the tests of these splits; by default, those that are scored."""
    scoring = recording.scoring
    with open_store() as (address, store), warnings.catch_warnings(action="ignore"):
        scorers = with_capture(scoring, address, set(), responses, positive_label)
        # A search, unlike `cross_val_predict`, takes any splits and the first search's metadata.
        cv = recording.given_splits(splits)
        again = GridSearchCV(model, {}, scoring=scorers, cv=cv, refit=False, n_jobs=n_jobs)
        try:
            again.fit(X, recording.y, **recording.params)
        except ValueError:  # every fit failed
            return None
    return joined(predictions_in(again.cv_results_, store, None)[0])


def with_capture(
    scoring: Scoring,
    address: str,
    skipped_sizes: set[int],
    responses: Sequence[str] | None = None,
    positive_label: Any = None,
) -> dict[str, Any]:
    """The search's scorers, and one more that sends predictions to this address."""
    capture = make_scorer(
        capture_predictions,
        response_method=responses or scoring.chosen.responses,
        address=address,
        skipped_sizes=skipped_sizes,
        pos_label=positive_label if responses else scoring.chosen.positive_label,
    )
    if get_config()["enable_metadata_routing"]:
        capture.set_score_request(sample_weight=False)
    return {**scoring.scorers, HANDLE: capture}


def predictions_in(
    cv_results: CvResults, store: PredictionStore, scoring: Scoring | None
) -> list[list[Any]]:
    """Each candidate's predictions in each split; None where it was not fitted, or not scored."""
    handles = [
        one
        for key, one in cv_results.items()
        if key.endswith(f"_test_{HANDLE}") and key.startswith("split")
    ]
    numbers = np.transpose(handles)
    if scoring is not None and scoring.key is not None:
        numbers[~np.isfinite(cv_results[f"mean_test_{scoring.key}"])] = np.nan
    return [[store.get(number) for number in row] for row in numbers.tolist()]


class LocalFunction:
    """A function that stays behind when the search that holds it is sent to a worker."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        wraps(function)(self)

    def __getstate__(self) -> dict[str, Any]:
        return {}

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._function(*arguments, **options)


class WatchedSplitter:
    """Takes the place of a splitter, and reports its splits."""

    def __init__(self, cv: Any, note: Callable[[Splits], None]) -> None:
        self.cv, self._note = cv, note

    def __getstate__(self) -> dict[str, Any]:
        return {"cv": None}  # workers are sent the search, but do not split

    def get_n_splits(self, *data: Any, **params: Any) -> Any:
        with as_input_error():
            return self.cv.get_n_splits(*data, **params)

    def get_metadata_routing(self) -> Any:
        return get_routing_for_object(self.cv)

    def split(self, *data: Any, **params: Any) -> Splits:
        with as_input_error():
            self._note(splits := list(self.cv.split(*data, **params)))
        return splits


@contextmanager
def recorded(search: Any, audited: Scoring, **settings: Any) -> Iterator[None]:
    """Swap these settings in, and leave no trace of them even if the fit is interrupted."""
    try:
        with swapped(search, **settings):
            yield
    finally:
        if audited.is_single and hasattr(search, "multimetric_"):
            search.multimetric_ = False
        kept = vars(search).items()
        vars(search).update(
            {name: one.cv for name, one in kept if isinstance(one, WatchedSplitter)}
        )


def restore_fitted_attributes(search: Any, scoring: Scoring) -> None:
    """Undo what followed from there being one more metric."""
    search.cv_results_ = _without_handles(search.cv_results_)
    if scoring.is_single:
        search.scorer_ = check_scoring(search.estimator, search.scoring)
    else:
        del search.scorer_[HANDLE]


def set_best(search: Any, index: Any) -> None:
    """With several metrics and no refit, a search names no best candidate by itself."""
    search.best_index_ = index
    search.best_score_ = search.cv_results_[f"mean_test_{SINGLE}"][index]
    search.best_params_ = search.cv_results_["params"][index]


def _without_handles(cv_results: CvResults) -> CvResults:
    ends = (f"_test_{HANDLE}", f"_train_{HANDLE}")
    return {key: column for key, column in cv_results.items() if not key.endswith(ends)}
