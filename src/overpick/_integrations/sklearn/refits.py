"""The probability of overfitting of any learning algorithm, by refitting it on each split."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from joblib import parallel_config
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils import get_tags, indexable
from sklearn.utils.parallel import Parallel, delayed

from overpick._data.access import from_packed, packed_errors
from overpick._data.packed import PackedErrors
from overpick._data.results import Results
from overpick._engine.splits import Splits
from overpick._integrations.errors import as_input_error, is_own_bug, require_extra
from overpick._integrations.sklearn.targets import classes_of, rows_of, targets_of
from overpick._theory.function_estimator import as_estimator
from overpick._theory.problem import Epsilon, SplitSpec
from overpick._theory.result import Overfitting
from overpick._theory.sampling import overfitting_from_counts, splits_for
from overpick._util.checks import whole_number
from overpick._util.errors import InputError
from overpick._util.parallel import n_threads
from overpick._util.progress import progress
from overpick._util.seeds import Rng

_MOST_REFITS = 10**7


def estimator_overfitting(
    estimator: Any,
    X: Any,
    y: Any,
    epsilon: Epsilon = 0.05,
    *,
    n_train: int | None = None,
    n_splits: int = 200,
    tolerance: float | None = None,
    params: Mapping[str, Any] | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
    backend: str | None = None,
) -> Overfitting:
    """How often does this algorithm do `epsilon` worse on test than on training examples?

    The estimator is refitted on each of `n_splits` uniformly random splits. The result's
    `classifiers` holds the errors, on all examples, of each distinct classifier that was learned,
    named after the first split that gave it.

    Parameters
    ----------
    estimator : estimator or callable
        Any scikit-learn classifier or regressor; a pipeline or a whole search will do. Where a
        `random_state` in it is None, even a splitter's, each split gets its own seed from `rng`.
        Or a function `learn(X, y)` of the training sample, which returns a fitted model or a
        function from `X` to predictions. Any randomness in it is yours to seed.
    X : array_like
        The features, with a row per example.
    y : array_like
        The target of each example.
    epsilon : float, Fraction or sequence, default 0.05
        The gap in error rate, from 0 to 1, or a sequence of gaps.
    n_train : int, optional
        The number of training examples; half of all by default.
    n_splits : int, default 200
        How many times to refit.
    tolerance : float, optional
        For a regressor, how far off a prediction has to be to count as an error.
    params : dict, optional
        Passed to `fit`, or to the function. Those with a value per example are split with `X`.
    rng : int or numpy.random.Generator, optional
        A seed or a NumPy generator. One seed gives one answer, whatever `n_jobs` and `backend`.
    n_jobs : int, optional
        The number of joblib workers; `parallel_config` gives the default.
    backend : str, optional
        The joblib back end. "dask" uses the current Dask client.

    Returns
    -------
    Overfitting
        The sampled probability, and the classifiers that were learned.

    References
    ----------
    Vorontsov (2009), Splitting and similarity phenomena in the sets of classifiers and their
    effect on the probability of overfitting. Pattern Recognition and Image Analysis 19(3).

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> estimator_overfitting(DecisionTreeClassifier(), X, y, n_splits=20, rng=0).mean_train_error
    0.0
    """
    estimator, targets = as_estimator(estimator), targets_of(X, y)
    if classes_of(estimator, targets) is None and tolerance is None:
        raise InputError(
            "Overfitting counts errors. For regression give a tolerance: how far off a prediction "
            "has to be to count as one."
        )
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError(f"estimator must have fit and predict methods; {estimator!r} does not.")
    if not isinstance(params, Mapping | None) or not all(
        isinstance(key, str) for key in params or ()
    ):
        raise InputError(f"params must map the names of fit's arguments to values, not {params!r}.")
    setting = SplitSpec.checked(len(targets), epsilon, n_train)
    splits = splits_for(setting, whole_number("n_splits", n_splits, 1, _MOST_REFITS), rng)
    learner = _Learner(estimator, targets, tolerance, params or {}, splits)
    learner.errors(targets)  # refuses a bad tolerance before any fit
    table = PackedErrors(_refit_all(learner, X, y, n_jobs, backend), len(targets))
    train_errors = PackedErrors(table.words & splits.masks(), len(targets)).counts
    distinct = np.unique(table.first_copies())
    classifiers = from_packed(table.take(distinct), [f"split {i}" for i in distinct])
    return overfitting_from_counts(
        setting, train_errors, table.counts - train_errors, classifiers=classifiers
    )


def _refit_all(
    learner: "_Learner", X: Any, y: Any, n_jobs: int | None, backend: str | None
) -> NDArray[np.uint64]:
    """Splits x words: the packed errors of what is learned from each split."""
    n_threads(n_jobs)  # only to check it: a cluster may have more cores than this machine
    if not isinstance(backend, str | None):
        raise InputError(f"backend must be the name of a joblib back end, not {backend!r}.")
    if backend == "dask":
        require_extra("distributed", "dask")
    n_splits, rows = learner.splits.n_splits, []
    X, y = indexable(X, y)
    with ExitStack() as stack, progress(n_splits, "Refitting") as advance:
        if backend is not None:
            with as_input_error():
                stack.enter_context(parallel_config(backend))
        try:
            parallel = Parallel(n_jobs, return_as="generator")
        except ValueError:  # some back ends, such as multiprocessing, return all results at once
            parallel = Parallel(n_jobs)
        for row in parallel(delayed(learner.refit)(split, X, y) for split in range(n_splits)):
            rows.append(row)
            advance(1)
    return np.concatenate(rows)


@dataclass(frozen=True, eq=False)
class _Learner:
    estimator: Any
    targets: NDArray[Any]
    tolerance: float | None
    params: Mapping[str, Any]
    splits: Splits

    def errors(self, predictions: Any) -> NDArray[np.uint64]:
        results = Results.from_predictions(predictions, self.targets, tolerance=self.tolerance)
        return packed_errors(results).words

    def refit(self, split: int, X: Any, y: Any) -> NDArray[np.uint64]:
        """The packed errors, on every example, of what is learned from this split."""
        train = np.flatnonzero(self.splits.flags(split, split + 1))
        params = {
            name: rows_of(value, train) if self._is_per_example(value) else value
            for name, value in self.params.items()
        }
        try:
            if get_tags(self.estimator).input_tags.pairwise:
                X = X[:, train]  # a precomputed kernel has a column per training example
            fitted = self._seeded(split)
            fitted.fit(rows_of(X, train), rows_of(y, train), **params)
            return self.errors(np.asarray(fitted.predict(X)))
        except Exception as error:
            if is_own_bug(error):
                raise
            shown = np.array2string(train, separator=", ", threshold=12, edgeitems=4)
            raise InputError(
                f"The fit on split {split} (training rows {shown}) failed with "
                f"{type(error).__name__}: {error}"
            ) from error

    def _is_per_example(self, value: Any) -> bool:
        shape = (len(value),) if isinstance(value, list) else getattr(value, "shape", ())
        return shape[:1] == self.targets.shape

    def _seeded(self, split: int) -> Any:
        sequence = np.random.SeedSequence([self.splits.seed, split])
        estimator = clone(self.estimator)
        _seed(estimator, (int(sequence.generate_state(n)[-1] >> 1) for n in count(1)))
        return estimator


def _seed(part: Any, seeds: Iterator[int]) -> None:
    """Set each `random_state` that is None. `get_params` misses those of splitters and in grids."""
    if isinstance(part, type):
        return
    if hasattr(part, "get_params"):
        params = part.get_params()
        unset = (name for name, value in params.items() if value is None)
        names = [name for name in unset if name.rpartition("__")[2] == "random_state"]
        part.set_params(**{name: next(seeds) for name in names})
        _seed([value for value in params.values() if not hasattr(value, "get_params")], seeds)
    elif isinstance(part, Mapping | list | tuple):
        for item in part.values() if isinstance(part, Mapping) else part:
            _seed(item, seeds)
    elif hasattr(part, "split") and getattr(part, "random_state", 0) is None:
        part.random_state = next(seeds)
