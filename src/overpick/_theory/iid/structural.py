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

    Attributes
    ----------
    best : int
        The position of the chosen class.
    bound : float
        Its bound on the true error.
    vacuous : bool
        Whether the bound allows every example to be wrong.
    error_rates : ndarray
        Each class's training error rate.
    bounds : ndarray
        Each class's bound.
    deltas : ndarray
        Each class's part of delta.

    Examples
    --------
    >>> structural_risk([900, 300, 280], 3000, [2, 5, 40]).bounds.round(2)
    array([0.39, 0.22, 0.38])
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

    Parameters
    ----------
    n_errors : array_like
        The training errors of the classifier fitted in each class.
    n_examples : int
        The number of independent examples.
    capacities : iterable
        What `bound` needs to know of each class.
    bound : callable, default vc_bound
        A bound on the true error from `overpick.bounds`.
    delta : float, default 0.05
        The probability with which a bound may fail.
    prior : array_like, optional
        Each class's share of `delta`; by default equal ones.
    **options
        Passed to `bound`.

    Returns
    -------
    StructuralRisk
        The chosen class, and every class's bound.

    References
    ----------
    Vapnik 1998, Statistical learning theory.

    Examples
    --------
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
