"""The sizes at which the paper's experiments run."""

from dataclasses import dataclass
from typing import Self

from overpick._theory.exact.closed import one_classifier
from overpick._theory.problem import exact_epsilon
from overpick._util.checks import whole_number
from overpick._util.errors import InputError, argument_name

N_EXAMPLES, EPSILON = 200, 0.05  # the paper's
_SIZES = 20, 2000
_RAREST = 1e-5  # about one of the splits that an experiment draws for the best classifier


@dataclass(frozen=True)
class Setting:
    """Half of the examples train, and the best classifier makes `n_errors` errors in all."""

    epsilon: float
    n_examples: int
    n_errors: int

    @classmethod
    def checked(
        cls,
        epsilon: float = EPSILON,
        n_examples: int = N_EXAMPLES,
        n_errors: int | None = None,
        *,
        error_rate: float,
    ) -> Self:
        """Validate a user's choice. Without `n_errors`, the best classifier has this error rate."""
        n_examples = whole_number("n_examples", n_examples, *_SIZES)
        n_errors = round(error_rate * n_examples) if n_errors is None else n_errors
        n_errors = whole_number("n_errors", n_errors, 1, n_examples // 2 - 2)
        setting = cls(float(exact_epsilon(epsilon)), n_examples, n_errors)
        if (single := setting.single(n_errors)) < _RAREST:
            raise InputError(
                f"With {n_errors:,} errors in {n_examples:,} examples, the best classifier "
                f"overfits by {epsilon:g} with probability {single:.2g}, which is too rare to "
                f"measure. Lower {argument_name('epsilon')}, or raise {argument_name('n_errors')}."
            )
        return setting

    def single(self, n_errors: int) -> float:
        """The probability that a lone classifier with so many errors overfits."""
        return float(one_classifier(self.n_examples, n_errors, self.epsilon, as_float=True))
