"""What `rng=` accepts."""

from typing import TypeAlias

import numpy as np

from overpick._util.errors import InputError

Rng: TypeAlias = "int | np.random.Generator | np.random.SeedSequence | None"


def generator(rng: Rng) -> "np.random.Generator":
    """Return the generator that `rng` stands for; None draws fresh entropy."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"rng must be None, a whole number of at least 0 or a NumPy Generator, not {rng!r}."
        ) from error


def draw_seed(rng: Rng) -> int:
    """Return a seed for the engine's counter-based stream."""
    return int(generator(rng).integers(2**63))
