"""From a forecast to a plan: the sizes that meet targets, and the better buy."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from overpick._audit.forecast import Basis, DoublingGains, ForecastModel
from overpick._output.displayable import Displayable
from overpick._util.arrays import Floats, Indices
from overpick._util.checks import positive_number, whole_number

MOST_EXAMPLES = 10**9
_ONE_POINT = 0.01
_CURVE_GROWTHS = 2.0 ** np.arange(-1, 5.1, 0.5)

Buy = Literal["examples", "trials", "neither"]


@dataclass(frozen=True, kw_only=True, eq=False)
class PlanFigures(Displayable):
    """`overpick.Plan` documents these, and adds their display."""

    n_candidates: int
    n_examples: int
    metric: str
    basis: Basis
    luck: float
    cost: float
    target_luck: float | None
    target_cost: float | None
    examples_for_luck: int | None
    examples_for_cost: int | None
    gain_from_examples: float | None
    gain_from_trials: float | None
    better_buy: Buy | None
    sizes: Indices
    luck_at_sizes: Floats
    cost_at_sizes: Floats

    def _columns(self) -> dict[str, Any]:
        return {"n_examples": self.sizes, "luck": self.luck_at_sizes, "cost": self.cost_at_sizes}


def plan_with(
    model: ForecastModel,
    n_examples: int | None = None,
    target_luck: float | None = None,
    target_cost: float | None = None,
) -> PlanFigures:
    size = model.n_examples if n_examples is None else n_examples
    size = whole_number("n_examples", size, 2, MOST_EXAMPLES)
    if target_luck is None and target_cost is None and np.isfinite(model.span):
        target_luck = target_cost = _ONE_POINT * model.span
    now, gains = model.forecast(size), model.doubling_gains(size)
    sizes = np.unique((size * _CURVE_GROWTHS).round().astype(np.intp).clip(2))
    lucks, costs = np.array([model.forecast(one) for one in sizes]).T
    return PlanFigures(
        n_candidates=model.n_candidates,
        n_examples=size,
        metric=model.metric,
        basis=model.basis,
        luck=float(now.luck),
        cost=float(now.cost),
        target_luck=target_luck,
        target_cost=target_cost,
        examples_for_luck=_examples_for(model, "luck", target_luck),
        examples_for_cost=_examples_for(model, "cost", target_cost),
        gain_from_examples=gains and gains.from_examples,
        gain_from_trials=gains and gains.from_trials,
        better_buy=gains and _better_buy(gains, now.luck),
        sizes=sizes,
        luck_at_sizes=lucks,
        cost_at_sizes=costs,
    )


def _examples_for(
    model: ForecastModel, what: Literal["luck", "cost"], target: float | None
) -> int | None:
    """The fewest examples that meet the target, by bisection, rounded up to three digits."""
    if target is None:
        return None
    target = positive_number(f"target_{what}", target)

    def is_enough(size: int) -> bool:
        return bool(getattr(model.forecast(size), what) <= target)

    too_few, enough = 1, MOST_EXAMPLES
    if not is_enough(enough):
        return None
    while enough > max(too_few + 1, too_few * 1.001):
        middle = max(round(np.sqrt(too_few * enough)), too_few + 1)
        too_few, enough = (too_few, middle) if is_enough(middle) else (middle, enough)
    step: int = 10 ** max(len(str(enough)) - 3, 0)
    return -(-enough // step) * step


def _better_buy(gains: DoublingGains, luck: float) -> Buy:
    if max(gains) <= 0.01 * luck:
        return "neither"
    return "examples" if gains.from_examples >= gains.from_trials else "trials"
