"""The contenders beside arch's model confidence set, and the forecasts of `plan`."""

from functools import partial

import numpy as np
from arch.bootstrap import MCS

from overpick import Results, audit, plan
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


def luck_trial(population, truth, rng):
    scores = sample(population, 1200, rng).mean(axis=0)
    return (scores - truth)[scores.argmax()] - (scores - truth)[truth.argmax()]


def forecast_trial(population, rng):
    pilot = Results.from_correct(sample(population, 300, rng))
    return plan(pilot, n_examples=1200, target_luck=1, rng=rng).luck


def test_plan_forecasts_the_luck():
    figures = {}
    for name, population in (synthetic() | populations()).items():
        luck = repeated(partial(luck_trial, population, population.mean(axis=0)), name, 4 * REPEATS)
        forecasts = repeated(partial(forecast_trial, population), name, REPEATS // 10)
        figures[name] = 100 * np.array(
            [luck.mean(), forecasts.mean(), np.abs(forecasts - luck.mean()).mean()]
        )
    luck, forecast, error = np.array(list(figures.values())).T
    rows = [[name, *(f"{value:.2f}" for value in row)] for name, row in figures.items()]
    rows.append(["mean", *(f"{column.mean():.2f}" for column in (luck, forecast, error))])
    header = ["population", "luck", "mean forecast", "mean error of one forecast"]
    publish("planning", header, rows)
    # One pilot cannot tell a hidden leader from a level field, so its own error is only shown.
    assert abs(forecast.mean() - luck.mean()) <= 0.25 * luck.mean()
    assert (forecast >= 0.75 * luck).all()
