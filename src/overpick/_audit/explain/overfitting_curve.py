"""The probability of overfitting on an audit's own splits, beside the classical bounds."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from overpick._data.access import packed_errors
from overpick._engine.splits import Splits
from overpick._output.displayable import Displayable
from overpick._selection.state import AuditState
from overpick._theory.classifiers import Classifiers
from overpick._theory.problem import OverfittingProblem
from overpick._theory.result import Overfitting
from overpick._theory.runtime_budget import TooCostlyError
from overpick._theory.sampling import sample_overfitting
from overpick._theory.table_bounds.api import BOUNDS, rounded_up
from overpick._util.arrays import Floats
from overpick._util.errors import InputError

_BOUNDS = ("vc_type", "union", "splitting_connectivity_sokolov")
_POINTS = 28
_SMALLEST_BOUND = 1e-3
_SECONDS_PER_BOUND = 0.08  # of compiled time, and little enough that nothing is compiled


@dataclass(frozen=True, eq=False)
class OverfittingCurve(Displayable):
    """How often the best on half of the examples does epsilon worse on the other half.

    `bounds` holds those of `overpick.bounds` that are quick on this table, loosest first, at each
    epsilon of `overfitting`. Entry `at_margin` is for the audit's `split_margin`.
    """

    overfitting: Overfitting
    bounds: Mapping[str, Floats]
    at_margin: int

    @property
    def overestimate(self) -> float | None:
        """The VC-type bound over the probability, at the margin; None if no split overfitted."""
        probability = self.overfitting.probability[self.at_margin]
        return float(self.bounds["vc_type"][self.at_margin] / probability) if probability else None

    def _columns(self) -> dict[str, Any]:
        return self.overfitting._columns() | dict(self.bounds)


def overfitting_curve(state: AuditState) -> OverfittingCurve | None:
    """None where the theory does not apply: it splits a complete 0/1 table example by example."""
    try:
        table = packed_errors(state.results)
    except InputError:
        return None
    if state.results.n_groups is not None:
        return None
    n_examples, settings = table.n_examples, state.settings
    margin = min(Fraction(repr(state.noise.half_samples.margin)), Fraction(1))
    epsilons = sorted({*_epsilons(n_examples, table.n_candidates), margin})
    problem = OverfittingProblem.of(table, epsilons, n_train=None, ties="random")
    splits = Splits(settings.seed, n_examples, problem.n_train, settings.n_draws)
    classifiers, bounds = Classifiers.of(problem, max_seconds=_SECONDS_PER_BOUND), {}
    for name in _BOUNDS:
        with suppress(TooCostlyError):
            bounds[name] = rounded_up(BOUNDS[name].compute, classifiers, problem)
    measured = sample_overfitting(problem, splits, n_jobs=settings.threads)
    return OverfittingCurve(measured, bounds, epsilons.index(margin))


def _epsilons(n_examples: int, n_candidates: int) -> list[Fraction]:
    """Epsilons up to about where even the loosest bound has faded."""
    n_test = n_examples - n_examples // 2
    widest = math.sqrt(2 * math.log(n_candidates / _SMALLEST_BOUND) / n_examples)
    most = math.ceil(min(0.9 * widest, 1) * n_test)
    # An error that changes halves moves the gap by two, so odd steps would give a staircase.
    step = 2 * math.ceil(most / _POINTS / 2) if most > 4 else 1
    return [Fraction(errors, n_test) for errors in range(0, most + 1, step)]
