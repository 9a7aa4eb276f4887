"""`audit_search` against the true score of what it picked."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest
import sklearn
from scipy import signal, stats
from sklearn import datasets
from sklearn import model_selection as selection
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.feature_selection import SelectKBest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from overpick.sklearn import audit_search
from validation.harness import publish

N_SEARCHES = 200
N_NESTED = 50  # nested cross-validation costs five searches more, so it runs on the first few
N_COIN_FLIPS = 200
N_HELD_OUT = 10_000
LEAST_COVERAGE = 0.93
DIGITS = datasets.load_digits(return_X_y=True)


def seed(rng):
    return int(rng.integers(2**31))


def faint_signal(rng, n):
    y = rng.integers(2, size=n)
    return rng.normal(size=(n, 60)) + np.outer(y, 0.4 * (np.arange(60) < 6)), y


def spheres(rng, n):
    return datasets.make_hastie_10_2(n, random_state=seed(rng))


def rare_class(rng, n):
    X = rng.normal(size=(n, 6))
    return X, (X[:, 0] + X[:, 1] ** 2 + rng.normal(size=n) > 2.8).astype(int)


def sparse_line(rng, n):
    X = rng.normal(size=(n, 40))
    return X, X[:, :8] @ np.linspace(1, 0.2, 8) + 1.5 * rng.normal(size=n)


def ripples(rng, n):
    X = rng.uniform(-2, 2, (n, 3))
    return X, np.sin(2 * X[:, 0]) * X[:, 1] + np.cos(X[:, 1] * X[:, 2]) + 0.1 * rng.normal(size=n)


def noisy_labels(rng, n):
    X = rng.normal(size=(n, 4))
    return X, (X[:, 0] + X[:, 1] + rng.logistic(size=n) > 0).astype(int)


def patients(rng, n):
    """Five rows from each patient, who has a label and a way of looking of their own."""
    y = rng.integers(2, size=n // 5)
    centres = rng.normal(size=(n // 5, 8)) + np.outer(y, np.linspace(1, 0, 8))
    return centres.repeat(5, axis=0) + 0.7 * rng.normal(size=(n, 8)), y.repeat(5)


@dataclass
class Problem:
    draw: Callable | None  # None stands for the digits, whose other rows are the held-out truth
    n: int
    search: object
    is_grouped: bool = False
    rivals_nested: bool = True

    def sample(self, rng):
        if self.draw is not None:
            return *self.draw(rng, self.n), *self.draw(rng, N_HELD_OUT)
        used, rest = np.split(rng.permutation(len(DIGITS[1])), [self.n])
        return *(part[used] for part in DIGITS), *(part[rest] for part in DIGITS)


def kernel_search(n_folds):
    grid = {"alpha": [0.003, 0.1], "gamma": [0.2, 0.6]}
    return GridSearchCV(
        KernelRidge(kernel="rbf"), grid, scoring="neg_mean_absolute_error", cv=n_folds
    )


PROBLEMS = {
    "Feature selection, ROC AUC, 120 examples": Problem(
        faint_signal,
        120,
        GridSearchCV(
            Pipeline([("select", SelectKBest()), ("bayes", GaussianNB())]),
            {"select__k": [1, 3, 8, 20, 60]},
            scoring="roc_auc",
        ),
    ),
    "Random search of trees, accuracy, 400": Problem(
        spheres,
        400,
        RandomizedSearchCV(
            DecisionTreeClassifier(random_state=0),
            {"min_samples_leaf": stats.randint(1, 20), "max_features": stats.randint(1, 5)},
            n_iter=12,
            random_state=0,
        ),
    ),
    "Trees, F1 of a rare class, 300": Problem(
        rare_class,
        300,
        GridSearchCV(
            DecisionTreeClassifier(random_state=0),
            {"max_depth": [2, 4, 8], "class_weight": [None, "balanced"]},
            scoring="f1",
        ),
    ),
    "Lasso, R², 100, folds repeated twice": Problem(
        sparse_line,
        100,
        GridSearchCV(
            Lasso(),
            {"alpha": [0.03, 0.07, 0.15, 0.3]},
            cv=selection.RepeatedKFold(n_repeats=2, random_state=0),
        ),
    ),
    "Kernel ridge, absolute error, 240": Problem(ripples, 240, kernel_search(5)),
    # Three folds train on two thirds of the examples and nested cross-validation on four fifths,
    # which is nearer the truth where the learning curve is steep. Only coverage is promised.
    "The same with 3 folds": Problem(ripples, 240, kernel_search(3), rivals_nested=False),
    "Forest on noisy labels, accuracy, 600": Problem(
        noisy_labels,
        600,
        GridSearchCV(ExtraTreesClassifier(9, random_state=0), {"max_features": [1, 2, 4]}),
    ),
    "Discriminant, log loss, 50 groups of 5": Problem(
        patients,
        250,
        GridSearchCV(
            LinearDiscriminantAnalysis(solver="lsqr"),
            {"shrinkage": [0.01, 0.3, 0.6, 0.95]},
            scoring="neg_log_loss",
            cv=selection.StratifiedGroupKFold(5),
        ),
        is_grouped=True,
    ),
    "Neighbours on digits, accuracy, 300": Problem(
        None, 300, GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3, 5, 9]})
    ),
}


def one_search(problem, rng, is_nested):
    """Errors of the best score, the estimate, the interval's ends and nested cross-validation."""
    X, y, X_new, y_new = problem.sample(rng)
    params = {"groups": np.arange(problem.n) // 5} if problem.is_grouped else {}
    result = audit_search(search := clone(problem.search), X, y, rng=rng, **params)
    nested = np.nan
    if is_nested:
        cv = selection.StratifiedGroupKFold(5) if problem.is_grouped else 5
        folds = selection.check_cv(cv, y, classifier=sklearn.base.is_classifier(search))
        splits = list(folds.split(X, y, **params))
        nested = selection.cross_val_score(clone(search), X, y, cv=splits, params=params).mean()
    truth = search.score(X_new, y_new)
    return np.array([result.score, result.estimate, *result.interval, nested]) - truth


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def misses(low, high):
    """Coverage, and the shares of intervals wholly above and wholly below the truth."""
    return 1 - np.mean((low > 0) | (high < 0)), np.mean(low > 0), np.mean(high < 0)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_searches_against_the_refitted_winner():
    failures = []

    def rows():
        for number, (name, problem) in enumerate(PROBLEMS.items()):
            streams = np.random.default_rng([41, number]).spawn(N_SEARCHES)
            runs = [one_search(problem, rng, i < N_NESTED) for i, rng in enumerate(streams)]
            score, estimate, low, high, nested = np.transpose(runs)
            score, estimate, nested = (errors[:N_NESTED] for errors in (score, estimate, nested))
            excess = estimate**2 - nested**2
            z = excess.mean() / stats.sem(excess)
            shares = misses(low, high)
            # One-sided, with one chance in twenty of a false alarm over all the problems.
            is_worse = problem.rivals_nested and z > stats.norm.isf(0.05 / len(PROBLEMS))
            if shares[0] < LEAST_COVERAGE or is_worse:
                failures.append(name)
            errors = (f"{rmse(errors):.3f}" for errors in (score, estimate, nested))
            width = f"{np.median(high - low):.3f}"
            yield name, *errors, f"{z:+.1f}", *(f"{share:.1%}" for share in shares), width

    header = ["Search", "RMSE: best score", "Audit", "Nested", "z", "Covered", "Above", "Below"]
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        publish("searches", [*header, "Width"], rows())
    assert failures == []


MEMORISERS = {
    "Random forest": (
        RandomForestClassifier(5, random_state=0),
        {"max_features": [1, 3], "min_samples_leaf": [1, 2, 4]},
    ),
    "Gradient boosting": (
        GradientBoostingClassifier(n_estimators=8, random_state=0),
        {"max_depth": [3, 6], "learning_rate": [0.2, 0.5, 1]},
    ),
}


def one_search_of_coin_flips(search, rng):
    """The errors of the best score and of the estimate, and the refit's gain."""
    result = audit_search(search, rng.normal(size=(200, 6)), rng.permutation(200) % 2, rng=rng)
    # Every true score is a half. So is the candidates' mean on average, and it shares their noise.
    truth = result.results.scores.mean()
    return result.score - truth, result.estimate - truth, result.refit_gain


def test_the_refit_gives_no_luck_back():
    ratios = []

    def rows():
        for number, (name, scoring) in enumerate(product(MEMORISERS, ["accuracy", "roc_auc"])):
            search = GridSearchCV(*MEMORISERS[name], scoring=scoring)
            streams = np.random.default_rng([42, number]).spawn(N_COIN_FLIPS)
            means = np.mean([one_search_of_coin_flips(search, rng) for rng in streams], axis=0)
            ratios.extend(abs(means[1:] / means[0]))
            yield name, scoring, *(f"{mean:+.3f}" for mean in means)

    header = ["Learner", "Metric", "Bias: best score", "Audit", "Of which refit_gain"]
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        publish("coin flips", header, rows())
    assert max(ratios) < 1 / 4


def persistent_series(rng, n, correlation):
    """Five features and an unseen cause of the target, each AR(1) with variance 1."""
    shocks = rng.normal(size=(n, 6))
    shocks[1:] *= np.sqrt(1 - correlation**2)
    series = signal.lfilter([1], [1, -correlation], shocks, axis=0)
    return series[:, :5], series @ [1, 0.5, 0.25, 0, 0, 1]


RIDGE = Ridge(), {"alpha": [0.1, 10, 30, 100]}, "neg_mean_squared_error"
TREES = DecisionTreeRegressor(random_state=0), {"max_depth": [2, 4, 8]}, "neg_mean_absolute_error"
SIGNS = DecisionTreeClassifier(random_state=0), {"max_depth": [1, 3, 8]}, "accuracy"
BACK_TESTS = {
    # autocorrelation, splitter, learner, grid, metric
    "Ridge, squared error, independent rows": (0, selection.TimeSeriesSplit(), *RIDGE),
    "Ridge, AR(0.8)": (0.8, selection.TimeSeriesSplit(), *RIDGE),
    "Ridge, AR(0.8), rolling window": (0.8, selection.TimeSeriesSplit(max_train_size=150), *RIDGE),
    "Ridge, AR(0.8), plain folds": (0.8, selection.KFold(), *RIDGE),
    "Trees, absolute error, AR(0.8)": (0.8, selection.TimeSeriesSplit(), *TREES),
    "Trees, accuracy of the sign, AR(0.9)": (0.9, selection.TimeSeriesSplit(), *SIGNS),
}


def one_back_test(correlation, cv, estimator, grid, scoring, rng):
    """Errors of the best score, the estimate and the interval's ends."""
    # Independent draws have the series' stationary distribution, and give the truth more exactly.
    samples = persistent_series(rng, 600, correlation), persistent_series(rng, N_HELD_OUT, 0)
    seen, new = ((X, y > 0 if scoring == "accuracy" else y) for X, y in samples)
    search = GridSearchCV(estimator, grid, scoring=scoring, cv=cv)
    result = audit_search(search, *seen, rng=rng)
    return np.array([result.score, result.estimate, *result.interval]) - search.score(*new)


def test_back_tests_against_the_refitted_winner():
    coverages = []

    def rows():
        for number, (name, problem) in enumerate(BACK_TESTS.items()):
            streams = np.random.default_rng([44, number]).spawn(N_SEARCHES)
            score, estimate, low, high = np.transpose([one_back_test(*problem, r) for r in streams])
            shares = misses(low, high)
            coverages.append(shares[0])
            biases = (f"{errors.mean():+.3f}" for errors in (score, estimate))
            yield name, *biases, *(f"{s:.1%}" for s in shares), f"{np.median(high - low):.3f}"

    header = ["Back-test", "Bias: best score", "Audit", "Covered", "Above", "Below", "Width"]
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        publish("back-tests", header, rows())
    assert min(coverages) >= LEAST_COVERAGE
