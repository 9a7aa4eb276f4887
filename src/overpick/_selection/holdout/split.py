"""Setting examples aside before a search that learns from its results."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from overpick._data.labelled import as_column
from overpick._output.displayable import Displayable
from overpick._util.arrays import Indices, codes_of, first_rows
from overpick._util.checks import proportion, whole_number
from overpick._util.errors import InputError
from overpick._util.seeds import Rng, generator

_MOST_EXAMPLES = 10**8


@dataclass(frozen=True, eq=False)
class Seal(Displayable):
    """Examples divided between a search and its final check.

    Attributes
    ----------
    search : ndarray of int
        The positions of the examples to search on.
    sealed : ndarray of int
        The positions of those to keep unseen until the pick is made.

    Examples
    --------
    >>> seal(40).sealed[:4]
    array([3, 4, 5, 9])
    """

    search: Indices
    sealed: Indices

    def _columns(self) -> dict[str, Any]:
        positions = np.union1d(self.search, self.sealed)
        return {"position": positions, "is_sealed": np.isin(positions, self.sealed)}


def seal(
    examples: int | Any,
    share: float = 0.25,
    *,
    groups: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    previous: Seal | None = None,
    rng: Rng = 0,
) -> Seal:
    """Set aside a random share of the examples, to be given to `audit` as `fresh`.

    Parameters
    ----------
    examples : int or sized
        Their number, or anything with a length.
    share : float, default 0.25
        How many to seal; of the groups, if there are groups.
    groups : array_like, optional
        A label per example. Groups are kept whole.
    strata : array_like, optional
        A label per example. Each stratum gives its share.
    previous : Seal, optional
        The seal of the first of these examples, when more have been added at the end. Its examples
        keep their sides, and new ones follow their group.
    rng : int or numpy.random.Generator, default 0
        The seed. It is fixed by default: a search that is restarted must find the same examples
        sealed, or it would come to see them all.

    Returns
    -------
    Seal
        The positions on each side.

    Examples
    --------
    >>> parts = seal(100)
    >>> len(parts.search), len(parts.sealed)
    (75, 25)
    >>> set(parts.sealed) <= set(seal(120, previous=parts).sealed)
    True
    """
    if shape := getattr(examples, "shape", None):
        examples = shape[0]
    elif shape is None and hasattr(examples, "__len__") and not isinstance(examples, str):
        examples = len(examples)
    n_examples = whole_number("The number of examples", examples, 2, _MOST_EXAMPLES)
    units = np.arange(n_examples)
    if groups is not None:
        units = codes_of(as_column("groups", groups, n_examples, "examples"))
    n_units = int(units.max()) + 1
    if n_units < 2:
        raise InputError("All examples are in one group, which cannot be split. Give more groups.")
    n_sealed = min(max(round(proportion("share", share) * n_units), 1), n_units - 1)

    was_sealed, was_searched = _sides(previous, units)
    free = np.flatnonzero(~was_sealed & ~was_searched)
    n_more = min(max(n_sealed - was_sealed.sum(), 0), len(free))

    random = generator(rng)
    order = free[random.permutation(len(free))]
    if strata is not None:
        of_unit = codes_of(as_column("strata", strata, n_examples, "examples"))[first_rows(units)]
        order = order[of_unit[order].argsort(kind="stable")]
    is_sealed = was_sealed.copy()
    if n_more:
        # Even steps through the shuffled strata take the same share of each.
        steps = (np.arange(n_more) * len(free) + random.integers(len(free))) // n_more
        is_sealed[order[steps]] = True
    return Seal(np.flatnonzero(~is_sealed[units]), np.flatnonzero(is_sealed[units]))


def _sides(previous: Seal | None, units: Indices) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Mark the units that an earlier seal has sealed, and those that it gave to the search."""
    was_sealed, was_searched = np.zeros((2, units.max() + 1), bool)
    if previous is None:
        return was_sealed, was_searched
    if not isinstance(previous, Seal) or len(previous.search) + len(previous.sealed) > len(units):
        raise InputError(
            "previous must be what seal returned for the first of these examples, and a seal can "
            "only grow. Add new examples at the end."
        )
    was_sealed[units[previous.sealed]] = was_searched[units[previous.search]] = True
    if (was_sealed & was_searched).any():
        raise InputError(
            "previous splits one of these groups. Keep the groups that it was made with."
        )
    return was_sealed, was_searched
