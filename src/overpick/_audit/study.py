"""One table, one leader and one set of draws: what every answer of an audit is read from."""

from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import ndtri

from overpick._audit import gaps, selection
from overpick._audit.halves import Halves, split_in_half
from overpick._audit.noise import half_splits_serve, normals, weighted_draws
from overpick._audit.race import Race
from overpick._audit.serial import serial_dependence
from overpick._audit.settings import Settings
from overpick._engine.splits import Splits
from overpick._results.arrays import Floats, Indices
from overpick._results.checks import InputError
from overpick._results.contributions import Contributions, Singles
from overpick._results.metrics import divide
from overpick._results.table import Results

# A rival this much noisier than the leader owes it to outliers that the leader does not have.
WILD = 4.0
_OUT_OF_REACH = 1e6


class Study:
    """Scores here are signed so that higher is better, and have their gaps filled.

    `pick` is the candidate to judge, by default the best. It was `chosen` as the "best" on this
    table, in "any" way that may have looked at the table, or "before" the table was seen.
    """

    def __init__(
        self,
        results: Results,
        settings: Settings,
        pick: int | None = None,
        *,
        baseline: int | None = None,
        fresh: bool = False,
    ) -> None:
        self.results, self.settings = results, settings
        self.observations = observations = results._observations
        self.standings = gaps.standings(observations)
        _check_enough(results, self.standings)
        top = self.standings.max()
        is_top = self.standings >= top - 1e-12 * abs(top)
        self.pick = int(is_top.argmax()) if pick is None else pick
        if np.isinf(self.standings[self.pick]):
            raise InputError(
                f"{results.names[self.pick]!r} has too few results to be audited. Finish its "
                "run, or count its gaps as wrong (missing='wrong', --missing wrong)."
            )
        self.leader = self.pick if is_top[self.pick] else int(is_top.argmax())
        self.chosen: Literal["best", "any", "before"] = (
            "before" if fresh else "best" if is_top[self.pick] else "any"
        )
        self.set_aside: Indices = np.flatnonzero(np.isinf(self.standings))
        self.ranking: Indices = np.argsort(-self.standings, kind="stable")
        competing = self.ranking[: len(self.ranking) - len(self.set_aside)]
        self.serial = serial_dependence(observations, competing, baseline)
        self.noise_factor = results._noise_factor * (self.serial.se_inflation if self.serial else 1)
        completed = gaps.completed(observations, self.leader)
        self.contributions = Contributions.of(completed, self.noise_factor)
        self.sign = 1 if results.greater_is_better else -1  # back to the user's direction
        self.own_scores: Floats = observations.metric.sign * observations.scores
        self._halves: Halves | None = None

    @cached_property
    def sd(self) -> Floats:
        """Standard errors, with half an example's worth for a candidate that never varies."""
        parts = self.contributions
        half_example = (parts.best - parts.worst) * np.sqrt(0.5) / parts.evidence[self.leader]
        least = min(half_example, parts.sd[parts.sd > 0].min(initial=np.inf))
        if np.isinf(least):
            least = 1e-15 * max(np.abs(parts.scores).max(), 1)
        return np.where(parts.sd > 0, parts.sd, least)

    @property
    def unit(self) -> float:
        """The leader's standard error, in which `race` is measured."""
        return float(self.sd[self.leader])

    def correlations(self, candidate: int) -> Floats:
        parts = self.contributions
        if parts.sd[candidate] == 0:
            return np.where((parts.sd == 0) & (parts.scores == parts.scores[candidate]), 1.0, 0.0)
        correlations: Floats = np.where(self._unseen, 0, parts.correlations(candidate))
        correlations[candidate] = 1
        return correlations

    def paired_with(self, candidate: int) -> tuple[Floats, Floats]:
        """Each one's covariance with `candidate`, and the sd of their difference, as in `race`."""
        sd = self.race.sd
        covariances = self.correlations(candidate) * sd * sd[candidate]
        return covariances, np.sqrt((sd**2 + sd[candidate] ** 2 - 2 * covariances).clip(0))

    @cached_property
    def race(self) -> Race:
        parts, n_draws, rng = self.contributions, self.settings.n_draws, self.generator("noise")
        if half_splits_serve(parts, self.leader):
            draws = np.empty((n_draws, len(parts.scores)), np.float32)
            self._halves = self._split_in_half(draws)
        else:
            draws = weighted_draws(parts, n_draws, rng, self.settings.threads)
        if parts.run_sd.any():
            draws *= parts.sampled_part
            draws += normals(draws.shape, rng) * divide(parts.run_sd, parts.sd)
        draws[:, self._unseen] = normals((n_draws, self._unseen.sum()), rng)
        race = self.race_of(draws, self.leader)
        race.stratify()
        return race

    def race_of(self, draws: Singles, leader: int) -> Race:
        """The race among the first candidates, as many as `draws` has columns."""
        parts, first = self.contributions, slice(draws.shape[1])
        scores, sd = parts.scores[first], self.sd[first] / self.sd[leader]
        behind = np.minimum(scores - scores[leader], 0)
        if np.isinf(parts.worst) and np.isfinite(parts.best):
            # A mean of losses is about gamma, whose cube root is about normal (Wilson-Hilferty).
            losses = parts.best - scores
            behind = -3 * losses * (1 - np.cbrt(divide(losses + behind, losses)))
        tamed = 1 if parts.is_bounded else np.minimum(WILD / sd, 1)
        behind = np.maximum(behind * tamed / self.sd[leader], -_OUT_OF_REACH)
        correlations = self.correlations(leader)[first]
        return Race(draws, behind, sd * tamed, correlations, leader, self.settings.threads)

    @property
    def halves(self) -> Halves:
        if self._halves is None:
            self._halves = self._split_in_half(None)
        return self._halves

    @cached_property
    def leader_luck(self) -> tuple[float, float]:
        """The luck of the best candidate, and the mean z of such a pick."""
        luck, z = self.race.leader_luck
        return (luck * self.unit, z) if luck > 1e-6 else (0.0, 0.0)

    @property
    def plain_z(self) -> float:
        return -float(ndtri(self.settings.tail))

    @cached_property
    def pick_z(self) -> tuple[float, float]:
        """The highest and lowest plausible z of the pick."""
        if self.chosen == "before":
            return self.plain_z, -self.plain_z
        return self.z_limits(self.race, self.contributions.step(self.pick))

    def z_limits(self, race: Race, step: float = 0) -> tuple[float, float]:
        """The highest and lowest plausible z of a pick from `race` that was made as ours was."""
        if self.chosen == "best":
            return selection.limits_for_leader(race, self.settings.tail, step)
        return selection.limits_for_any_pick(race, self.settings.tail)

    def generator(self, purpose: str) -> "np.random.Generator":
        """A stream for each purpose, so that no answer depends on which was asked for first."""
        return np.random.default_rng([self.settings.seed, *purpose.encode()])

    @cached_property
    def _unseen(self) -> np.ndarray:
        """Rivals with so few successes that their results say nothing of how alike they are."""
        parts = self.contributions
        if not parts.is_bounded:
            return np.zeros(len(parts.scores), bool)
        successes = (parts.scores - parts.worst) / (parts.best - parts.worst) * parts.evidence
        is_binary = parts.sd * parts.evidence >= 0.9 * successes * (parts.best - parts.worst)
        unseen: np.ndarray = (
            (successes < 1.5) & is_binary & (parts.scores < parts.scores[self.leader])
        )
        return unseen

    def _split_in_half(self, draws: Singles | None) -> Halves:
        n_units, settings = self.contributions.n_units, self.settings
        splits = Splits(settings.seed, n_units, n_units // 2, settings.n_draws)
        return split_in_half(
            self.contributions, self.set_aside, self.unit, splits, settings.threads, draws
        )


def _check_enough(results: Results, standings: Floats) -> None:
    design = results._observations.design
    if design.n_units < 2:
        raise InputError(
            f"It takes at least 2 {design.unit_name}s to tell luck from merit, and this table has "
            "1. If it holds averages, give the result on each example instead."
        )
    if np.isinf(standings).all():
        raise InputError(f"{results.metric} is undefined for every candidate. Check the labels.")
