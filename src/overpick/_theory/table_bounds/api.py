"""The bounds for a given table, as users call them.

Each bounds the probability that `overfitting` measures, for the same `epsilon` and `n_train` and
any tie rule. It is a float, or an array if `epsilon` is a sequence, and is not clipped at 1.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from overpick._data.access import packed_errors
from overpick._data.results import Results
from overpick._theory.classifiers import Classifiers
from overpick._theory.exact.weights import require_room_for_fractions
from overpick._theory.problem import Epsilon, OverfittingProblem, SplitSpec
from overpick._theory.table_bounds import counting, pairs
from overpick._util.checks import one_of, proportion, true_or_false, whole_number
from overpick._util.errors import InputError

_PROBES = 3


class Options(TypedDict, total=False):
    """What every bound takes.

    With `selectable`, only classifiers count that some split selects under the rule `ties`. The
    bound then holds for that rule alone, and no longer for the uniform probability.
    """

    n_train: int | None
    selectable: bool
    ties: str


class Bound(NamedTuple):
    compute: Callable[..., NDArray[Any]]
    is_uniform: bool  # whether it also bounds the probability that any classifier overfits


BOUNDS = {
    "vc_type": Bound(counting.vc_type, True),
    "union": Bound(counting.union, True),
    "covering": Bound(counting.covering, True),
    "connectivity": Bound(counting.connectivity, True),
    "similarity": Bound(pairs.similarity, True),
    "tree": Bound(pairs.tree, True),
    "splitting_connectivity": Bound(counting.splitting_connectivity, False),
    "sokolov": Bound(pairs.sokolov, False),
    "splitting_connectivity_sokolov": Bound(pairs.splitting_connectivity_sokolov, False),
}


def vc_type(
    results: Results,
    epsilon: Epsilon = 0.05,
    *,
    as_fraction: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Bound overfitting by the number of distinct classifiers alone.

    Each is charged the probability of the worst error count: (2.4) in Vorontsov (2009).

    Parameters
    ----------
    results : Results
        A complete, unweighted 0/1 table.
    epsilon : float, Fraction or sequence, default 0.05
        By how much the test error rate must exceed the training error rate to count as overfitting.
    as_fraction : bool, default False
        Give the bound as an exact fraction.
    **options
        `n_train`, `ties` and `selectable`, as in `ladder`. With `selectable`, the bound holds for
        that tie rule alone, and not for the uniform probability.

    Returns
    -------
    float
        An upper bound on the probability of overfitting; an array for several epsilons.

    Examples
    --------
    >>> from overpick import bounds, families
    >>> chain = families.monotone_chain(100, 10, 5)
    >>> round(bounds.vc_type(chain, 0.1), 3)
    1.271
    """
    return _evaluate(counting.vc_type, results, epsilon, options, as_fraction)


def union(
    results: Results,
    epsilon: Epsilon = 0.05,
    *,
    as_fraction: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Bound overfitting by the shatter profile: the sum of each classifier's own probability.

    This is (2.3) in Vorontsov (2009).

    Parameters
    ----------
    results : Results
        A complete, unweighted 0/1 table.
    epsilon : float, Fraction or sequence, default 0.05
        By how much the test error rate must exceed the training error rate to count as overfitting.
    as_fraction : bool, default False
        Give the bound as an exact fraction.
    **options
        `n_train`, `ties` and `selectable`, as in `ladder`. With `selectable`, the bound holds for
        that tie rule alone, and not for the uniform probability.

    Returns
    -------
    float
        An upper bound on the probability of overfitting; an array for several epsilons.

    Examples
    --------
    >>> from overpick import bounds, families
    >>> chain = families.monotone_chain(100, 10, 5)
    >>> round(bounds.union(chain, 0.1), 3)
    0.528
    """
    return _evaluate(counting.union, results, epsilon, options, as_fraction)


def covering(
    results: Results,
    epsilon: Epsilon = 0.05,
    *,
    radius: int | None = None,
    **options: Unpack[Options],
) -> Any:
    """Bound overfitting by the centres of clusters of similar classifiers (Bax 1997).

    A radius of r examples costs r / min(n_train, n_test) of epsilon. Centres are chosen farthest
    first, and the radius that gives the least bound is used unless you fix one.

    Parameters
    ----------
    results : Results
        A complete, unweighted 0/1 table.
    epsilon : float, Fraction or sequence, default 0.05
        By how much the test error rate must exceed the training error rate to count as overfitting.
    radius : int, optional
        The clusters' radius, in examples; by default the one that gives the least bound.
    **options
        `n_train`, `ties` and `selectable`, as in `ladder`. With `selectable`, the bound holds for
        that tie rule alone, and not for the uniform probability.

    Returns
    -------
    float
        An upper bound on the probability of overfitting; an array for several epsilons.

    Examples
    --------
    >>> from overpick import bounds, families
    >>> chain = families.monotone_chain(100, 10, 5)
    >>> round(bounds.covering(chain, 0.1), 3)
    0.38
    """
    radius = None if radius is None else whole_number("radius", radius)
    return _evaluate(partial(counting.covering, radius=radius), results, epsilon, options)


def tree(results: Results, epsilon: Epsilon = 0.05, **options: Unpack[Options]) -> Any:
    """Bound overfitting along a minimum spanning tree of the classifiers.

    Each is charged only for the splits on which it overfits and its parent does not. This is the
    valid way to use connectedness, in place of Sill's formula.

    Parameters
    ----------
    results : Results
        A complete, unweighted 0/1 table.
    epsilon : float, Fraction or sequence, default 0.05
        By how much the test error rate must exceed the training error rate to count as overfitting.
    **options
        `n_train`, `ties` and `selectable`, as in `ladder`. With `selectable`, the bound holds for
        that tie rule alone, and not for the uniform probability.

    Returns
    -------
    float
        An upper bound on the probability of overfitting; an array for several epsilons.

    Examples
    --------
    >>> from overpick import bounds, families
    >>> chain = families.monotone_chain(100, 10, 5)
    >>> round(bounds.tree(chain, 0.1), 3)
    0.213
    """
    return _evaluate(pairs.tree, results, epsilon, options)


def similarity(results: Results, epsilon: Epsilon = 0.05, **options: Unpack[Options]) -> Any:
    """Bound overfitting by each classifier's likeness to a central one (Mania et al. 2019).

    The centre is charged at a smaller epsilon, the best of several; the others only for the splits
    on which they overfit while it stays below that.

    Parameters
    ----------
    results : Results
        A complete, unweighted 0/1 table.
    epsilon : float, Fraction or sequence, default 0.05
        By how much the test error rate must exceed the training error rate to count as overfitting.
    **options
        `n_train`, `ties` and `selectable`, as in `ladder`. With `selectable`, the bound holds for
        that tie rule alone, and not for the uniform probability.

    Returns
    -------
    float
        An upper bound on the probability of overfitting; an array for several epsilons.

    Examples
    --------
    >>> from overpick import bounds, families
    >>> chain = families.monotone_chain(100, 10, 5)
    >>> round(bounds.similarity(chain, 0.1), 3)
    0.201
    """
    return _evaluate(pairs.similarity, results, epsilon, options)


def connectivity(
    results: Results,
    epsilon: Epsilon = 0.05,
    *,
    as_fraction: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Bound overfitting by Vorontsov's connectivity: every neighbour roughly halves a term.

    Neighbours differ on one example. Without any, this is the union bound.

    Parameters
    ----------
    results : Results
        A complete, unweighted 0/1 table.
    epsilon : float, Fraction or sequence, default 0.05
        By how much the test error rate must exceed the training error rate to count as overfitting.
    as_fraction : bool, default False
        Give the bound as an exact fraction.
    **options
        `n_train`, `ties` and `selectable`, as in `ladder`. With `selectable`, the bound holds for
        that tie rule alone, and not for the uniform probability.

    Returns
    -------
    float
        An upper bound on the probability of overfitting; an array for several epsilons.

    Examples
    --------
    >>> from overpick import bounds, families
    >>> chain = families.monotone_chain(100, 10, 5)
    >>> round(bounds.connectivity(chain, 0.1), 3)
    0.255
    """
    return _evaluate(counting.connectivity, results, epsilon, options, as_fraction)


def splitting_connectivity(
    results: Results,
    epsilon: Epsilon = 0.05,
    *,
    as_fraction: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Bound overfitting by splitting and connectivity together (Vorontsov and Ivahnenko 2011).

    It is exact for monotone chains and grids under the pessimistic rule. It does not bound the
    uniform probability.

    Parameters
    ----------
    results : Results
        A complete, unweighted 0/1 table.
    epsilon : float, Fraction or sequence, default 0.05
        By how much the test error rate must exceed the training error rate to count as overfitting.
    as_fraction : bool, default False
        Give the bound as an exact fraction.
    **options
        `n_train`, `ties` and `selectable`, as in `ladder`. With `selectable`, the bound holds for
        that tie rule alone, and not for the uniform probability.

    Returns
    -------
    float
        An upper bound on the probability of overfitting; an array for several epsilons.

    Examples
    --------
    >>> from overpick import bounds, families
    >>> chain = families.monotone_chain(100, 10, 5)
    >>> round(bounds.splitting_connectivity(chain, 0.1), 3)
    0.131
    """
    return _evaluate(counting.splitting_connectivity, results, epsilon, options, as_fraction)


def sokolov(results: Results, epsilon: Epsilon = 0.05, **options: Unpack[Options]) -> Any:
    """Bound overfitting by each classifier's chance to survive its strongest rival (Sokolov).

    It can lie above or below `splitting_connectivity`, and does not bound the uniform probability.

    Parameters
    ----------
    results : Results
        A complete, unweighted 0/1 table.
    epsilon : float, Fraction or sequence, default 0.05
        By how much the test error rate must exceed the training error rate to count as overfitting.
    **options
        `n_train`, `ties` and `selectable`, as in `ladder`. With `selectable`, the bound holds for
        that tie rule alone, and not for the uniform probability.

    Returns
    -------
    float
        An upper bound on the probability of overfitting; an array for several epsilons.

    Examples
    --------
    >>> from overpick import bounds, families
    >>> chain = families.monotone_chain(100, 10, 5)
    >>> round(bounds.sokolov(chain, 0.1), 3)
    0.131
    """
    return _evaluate(pairs.sokolov, results, epsilon, options)


def splitting_connectivity_sokolov(
    results: Results, epsilon: Epsilon = 0.05, **options: Unpack[Options]
) -> Any:
    """Bound overfitting by the better of those two bounds for each classifier: at most either.

    Parameters
    ----------
    results : Results
        A complete, unweighted 0/1 table.
    epsilon : float, Fraction or sequence, default 0.05
        By how much the test error rate must exceed the training error rate to count as overfitting.
    **options
        `n_train`, `ties` and `selectable`, as in `ladder`. With `selectable`, the bound holds for
        that tie rule alone, and not for the uniform probability.

    Returns
    -------
    float
        An upper bound on the probability of overfitting; an array for several epsilons.

    Examples
    --------
    >>> from overpick import bounds, families
    >>> chain = families.monotone_chain(100, 10, 5)
    >>> round(bounds.splitting_connectivity_sokolov(chain, 0.1), 3)
    0.131
    """
    return _evaluate(pairs.splitting_connectivity_sokolov, results, epsilon, options)


def sill_estimate(results: Results, epsilon: Epsilon = 0.05, **options: Unpack[Options]) -> Any:
    """Sill's formula for a connected set, for comparison only: it is not a bound.

    It divides the VC-type bound by sqrt(pi * n_examples), and can lie far below the truth. Use
    `tree` for a guarantee.

    Parameters
    ----------
    results : Results
        A complete, unweighted 0/1 table.
    epsilon : float, Fraction or sequence, default 0.05
        By how much the test error rate must exceed the training error rate to count as overfitting.
    **options
        `n_train`, `ties` and `selectable`, as in `ladder`. With `selectable`, the bound holds for
        that tie rule alone, and not for the uniform probability.

    Returns
    -------
    float
        The formula's value; an array for several epsilons.

    Examples
    --------
    >>> from overpick import bounds, families
    >>> chain = families.monotone_chain(100, 10, 5)
    >>> round(bounds.sill_estimate(chain, 0.1), 3)
    0.072
    """
    return sill_from(vc_type(results, epsilon, **options), results.n_examples)


def sill_from(vc_type_bound: Any, n_examples: int) -> Any:
    return vc_type_bound / math.sqrt(math.pi * n_examples)


def invert(
    bound: Callable[..., Any] | str,
    results: Results,
    *,
    confidence_level: float = 0.95,
    **options: Unpack[Options],
) -> float:
    """Which gap does this bound guarantee that the pick stays under, on this share of splits?

    `bound` is one of the bounds for a table, or its name. The answer is an epsilon at which the
    bound is at most 1 - `confidence_level`, while at the next smaller possible gap it is not. It is
    infinite if even epsilon = 1 is not enough.

    Parameters
    ----------
    bound : callable or str
        One of the bounds for a table, or its name.
    results : Results
        A complete, unweighted 0/1 table.
    confidence_level : float, default 0.95
        The share of splits on which the gap must stay below the answer.
    **options
        `n_train`, `ties` and `selectable`, as in `ladder`. With `selectable`, the bound holds for
        that tie rule alone, and not for the uniform probability.

    Returns
    -------
    float
        The gap.

    Examples
    --------
    >>> from overpick import bounds, families
    >>> chain = families.monotone_chain(100, 10, 5)
    >>> round(bounds.invert("union", chain), 2)
    0.18
    """
    name = getattr(bound, "__name__", bound)
    if str(name) == sill_estimate.__name__:
        raise InputError("Sill's formula guarantees nothing, so it has no inverse. Use tree.")
    compute = BOUNDS[one_of("bound", name, BOUNDS)].compute
    risk = 1 - proportion("confidence_level", confidence_level)
    return least_epsilon(compute, *_prepare(results, 0, options), risk)


def rounded_up(
    compute: Callable[..., NDArray[Any]], classifiers: Classifiers, setting: SplitSpec
) -> NDArray[np.float64]:
    """Compute a bound in floats, with room for their error: a tight bound must not dip below Q."""
    room = 2e-14 + 1.5e-15 * setting.n_examples * math.log(setting.n_examples)
    return np.asarray(compute(classifiers, setting) * (1 + room))


def least_epsilon(
    compute: Callable[..., NDArray[Any]], classifiers: Classifiers, setting: SplitSpec, risk: float
) -> float:
    """Narrow down, among the gaps that a split can show, where the bound falls to `risk`."""
    n_steps = setting.n_train * setting.n_test // math.gcd(setting.n_train, setting.n_test)
    above, within = -1, n_steps + 1
    while within - above > 1:
        probes = np.unique(
            np.linspace(above, within, _PROBES + 2).astype(int).clip(above + 1)[1:-1]
        )
        epsilons = [Fraction(int(probe), n_steps) for probe in probes]
        values = rounded_up(
            compute, classifiers, SplitSpec.checked(setting.n_examples, epsilons, setting.n_train)
        )
        within = int(probes.min(where=values <= risk, initial=within))
        above = int(probes.max(where=probes < within, initial=above))
    return within / n_steps if within <= n_steps else math.inf


def _prepare(
    results: Results, epsilon: Epsilon, options: Options
) -> tuple[Classifiers, OverfittingProblem]:
    for name in options:
        one_of("An option's name", name, Options.__annotations__)
    problem = OverfittingProblem.of(
        packed_errors(results),
        epsilon,
        n_train=options.get("n_train"),
        ties=options.get("ties", "pessimistic"),
    )
    return Classifiers.of(problem, selectable=options.get("selectable", False)), problem


def _evaluate(
    compute: Callable[..., NDArray[Any]],
    results: Results,
    epsilon: Epsilon,
    options: Options,
    as_fraction: bool = False,
) -> Any:
    classifiers, problem = _prepare(results, epsilon, options)
    if not true_or_false("as_fraction", as_fraction):
        return problem.shaped(rounded_up(compute, classifiers, problem))
    require_room_for_fractions(problem.n_examples, "Leave out as_fraction.")
    fractions = tuple(compute(classifiers, problem, exact=True))
    return fractions if problem.is_curve else fractions[0]
