"""The margin bound for a fitted linear classifier."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from overpick._output.displayable import Displayable
from overpick._theory.vc.counting import margin_dimension
from overpick._theory.vc.points import as_points
from overpick._util.errors import InputError

_SOLVER_TOLERANCE = 1e-2  # support vectors sit this near to, not exactly on, the margin
_BALL_TOLERANCE = 1e-9
_NEW_POINTS = 100
_MOST_ROUNDS = 30
_MOST_STEPS = 5000


@dataclass(frozen=True, eq=False)
class SvmMargin(Displayable):
    """A linear classifier's margin, the ball round its data, and the VC limit that they give.

    `vc_limit` is for half-spaces that keep `margin` from points in that ball. `n_margin_errors`
    counts the examples that are wrong or inside the margin.

    Attributes
    ----------
    radius : float
        That of the smallest ball round the data.
    margin : float
        The distance to the nearest example, or the soft margin.
    vc_limit : int
        The most that the VC dimension can be.
    n_features : int
        The number of features.
    n_examples : int
        The number of examples.
    n_errors : int
        The number of examples that are wrong.
    n_margin_errors : int
        The number that are wrong or inside the margin.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> X, y = [[-2], [-1], [1], [2]], [0, 0, 1, 1]
    >>> svm_margin(SVC(kernel="linear").fit(X, y), X, y).n_errors
    0
    """

    radius: float
    margin: float
    vc_limit: int
    n_features: int
    n_examples: int
    n_errors: int
    n_margin_errors: int


def svm_margin(svm: Any, X: Any, y: ArrayLike) -> SvmMargin:
    """How far does its margin cut a fitted linear SVM's capacity below n_features + 1?

    `svm` is a fitted two-class linear classifier, or a pipeline that ends in one; `X` may be
    sparse. If it separates the data, the margin is the distance to the nearest example. If not,
    it is the soft margin 1 / |w|. The radius is that of the smallest ball round the data.

    The limit describes the fit. It gives no guarantee on the true error, since the margin was
    measured on these examples and a new one may fall inside it.

    Parameters
    ----------
    svm : estimator
        A fitted two-class linear classifier, or a pipeline that ends in one.
    X : array_like
        The features, with a row per example.
    y : array_like
        The target of each example.

    Returns
    -------
    SvmMargin
        The margin, the radius and the limit on the VC dimension.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> X, y = [[-2, 0], [-1, 0], [1, 0], [2, 0]], [0, 0, 1, 1]
    >>> round(svm_margin(SVC(kernel="linear").fit(X, y), X, y).margin, 2)
    1.0
    """
    from sklearn.pipeline import Pipeline

    steps = list(svm) if isinstance(svm, Pipeline) else [svm]
    weights = _weights(steps[-1])
    try:
        points = _matrix(svm[:-1].transform(X) if len(steps) > 1 else X, len(weights))
    except ValueError as error:
        raise InputError(f"X does not suit this classifier: {error}") from error
    signs = _signs(y, steps[-1].classes_, points.shape[0])
    heights = signs * (points @ weights + np.ravel(steps[-1].intercept_)[0])
    level = float(heights.min()) if heights.min() > 0 else 1.0
    margin, radius = level / math.hypot(*weights), enclosing_radius(points)
    n_inside = (heights < level * (1 - _SOLVER_TOLERANCE)).sum()
    limit = margin_dimension(radius, margin, len(weights)) if radius else 1
    counts = map(int, (len(weights), len(heights), (heights <= 0).sum(), n_inside))
    return SvmMargin(radius, margin, limit, *counts)


def _weights(svm: Any) -> NDArray[np.float64]:
    if not hasattr(svm, "coef_") or len(getattr(svm, "classes_", ())) != 2:
        raise InputError(
            "svm must be a linear classifier fitted to two classes, such as "
            'SVC(kernel="linear").fit(X, y).'
        )
    weights = np.ravel(_dense(svm.coef_)).astype(np.float64)
    if not weights.any():
        raise InputError("Every weight is 0, so there is no margin. Regularise less.")
    return weights


def _signs(y: ArrayLike, classes: Any, n_examples: int) -> NDArray[np.int64]:
    labels = np.asarray(y, dtype=object).ravel()
    if len(labels) != n_examples or not np.isin(labels, classes).all():
        raise InputError(f"y must hold {n_examples:,} labels, each one of {classes.tolist()}.")
    return np.where(labels == classes[1], 1, -1)


def _matrix(X: Any, n_features: int) -> Any:
    from scipy.sparse import csr_array, issparse

    if not issparse(X):
        return as_points(X, n_features)
    if X.shape[1] != n_features or not X.shape[0] or not np.isfinite(X.sum()):
        raise InputError(f"X must have rows of {n_features:,} finite features.")
    return csr_array(X, dtype=np.float64)


def _dense(matrix: Any) -> NDArray[np.float64]:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)


def enclosing_radius(points: Any) -> float:
    """The radius of a ball that holds every row, and is the smallest to within rounding.

    The centre is a weighted mean of a few rows, to which the farthest others are added in rounds.
    The radius is always measured from that centre, so stopping early can only make it larger.
    """
    if isinstance(points, np.ndarray):
        points = points - points[0]
    scale = float(abs(points).max()) or 1.0
    points = points / scale
    norms = (points * points).sum(axis=1)
    rows, weights = np.zeros(1, np.intp), np.ones(1)
    for _ in range(_MOST_ROUNDS):
        centre = weights @ points[rows]
        squared = np.maximum(norms - 2 * (points @ centre) + centre @ centre, 0)
        if squared.max() <= weights @ squared[rows] * (1 + 2 * _BALL_TOLERANCE):
            break
        farthest = np.setdiff1d(np.argsort(squared)[-_NEW_POINTS - len(rows) :], rows)
        rows = np.append(rows, farthest)
        weights = np.pad(weights, (0, len(farthest)))
        _balance(weights, _dense(points[rows] @ points[rows].T))
        rows, weights = rows[weights > 0], weights[weights > 0]
    return scale * math.sqrt(squared.max())


def _balance(weights: NDArray[np.float64], gram: NDArray[np.float64]) -> None:
    """Move weight from the nearest weighted point to the farthest, until they are equally far."""
    norms = gram.diagonal()
    beyond = norms - 2 * gram @ weights  # squared distance from the centre, less a constant
    for _ in range(_MOST_STEPS):
        far, near = beyond.argmax(), np.where(weights > 0, beyond, np.inf).argmin()
        apart = norms[far] + norms[near] - 2 * gram[far, near]
        if beyond[far] - beyond[near] <= _BALL_TOLERANCE * apart / 4 or apart <= 0:
            return
        step = min((beyond[far] - beyond[near]) / (2 * apart), weights[near])
        weights[far] += step
        weights[near] -= step
        beyond -= 2 * step * (gram[far] - gram[near])
