"""Points and labels: checked, read exactly, and held as bit masks."""

import math
import sys
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from overpick._util.errors import InputError

Points: TypeAlias = NDArray[np.float64]  # points x features
Labels: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[Any]  # of Python integers, which never overflow

# A computed float has so short a decimal form about once in 10,000 times.
_TYPED_DIGITS = 12
_NOT_NUMBERS = (TypeError, ValueError, OverflowError)


def as_points(points: ArrayLike, n_features: int | None, *, may_be_empty: bool = False) -> Points:
    """Return finite points x features; one row of numbers is points on a line."""
    try:
        given = np.asarray(points)
        array = _as_floats(given)
    except _NOT_NUMBERS:
        raise InputError("Points must be a table of numbers, one row per point.") from None
    if array.ndim == 1:
        array = array[:, None] if len(array) else array.reshape(0, n_features or 1)
    if array.ndim != 2 or not array.shape[1] or not (len(array) or may_be_empty):
        raise InputError(f"Points must have one row per point; these have shape {given.shape}.")
    if n_features not in (None, array.shape[1]):
        raise InputError(
            f"These points have {array.shape[1]} features, where {n_features} are expected. "
            "Give one row per point."
        )
    if not np.isfinite(array).all():
        row = np.isfinite(array).all(axis=1).argmin()
        raise InputError(f"Point {row} has a missing or infinite coordinate. Fill or remove it.")
    if given.dtype.kind in "iu" and given.ravel().tolist() != array.ravel().tolist():
        raise InputError("Floats would round these large coordinates. Subtract a common offset.")
    return array + 0.0  # -0.0 becomes 0.0


def as_labels(labels: ArrayLike, n_points: int | None = None) -> Labels:
    """Return booleans from one row of labels written as 0 and 1, or as -1 and 1."""
    try:
        array = _as_floats(np.asarray(labels))
    except _NOT_NUMBERS:
        array = np.array(np.nan)
    fits = array.ndim == 1 and n_points in (None, len(array))
    if not fits or not (set(array) <= {0, 1} or set(array) <= {-1, 1}):
        size = "a row of" if n_points is None else n_points
        raise InputError(
            f"Labels must be {size} values, each 0 or 1 (or -1 or 1), not {labels!r:.60}."
        )
    return array > 0


def _as_floats(given: NDArray[Any]) -> NDArray[np.float64]:
    if given.dtype.kind not in "biufO":
        raise TypeError
    return given.astype(np.float64)


@lru_cache(maxsize=4096, typed=True)
def exact(value: float | Fraction) -> Fraction:
    """The number that a float stands for: 0.1 is a tenth, and 0.1 + 0.2 is its binary value."""
    if isinstance(value, float) and abs(value) >= sys.float_info.min:  # below, all look short
        written = Decimal(repr(float(value)))
        if len("".join(map(str, written.as_tuple().digits)).strip("0")) <= _TYPED_DIGITS:
            return Fraction(written)
    return Fraction(value)


def on_grid(points: Points) -> tuple[Integers, Fraction]:
    """Return whole coordinates and the unit that turns them back into `points`, exactly."""
    values = [exact(value) for value in points.ravel().tolist()]
    scale = math.lcm(*{value.denominator for value in values})
    whole = [value.numerator * (scale // value.denominator) for value in values]
    step = math.gcd(*whole) or 1
    return np.array(whole, dtype=object).reshape(points.shape) // step, Fraction(step, scale)


def first_copies(points: Points) -> NDArray[np.intp]:
    """For each point, the index of the first one equal to it."""
    _, first, copies = np.unique(points, axis=0, return_index=True, return_inverse=True)
    return first[copies.ravel()]


def distinct_points(points: Points) -> Points:
    """The first copy of each point, in their order."""
    return points[np.unique(first_copies(points))]


def mask_of(labels: Labels) -> int:
    """Return the integer whose bit i is label i."""
    return int.from_bytes(np.packbits(labels, bitorder="little").tobytes(), "little")


def with_complements(masks: set[int], n_points: int) -> set[int]:
    """Return these labelings and their opposites."""
    everything = (1 << n_points) - 1
    return masks | {mask ^ everything for mask in masks}
