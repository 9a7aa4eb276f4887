"""The width of the intervals beside the textbook's, or an oracle's, and their coverage."""

from functools import partial
from typing import NamedTuple

import numpy as np

from overpick import audit
from validation.harness import LEAST_COVERAGE, REPEATS, publish, repeated
from validation.populations import textbook
from validation.populations.textbook import clustered, f1, field, marks, rates, rerun, roc_auc

LEAST_COVERAGE_OF_HIDDEN_FAILURES = 88


class Case(NamedTuple):
    label: str
    draw: partial
    widest: float


def cases(name, population, sizes, levels, rho, widest=np.inf, **options):
    """The first size is one at which the constants were set."""
    for size in sizes:
        draw = partial(population, size, np.array(levels, float), rho, **options)
        yield Case(f"{name}, {size}{' †' if size == sizes[0] else ''}", draw, widest)


PAIRS = [
    *cases("ROC AUC", roc_auc, (60, 70), [0.8, 0.88], 0.9, 1.3),
    *cases("ROC AUC", roc_auc, (200, 180), [0.8, 0.845], 0.9, 1.1),
    *cases("ROC AUC, 5% positive", roc_auc, (500, 560), [0.8, 0.855], 0.9, 1.2, prevalence=0.05),
    *cases("groups of 20", clustered, (10, 12), [0.7, 0.8], 0.8, 1.5),
    *cases("groups of 20", clustered, (30, 26), [0.7, 0.755], 0.8, 1.2),
    *cases("groups of 20", clustered, (100, 85), [0.7, 0.73], 0.8, 1.1),
    *cases("scores in [0, 1]", rates, (50, 56), [0.8, 0.92], 0.9, 1.7),
    *cases("scores in [0, 1]", rates, (200, 175), [0.8, 0.86], 0.9, 1.25),
    *cases("marks from 1 to 5", marks, (50, 45), [0, 0.3], 0.8, 1.15),
    *cases("F1", f1, (60, 70), [0.78, 0.93], 0.9, 1.35),
    *cases("5 repeats of each example", rerun, (50, 45), [0.7, 0.8], 0.8, 1.15),
]
FIELDS = [
    *cases("right or wrong", textbook.right_or_wrong, (200,), field(0.75, 0.02), 0.8, 1.8),
    *cases("marks from 1 to 5", marks, (100, 85), field(0, 0.08), 0.8, 1.8),
    *cases("scores in [0, 1]", rates, (100, 120), field(0.8, 0.03), 0.9, 1.8),
    *cases("ROC AUC", roc_auc, (200, 170), field(0.82, 0.012), 0.9, 1.8),
    *cases("F1", f1, (200, 230), field(0.82, 0.02), 0.9, 1.8),
    *cases("groups of 20", clustered, (10, 12), field(0.75, 0.02), 0.8, 2.2),
    *cases("groups of 20", clustered, (30, 26), field(0.75, 0.02), 0.8, 1.8),
]
HIDDEN_FAILURES = [
    *cases("scores in [0, 1], 0 on 4%", rates, (50, 60), [0.8, 1.3], 0.9, zeros=0.04),
    *cases("scores near 0.96", rates, (30, 36), [4, 4.5], 0.9, spread=1.5),
    *cases("ROC AUC near 0.98", roc_auc, (200, 170), [0.97, 0.99], 0.9),
    *cases("groups of 20 near 98%", clustered, (10, 12), [0.97, 0.99], 0.8, share=0.4),
]
DEPENDENT = [
    *cases("best of 20, AR(0.8) errors", textbook.forecasts, (250, 210), field(1, 0.03, 20), 0.8),
    *cases("best of 10, 3 seeds", textbook.seeded, (1000, 800), field(0.75, 0.005, 10), 0.8),
]


def audited(sample, rng):
    # The candidates stand in the order of their true scores, which would look like a search.
    options = {"fixed_candidates": True, "n_splits": 1000, "rng": rng, "n_jobs": 1}
    return audit(sample.results(), baseline=0, **options)


def holds(ends, truth):
    return ends[0] - 1e-12 <= truth <= ends[1] + 1e-12


class Paired(NamedTuple):
    covered: float
    textbook_covered: float
    power: float
    textbook_power: float
    width: float
    textbook_width: float


def pair_trial(draw, rng):
    sample = draw(rng)
    ours, gain = audited(sample, rng).gain.interval, sample.truth[1] - sample.truth[0]
    theirs = sample.textbook() if sample.textbook else textbook.student(sample)
    return Paired(
        covered=100 * holds(ours, gain),
        textbook_covered=100 * holds(theirs, gain),
        power=100 * (ours[0] > 0),
        textbook_power=100 * (theirs[0] > 0),
        width=np.ptp(ours),
        textbook_width=np.ptp(theirs),
    )


def beside_the_textbook(name, pairs):
    found = {
        case: Paired(*repeated(partial(pair_trial, case.draw), f"{name} {case.label}").mean(axis=0))
        for case in pairs
    }
    header = ["Case", "Width / textbook's", "Covered %", "Textbook's", "Power %", "Textbook's"]
    rows = (
        [
            case.label,
            f"{one.width / one.textbook_width:.2f}",
            *(f"{share:.1f}" for share in (one.covered, one.textbook_covered)),
            *(f"{share:.0f}" for share in (one.power, one.textbook_power)),
        ]
        for case, one in found.items()
    )
    publish(name, header, rows)
    return found


def field_trial(draw, rng):
    """Whether the intervals of the score and of the gain hold, and their widths."""
    sample = draw(rng)
    found = audited(sample, rng)
    score, gain = np.sort(sample.sign * np.array(found.interval)), found.gain.interval
    true_gain = sample.truth[found.results.index(found.gain.candidate)] - sample.truth[0]
    covered = holds(score, sample.truth[found.winner_index]), holds(gain, true_gain)
    return covered, (np.ptp(score), np.ptp(gain))


def oracle_trial(draw, rng):
    """The errors of the winner's score, and of the best challenger's gain."""
    sample = draw(rng)
    errors = sample.scores - sample.truth
    return errors[sample.scores.argmax()], errors[1 + sample.scores[1:].argmax()] - errors[0]


def check_beside_the_oracle(name, fields):
    rows, misses = [], []
    for label, draw, widest in fields:
        covered, widths = repeated(partial(field_trial, draw), f"{name} {label}").mean(axis=0)
        errors = repeated(partial(oracle_trial, draw), f"oracle {label}", 4 * REPEATS)
        ratios = widths / np.ptp(np.quantile(errors, [0.025, 0.975], axis=0), axis=0)
        rows.append(
            [label, *(f"{one:.2f}" for one in ratios), *(f"{100 * c:.1f}" for c in covered)]
        )
        if 100 * covered.min() < LEAST_COVERAGE or ratios.max() > widest:
            misses.append(rows[-1])
    publish(name, ["Case", "Width / oracle's: score", "Gain", "Covered %: score", "Gain"], rows)
    assert misses == []


def test_a_gain_is_nearly_as_narrow_as_the_textbooks():
    assert [
        case.label
        for case, one in beside_the_textbook("width of a gain", PAIRS).items()
        if one.covered < LEAST_COVERAGE or one.width > case.widest * one.textbook_width
    ] == []


def test_the_best_of_many_is_near_the_oracle():
    check_beside_the_oracle("width for the best", FIELDS)


def test_hidden_failures_cost_less_coverage_than_the_textbook_loses():
    assert [
        case.label
        for case, one in beside_the_textbook("hidden failures", HIDDEN_FAILURES).items()
        if one.covered < max(LEAST_COVERAGE_OF_HIDDEN_FAILURES, one.textbook_covered)
    ] == []


def test_dependent_rows_are_covered_unasked():
    check_beside_the_oracle("dependent rows", DEPENDENT)
