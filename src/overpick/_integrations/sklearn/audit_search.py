"""`audit_search`: fit a scikit-learn search, and say what its pick will really score."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import GridSearchCV, ParameterGrid, ParameterSampler

from overpick._api.audit import SETTINGS, Audit, audit_selection
from overpick._data.access import with_notes
from overpick._data.arguments import position_of
from overpick._inference.settings import Settings
from overpick._integrations.errors import as_input_error
from overpick._integrations.folds import Folds
from overpick._integrations.sklearn.learning_curve import RefitAllowance, refit_allowance
from overpick._integrations.sklearn.naming import names_of
from overpick._integrations.sklearn.recording import (
    CvResults,
    Recording,
    record_search,
    require_search,
)
from overpick._integrations.sklearn.simplest import Params, SimplestContender
from overpick._selection.refit import Refitted
from overpick._util.docstrings import docstring_parts
from overpick._util.errors import InputError
from overpick._util.seeds import Rng, generator
from overpick._util.text import distinct_names


@docstring_parts(settings=SETTINGS)
def audit_search(
    search: Any,
    X: Any,
    y: Any,
    *,
    metric: str | None = None,
    baseline: Params | str | int | None = None,
    time: ArrayLike | bool | None = None,
    confidence_level: float = 0.95,
    n_splits: int | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
    **params: Any,
) -> Audit:
    """Fit a search as `search.fit(X, y, **params)` would, and say what its pick will score.

    Every candidate's out-of-fold predictions are recorded on the way. The
    audit's `score` is the search's `best_score_`; its estimate and interval are for the refitted
    winner on new examples. Examples, or `groups` if given, are assumed to be a random sample, or a
    stationary series. A scorer or splitter that cannot be audited is refused before any fit.

    Parameters
    ----------
    search : GridSearchCV or RandomizedSearchCV
        It is left as its own `fit` would leave it. The fits go by its own `n_jobs`.
    X : array_like, sparse matrix or data frame
        The features, with a row per example.
    y : array_like
        The target of each example.
    metric : str, optional
        Which of several metrics to audit; by default the one that `refit` goes by.
    baseline : dict, str or int, optional
        The candidate to measure the gain from: its parameters, its name or its position.
    time : array_like or bool, optional
        As in `Results.from_scores`. By default it is read from forward-chaining splits, or from a
        frame's dates.
    {settings}
    **params
        Passed to `search.fit`, such as `groups` and `sample_weight`.

    Returns
    -------
    Audit
        Its candidates are named by their parameters.

    Notes
    -----
    Folds share training examples, so their noise is widened as by Nadeau and Bengio (2003),
    Inference for the generalization error, Machine Learning 52. The refitted winner learns from
    more examples than the folds did. The estimate and the better end allow for that by its
    learning curve, which costs one more fit per split, on half of the training examples.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 11, 90]})
    >>> found = audit_search(search, *load_iris(return_X_y=True), rng=0)
    >>> found.winner, round(found.score, 2)
    ('n_neighbors=11', 0.98)
    """
    require_search(search)
    refit = search.refit
    Settings.checked(1, confidence_level, n_splits, 0, n_jobs)  # before any fit
    generator(rng)
    with as_input_error():
        _check_against_candidates(search, baseline)
    if isinstance(refit, SimplestContender) and metric is None:
        metric = refit.metric

    def pick(cv_results: CvResults, recording: Recording) -> Any:
        if isinstance(refit, SimplestContender) and refit.metric in (None, metric):
            return refit.choose(recording.results, cv_results["params"])
        return refit(cv_results)

    recording = record_search(search, X, y, metric, time, pick, params)
    results, scores = recording.results, search.cv_results_[f"mean_test_{recording.scoring.key}"]
    has_pick = search.refit or recording.scoring.is_single
    winner = int(search.best_index_ if has_pick else np.nanargmax(scores))
    if np.isnan(results.scores[winner]):
        raise InputError(
            f"The search picked {results.names[winner]}, which failed in some fold. "
            "Leave error_score at NaN, so that such a candidate cannot win."
        )
    allowance = refit_allowance(search, X, y, params, recording) if search.refit else None
    selection = Refitted(float(scores[winner]), *(allowance or RefitAllowance(0.0, 0.0)))
    settings = Settings.checked(results.n_candidates, confidence_level, n_splits, rng, n_jobs)
    results = with_notes(results, _note(recording.folds, allowance))
    base = _position(baseline, search.cv_results_["params"])
    return audit_selection(results, selection, settings, winner, base)


def _note(folds: Folds, allowance: RefitAllowance | None) -> str:
    widened = f"Scores are means over folds, with {folds.noise_factor:.2f} times their noise."
    if allowance is None:
        return f"{widened} They hold for a model trained on {folds.n_train:,.0f} examples."
    if not allowance.most:
        return widened
    return f"{widened} The interval allows for refitting to add up to {allowance.most:.2g}."


def _check_against_candidates(search: Any, baseline: Any) -> None:
    """Find what is wrong with `baseline` and `complexity` while nothing has been fitted."""
    is_grid = isinstance(search, GridSearchCV)
    if baseline is None and not isinstance(search.refit, SimplestContender):
        return
    if is_grid:
        candidates = list(ParameterGrid(search.param_grid))
    else:
        is_seeded = isinstance(search.random_state, Integral)
        seed = search.random_state if is_seeded else 0
        if isinstance(baseline, Mapping | str) and not is_seeded:
            raise InputError("To name a baseline in a random search, give the search a seed.")
        space = search.param_distributions
        candidates = list(ParameterSampler(space, search.n_iter, random_state=seed))
    _position(baseline, candidates)
    if isinstance(search.refit, SimplestContender):
        search.refit.simplest(candidates)


def _position(baseline: Any, candidates: Sequence[Params]) -> int | None:
    if baseline is None:
        return None
    if not isinstance(baseline, Mapping):
        return position_of(baseline, distinct_names(names_of(candidates)), "baseline")
    for position, candidate in enumerate(candidates):
        if candidate == baseline:
            return position
    raise InputError(
        f"The baseline {baseline!r} is not among the candidates. Give all of one's parameters, "
        f"such as {candidates[0]!r}."
    )
