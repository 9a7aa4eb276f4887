"""Results that are not a plain 0/1 table. Each case gives a table and its true scores."""

from functools import cache, partial

import numpy as np
from scipy.special import expit, ndtri

from overpick import Results
from validation.populations.sampling import SIZE, probit, sample, traits

N_CANDIDATES = 25


def scores(population, truth, greater_is_better, size, rng):
    return Results.from_scores(sample(population, size, rng), greater_is_better), truth


def real_valued(tables):
    return {
        f"{name}, {size}": partial(scores, table, table.mean(axis=0), greater, size)
        for name, (table, greater, sizes) in tables.items()
        for size in sizes
    }


def heavy_squares(degrees, rng):
    spread = np.sqrt(degrees / rng.chisquare(degrees, (SIZE, 1)))
    return np.square(traits(N_CANDIDATES, 0.7, rng) * spread)


@cache
def bounded_scores():
    rng = np.random.default_rng(1)
    normal = partial(traits, N_CANDIDATES, 0.5, rng)
    tables = {
        "pass rates near 0.5": (rng.binomial(5, expit(3 * normal())) / 5, True, (30, 90)),
        "pass rates near 0.95": (rng.binomial(5, expit(3.5 + normal())) / 5, True, (30, 300)),
        "marks from 1 to 5": ((4 + normal()).round().clip(1, 5), True, (40,)),
    }
    return real_valued(tables)


@cache
def unbounded_scores():
    rng = np.random.default_rng(11)
    normal = partial(traits, N_CANDIDATES, 0.5, rng)
    diverged = np.square(normal()) * np.where(np.arange(N_CANDIDATES) % 3, 1, np.exp(3 * normal()))
    skill = np.exp(0.2 * rng.normal(size=N_CANDIDATES))
    tables = {
        "normal scores": (normal() + 0.1 * rng.normal(size=N_CANDIDATES), True, (8, 200)),
        "lognormal rewards": (200 * np.exp(normal()), True, (100,)),
        "lognormal losses": (np.exp(normal()) * skill, False, (4, 20, 50, 500)),
        "losses on 3% of examples": (np.exp(normal()) * (normal() > 1.88), False, (40, 200)),
        "squared t5 errors": (heavy_squares(5, rng), False, (50, 500)),
        "a third diverged": (diverged, False, (200,)),
    }
    return real_valued(tables)


@cache
def heavy_tails():
    rng = np.random.default_rng(2)
    usual = (0.9 + 0.03 * traits(N_CANDIDATES, 0.5, rng)).clip(0, 1)
    tables = {
        "squared t3 errors": (heavy_squares(3, rng), False, (50, 500)),
        "near 0.9, but 0 on 3%": (usual * (rng.random(usual.shape) > 0.03), True, (50, 500)),
    }
    return real_valued(tables)


@cache
def near_copies():
    """A baseline, and one challenger that differs from it on few examples or by little."""
    rng = np.random.default_rng(7)
    similar = expit([0.8, 1.3] + 0.7 * traits(2, 0.9, rng))
    similar[:, 1] *= rng.random(SIZE) > 0.04
    tables = {
        "0/1, near copies": (probit([0.9, 0.92], 0.99, rng) * 1.0, True, (60, 200)),
        "shares, 0 on 4%": (similar, True, (50,)),
    }
    return real_valued(tables)


def predictions(table, y, metric, size, **options):
    truth = Results.from_predictions(table, y, metric, **options).scores

    def case(rng):
        while len(np.unique(y[rows := rng.integers(len(y), size=size)])) < 2:
            pass
        return Results.from_predictions(table[rows], y[rows], metric, **options), truth

    return case


@cache
def metrics():
    rng = np.random.default_rng(3)
    skill = rng.uniform(1.5, 1.8, N_CANDIDATES)
    labels, classes = (rng.random(SIZE) < 0.15) * 1, rng.choice(4, SIZE, p=[0.5, 0.3, 0.15, 0.05])
    signal = labels[:, None] * skill + traits(N_CANDIDATES, 0.6, rng)
    is_right = probit([0.7] * N_CANDIDATES, 0.5, rng)
    guesses = np.where(is_right, classes[:, None], rng.integers(4, size=signal.shape))
    target = rng.normal(size=SIZE)
    forecasts = target[:, None] + traits(N_CANDIDATES, 0.6, rng) / skill
    problems = [
        (("balanced_accuracy", "f1", "mcc", "precision", "recall"), (signal > 1.3) * 1, labels),
        (("roc_auc", "average_precision", "log_loss", "brier"), expit(1.6 * signal - 3), labels),
        (("f1_macro",), guesses, classes),
        (("squared_error", "root_squared_error", "absolute_error", "r2"), forecasts, target),
    ]
    return {
        f"{metric}, {size}": predictions(table, y, metric, size)
        for names, table, y in problems
        for metric in names
        for size in (60, 500)
    }


def grouped(table, labels, n_groups):
    groups, truth = [table[labels == label] for label in np.unique(labels)], table.mean(axis=0)

    def case(rng):
        drawn = [groups[index] for index in rng.integers(len(groups), size=n_groups)]
        ids = np.repeat(np.arange(n_groups), [len(group) for group in drawn])
        return Results.from_correct(np.concatenate(drawn), groups=ids), truth

    return case


def giants(sizes, rng):
    """A few groups hold most of the examples, and each group has an accuracy of its own."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    chances = rng.beta(1, 1, (len(sizes), 4))[groups]
    return Results.from_correct(rng.random(chances.shape) < chances, groups=groups), np.full(4, 0.5)


def stratified(accuracies, size, rng):
    strata = np.arange(len(accuracies)).repeat(size)
    correct = traits(N_CANDIDATES, 0.5, rng, len(strata)) < ndtri(accuracies[strata])
    return Results.from_correct(correct, strata=strata), accuracies.mean(axis=0)


def weighted(table, weights, truth, size, rng):
    rows = rng.integers(len(table), size=size)
    return Results.from_correct(table[rows], weights=weights[rows]), truth


def repeats(chances, truth, size, rng):
    examples = np.repeat(np.arange(size), rng.integers(1, 9, size))
    rows = sample(chances, size, rng)[examples]
    return Results.from_correct(rng.random(rows.shape) < rows, examples=examples), truth


@cache
def designs():
    rng = np.random.default_rng(4)
    sizes, even = rng.lognormal(0, 1, 1500), np.arange(SIZE) // 20
    uneven = np.sort(rng.choice(1500, SIZE, p=sizes / sizes.sum()))
    shared, own = traits(N_CANDIDATES, 0.5, rng, 1500), traits(N_CANDIDATES, 0.3, rng)
    collapses = (own < 1.3) & (traits(N_CANDIDATES, 0.5, rng, 1500) < 1.3)[even]
    table, weights = probit([0.7] * N_CANDIDATES, 0.4, rng), rng.lognormal(0, 1, SIZE)
    weights[~table[:, 0]] *= 2
    chances = expit(1 + 2 * traits(N_CANDIDATES, 0.6, rng))
    by_class = expit(1.5 + rng.normal(size=(10, 1)) + 0.2 * rng.normal(size=(10, N_CANDIDATES)))
    return {
        **{f"{n} groups of 20": grouped(0.4 * shared[even] + own < 0.8, even, n) for n in (6, 40)},
        **{
            f"{n} uneven groups": grouped(shared[uneven] + own < 1.04, uneven, n) for n in (15, 150)
        },
        "20 groups near 0.97": grouped(0.8 * shared[even] + own < 2.4, even, 20),
        "40 groups, a tenth of which fail whole": grouped(collapses, even, 40),
        "one giant group in 31": partial(giants, [170] + [1] * 30),
        "three giant groups in 73": partial(giants, [100] * 3 + [1] * 70),
        "10 strata of 30": partial(stratified, by_class, 30),
        "lognormal weights, 200": partial(
            weighted, table, weights, np.average(table, 0, weights), 200
        ),
        "1 to 8 repeats, 60": partial(repeats, chances, chances.mean(axis=0), 60),
    }


def with_gaps(population, truth, hide, rng):
    table = sample(population, 300, rng).astype(float)
    table[hide(table, rng)] = np.nan
    return Results.from_correct(table), truth


def at_random(table, rng):
    return rng.random(table.shape) < 0.05


def wrong_answers(table, rng):
    return (table == 0) & (rng.random(table.shape) < 0.3)


def one_skipper(table, rng):
    return (table == 0) & (np.arange(table.shape[1]) == 3) & (rng.random(table.shape) < 0.7)


def successive_halving(table, rng):
    """Only the best quarter on the first third of the examples is run on the rest."""
    early = table[:100].sum(axis=0) + rng.random(table.shape[1])
    return (np.arange(len(table))[:, None] >= 100) & (early < np.quantile(early, 0.75))


@cache
def gaps():
    table = probit([0.72] * 25 + [0.6] * 15, 0.4, np.random.default_rng(6))
    return {
        hide.__name__.replace("_", " "): partial(with_gaps, table, table.mean(axis=0), hide)
        for hide in (at_random, wrong_answers, one_skipper, successive_halving)
    }
