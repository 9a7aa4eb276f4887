"""The confidence level, the number of draws, the seed and the threads of one audit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from overpick._util.checks import real_number, whole_number
from overpick._util.errors import InputError, argument_name
from overpick._util.parallel import n_threads
from overpick._util.seeds import Rng, draw_seed

_USUAL_DRAWS, _FEWEST_USUAL_DRAWS, _MOST_USUAL_DRAWS = 2000, 400, 50_000
_DRAWS_IN_TAIL = 25
# Every draw of every candidate is kept, in 4 bytes.
_USUAL_CELLS, _MOST_CELLS = 10**8, 10**9
_MOST_DRAWS = 10**6


@dataclass(frozen=True)
class Settings:
    confidence_level: float
    n_draws: int
    seed: int
    threads: int

    @classmethod
    def checked(
        cls,
        n_candidates: int,
        confidence_level: float = 0.95,
        n_splits: int | None = None,
        rng: Rng = None,
        n_jobs: int | None = None,
    ) -> Self:
        level = checked_level(confidence_level)
        if n_splits is None:
            wanted = np.clip(
                round(2 * _DRAWS_IN_TAIL / (1 - level)), _USUAL_DRAWS, _MOST_USUAL_DRAWS
            )
            n_splits = max(min(int(wanted), _USUAL_CELLS // n_candidates), _FEWEST_USUAL_DRAWS)
        n_draws = whole_number("n_splits", n_splits, 10, _MOST_DRAWS)
        if n_draws * n_candidates > _MOST_CELLS:
            raise InputError(
                f"{n_draws:,} splits of {n_candidates:,} candidates pass the limit of "
                f"{_MOST_CELLS:,} totals. Lower {argument_name('n_splits')}."
            )
        return cls(level, n_draws, draw_seed(rng), n_threads(n_jobs))

    @property
    def tail(self) -> float:
        """The error rate allowed to each end of an interval."""
        return (1 - self.confidence_level) / 2

    @property
    def z_alpha(self) -> float:
        """The critical value where nothing was selected."""
        return -float(ndtri(self.tail))

    def generator(self, purpose: str) -> "np.random.Generator":
        """A stream for each purpose, so that no answer depends on which was asked for first."""
        return np.random.default_rng([self.seed, *purpose.encode()])


def checked_level(confidence_level: float) -> float:
    if not 0.5 <= real_number("confidence_level", confidence_level) <= 0.9999:
        raise InputError(
            f"{argument_name('confidence_level')} must be 0.5 to 0.9999, such as 0.95, not "
            f"{confidence_level}."
        )
    return float(confidence_level)
