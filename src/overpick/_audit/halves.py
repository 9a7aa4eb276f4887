"""Half splits: pick on one half of the units, and look at the other."""

from dataclasses import dataclass

import numpy as np

from overpick._engine.splits import Splits
from overpick._engine.totals import totals
from overpick._results.arrays import Floats, Indices
from overpick._results.bits import BitTable
from overpick._results.contributions import Contributions, Singles


@dataclass(frozen=True, eq=False)
class Halves:
    """What happened on the half splits. Candidates that tie on a split share it."""

    win_shares: Floats
    margin: float  # a round gap, typical of the chance difference between two halves
    overfit_share: float  # how often the pick looked at least `margin` better on its own half


def split_in_half(
    contributions: Contributions,
    excluded: Indices,
    typical_sd: float,
    splits: Splits,
    n_jobs: int | None,
    draws: Singles | None = None,
) -> Halves:
    """Count the splits once. If `draws` is given, fill it with their noise, at variance 1."""
    table, n, n_train = contributions.table, splits.n_examples, splits.n_train
    margin = _round_number(2 * typical_sd)
    ahead = (contributions.scores - contributions.scores.max()) / typical_sd
    # A candidate's score on its half, less its full score, per unit of scaled noise.
    swing = contributions.sd * contributions.sampled_part / typical_sd
    swing *= np.sqrt((n - n_train) / n_train)
    wins, overfit, done = np.zeros(len(ahead)), 0.0, 0
    for block in totals(table, splits, n_jobs=n_jobs):
        if draws is not None:
            draws[done : done + len(block)] = contributions.scaled_totals(block, n_train)
        done += len(block)
        if isinstance(table, BitTable):
            block[:, excluded] = n
            split, pick = np.nonzero(block == block.min(axis=1, keepdims=True))
            errors = block[split, pick]
            gaps = (table.counts[pick] - errors) / (n - n_train) - errors / n_train
        else:
            noise = contributions.scaled_totals(block, n_train) * swing
            noise[:, excluded] = -np.inf
            halves = noise + ahead
            split, pick = np.nonzero(halves >= halves.max(axis=1, keepdims=True) - 1e-4)
            gaps = noise[split, pick] * typical_sd * n / (n - n_train)
        shares = 1 / np.bincount(split)[split]
        wins += np.bincount(pick, shares, len(wins))
        overfit += shares[gaps >= margin * (1 - 1e-5)].sum()
    return Halves(wins / done, margin, float(overfit / done))


def _round_number(size: float) -> float:
    """The nearest of ..., 0.5, 1, 2, 5, 10, ..."""
    power = int(np.floor(np.log10(size)))
    options = [float(f"{digit}e{power}") for digit in (1, 2, 5, 10)]
    return min(options, key=lambda option: abs(np.log(option / size)))
