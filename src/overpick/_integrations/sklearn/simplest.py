"""A `refit=` callable that takes the simplest candidate that could be the best."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from overpick._api.audit import audit
from overpick._data.access import with_se_inflation
from overpick._data.results import Results
from overpick._inference.settings import checked_level
from overpick._integrations.folds import noise_factor
from overpick._integrations.sklearn.fitted import Params
from overpick._integrations.sklearn.scoring import SINGLE
from overpick._util.checks import one_of
from overpick._util.errors import InputError


def simplest_contender(
    complexity: str | Callable[[Params], Any],
    *,
    metric: str | None = None,
    confidence_level: float = 0.95,
) -> "SimplestContender":
    """Make a `refit=` for a search: of the candidates that could be the best, take the simplest.

    Under `audit_search` the contenders come from per-example results. Under a plain `fit` only
    the folds' scores are known; they rule out fewer candidates, so the pick may be simpler.

    Parameters
    ----------
    complexity : str or callable
        A parameter's name, such as "max_depth", where None counts as unlimited; or a function of
        a candidate's parameters, such as `lambda params: -params["alpha"]`. Least is simplest,
        and the better score settles a tie.
    metric : str, optional
        Which metric decides, if the search has several.
    confidence_level : float, default 0.95
        How sure to be that the contenders hold the best. A higher level gives a simpler pick.

    Returns
    -------
    callable
        To be given to a search as `refit`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> tree, grid = DecisionTreeClassifier(random_state=0), {"max_depth": [1, 2, 8]}
    >>> search = GridSearchCV(tree, grid, refit=simplest_contender("max_depth"))
    >>> search.fit(*load_iris(return_X_y=True)).best_params_
    {'max_depth': 2}
    """
    if not (isinstance(complexity, str) or callable(complexity)):
        raise InputError(
            "complexity must be a parameter's name or a function of a candidate's parameters, "
            f"not {complexity!r}."
        )
    checked_level(confidence_level)
    return SimplestContender(complexity, metric, confidence_level)


@dataclass(frozen=True)
class SimplestContender:
    complexity: str | Callable[[Params], Any]
    metric: str | None
    confidence_level: float

    def __call__(self, cv_results: Mapping[str, Any]) -> int:
        return self.choose(self._fold_scores(cv_results), cv_results["params"])

    def choose(self, results: Results, candidates: Sequence[Params]) -> int:
        """The position of the simplest contender."""
        level = self.confidence_level
        # Seeded, so that one search always makes one pick.
        names = audit(results, fixed_candidates=True, confidence_level=level, rng=0).contenders
        best_first: list[int] = np.argsort(-results.oriented_scores, kind="stable").tolist()
        contenders = [position for position in best_first if results.names[position] in names]
        return contenders[self.simplest([candidates[position] for position in contenders])]

    def simplest(self, candidates: Sequence[Params]) -> int:
        """The position of the first candidate of least complexity."""
        complexity = self.complexity
        try:
            values = [
                complexity(one) if callable(complexity) else one[complexity] for one in candidates
            ]
            values = [math.inf if value is None else value for value in values]
            return values.index(min(values))
        except (KeyError, TypeError) as error:
            raise InputError(
                f"complexity must put every candidate in order, but it raised {error!r}. The "
                f"first candidate's parameters are {', '.join(candidates[0])}."
            ) from error

    def _fold_scores(self, cv_results: Mapping[str, Any]) -> Results:
        metrics = [key.removeprefix("rank_test_") for key in cv_results if key.startswith("rank_")]
        metric = (
            metrics[0] if len(metrics) == 1 else one_of("metric", self.metric or SINGLE, metrics)
        )
        folds: list[Any] = []
        while (key := f"split{len(folds)}_test_{metric}") in cv_results:
            folds.append(cv_results[key])
        if len(folds) < 2:
            raise InputError("One split cannot show the contenders. Fit with audit_search.")
        scores = np.where(np.isfinite(cv_results[f"mean_test_{metric}"]), folds, np.nan)
        results = Results.from_scores(scores, bounds=(-np.inf, np.inf))
        return with_se_inflation(results, noise_factor(len(folds), len(folds) - 1))
