"""Whether the sizes that `plan` gives are enough, and by how much."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from overpick import Results, audit, plan
from validation.harness import REPEATS, publish, repeated
from validation.populations import textbook
from validation.populations.bundled import classifiers
from validation.populations.held_out import synthetic
from validation.populations.published import published
from validation.populations.sampling import sample
from validation.populations.selection import TrueCurves

TARGETS = {"luck": 0.01, "cost": 0.005}
LEAST_SHARE = 80
MOST_TIMES = {"luck": 4, "cost": 6}  # the true need, for the median population's pilots of 300
MOST_GATE_EXAMPLES = 10_000
HEADER = ["Population", "Luck: met %", "Times", "Held %", "Cost: met %", "Times", "Held %"]


@cache
def populations():
    return synthetic() | classifiers() | published()


@cache
def true_curves(name):
    return TrueCurves(populations()[name], np.random.default_rng(0))


def halved(table):
    """Successive halving: only the better half of the candidates goes on to twice the examples."""
    table, alive = table.astype(float), np.arange(table.shape[1])
    for rung in len(table) // np.array([8, 4, 2]):
        order = alive[np.argsort(-table[:rung, alive].mean(axis=0), kind="stable")]
        alive, pruned = np.split(order, [(len(order) + 1) // 2])
        table[rung:, pruned] = np.nan
    return table


def pilot_trial(population, size, prune, rng):
    pilot = Results.from_correct(prune(sample(population, size, rng)))
    targets = {f"target_{what}": target for what, target in TARGETS.items()}
    found = plan(pilot, n_examples=4 * size, rng=rng, n_jobs=1, **targets)
    return [
        [found.examples_for_luck, found.luck, *found.luck_range],
        [found.examples_for_cost, found.cost, *found.cost_range],
    ]


class Outcome(NamedTuple):
    met: float
    times: float
    held: float
    forecast: float
    truth: float


def outcomes(name, size, prune=np.asarray):
    trial, curves = partial(pilot_trial, populations()[name], size, prune), true_curves(name)
    found, plans = {}, repeated(trial, f"plan {name} {size}", REPEATS // 20)
    for (what, target), figures in zip(TARGETS.items(), plans.transpose(1, 2, 0), strict=True):
        enough, forecast, low, high = figures
        needed, truth = curves.needed(what, target), curves.at(what, 4 * size)
        found[what] = Outcome(
            met=100 * np.mean(curves.at(what, enough) <= target),
            times=np.median(enough) / needed if needed > 2 else np.nan,
            # To the hundredth of a point, which is finer than a plan shows.
            held=100 * np.mean((low - 1e-4 <= truth) & (truth <= high + 1e-4)),
            forecast=forecast.mean(),
            truth=truth,
        )
    return found


def check_plans(name, cases):
    def cells(one):
        return (
            f"{one.met:.0f}",
            "" if np.isnan(one.times) else f"{one.times:.1f}",
            f"{one.held:.0f}",
        )

    rows = ([label, *cells(one["luck"]), *cells(one["cost"])] for label, one in cases.items())
    publish(name, HEADER, rows)
    assert [
        (label, what)
        for label, found in cases.items()
        for what, one in found.items()
        if min(one.met, one.held) < LEAST_SHARE
    ] == []


def test_enough_examples_are_enough():
    found = {(name, size): outcomes(name, size) for name in populations() for size in (100, 300)}
    check_plans("planning", {f"{name}, {size}": one for (name, size), one in found.items()})
    larger = [found[name, 300] for name in populations()]
    for what in TARGETS:
        assert np.nanmedian([one[what].times for one in larger]) <= MOST_TIMES[what]
    forecast, truth = np.array([[one["luck"].forecast, one["luck"].truth] for one in larger]).T
    assert abs(forecast.mean() - truth.mean()) <= 0.25 * truth.mean()
    assert (forecast >= 0.75 * truth - 1e-4).all()


def test_a_pruned_pilot_plans_for_complete_runs():
    names = ("checkpoints", "specialists", "two tiers", "leader by 5", "digits, forests")
    check_plans("pruned pilots", {name: outcomes(name, 400, halved) for name in names})


class GateCase(NamedTuple):
    """A population takes a number of units, the two candidates' levels and a generator."""

    population: partial
    units: int  # in the pilot
    levels: tuple[float, float]  # a baseline, and a better challenger
    repeats: int | None = None  # at which the gate is run, if not the pilot's
    keyword: str = "size"  # by which the population takes them


RIGHT_OR_WRONG = partial(textbook.right_or_wrong, rho=0.8)
RERUN = partial(textbook.rerun, rho=0.95, size=3)
SEEDED = partial(textbook.seeded, rho=0.8, seeds=5, is_declared=True)
GATES = {
    "right or wrong, 100": GateCase(RIGHT_OR_WRONG, 100, (0.7, 0.75)),
    "right or wrong, 500": GateCase(RIGHT_OR_WRONG, 500, (0.7, 0.75)),
    "near copies, 200": GateCase(partial(textbook.right_or_wrong, rho=0.99), 200, (0.9, 0.92)),
    "scores in [0, 1], 50": GateCase(partial(textbook.rates, rho=0.9), 50, (0.8, 0.87)),
    "ROC AUC, 200": GateCase(partial(textbook.roc_auc, rho=0.9), 200, (0.8, 0.83)),
    "groups of 20, 15": GateCase(partial(textbook.clustered, rho=0.8), 15, (0.7, 0.75)),
    "3 repeats of 100, run with 1": GateCase(RERUN, 100, (0.7, 0.76), 1),
    "3 repeats of 100, run with 3": GateCase(RERUN, 100, (0.7, 0.76), 3),
    "3 repeats of 100, run with 10": GateCase(RERUN, 100, (0.7, 0.76), 10),
    "5 seeds of 300, run with 5": GateCase(SEEDED, 300, (0.7, 0.78), 5, "seeds"),
    "5 seeds of 300, run with 10": GateCase(SEEDED, 300, (0.7, 0.76), 10, "seeds"),
}


def gate_trial(case, goal, rng):
    """Whether a new sample of the planned size passes, and that size."""
    better = np.array(case.levels)
    gain = np.diff(case.population(50, better, rng=rng).truth).item()
    levels = better if goal == "gain" else np.full(2, better.min())
    pilot = case.population(case.units, levels, rng=rng).results()
    found = plan(pilot, baseline=0, rng=rng, n_jobs=1, **{goal: gain})
    gate = found.gate_for_gain or found.gate_for_loss
    size = gate.examples_at_repeats.get(case.repeats or gate.n_repeats)
    if size is None or size > MOST_GATE_EXAMPLES:  # runs seem to differ, and nobody would try it
        return np.nan, np.nan
    units = -(-size * case.units // pilot.n_examples)
    options = {case.keyword: case.repeats} if case.repeats else {}
    results = case.population(units, levels, rng=rng, **options).results()
    checked = audit(results, baseline=0, n_splits=400, rng=rng, n_jobs=1)
    return checked.clears_gain(gate.required_gain), size


def test_a_gate_passes_as_often_as_promised():
    rows, rates = [], []
    for label, case in GATES.items():
        rows.append([label])
        for goal in ("gain", "loss"):
            trial = partial(gate_trial, case, goal)
            passed, sizes = repeated(trial, f"gate {label} {goal}", REPEATS // 4).T
            rates.append(100 * np.nanmean(passed))
            rows[-1] += [f"{rates[-1]:.0f}", f"{np.nanmedian(sizes):,.0f}"]
            rows[-1].append(f"{100 * np.isnan(sizes).mean():.0f}")
    rest = ["Median examples", "No size %"]
    header = ["Pilot", "Gain shown %", *rest, "Loss ruled out %", *rest]
    publish("gates", header, rows)
    assert min(rates) >= 80
    assert np.mean(rates) <= 95
