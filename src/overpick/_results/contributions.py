"""Scores with their noise, spread over independent units. All statistics start here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from overpick._results.arrays import Floats, Indices
from overpick._results.bits import BitTable
from overpick._results.metrics import divide
from overpick._results.observations import Observations

Singles = NDArray[np.float32]

_CELLS_AT_ONCE = 1 << 23


@dataclass(frozen=True, eq=False)
class Contributions:
    """Each unit's part in each candidate's noise. Losses are negated: higher is always better.

    A column adds up to 0, and its total over a resample is a draw of that score's noise.
    """

    scores: Floats
    sd: Floats  # the standard error of each score
    run_sd: Floats  # the part of it that comes from training runs, and that no candidates share
    evidence: Floats  # the number of independent observations behind each score
    steadiness: float  # the number of equal units that would measure `sd` as well
    worst: float
    best: float
    # Units x candidates, each column scaled to length 1; or the errors that imply them.
    table: BitTable | Singles

    @classmethod
    def of(cls, observations: Observations, noise_factor: float = 1.0) -> Self:
        """From observations with at least two units."""
        metric, design, cells = observations.metric, observations.design, observations.cells
        worst, best = sorted(metric.sign * bound for bound in metric.bounds)
        scores = metric.sign * observations.scores
        table: BitTable | Singles
        if isinstance(cells, BitTable) and design.is_plain:
            table, informative = cells, np.ones(len(scores))
            sd = np.sqrt((scores - worst) * (best - scores) / (design.n_rows - 1))
        else:
            table = np.empty((design.n_units, len(scores)), np.float32, order="F")
            sd, informative = np.empty((2, len(scores)))
            for chunk in observations.chunks():
                evaluation = observations.evaluate(chunk)
                units = design.per_unit(metric.sign * evaluation.contributions)
                lengths = np.sqrt(np.einsum("ij,ij->j", units, units))
                # What is left of a constant column is rounding.
                sd[chunk] = np.where(lengths > 1e-13 * np.abs(scores[chunk]), lengths, 0)
                table[:, chunk] = divide(units, sd[chunk])
                informative[chunk] = evaluation.informative
        examples = design.effective_examples * observations.completeness * informative
        redundancy = max(noise_factor**2 / design.dates_per_unit, 1)
        evidence = np.minimum(examples, design.effective_units) / redundancy
        steadiness = design.n_units if design.is_plain else design.degrees_of_freedom
        run_sd = np.zeros(len(sd)) if observations.run_sd is None else observations.run_sd
        sd = np.hypot(sd * noise_factor, run_sd)
        return cls(scores, sd, run_sd, evidence.clip(1), steadiness, worst, best, table)

    @property
    def sampled_part(self) -> Floats:
        """The correlation of each score's noise with the part that comes from the examples."""
        return np.sqrt(1 - divide(self.run_sd, self.sd) ** 2)

    @property
    def n_units(self) -> int:
        return self.table.n_examples if isinstance(self.table, BitTable) else len(self.table)

    @property
    def is_bounded(self) -> bool:
        return bool(np.isfinite(self.best - self.worst))

    def step(self, candidate: int) -> float:
        """One result's worth of a 0/1 score in standard errors; less for results that vary less."""
        score = self.scores[candidate]
        room = (score - self.worst) * (self.best - score) if self.is_bounded else 0
        return float(self.sd[candidate] * (self.best - self.worst) / room) if room > 0 else 0.0

    def blocks(self) -> Iterator[Singles]:
        """The scaled contributions, for one range of units after another."""
        words = max(_CELLS_AT_ONCE // len(self.scores) // 64, 8)
        words = min(words, 64)  # whoever draws a weight per unit needs few units at a time
        for first in range(0, self.n_units, 64 * words):
            if not isinstance(self.table, BitTable):
                yield self.table[first : first + 64 * words]
                continue
            part = self.table.words[:, first // 64 : first // 64 + words].copy()
            errors = BitTable(part, min(64 * words, self.n_units - first)).unpack()
            rates = self.table.counts / self.n_units
            block = rates.astype(np.float32)[:, np.newaxis] - errors
            block *= divide(1.0, self._bit_lengths()).astype(np.float32)[:, np.newaxis]
            yield block.T

    def columns(self, candidates: Indices) -> Floats:
        """These candidates' contributions, on the scale of their scores."""
        if isinstance(self.table, BitTable):
            errors = self.table.take(candidates).unpack().T
            scaled = divide(errors.mean(axis=0) - errors, self._bit_lengths()[candidates])
        else:
            scaled = self.table[:, candidates]
        return scaled * (self.sd * self.sampled_part)[candidates]

    def correlations(self, candidate: int) -> Floats:
        """How each candidate's noise goes with this one's; 0 where either has none."""
        if not isinstance(self.table, BitTable):
            products: Floats = np.zeros(len(self.scores))
            for block in self.blocks():  # single precision is good for a block, not for them all
                products += np.einsum("ij,i->j", block, block[:, candidate])
        else:
            counts, lengths = self.table.counts, self._bit_lengths()
            shared = (counts + counts[candidate] - self.table.distances(candidate)) / 2
            excess = shared - counts * counts[candidate] / self.n_units
            products = divide(excess, lengths * lengths[candidate])
        products = products * self.sampled_part * self.sampled_part[candidate]
        # Copies must come out at exactly 1, which single precision misses.
        return np.where(products > 1 - 1e-5, 1.0, products)

    def scaled_totals(self, totals: NDArray[np.number], n_train: int) -> Singles:
        """Turn the engine's totals of `table` over `n_train` units into draws of variance 1."""
        n = self.n_units
        per_total = np.sqrt(n * (n - 1) / (n_train * (n - n_train)))
        if not isinstance(self.table, BitTable):
            return (totals * np.float32(per_total)).astype(np.float32, copy=False)
        draws: Singles = np.subtract(self.table.counts * (n_train / n), totals, dtype=np.float32)
        draws *= divide(per_total, self._bit_lengths()).astype(np.float32)
        return draws

    def _bit_lengths(self) -> Floats:
        assert isinstance(self.table, BitTable)
        lengths: Floats = np.sqrt(self.table.counts * (1 - self.table.counts / self.n_units))
        return lengths
