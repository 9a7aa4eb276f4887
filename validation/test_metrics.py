"""Coverage under metrics that are given as functions, with influence values found numerically."""

from functools import partial

import numpy as np
from scipy.special import softmax

from overpick import Results, audit
from validation.harness import LEAST_COVERAGE, publish

N_SAMPLES, N_EXAMPLES, N_CANDIDATES = 200, 200, 6
SKILLS = np.linspace(0.9, 1.1, N_CANDIDATES)


def shared_noise(rng, n, *more):
    return 0.8 * rng.normal(size=(n, 1, *more)) + 0.6 * rng.normal(size=(n, N_CANDIDATES, *more))


def flags(rng, n):
    y = (rng.random(n) < 0.2).astype(int)
    return (1.5 * np.outer(y, SKILLS) + shared_noise(rng, n) > 0.8).astype(int), y


def probabilities(rng, n):
    y = rng.choice(3, n, p=[0.15, 0.3, 0.55])
    margins = np.eye(3)[y][:, np.newaxis] * SKILLS[:, np.newaxis] + shared_noise(rng, n, 3)
    return softmax(margins, axis=2), y


def classes(rng, n):
    table, y = probabilities(rng, n)
    return table.argmax(axis=2), y


def numbers(rng, n):
    y = rng.lognormal(1, 0.5, n)
    return y[:, np.newaxis] + shared_noise(rng, n) / SKILLS, y


def f2(y, p):
    return 5 * (y @ p) / (4 * y.sum() + p.sum())


def total_profit(y, p):
    return p @ (6 * y - 1)


def kappa(y, p):
    chance = np.bincount(y, minlength=3) @ np.bincount(p, minlength=3) / len(y) ** 2
    return (np.mean(y == p) - chance) / (1 - chance)


def pinball(y, p):
    return np.maximum(0.9 * (y - p), 0.1 * (p - y)).mean()


def median_error(y, p):
    return np.median(abs(y - p))


def weighted_auc(y, p):
    def auc(label):
        below = np.sort(p[y != label, label]).searchsorted(p[y == label, label])
        return below.mean() / np.count_nonzero(y != label)

    return np.average([auc(label) for label in range(3)], weights=np.bincount(y, minlength=3))


CASES = {
    # sample, function, whether greater is better
    "F2, 20% positive": (flags, f2, True),
    "Total profit": (flags, total_profit, True),
    "Kappa, three classes": (classes, kappa, True),
    "Weighted ROC AUC, three classes": (probabilities, weighted_auc, True),
    "Pinball loss": (numbers, pinball, False),
    "Median absolute error": (numbers, median_error, False),
}


def true_scores(draw, function):
    table, y = draw(np.random.default_rng(0), 1000 * N_EXAMPLES)
    scores = np.array([function(y, table[:, j]) for j in range(N_CANDIDATES)])
    return scores / 1000 if function is total_profit else scores


def one_audit(draw, function, greater_is_better, truth, rng):
    """Whether the score and the gain are covered, the best score's error, and the width."""
    results = Results.from_predictions(
        *draw(rng, N_EXAMPLES), function, greater_is_better=greater_is_better
    )
    found = audit(results, baseline="0", fixed_candidates=True, n_splits=500, rng=rng, n_jobs=1)
    score = truth[found.winner_index]
    gain = (truth[results.index(found.gain.candidate)] - truth[0]) * (
        1 if greater_is_better else -1
    )
    (low, high), (least, most) = found.interval, found.gain.interval
    return low <= score <= high, least <= gain <= most, found.score - score, high - low


def test_metric_functions():
    rows, coverages = [], []
    for number, (name, case) in enumerate(CASES.items()):
        trial = partial(one_audit, *case, true_scores(*case[:2]))
        streams = np.random.default_rng([47, number]).spawn(N_SAMPLES)
        score, gain, errors, widths = np.transpose([trial(rng) for rng in streams])
        coverages += [100 * score.mean(), 100 * gain.mean()]
        width = np.median(widths) / np.ptp(np.quantile(errors, [0.025, 0.975]))
        rows.append([name, f"{score.mean():.1%}", f"{gain.mean():.1%}", f"{width:.2f}"])
    publish(
        "metric functions", ["Metric", "Score covered", "Gain covered", "Width / oracle's"], rows
    )
    assert min(coverages) >= LEAST_COVERAGE
