"""The noise that training runs add to a score, beyond that of the examples."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from overpick._results.arrays import Floats, Indices, codes_of, occurrences, sum_by
from overpick._results.metrics import divide, mean
from overpick._results.observations import FULL_ENOUGH, Observations

_FALSE_ALARMS = 0.01


def with_run_noise(observations: Observations) -> Observations:
    """Measure how a candidate's runs differ as wholes, in a one-way analysis of variance.

    Repeats that were not declared to be runs count as such only if an F test says that they differ.
    """
    design = observations.design
    if design.runs is not None:
        runs = codes_of(design.runs)
    elif design.averages_repeats and not design.has_repeats_over_time:
        runs = occurrences(design.example_codes)
    else:
        return observations
    from scipy.special import fdtrc, ndtri, stdtrit

    is_made = sum_by(runs, 1.0 - np.isnan(observations.columns())) > 0  # runs x candidates
    is_counted = is_made.copy()
    if design.runs is None:
        is_counted[np.bincount(runs) < FULL_ENOUGH * design.n_examples] = False
    n_runs = is_counted.sum(axis=0)
    has_spread = n_runs > 1
    if not (degrees := (n_runs[has_spread] - 1).sum()):
        return observations
    parts = [_mean_squares(observations, runs, is_counted, one) for one in observations.chunks()]
    between, within = np.concatenate(parts, axis=1)
    pooled_between, pooled_within = between[has_spread].mean(), within[has_spread].mean()
    if design.runs is None:
        with np.errstate(all="ignore"):
            ratio = pooled_between / pooled_within
        if not fdtrc(degrees, degrees * max(design.n_units - 1, 1), ratio) < _FALSE_ALARMS:
            return observations
    else:
        observations = _with_absent_runs_filled(observations, ~is_made[runs])
    # A few runs can agree by chance, so none is taken to be steadier than the candidates' mean.
    student = (stdtrit(degrees, 0.975) / ndtri(0.975)) ** 2
    excess = student * np.maximum(between, pooled_between) - within
    return replace(observations, run_sd=np.sqrt(divide(excess.clip(0), n_runs)))


def _mean_squares(
    observations: Observations, runs: Indices, is_counted: NDArray[np.bool_], candidates: slice
) -> Floats:
    """The variance of each candidate's run means, and the part that the examples account for."""
    design, is_counted = observations.design, is_counted[:, candidates]
    examples, n_runs = design.example_codes, is_counted.sum(axis=0)
    is_present = ~np.isnan(observations.columns(candidates))
    shares = design.shares_without(~is_present)
    influence = np.nan_to_num(observations.evaluate(candidates).contributions)
    values = divide(influence, divide(shares, shares.sum(axis=0)))
    is_present &= is_counted[runs]
    values, shares = values * is_present, shares * is_present

    # Take off each example's own level. That of r repeats holds 1/r of each one's run effect.
    repeats = sum_by(examples, is_present.astype(float))[examples]
    centred = values - divide(sum_by(examples, values)[examples], repeats)
    restored = centred * divide(repeats * (n_runs - 1), (repeats - 1) * n_runs)
    values = np.where(repeats > 1, restored, values)

    weights = divide(shares, sum_by(runs, shares)[runs])
    effects = sum_by(runs, weights * values)
    residuals: Floats = weights * (values - effects[runs])
    if design.groups is not None:
        residuals = sum_by(codes_of(runs * design.n_units + design.unit_codes), residuals)
    return divide(np.array([(effects**2).sum(axis=0), (residuals**2).sum(axis=0)]), n_runs - 1)


def _with_absent_runs_filled(
    observations: Observations, is_absent: NDArray[np.bool_]
) -> Observations:
    """A candidate with fewer runs has no gaps for that: the mean of its others stands in."""
    if not is_absent.any() or observations.metric.evaluate is not mean:
        return observations
    cells, examples = observations.columns(), observations.design.example_codes
    counts = sum_by(examples, 1.0 - np.isnan(cells))
    means = sum_by(examples, np.nan_to_num(cells)) / np.where(counts, counts, np.nan)
    return observations.with_cells(np.where(is_absent, means[examples], cells))
