"""The contenders beside arch's model confidence set."""

from functools import partial

import numpy as np
from arch.bootstrap import MCS

from overpick import Results, audit
from validation.harness import REPEATS, publish, repeated
from validation.populations.bundled import classifiers
from validation.populations.held_out import synthetic
from validation.populations.sampling import probit, sample


def populations():
    rng = np.random.default_rng(5)
    own = {name: synthetic()[name][:, :40] for name in ("specialists", "two tiers", "leader by 5")}
    own["checkpoints"] = synthetic()["checkpoints"][:, ::2]
    own["near ties"] = probit(0.8 + 0.002 * rng.normal(size=30), 0.5, rng)
    own["wide spread"] = probit(0.7 + 0.04 * rng.normal(size=40), 0.6, rng)
    return own | {name: table[:, :40] for name, table in classifiers().items()}


def contenders_trial(population, truth, size, rng):
    found = audit(Results.from_correct(sample(population, size, rng)), rng=rng)
    best = max(truth[int(name)] for name in found.contenders)
    return best == truth.max(), truth.max() - truth[found.winner_index] <= found.max_cost + 1e-12


def sizes_trial(population, rng):
    correct = np.unique(sample(population, 300, rng), axis=1)  # arch refuses copies
    seed = int(rng.integers(2**31))
    peer = MCS(1.0 - correct, size=0.05, reps=500, block_size=1, method="R", seed=seed)
    try:
        peer.compute()
    except IndexError:  # and it fails on some exact ties
        return np.nan, np.nan
    return len(audit(Results.from_correct(correct), rng=rng).contenders), len(peer.included)


def test_contenders():
    figures = {}
    for name, population in populations().items():
        trial = partial(contenders_trial, population, population.mean(axis=0))
        held = [
            100 * repeated(partial(trial, size), f"{name} {size}").mean(0) for size in (50, 300)
        ]
        sizes = np.nanmean(repeated(partial(sizes_trial, population), name, REPEATS // 25), axis=0)
        figures[name] = [*np.transpose(held).ravel(), *sizes]
    header = [
        "population",
        "holds the best %, 50",
        "300",
        "cost holds %, 50",
        "300",
        "size",
        "arch",
    ]
    rows = ([name, *(f"{value:.1f}" for value in row)] for name, row in figures.items())
    publish("contenders", header, rows)
    table = np.array(list(figures.values()))
    assert table[:, :2].min() >= 95
    assert table[:, 2:4].min() >= 93
    assert table[:, 4].mean() <= table[:, 5].mean()
