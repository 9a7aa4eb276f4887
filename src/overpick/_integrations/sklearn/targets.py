"""The `X` and `y` of a supervised problem, as searches and refits need them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier, is_regressor
from sklearn.utils import indexable
from sklearn.utils.multiclass import type_of_target

from overpick._data.labelled import as_column
from overpick._util.arrays import Indices
from overpick._util.errors import InputError

Column = NDArray[Any]


def targets_of(X: Any, y: Any) -> NDArray[Any]:
    """Return `y` as one value for each row of `X`."""
    if y is None:
        raise InputError("y is needed: only predictions of a known target can be judged.")
    try:
        n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    except (TypeError, IndexError) as error:
        raise InputError(f"X must have a row per example, not be {X!r}.") from error
    return as_column("y", y, n_rows, "examples")


def rows_of(X: Any, rows: Indices) -> Any:
    """These rows of an array, a sparse matrix, a data frame or a list."""
    (X,) = indexable(X)
    if not hasattr(X, "shape"):
        return [X[row] for row in rows]
    is_indexed_by_row = isinstance(X, np.ndarray) or not hasattr(X, "take")
    return X[rows] if is_indexed_by_row else X.take(rows)


def classes_of(estimator: Any, targets: NDArray[Any]) -> NDArray[Any] | None:
    """The sorted classes, or None for regression."""
    try:
        # A pipeline whose last step is left to the search is neither kind of estimator.
        has_classes = is_classifier(estimator) or (
            not is_regressor(estimator) and type_of_target(targets) != "continuous"
        )
        classes = np.unique(targets) if has_classes else None
    except (AttributeError, TypeError) as error:
        raise InputError(
            f"Give a scikit-learn estimator, and a y whose labels have one type: {error}"
        ) from error
    if classes is not None and len(classes) < 2:
        raise InputError("y needs at least two classes.")
    return classes
