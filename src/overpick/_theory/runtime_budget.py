"""Refusing work that would take too long, before it starts.

Estimates come from sizes alone, never from a clock, so every machine makes the same choices.
"""

import math

from overpick._util.errors import InputError

LONGEST_SECONDS = 300
_MOST_CELLS = 50_000_000
_UNITS = (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))


class TooCostlyError(InputError):
    """A job whose estimated time is past the limit."""


def require_affordable(
    job: str, seconds: float, advice: str, *, limit: float = LONGEST_SECONDS
) -> None:
    """Refuse a job that is estimated to take more than `limit` seconds."""
    if seconds > limit:
        raise TooCostlyError(
            f"{job} would take {_duration(seconds)}, and the limit is {limit:g} seconds. {advice}"
        )


def with_memory(seconds: float, n_cells: float) -> float:
    """Price a job whose largest array would strain the memory as if it ran from disk."""
    return float(seconds if n_cells <= _MOST_CELLS else max(seconds, 1e-5 * n_cells))


def _duration(seconds: float) -> str:
    name, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), _UNITS[-1])
    if seconds / size >= 1e6:
        return f"over 10^{int(math.log10(min(seconds / size, 1e100)))} {name}"
    return f"about {float(f'{seconds / size:.2g}'):,g} {name}"
