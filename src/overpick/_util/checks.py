"""Checks of the arguments that many functions take."""

import math
from collections.abc import Collection
from contextlib import suppress
from numbers import Integral, Real

from overpick._util.errors import InputError, argument_name


def whole_number(name: str, value: object, low: int = 0, high: int | None = None) -> int:
    """Return `value` as an int between `low` and `high`, both included."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if is_whole and not isinstance(value, bool):
        number: int = int(value)  # type: ignore[call-overload]
        if low <= number and (high is None or number <= high):
            return number
    span = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
    raise InputError(f"{argument_name(name)} must be a whole number {span}, not {value!r}.")


def real_number(name: str, value: object) -> float:
    """Return `value` as a finite float."""
    if isinstance(value, Real) and not isinstance(value, bool):
        with suppress(OverflowError):
            if math.isfinite(value):
                return float(value)
    raise InputError(f"{argument_name(name)} must be a finite number, not {value!r}.")


def proportion(name: str, value: object) -> float:
    """Return `value` as a float strictly between 0 and 1."""
    number = real_number(name, value)
    if not 0 < number < 1:
        raise InputError(f"{argument_name(name)} must lie strictly between 0 and 1, not {value!r}.")
    return number


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"{argument_name(name)} must be one of {', '.join(choices)}; not {value!r}."
        )
    return value


def true_or_false(name: str, value: object) -> bool:
    """Return `value` as a bool, refusing the likes of "no", which Python takes for true."""
    if getattr(value, "ndim", 0) or value not in (True, False):
        raise InputError(f"{argument_name(name)} must be True or False, not {value!r}.")
    return bool(value)


def positive_number(name: str, value: object) -> float:
    """Return `value` as a float above 0, whose square is a float too."""
    if not 1e-100 < (number := real_number(name, value)) < 1e100:
        raise InputError(
            f"{argument_name(name)} must be above 0 and of a usual size, not {value!r}."
        )
    return number
