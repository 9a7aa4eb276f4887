"""What a pick would gain and lose with other numbers of examples and candidates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Protocol, Self

import numpy as np

from overpick._audit.estimate import corrected_score
from overpick._inference.order_statistics import expected_best, worst_regret
from overpick._inference.simulation import SelectionSimulator
from overpick._selection.fixed import FixedCandidates
from overpick._selection.state import AuditState
from overpick._util.arrays import Floats
from overpick._util.checks import positive_number, proportion, real_number, whole_number
from overpick._util.errors import InputError, argument_name, option

Basis = Literal["pilot", "spread", "worst case"]

_USUAL_EXAMPLES = 500
_DECONVOLUTION_STEPS = 12
_CELLS_SORTED = 1 << 19
_SUBSETS = 6
_FEWEST_TO_EXTRAPOLATE = 8
_MOST_CELLS = 1 << 22  # a forecast is far rougher than the sampling error of this many
_UNSEEN_LEAD = 0.6  # standard errors of a difference


class Forecast(NamedTuple):
    luck: float
    cost: float  # by how much the pick is expected to trail the true best


class DoublingGains(NamedTuple):
    """What the pick's true score gains from twice the examples, and from twice the trials."""

    from_examples: float
    from_trials: float


class ForecastModel(Protocol):
    n_candidates: int
    n_examples: int  # the size to assess by default
    metric: str
    basis: Basis
    span: float  # of the scores that there could be

    def forecast(self, n_examples: int) -> Forecast: ...

    def doubling_gains(self, n_examples: int) -> DoublingGains | None: ...


@dataclass
class NormalModel:
    """Equally noisy candidates whose true scores are normal or, with no spread given, at worst."""

    n_candidates: int
    metric: str
    basis: Basis
    span: float
    own_sd: float  # over examples, of the part of a result that candidates do not share
    spread: float | None
    max_rise: float  # how far a score can lie above the candidates' mean
    n_examples: int = _USUAL_EXAMPLES

    @classmethod
    def checked(
        cls,
        n_candidates: int | None,
        score: float | None,
        sd: float | None,
        spread: float | None,
        similarity: float | None,
    ) -> Self:
        if n_candidates is None:
            raise InputError(
                f"Give a pilot table, or the number of candidates ({option('n_candidates')})."
            )
        n_candidates = whole_number("n_candidates", n_candidates, 1, 10**12)
        metric, span, max_rise = "score", np.inf, np.inf
        if sd is None:
            accuracy = proportion("score", 0.5 if score is None else score)
            metric, span, max_rise = "accuracy", 1, 1 - accuracy
            sd = float(np.sqrt(accuracy * (1 - accuracy)))
        elif score is not None:
            raise InputError(
                f"Give {argument_name('score')} for results that are right or wrong, or else "
                f"{argument_name('sd')}; not both."
            )
        similarity = 0 if similarity is None else real_number("similarity", similarity)
        if not 0 <= similarity < 1:
            raise InputError(
                f"{argument_name('similarity')} must be at least 0 and below 1, not {similarity!r}."
            )
        own_sd = positive_number("sd", sd) * float(np.sqrt(1 - similarity))
        if spread is None:
            return cls(n_candidates, metric, "worst case", span, own_sd, None, max_rise)
        spread = real_number("spread", spread) and positive_number("spread", spread)
        if spread * expected_best(n_candidates) > max_rise:
            raise InputError(
                f"With a spread of {spread:g}, the best of {n_candidates:,} candidates would be "
                "above 100%. Give a smaller spread, or the accuracy of a typical candidate."
            )
        return cls(n_candidates, metric, "spread", span, own_sd, spread, max_rise)

    def forecast(self, n_examples: int) -> Forecast:
        se, best = self.own_sd / np.sqrt(n_examples), float(expected_best(self.n_candidates))
        if self.spread is None:
            return Forecast(min(best * se, self.max_rise), self._worst_regret * se)
        luck = min(best * se**2 / np.hypot(se, self.spread), self.max_rise)
        return Forecast(luck, best * self.spread - self._selected(self.n_candidates, n_examples))

    def doubling_gains(self, n_examples: int) -> DoublingGains | None:
        if self.spread is None:
            return None
        now = self._selected(self.n_candidates, n_examples)
        more_examples = self._selected(self.n_candidates, 2 * n_examples)
        more_trials = self._selected(2 * self.n_candidates, n_examples)
        return DoublingGains(more_examples - now, more_trials - now)

    @cached_property
    def _worst_regret(self) -> float:
        return worst_regret(self.n_candidates)

    def _selected(self, n_candidates: int, n_examples: int) -> float:
        """How far the pick's true score is expected to lie above the candidates' mean."""
        assert self.spread is not None
        seen_spread = np.hypot(self.own_sd / np.sqrt(n_examples), self.spread)
        return float(expected_best(n_candidates) * self.spread**2 / seen_spread)


class PilotModel:
    """The candidates of a pilot table, with its noise scaled to other sizes."""

    basis: Basis = "pilot"

    def __init__(self, state: AuditState) -> None:
        results, simulator = state.results, state.noise.simulator
        self.n_candidates, self.n_examples = results.n_candidates, results.n_examples
        self.metric, self.span = results.metric, state.influence.span
        n_draws = max(_MOST_CELLS // results.n_candidates, 100)
        self._state, self._simulator = state, replace(simulator, draws=simulator.draws[:n_draws])
        self._means = _deconvolved(simulator)
        # A pilot cannot tell a slight lead from a tie, and ties keep their luck for longest.
        self._tied_means = np.minimum(self._means + _UNSEEN_LEAD * simulator.paired_se, 0)

    def forecast(self, n_examples: int) -> Forecast:
        se, unit = self._se_at(n_examples), self._simulator.leader_se
        luck = self._simulator.bias(self._tied_means, se).noise
        return Forecast(luck * unit, self._cost(self._costlier_means(se), se) * unit)

    def doubling_gains(self, n_examples: int) -> DoublingGains | None:
        if self.n_candidates < _FEWEST_TO_EXTRAPOLATE:
            return None
        state, se = self._state, self._se_at(n_examples)
        means = self._costlier_means(se)
        more_examples = self._selected(means, se / np.sqrt(2)) - self._selected(means, se)
        # The last doubling of the trials is the best guide to the next, but one outstanding
        # candidate is no promise of another.
        runners_up = np.where(np.arange(len(means)) == means.argmax(), -np.inf, means)
        more_trials = min(self._last_doubling(field, se) for field in (means, runners_up))
        estimate = corrected_score(state, FixedCandidates(), state.leader).estimate
        gains = np.array([more_examples, more_trials]) * self._simulator.leader_se
        return DoublingGains(*gains.clip(0, state.influence.best - estimate).tolist())

    def _se_at(self, n_examples: int) -> Floats:
        se: Floats = self._simulator.se / np.sqrt(n_examples / self.n_examples)
        return se

    def _costlier_means(self, se: Floats) -> Floats:
        """Ties cost nothing, so the observed scores, which overstate differences, are tried too."""
        return max(self._means, self._simulator.observed, key=lambda means: self._cost(means, se))

    def _last_doubling(self, means: Floats, se: Floats) -> float:
        """What the pick gains from all the candidates over a random half of them."""
        random, halves = self._state.settings.generator("plan"), []
        for _ in range(_SUBSETS):
            is_kept = random.permutation(len(means)) % 2 == 0
            halves += [np.where(half, means, -np.inf) for half in (is_kept, ~is_kept)]
        return self._selected(means, se) - float(np.mean([self._selected(h, se) for h in halves]))

    def _selected(self, means: Floats, se: Floats) -> float:
        """The expected true score of the pick."""
        picks, _ = self._simulator.select(means, se)
        return float(means[picks].mean())

    def _cost(self, means: Floats, se: Floats) -> float:
        return float(means.max()) - self._selected(means, se)


def _deconvolved(simulator: SelectionSimulator) -> Floats:
    """True means that, with the noise added, would be spread as the observed scores are."""
    order = simulator.observed.argsort(kind="stable")
    observed = simulator.observed[order]
    n_draws = min(max(_CELLS_SORTED // len(order), 20), len(simulator.draws) // 2, 250)
    noise = (simulator.draws[:n_draws] * simulator.se.astype(np.float32))[:, order]
    noise = np.concatenate([noise, -noise])
    fitted = observed
    for _ in range(_DECONVOLUTION_STEPS):
        simulated = np.sort(noise + fitted.astype(np.float32), axis=1).mean(axis=0)
        fitted = np.sort(fitted + observed - simulated)
    means = np.empty(len(order))
    means[order] = fitted - fitted[-1]
    return means
