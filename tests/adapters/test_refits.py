import io
import pickle
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification, make_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import overpick
from overpick import InputError, Results
from overpick._data.access import packed_errors
from overpick._util import progress
from overpick.sklearn import estimator_overfitting

X, y = make_classification(60, 6, flip_y=0.2, random_state=0)


class FewestErrors(ClassifierMixin, BaseEstimator):
    """Each column of X is one classifier's predictions; takes the first with fewest errors."""

    def fit(self, X, y):
        self.column_ = (y[:, None] != X).sum(axis=0).argmin()
        return self

    def predict(self, X):
        return X[:, self.column_]


class Fussy(DecisionTreeClassifier):
    def fit(self, X, y):
        if len(np.unique(y)) < 2:
            raise ValueError("one class is not enough")
        return super().fit(X, y)


def assert_same(one, other):
    assert one.to_dict() == other.to_dict()
    assert one.classifiers.names == other.classifiers.names
    assert np.array_equal(
        packed_errors(one.classifiers).words, packed_errors(other.classifiers).words
    )


def test_picking_from_a_table_agrees_with_the_table_s_own_probability():
    rng = np.random.default_rng(0)
    truth, table = rng.integers(2, size=40), rng.integers(2, size=(40, 6))
    options = {"epsilon": [0.0, 0.1, 0.3], "n_train": 15, "n_splits": 60, "rng": 3}
    refitted = estimator_overfitting(FewestErrors(), table, truth, **options)
    results = Results.from_predictions(table, truth)
    counted = overpick.overfitting(results, ties="first", method="sample", **options)
    assert refitted.probability.tolist() == counted.probability.tolist()
    assert refitted.mean_test_error == pytest.approx(counted.mean_test_error)
    columns = {row.tobytes() for row in packed_errors(results).words}
    learned = [row.tobytes() for row in packed_errors(refitted.classifiers).words]
    assert len(set(learned)) == len(learned) > 1
    assert set(learned) <= columns


def test_nearest_neighbour_against_enumeration():
    points, labels = np.array([0, 1, 3, 7, 12, 20, 30, 44]), np.array([0, 0, 1, 0, 1, 1, 0, 1])
    overfits = []
    for train in map(list, combinations(range(8), 4)):
        nearest = abs(points[:, None] - points[train]).argmin(axis=1)
        overfits.append((labels[train][nearest] != labels).sum() / 4 >= 0.75)
    result = estimator_overfitting(KNeighborsClassifier(1), points[:, None], labels, 0.75, rng=0)
    assert result.interval[0] < np.mean(overfits) < result.interval[1]
    assert result.mean_train_error == 0
    assert overpick.bounds.union(result.classifiers, 0.75) >= result.probability


def test_frames_sparse_matrices_and_kernels_give_the_answer_of_arrays():
    def run(estimator, X, y):
        return estimator_overfitting(estimator, X, y, n_splits=6, rng=0)

    expected = run(SVC(kernel="linear"), X, y)
    labels = pd.Series(np.array(["no", "yes"])[y], index=range(100, 160))
    assert_same(run(SVC(kernel="linear"), pd.DataFrame(X, index=labels.index), labels), expected)
    assert_same(run(SVC(kernel="linear"), sparse.coo_matrix(X), y.tolist()), expected)
    assert_same(run(SVC(kernel="precomputed"), X @ X.T, y), expected)


def test_weights_are_split_with_the_examples():
    params = {"sample_weight": y.astype(float)}
    result = estimator_overfitting(DecisionTreeClassifier(), X, y, n_splits=4, params=params, rng=0)
    assert result.classifiers.scores.tolist() == [y.mean()]  # every tree knows only class 1


def test_regression_needs_a_tolerance():
    X, y = make_regression(40, 15, noise=5, random_state=0)
    with pytest.raises(InputError, match="tolerance"):
        estimator_overfitting(Ridge(), X, y)
    tight, loose = (
        estimator_overfitting(Ridge(1e-6), X, y, tolerance=tolerance, n_splits=10, rng=0)
        for tolerance in (5, 1000)
    )
    assert tight.mean_test_error > tight.mean_train_error + 0.3
    assert loose.probability == loose.mean_test_error == 0


def test_a_failed_fit_is_reported_with_its_split():
    labels = np.arange(60) == 7
    with pytest.raises(InputError, match=r"split \d+ \(training rows \[.*one class is not enough"):
        estimator_overfitting(Fussy(), X, labels, rng=0)


@pytest.mark.parametrize(
    "changes",
    [
        {"y": y[:-1]},
        {"y": None},
        {"X": 3},
        {"estimator": "tree"},
        {"estimator": StandardScaler()},
        {"n_splits": 0},
        {"n_train": 60},
        {"epsilon": 2},
        {"n_jobs": 0},
        {"tolerance": -1},
        {"backend": "abacus"},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_bad_input_is_refused(changes):
    with pytest.raises(InputError):
        estimator_overfitting(**{"estimator": DecisionTreeClassifier(), "X": X, "y": y, **changes})


def test_a_terminal_gets_a_progress_bar(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    estimator_overfitting(DecisionTreeClassifier(), X, y, n_splits=3)
    assert "Refitting" in terminal.getvalue()


def test_without_dask_the_message_has_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[dask\]"'):
        estimator_overfitting(DecisionTreeClassifier(), X, y, backend="dask")


def test_threads_give_the_answer_of_one_core_for_an_unseeded_estimator():
    def run(**options):
        learner = make_pipeline(StandardScaler(), ExtraTreeClassifier(max_depth=3))
        return estimator_overfitting(learner, X, y, n_splits=10, **options)

    with parallel_config("threading", n_jobs=2):
        threaded = run(rng=0)
    assert_same(threaded, run(rng=0))
    assert threaded.to_dict() != run(rng=1).to_dict()


def stumps(cv):
    return GridSearchCV(ExtraTreeClassifier(max_depth=1), {"random_state": range(4)}, cv=cv)


@pytest.mark.parametrize(
    "learner",
    [
        stumps(KFold(2, shuffle=True)),
        make_pipeline(StandardScaler(), stumps(ShuffleSplit(1))),
        GridSearchCV(Pipeline([("m", SVC())]), {"m": [ExtraTreeClassifier()]}, cv=2),
        GridSearchCV(stumps(2), [{"cv": [RepeatedKFold(n_splits=2, n_repeats=1)]}], cv=2),
    ],
    ids=["splitter", "splitter in a pipeline", "estimator in a grid", "splitter in a grid"],
)
def test_rng_seeds_what_get_params_does_not_show(learner):
    before = pickle.dumps(learner)
    assert_same(*(estimator_overfitting(learner, X, y, n_splits=5, rng=0) for _ in "ab"))
    assert pickle.dumps(learner) == before


@pytest.mark.parametrize(
    "learn",
    [
        lambda X, y: KNeighborsClassifier(1).fit(X, y),
        lambda X, y: lambda new: [y[((row - X) ** 2).sum(axis=1).argmin()] for row in new],
    ],
    ids=["returns a model", "returns a function"],
)
def test_a_function_stands_for_an_estimator(learn):
    found = estimator_overfitting(learn, X, y, 0.3, n_splits=12, rng=0)
    expected = estimator_overfitting(KNeighborsClassifier(1), X, y, 0.3, n_splits=12, rng=0)
    assert found.to_dict() == expected.to_dict()


@pytest.mark.parametrize("learn", [lambda X: X, lambda X, y: None, lambda X, y: lambda new: 1])
def test_a_function_of_another_kind_is_told_what_is_expected(learn):
    with pytest.raises(InputError, match="takes X and y, and returns"):
        estimator_overfitting(learn, X, y, n_splits=2)
