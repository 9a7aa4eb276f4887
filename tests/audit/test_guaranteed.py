"""The limit with a proof."""

import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from overpick import Results, audit
from overpick._inference.guarantee import (
    _STAKES,
    _TILTS,
    betting_limit,
    could_have_won,
    least_favourable_leads,
)

DRAWS = np.random.default_rng(0).random((2000, 40))


def bonferroni(found, error_rate):
    n, hits = found.results.n_examples, round(found.score * found.results.n_examples)
    return stats.beta.ppf(error_rate / found.results.n_candidates, hits, n - hits + 1)


def guaranteed(results, **options):
    return audit(results, fixed_candidates=True, n_splits=200, rng=0, **options).guaranteed


@given(st.integers(0, 10_000), st.integers(1, 40))
def test_it_lies_between_bonferroni_and_the_measured_end(seed, n_candidates):
    rng = np.random.default_rng(seed)
    correct = rng.random((150, n_candidates)) < rng.uniform(0.2, 0.9, n_candidates)
    found = audit(Results.from_correct(correct), fixed_candidates=True, rng=0)
    assert bonferroni(found, 0.025) - 1e-6 <= found.guaranteed <= found.interval[0]


def test_rivals_far_behind_are_not_paid_for():
    correct = DRAWS[:, :1] + DRAWS / 20 < np.repeat([0.8, 0.5], 20)
    found = audit(Results.from_correct(correct), rng=0)
    hits = correct.sum(axis=0).max()
    assert found.guaranteed == pytest.approx(stats.beta.ppf(0.045 / 20, hits, 2001 - hits))
    assert found.guaranteed > bonferroni(found, 0.05)


def test_a_similar_rival_is_ruled_out_by_a_smaller_deficit():
    counts = np.array([[100.0, 500.0], [0.0, 400.0]])  # both trail by 100 examples
    assert could_have_won(np.array([[1.0], [-1.0]]), counts, 40, 0.005).tolist() == [False, True]


@pytest.mark.parametrize("tilt", _TILTS[[0, 4]])
def test_the_screening_inequality_against_enumeration(tilt):
    """The expected evidence, times the chance that the rival is not behind, is at most 1."""
    values, chances, n = np.array([1, 0.3, 0, -1]), np.array([0.4, 0.2, 0.3, 0.1]), 6
    samples = np.array(list(product(range(4), repeat=n)))
    weights, leads = chances[samples].prod(axis=1), values[samples]
    evidence = weights @ (2 - np.exp(-tilt * leads)).prod(axis=1)
    assert 1 < evidence <= 1 / weights[leads.sum(axis=1) <= 0].sum()


def test_the_betting_limit_against_a_root_finder():
    results = np.random.default_rng(1).beta(8, 2, 80)

    def excess(mean):
        return np.mean([np.prod(1 + stake * (results / mean - 1)) for stake in _STAKES]) - 100

    assert betting_limit(results, 0.01) == pytest.approx(
        optimize.brentq(excess, 0.5, 0.9), abs=1e-4
    )


def test_the_betting_limit_holds_on_every_sample_of_a_rare_failure():
    for chance in (0.02, 0.1, 0.5):
        failures = np.arange(41)
        limits = np.array([betting_limit(0.9 * (np.arange(40) >= k), 0.05) for k in failures])
        assert stats.binom.pmf(failures, 40, chance)[limits > 0.9 * (1 - chance)].sum() <= 0.05


def test_a_loss_gets_the_mirrored_limit():
    shares = DRAWS[:300, :5]
    loss = guaranteed(Results.from_scores(4 - 4 * shares, False, bounds=(0, 4)))
    assert loss == pytest.approx(4 - 4 * guaranteed(Results.from_scores(shares)), abs=1e-3)


@pytest.mark.parametrize(
    "results",
    [
        Results.from_scores(DRAWS[:, :2] - 0.5),
        Results.from_correct(DRAWS[:, :2] < 0.7, groups=np.arange(2000) // 5),
        Results.from_correct(DRAWS[:, :2] < 0.7, weights=DRAWS[:, 3]),
        Results.from_correct(DRAWS[:, :2] < 0.7, time=True),
        Results.from_correct(DRAWS[:, :2] < 0.7, runs=np.arange(2000) % 2),
        Results.from_predictions(DRAWS[:, :2], DRAWS[:, 3] < 0.5, "roc_auc"),
    ],
    ids=["unbounded", "groups", "weights", "time", "runs", "not a mean"],
)
def test_there_is_none_outside_the_proofs_conditions(results):
    assert guaranteed(results) is None


def test_a_search_that_climbed_has_one_only_from_fresh_examples():
    climb = Results.from_correct(np.linspace(0.5, 0.8, 40) > DRAWS[:400])
    assert audit(climb, rng=0).guaranteed is None
    found = audit(climb, fresh=Results.from_correct(DRAWS[400:500, 0] < 0.7), rng=0)
    assert found.guaranteed == found.interval[0]


def test_it_is_in_the_json_the_report_and_the_methods_sentence():
    found = audit(Results.from_correct(DRAWS[:400] < 0.7), rng=0)
    assert json.loads(json.dumps(found.to_dict()))["guaranteed"] == found.guaranteed
    assert found.to_html().count(f"at least {found.guaranteed:.1%}") == 2


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=20), st.floats(0, 0.6))
def test_two_values_with_the_same_moments_never_give_more_evidence(leads, tilt):
    values, shares = least_favourable_leads(np.mean(leads), np.var(leads))
    assert shares @ values == pytest.approx(np.mean(leads), abs=1e-9)
    least, actual = (np.log(2 - np.exp(-tilt * np.array(x))) for x in (values, leads))
    assert shares @ least <= actual.mean() + 1e-9
