"""Degenerate and malformed input gets a sound answer or a clear refusal from the adapters."""

import json
import math
from contextlib import contextmanager, suppress

import numpy as np
import optuna
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV
from stress.theory_calls import ODD_LISTS, ODD_OTHERS

from overpick import InputError
from overpick.optuna import audit_study, record, stop_when_flat, unsealed_rows
from overpick.sklearn import audit_search, estimator_overfitting, simplest_contender

pytestmark = pytest.mark.filterwarnings("ignore")  # scikit-learn has much to say of such data
optuna.logging.set_verbosity(optuna.logging.ERROR)

N = 12
X, y = np.arange(N)[:, np.newaxis], np.arange(N) % 2
COLUMNS = [0 * y, -y, y * 1e308, y + 0.5, y * 1j, y * math.nan, y.astype("M8[D]"), y.astype(bytes)]
COLUMNS += [np.array([0, "a"] * 6, object), np.array([{}] * N), np.where(y, math.inf, 0)]
NUMBERS = [0, -1, 2.5, 1e-300, 10**18, math.nan, math.inf, 1j, True]
ODD = [*NUMBERS, *ODD_OTHERS, *ODD_LISTS, *COLUMNS]
GRID = {"random_state": [0, 1]}


def check(found):
    low, high = found.interval
    assert low <= found.estimate <= high
    assert math.isfinite(found.score + found.estimate)
    assert "nan" not in str(found).lower().split()
    json.dumps(found.to_dict(), allow_nan=False)


def new_study(sampler=optuna.samplers.TPESampler, direction="maximize"):
    return optuna.create_study(direction=direction, sampler=sampler(seed=0))


def searching(search=(), X=X, y=y, **options):
    own = {name: options.pop(name) for name in ("cv", "scoring", "refit") if name in options}
    if isinstance(search, tuple):
        search = RandomizedSearchCV(DummyClassifier(), GRID, n_iter=2, random_state=0, cv=2)
        vars(search).update(own)
    check(audit_search(search, X, y, **{"n_splits": 20, "rng": 0, **options}))


def simplifying(complexity="random_state", **options):
    refit = simplest_contender(complexity, **options)
    search = GridSearchCV(DummyClassifier(), GRID, cv=2, refit=refit)
    assert search.fit(X, y).best_index_ in (0, 1)


def refitting(estimator=DummyClassifier(), X=X, y=y, **options):  # noqa: B008
    found = estimator_overfitting(estimator, X, y, **{"n_splits": 2, "rng": 0, **options})
    assert np.all(np.abs(np.subtract(found.probability, 0.5)) <= 0.5)


def recording(trial=(), outcomes=y, y_true=y, **options):
    study = new_study()
    own = study.ask()
    value = record(own if isinstance(trial, tuple) else trial, outcomes, y_true, **options)
    study.tell(own, value)
    check(audit_study(study, n_splits=20))


def unsealing(trial=(), n_examples=N, **options):
    rows = unsealed_rows(new_study() if isinstance(trial, tuple) else trial, n_examples, **options)
    assert 0 < len(rows) <= n_examples


def auditing(study=(), **options):
    own = new_study()
    own.optimize(lambda trial: record(trial, np.roll(y, trial.number)), 2)
    check(audit_study(own if isinstance(study, tuple) else study, **{"n_splits": 20, **options}))


def stopping(**options):
    callback = stop_when_flat(**{"patience": 1, **options})
    new_study().optimize(lambda trial: record(trial, y), 2, callbacks=[callback])


AUDIT = "baseline confidence_level n_splits rng n_jobs"
ARGUMENTS = {
    searching: f"search X y cv scoring refit metric time groups sample_weight {AUDIT}",
    simplifying: "complexity metric confidence_level",
    refitting: "estimator X y epsilon n_train n_splits tolerance params rng backend",
    recording: "trial outcomes y_true metric step sealed_share n_folds groups strata weights "
    "time tolerance positive_label",
    unsealing: "trial n_examples sealed_share groups strata time",
    auditing: f"study winner {AUDIT}",
    stopping: "patience min_gain",
}


@pytest.mark.parametrize(
    ("call", "name"), [(call, name) for call, names in ARGUMENTS.items() for name in names.split()]
)
def test_any_odd_argument_is_answered_or_refused(call, name):
    for value in ODD:
        if name == "refit" and callable(value):
            continue  # what a user's own function raises reaches them as it does from `fit`
        with suppress(InputError):
            call(**{name: value})


@pytest.mark.parametrize("call", ARGUMENTS)
def test_the_calls_are_good_to_begin_with(call):
    call()


@contextmanager
def rejecting_refusals():
    """A refused input does not count, and Hypothesis fails the test if too few are left."""
    try:
        yield
    except InputError:
        reject()


def columns(values, size=None):
    return st.lists(st.sampled_from(values), min_size=size or 2, max_size=size or 9).map(np.array)


CLASS_METRICS = ["accuracy", "balanced_accuracy", "f1", "f1_macro", "roc_auc_ovr", "neg_log_loss"]
REAL_METRICS = ["r2", "neg_root_mean_squared_error", "neg_mean_absolute_percentage_error"]


@given(columns([0, 1, 1, 2]), st.sampled_from(CLASS_METRICS + REAL_METRICS), st.integers(2, 4))
def test_tiny_searches_score_as_a_plain_fit(y, scoring, n_folds):
    dummy, strategies = DummyClassifier(random_state=0), ["prior", "uniform", "constant"]
    if scoring in REAL_METRICS:
        dummy, strategies = DummyRegressor(), ["mean", "median", "constant"]  # the last one fails
    search = GridSearchCV(dummy, {"strategy": strategies}, scoring=scoring, cv=KFold(n_folds))
    with rejecting_refusals():
        check(found := audit_search(search, y[:, np.newaxis], y, n_splits=20, rng=0))
        assert found.score == clone(search).fit(y[:, np.newaxis], y).best_score_


@given(
    st.integers(2, 9).flatmap(
        lambda n: st.lists(columns([0, 1, 1, 0.5, -1e9, math.nan], n), min_size=1, max_size=4)
    ),
    st.sampled_from([optuna.samplers.TPESampler, optuna.samplers.RandomSampler]),
    st.sampled_from(["maximize", "minimize"]),
)
def test_tiny_studies_score_as_their_best_trial(outcomes, sampler, direction):
    study = new_study(sampler, direction)
    with rejecting_refusals():
        study.optimize(lambda trial: record(trial, outcomes[trial.number]), len(outcomes))
        check(found := audit_study(study, n_splits=20, rng=0))
        assert found.score == pytest.approx(study.best_value)
