"""Real searches on scikit-learn's bundled data. No constant was set on these.

Each is trained on a small part of its data set, and the rest stands for the population.
"""

from functools import cache

import numpy as np
from sklearn import datasets
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


def predictions(load, n_train, model, grid, method="predict"):
    """Held-out examples x candidates predictions, and the truth."""
    X, y = load(return_X_y=True)
    X_train, X, y_train, y = train_test_split(scale(X), y, train_size=n_train, random_state=0)
    fitted = (model.set_params(**params).fit(X_train, y_train) for params in ParameterGrid(grid))
    return np.column_stack([getattr(one, method)(X) for one in fitted]), y


@cache
def classifiers():
    """Name -> 0/1 population."""
    digits, cancer = datasets.load_digits, datasets.load_breast_cancer
    forests = {"max_depth": [4, 6, 8, None], "max_features": [4, 16], "random_state": range(6)}
    searches = {
        "digits, kernel machines": (
            digits,
            200,
            SVC(),
            {"C": np.geomspace(0.3, 100, 6), "gamma": np.geomspace(1e-3, 0.05, 8)},
        ),
        "digits, forests": (digits, 200, ExtraTreesClassifier(15), forests),
        "digits, neighbours": (
            digits,
            300,
            KNeighborsClassifier(),
            {"n_neighbors": range(1, 11), "p": [1, 2]},
        ),
        "breast cancer, trees": (cancer, 80, DecisionTreeClassifier(), forests),
    }
    tables = {name: predictions(*search) for name, search in searches.items()}
    return {name: table == y[:, None] for name, (table, y) in tables.items()}


@cache
def rankings():
    """Decision values of logistic regressions on breast cancer, from a few examples."""
    grid = {"C": np.geomspace(1e-3, 100, 12), "fit_intercept": [True, False]}
    return predictions(
        datasets.load_breast_cancer, 12, LogisticRegression(), grid, "decision_function"
    )


@cache
def regressions():
    grid = {"alpha": np.geomspace(0.01, 3, 6), "gamma": np.geomspace(0.002, 0.1, 5)}
    return predictions(datasets.load_diabetes, 80, KernelRidge(kernel="rbf"), grid)
