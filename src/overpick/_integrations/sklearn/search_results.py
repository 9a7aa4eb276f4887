"""The `Results` of a search, which keep the predictions that they were scored from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._data.results import Results
from overpick._util.arrays import Indices


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SearchResults(Results):
    """The `results` of `audit_search`, with the search's out-of-fold predictions.

    There is an entry for each time that an example was tested, in the examples' order. With plain
    k-fold splits that is one for each row of `X`.

    Attributes
    ----------
    predictions : dict of ndarray
        By each candidate's name, what the metric was given: labels, numbers, or the scores of the
        positive class or of every class. NaN where the candidate failed, or was not tested.
    rows : ndarray
        The position in `X` of each entry's example.
    folds : ndarray
        The number of the split that tested it.
    notes : tuple of str
        Sentences on what the scores allow for.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn.linear_model import Ridge
    >>> from overpick.sklearn import audit_search
    >>> X = np.arange(6.0).reshape(6, 1)
    >>> results = audit_search(GridSearchCV(Ridge(), {"alpha": [0, 9]}, cv=3), X, X[:, 0]).results
    >>> results.predictions["alpha=0"][1:].round(), results.folds
    (array([1., 2., 3., 4., 5.]), array([0, 0, 1, 1, 2, 2]))
    """

    predictions: dict[str, NDArray[Any]] = field(default_factory=dict)
    rows: Indices = field(default_factory=lambda: np.arange(0))
    folds: Indices = field(default_factory=lambda: np.arange(0))
