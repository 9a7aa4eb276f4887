"""What a search's winner gains by being refitted on all examples, from its learning curve."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.utils.metadata_routing import get_routing_for_object

from overpick._integrations.sklearn.recording import Recording
from overpick._integrations.sklearn.routing import GivenSplits
from overpick._util.arrays import Floats, Indices, codes_of, first_rows


class RefitAllowance(NamedTuple):
    """How far the refit's score should lie above the cross-validated one."""

    gain: float  # expected
    most: float  # plausible


def refit_allowance(
    search: Any, X: Any, y: Any, params: Mapping[str, Any], recording: Recording
) -> RefitAllowance | None:
    """Extrapolate the winner's rise from half of each training set to the whole of it.

    Returns None if the winner cannot be fitted on so few examples.
    """
    folds, winner, key = recording.folds, search.best_index_, recording.scoring.key
    halves = [_half(train, recording) for train in folds.trains]
    halved = _cross_validated(search, X, y, params, list(zip(halves, folds.tests, strict=True)))
    if halved is None:
        return None
    columns = [f"split{split}_test_{key}" for split in range(len(halves))]
    rises = np.array([search.cv_results_[name][winner] - halved[name][0] for name in columns])
    sizes = np.array([list(map(len, sets)) for sets in (halves, folds.trains)], float)
    if not (is_measured := np.isfinite(rises) & (sizes[0] < sizes[1])).any():
        return None
    rise = float(rises[is_measured].mean())
    if rise <= 0:
        return RefitAllowance(0.0, 0.0)

    def extrapolated(curve: Callable[[Any], Floats]) -> float:
        half, whole = curve(sizes)
        ahead = np.mean(curve(len(recording.y)) - whole)
        return rise * max(float(ahead / np.mean((whole - half)[is_measured])), 0)

    # The rise holds noise and the winner's luck, and to keep it whenever it is positive would give
    # that luck back. The non-negative garrote (Breiman 1995) drops a rise that is within the
    # score's noise, and leaves a clear one nearly whole.
    shrinkage = max(1 - (recording.standard_error(winner) / rise) ** 2, 0)
    # A model of fixed size learns as 1 / n, and the slowest power law tends to log n.
    return RefitAllowance(shrinkage * extrapolated(lambda n: -1 / n), extrapolated(np.log))


def _half(train: Indices, recording: Recording) -> Indices:
    """Half of a training set: the latest in time, or else whole groups from every class."""
    if recording.folds.is_forward:
        return train[train >= np.median(train)]
    units = codes_of(train if recording.groups is None else recording.groups[train])
    # Seeded, so that one search always gets one allowance.
    order = np.random.default_rng(0).permutation(units.max() + 1)
    if recording.classes is not None:
        classes = codes_of(recording.y[train])[first_rows(units)]
        order = order[classes[order].argsort(kind="stable")]
    return train[np.isin(units, order[::2])]


def _cross_validated(
    search: Any, X: Any, y: Any, params: Mapping[str, Any], splits: list[tuple[Indices, Indices]]
) -> Any:
    """The winner's `cv_results_` on other splits, or None if every fit fails."""
    # A search, unlike `cross_validate`, hands weights to the scorer just as the first one did.
    again = GridSearchCV(
        search.estimator,
        {name: [value] for name, value in search.best_params_.items()},
        scoring=search.scoring,
        cv=GivenSplits(get_routing_for_object(search.cv), splits),
        refit=False,
        n_jobs=search.n_jobs,
        pre_dispatch=search.pre_dispatch,
    )
    try:
        with warnings.catch_warnings(action="ignore"):  # the user did not ask for these fits
            return again.fit(X, y, **params).cv_results_
    except ValueError:
        return None
