"""The pick's gain over a baseline, corrected for the selection."""

import math
from dataclasses import dataclass

import numpy as np

from overpick._audit import gaps
from overpick._audit.limits import student_reach
from overpick._audit.pieces import in_pieces
from overpick._audit.race import Race
from overpick._audit.study import Study
from overpick._audit.surprise import surprise
from overpick._audit.verdict import judge
from overpick._results.checks import InputError
from overpick._results.display import Displayable
from overpick._results.metrics import divide


@dataclass(frozen=True)
class Gain(Displayable):
    """How much better `candidate` is than the baseline. Positive is better, for a loss too.

    `candidate` is the best one other than the baseline, or the given winner. `score_interval` is
    for its own score. If it has too few results, the figures are NaN and the intervals hold all
    that is possible.
    """

    candidate: str
    baseline: str
    observed: float
    estimate: float
    interval: tuple[float, float]
    score_interval: tuple[float, float]


def challenger_of(study: Study, baseline: int) -> int:
    """The candidate that is compared with the baseline."""
    name = study.results.names[baseline]
    if study.results.n_candidates == 1:
        raise InputError(
            f"The baseline {name!r} is the only candidate. Add one to compare with it."
        )
    if study.pick != baseline:
        return study.pick
    return int(study.ranking[study.ranking != baseline][0])


def gain_over(study: Study, pick: int, baseline: int) -> Gain:
    """The gain of `pick`, allowing for its selection among the candidates but the baseline."""
    names, parts = study.results.names, study.contributions
    span = parts.best - parts.worst
    if baseline in study.set_aside:
        fresh = "fresh " * (study.chosen == "before")
        raise InputError(
            f"The baseline {names[baseline]!r} has too few {fresh}results. Finish its run first."
        )
    if pick in study.set_aside:
        anything = _in_order(study.sign * parts.worst, study.sign * parts.best)
        return Gain(names[pick], names[baseline], math.nan, math.nan, (-span, span), anything)

    evidence = float(parts.evidence[[pick, baseline]].min())
    filled = float(parts.scores[pick] - parts.scores[baseline])
    seen_sd, step = _sd_and_step(study, pick, baseline, evidence)
    sd = math.sqrt(seen_sd**2 + 2 * step**2)
    z, luck, own = (study.plain_z, -study.plain_z), 0.0, _own_study(study, pick, baseline)
    if study.chosen != "before":
        race, unit = _race_of_gains(study, baseline, step / study.unit)
        z, luck = own.z_limits(race), race.leader_luck[0] * unit * study.unit
        if own.chosen == "any":
            luck = min(luck, judge(own).luck)

    low = filled - student_reach(z[0], sd, evidence) - _doubt(study, baseline)
    unluckiest = min(z[1], -study.plain_z) if study.observations.n_gaps[pick] else z[1]
    high = filled + student_reach(study.plain_z, sd, evidence) + _doubt(study, pick)
    high -= (unluckiest + study.plain_z) * seen_sd
    low, high = max(low, -span), min(high, span)
    observed = float(study.own_scores[pick] - study.own_scores[baseline])
    estimate, verdict = min(max(observed - luck, low), high), judge(own)
    score_interval = _in_order(study.sign * verdict.low, study.sign * verdict.high)
    return Gain(names[pick], names[baseline], observed, estimate, (low, high), score_interval)


def _in_order(one: float, other: float) -> tuple[float, float]:
    return min(one, other) + 0.0, max(one, other) + 0.0


def _own_study(study: Study, pick: int, baseline: int) -> Study:
    """The study in which `pick` is the one judged: without the baseline, if that won."""
    if pick == study.pick:
        return study
    others = study.results.take(np.delete(np.arange(study.results.n_candidates), baseline))
    position = pick - (pick > baseline)
    return Study(others, study.settings, position, fresh=study.chosen == "before")


def _sd_and_step(study: Study, pick: int, baseline: int, evidence: float) -> tuple[float, float]:
    """The gain's standard error as seen, and how far one more example could move the gain.

    Two candidates that have hardly differed so far may still differ on the next example, and a
    steady lead may fail there.
    """
    parts, pair = study.contributions, np.array([pick, baseline])
    units = parts.columns(pair) @ [1.0, -1.0]
    step = (parts.best - parts.worst) / evidence
    if not parts.is_bounded:
        step = max(abs(units).max(), np.ptp(parts.scores[pair]) / evidence, surprise(study))
    return math.sqrt(units @ units + (parts.run_sd[pair] ** 2).sum()), float(step)


def _doubt(study: Study, candidate: int) -> float:
    """How much a candidate's score rises if its gaps turn from failures to successes."""
    observations = study.observations
    if not observations.n_gaps[candidate]:
        return 0.0
    passed = observations.metric.sign * gaps.at_best(observations, candidate).scores[0]
    return float(passed - study.contributions.scores[candidate])


def _race_of_gains(study: Study, baseline: int, least_sd: float) -> tuple[Race, float]:
    """The race among the others, with the baseline's noise taken from each; and its unit."""
    race, others = study.race, np.delete(np.arange(study.results.n_candidates), baseline)
    leader = study.leader if study.leader != baseline else int(study.ranking[1])
    with_baseline, sd = study.paired_with(baseline)
    sd[sd < 1e-4] = 0
    with_leader = study.paired_with(leader)[0] - with_baseline
    with_leader -= with_leader[baseline]
    correlations = divide(with_leader, sd * sd[leader]).clip(-1, 1)
    correlations[leader] = 1

    draws = np.empty((len(race.draws), len(others)), np.float32)
    own, shared = (
        divide(part, sd)[others].astype(np.float32) for part in (race.sd, race.sd[baseline])
    )

    def subtract(rows: slice) -> None:
        np.multiply(race.draws[rows].take(others, axis=1), own, out=draws[rows])
        draws[rows] -= race.draws[rows, baseline, np.newaxis] * shared

    in_pieces(subtract, draws.shape, race.threads)
    sd[leader] = unit = max(sd[leader], least_sd, 1e-4)
    behind = np.minimum(race.behind - race.behind[leader], 0)[others] / unit
    position = leader - (leader > baseline)
    gains = Race(draws, behind, sd[others] / unit, correlations[others], position, race.threads)
    gains.stratify()
    return gains, unit
