"""`audit_search`: fit a scikit-learn search, and say what its pick will really score."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import GridSearchCV, ParameterGrid, ParameterSampler

from overpick._adapters.folds import Folds
from overpick._adapters.refusals import as_input_error
from overpick._adapters.searches.learning_curve import RefitAllowance, refit_allowance
from overpick._adapters.searches.naming import names_of
from overpick._adapters.searches.recording import (
    CvResults,
    Recording,
    record_search,
    require_search,
)
from overpick._adapters.searches.simplest import Params, SimplestContender
from overpick._audit.entry import audit
from overpick._audit.result import Audit
from overpick._audit.settings import Settings
from overpick._results.checks import InputError
from overpick._results.seeds import Rng
from overpick._results.table import Results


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
    search
        A `GridSearchCV` or `RandomizedSearchCV`.
    metric
        Which of several metrics to audit; by default the one that `refit` goes by.
    baseline
        The candidate to measure the gain from: its parameters, its name or its position.
    time
        As in `Results`. By default it is read from forward-chaining splits, or a frame's dates.
    confidence_level, n_splits, rng, n_jobs
        As in `overpick.audit`. The fits go by the search's own `n_jobs`.
    **params
        Passed to `search.fit`, such as `groups` and `sample_weight`.

    Notes
    -----
    Folds share training examples, so their noise is widened as by Nadeau and Bengio (2003),
    Inference for the generalization error, Machine Learning 52. The refitted winner learns from
    more examples than the folds did. The estimate and the better end allow for that by its
    learning curve, which costs one more fit per split, on half of the training examples.
    """
    require_search(search)
    refit = search.refit
    Settings.checked(Results.from_correct([0, 1]), confidence_level, n_splits, rng, n_jobs)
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
    found = audit(
        results.with_notes(_note(recording.folds, allowance)),
        winner=winner,
        baseline=_position(baseline, search.cv_results_["params"]),
        fixed_candidates=True,
        confidence_level=confidence_level,
        n_splits=n_splits,
        rng=rng,
        n_jobs=n_jobs,
    )
    found = replace(found, score=float(scores[winner]))  # to the last digit
    return _refitted(found, allowance or RefitAllowance(0.0, 0.0))


def _refitted(found: Audit, allowance: RefitAllowance) -> Audit:
    """Raise the better end and the estimate, but the estimate never past the score."""
    low, high = found.interval
    perfect = 0.0 if found.results.metric.startswith("neg_") else 1.0
    high = min(high + allowance.most, perfect)
    estimate = min(found.estimate + allowance.gain, found.score, high)
    interval, gain = (min(low, estimate), high), max(estimate - found.estimate, 0.0)
    return replace(found, estimate=estimate, interval=interval, refit_gain=gain)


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
        named = Results.from_correct(np.ones((1, len(candidates))), names=names_of(candidates))
        return named.index(baseline, "baseline")
    for position, candidate in enumerate(candidates):
        if candidate == baseline:
            return position
    raise InputError(
        f"The baseline {baseline!r} is not among the candidates. Give all of one's parameters, "
        f"such as {candidates[0]!r}."
    )
