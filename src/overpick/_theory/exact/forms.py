"""What the closed forms share: their arguments, their cost and the type of their answer."""

from fractions import Fraction
from typing import Any, TypeAlias

from overpick._theory.exact.weights import Weights, require_room_for_fractions
from overpick._theory.problem import TIES, SplitSpec, exact_epsilon
from overpick._theory.runtime_budget import require_affordable, with_memory
from overpick._util.checks import one_of, true_or_false

Number: TypeAlias = Fraction | float


def best_wins(ties: str) -> bool:
    """Whether this rule always picks the best classifier, which its family lists first."""
    return one_of("ties", ties, TIES) in ("optimistic", "first")


def weights_for(
    n_examples: int, fewest_errors: int, epsilon: Number, n_train: int | None, as_float: bool
) -> Weights:
    """Check the arguments of a closed form, and choose its arithmetic."""
    setting = SplitSpec.checked(n_examples, exact_epsilon(epsilon), n_train)
    if true_or_false("as_float", as_float):
        # Q is at least the best classifier's own probability.
        return Weights.floats(setting, setting.single(fewest_errors)[0])
    require_room_for_fractions(n_examples, "Pass as_float=True.")
    return Weights(setting)


def require_quick(
    weights: Weights, n_products: float, n_steps: float = 0, *, n_cells: float = 0
) -> None:
    """Refuse a closed form with too many products within arrays, and steps outside them."""
    advice = "Pass as_float=True." if weights.exact else "Use a smaller family."
    seconds = n_products * weights.seconds_per_product + n_steps * 5e-6
    require_affordable("This closed form", with_memory(seconds, n_cells), advice)


def answer(weights: Weights, weight: Any) -> Number:
    """The probability that a weight stands for."""
    probability: Number = weights.probability(weight)
    return probability if weights.exact else min(max(probability, 0.0), 1.0)
