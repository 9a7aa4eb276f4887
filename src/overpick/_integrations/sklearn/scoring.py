"""A search's scorers, and the one among them that is audited."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.metrics import check_scoring
from sklearn.pipeline import Pipeline

from overpick._data.metrics.registry import METRICS
from overpick._integrations.errors import as_input_error
from overpick._integrations.sklearn.identify_scorer import (
    Scorer,
    ScorerSpec,
    identify_scorer,
    is_defined_on,
)
from overpick._integrations.sklearn.rules import Column
from overpick._util.checks import one_of
from overpick._util.errors import InputError

SINGLE = "score"  # what `cv_results_` calls the only metric


@dataclass(frozen=True, eq=False)
class Scoring:
    """The scorers of a search by name, as `scoring=` takes them."""

    scorers: dict[str, Any]
    key: str  # of the audited one
    scorer: Scorer
    spec: ScorerSpec
    is_single: bool

    @classmethod
    def checked(cls, search: Any, metric: str | None, classes: Column | None) -> Self:
        """Refuse a search whose scorer cannot be worked out example by example."""
        given = search.scoring
        is_single = not isinstance(given, Mapping | list | tuple | set)
        if is_single:
            scorers = {SINGLE: given}
        else:
            for name in given:
                if not isinstance(name, str):
                    raise InputError(f"Several metrics each need a name, not {name!r}. Use a dict.")
            scorers = dict(given) if isinstance(given, Mapping) else {name: name for name in given}
        key = _only_key(given, metric) if is_single else _audited_key(scorers, metric, search.refit)
        spelled = _usual_score(search, classes) if scorers[key] is None else scorers[key]
        with as_input_error():
            check_scoring(search.estimator, scorers[key])
            scorer = check_scoring(scoring=spelled)
        if (spec := identify_scorer(scorer, classes)) is None:
            raise InputError(
                f"The scorer {spelled!r} cannot be audited on this y. It must compute one of these "
                f"from predictions alone, and negate a loss: {', '.join(METRICS)}. To keep "
                "it, give scoring a dict with one of those too, and name that one with metric=."
            )
        # Named scorers share one prediction, but with routing they ask for other metadata.
        if not get_config()["enable_metadata_routing"]:
            scorers[key] = spelled
        return cls(scorers, key, scorer, spec, is_single)

    def require_scorable(self, truths: list[Column], classes: Column | None) -> None:
        """Refuse test folds, given by their truths, on which the metric has no meaning."""
        n_values = [len(np.unique(truth)) for truth in truths]
        poorest = truths[int(np.argmin(n_values))]
        # F1 on one class at a time, or a root of one square, is a number but another metric.
        is_distorted = not self.spec.rule.is_mean and 2 * n_values.count(1) > len(truths)
        if is_distorted or not is_defined_on(self.scorer, poorest, classes):
            raise InputError(
                f"The scorer {self.scorer!r} is undefined on a test fold of {len(poorest):,} "
                f"examples with {min(n_values):,} distinct values of y. Use fewer folds, "
                "stratified ones, or another metric."
            )

    def require_weighable(self) -> None:
        """scikit-learn cannot weigh a plain function that is one of several metrics."""
        functions = [one for one in self.scorers.values() if callable(one)]
        if any(not hasattr(one, "get_metadata_routing") for one in functions):
            raise InputError("With sample_weight, give scoring by name or through make_scorer.")


def _only_key(scoring: Any, metric: str | None) -> str:
    if not (metric is None or (isinstance(metric, str) and metric == scoring)):
        raise InputError(f"The search has one metric, so leave out metric={metric!r}.")
    return SINGLE


def _audited_key(scorers: dict[str, Any], metric: str | None, refit: Any) -> str:
    if not (callable(refit) or refit in (False, *scorers)):
        raise InputError(f"With several metrics, set refit to one of {list(scorers)}.")
    if metric is None and isinstance(refit, str):
        return refit
    if metric is None and len(scorers) == 1:
        return next(iter(scorers))
    return one_of("With several metrics, metric", metric, scorers)


def _usual_score(search: Any, classes: Column | None) -> str:
    """The name of what the estimator's `score` computes, which has to be the usual thing."""
    usual = "r2" if classes is None else "accuracy"
    space = getattr(search, "param_grid", None) or getattr(search, "param_distributions", {})
    grids = [space] if isinstance(space, Mapping) else space
    for step in _last_steps(search.estimator, grids):
        spec = identify_scorer(partial(_own_score, clone(step)), classes)
        if spec is None or spec.rule.metric != usual:
            raise InputError(
                f"Cannot tell what {type(step).__name__}.score computes. Give the search a "
                f"metric, such as scoring={usual!r}."
            )
    return usual


def _own_score(step: Any, stub: Any, X: Any, y: Any) -> Any:
    step.predict = stub.predict
    return step.score(X, y)


def _last_steps(estimator: Any, grids: Any, path: str = "") -> Iterator[Any]:
    """Every estimator whose `score` a search may call: grids can swap a pipeline's last step."""
    if not isinstance(estimator, Pipeline):
        yield estimator
        return
    name, last = estimator.steps[-1]
    for step in [last, *(step for grid in grids for step in grid.get(path + name, ()))]:
        if hasattr(step, "fit"):
            yield from _last_steps(step, grids, f"{path}{name}__")
