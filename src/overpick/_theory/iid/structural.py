"""Structural risk minimisation: choosing among nested classes by their bounds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from overpick._output.displayable import Displayable
from overpick._theory.iid.arguments import Bound, Floats, distribution, nonnegative, require_bound
from overpick._theory.iid.growth import vc_bound
from overpick._util.checks import proportion, whole_number
from overpick._util.errors import InputError


@dataclass(frozen=True, eq=False)
class StructuralRisk(Displayable):
    """The class with the lowest bound (`best`, counted from 0), and every class's figures.

    All the `bounds` hold together with probability 1 - delta, so the chosen `bound` does too.
    """

    best: int
    bound: float
    vacuous: bool
    error_rates: Floats
    bounds: Floats
    deltas: Floats


def structural_risk(
    n_errors: ArrayLike,
    n_examples: int,
    capacities: Iterable[Any],
    *,
    bound: Bound = vc_bound,
    delta: float = 0.05,
    prior: ArrayLike | None = None,
    **options: Any,
) -> StructuralRisk:
    """Which of these classes gives the best guarantee?

    `n_errors` has the training errors of the classifier fitted in each class. `capacities` has
    what `bound` needs for each: a VC dimension or a class, a number of candidates, a divergence
    or a table. `options` go to `bound`. `delta` is shared among the classes by `prior`, equally
    by default; the classes and the prior must be fixed before the examples are seen. Ties go to
    the earlier class.

    Source: Vapnik 1998, Statistical learning theory.

    >>> structural_risk([900, 300, 280], 3000, [2, 5, 40]).best
    1
    """
    errors, n = nonnegative("n_errors", n_errors), whole_number("n_examples", n_examples, 1)
    classes = list(capacities) if np.iterable(capacities) else []
    if not classes or errors.shape != (len(classes),):
        raise InputError("n_errors and capacities must be lists with one entry for each class.")
    require_bound(bound, 1, delta=delta, **options)
    deltas = proportion("delta", delta) * distribution("prior", prior, len(classes))
    if not deltas.all():
        raise InputError("Every class needs a prior weight above 0. Leave out those without one.")
    cases = zip(errors, classes, deltas, strict=True)
    found = [bound(e, n, capacity, delta=share, **options) for e, capacity, share in cases]
    if any(map(np.ndim, found)):
        raise InputError("Each class must have one capacity, not a list of them.")
    best = int(np.array(found).argmin())
    lowest = float(found[best])
    return StructuralRisk(best, lowest, lowest >= 1, errors / n, np.array(found), deltas)
