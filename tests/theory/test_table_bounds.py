import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from splitting import TIES, table_of, tables

from overpick import InputError, Results, bounds, exact, families, overfitting
from overpick._theory.hypergeometric import binomial, count_at_most

UNIFORM = [
    bounds.vc_type,
    bounds.union,
    bounds.covering,
    bounds.connectivity,
    bounds.similarity,
    bounds.tree,
]
ALL = [
    *UNIFORM,
    bounds.splitting_connectivity,
    bounds.sokolov,
    bounds.splitting_connectivity_sokolov,
]


@settings(max_examples=30)
@given(tables(most_examples=14), st.sampled_from(TIES))
def test_every_bound_is_at_or_above_the_exact_value(table, ties):
    rows, n_train, _ = table
    results, options = (
        table_of(rows),
        {"epsilon": np.arange(9) / 8, "n_train": n_train},
    )
    worst = overfitting(results, **options, method="exact").probability
    uniform = overfitting(results, **options, method="exact", uniform=True).probability
    ruled = overfitting(results, **options, method="exact", ties=ties).probability
    for bound in ALL:
        values = bound(results, **options)
        assert (values >= (uniform if bound in UNIFORM else worst)).all(), bound
        assert (values <= bounds.vc_type(results, **options) + 1e-12).all(), bound
        assert (bound(results, **options, selectable=True, ties=ties) >= ruled).all(), bound


@given(tables(most_examples=14))
def test_against_their_formulas(table):
    rows, n_train, epsilon = table
    n, errors = rows.shape[1], {frozenset(np.flatnonzero(row)) for row in rows}
    expected = dict.fromkeys(
        ["connectivity", "splitting_connectivity", "sokolov", "splitting_connectivity_sokolov"], 0
    )
    for a in errors:
        m, z = len(a), math.floor(Fraction(n_train, n) * (len(a) - epsilon * (n - n_train)))
        u, w = (sum(len(a ^ b) == 1 and len(b) == m + sign for b in errors) for sign in (1, -1))
        r = len(set().union(*(a - b for b in errors if b < a)))
        rival = min(
            sum(
                binomial(len(a - b), t)
                * count_at_most(n - u - len(a - b), n_train - u - t, len(a & b), z - t)
                for t in range(len(b - a) + 1)
            )
            for b in errors
        )
        neighbours, sc = (count_at_most(n - u - x, n_train - u, m - x, z) for x in (w, r))
        for name, term in zip(expected, (neighbours, sc, rival, min(sc, rival)), strict=True):
            expected[name] += Fraction(term, math.comb(n, n_train))
    expected["vc_type"] = len(errors) * max(
        exact.one_classifier(n, m, epsilon, n_train=n_train) for m in range(n + 1)
    )
    for name, value in expected.items():
        found = getattr(bounds, name)(table_of(rows), epsilon, n_train=n_train)
        assert found == pytest.approx(float(value), abs=1e-12), name


@given(tables())
def test_the_tree_of_two_classifiers_is_their_uniform_probability(table):
    rows, n_train, epsilon = table
    pair, options = table_of(rows[:2]), {"epsilon": epsilon, "n_train": n_train}
    expected = overfitting(pair, **options, uniform=True).probability
    assert bounds.tree(pair, **options) == pytest.approx(expected)
    assert bounds.similarity(pair, **options) == pytest.approx(expected)


def test_published_values_in_the_standard_setting(reference):
    chain = families.monotone_chain(200, 10, 30)
    assert bounds.tree(chain) == pytest.approx(0.9103, abs=5e-5)
    assert overfitting(chain, uniform=True).probability == pytest.approx(0.4094, abs=5e-5)
    case = reference["closed_form"]["threshold_chain"][0]
    chain = families.threshold_chain(list(map(int, case["labels"])))
    found = {rung.name: rung.value for rung in bounds.ladder(chain).rungs}
    expected = {
        "sokolov": 0.6724,
        "splitting_connectivity_sokolov": 0.6241,
        "connectivity": 14.79,
        "uniform": 0.9320,
    }
    assert {name: float(f"{found[name]:.4g}") for name in expected} == expected


def test_covering_pays_for_the_smaller_part_of_a_split():
    # Dividing the radius by n_train, as printed, would claim 1/2 for an event that is certain.
    star = families.unit_neighbourhood(4, 0, 4)
    assert overfitting(star, 1, n_train=3).fraction == 1
    assert bounds.covering(star, 1, n_train=3, radius=1) == pytest.approx(1)


def test_covering_chooses_the_best_radius():
    chain = families.nonsplit_chain(400, 60, 150, rng=0)
    each = [bounds.covering(chain, 0.15, radius=radius) for radius in range(100)]
    assert bounds.covering(chain, 0.15) == min(each) < each[0]
    assert each[0] == pytest.approx(bounds.union(chain, 0.15))


def test_sills_formula_is_no_guarantee():
    chain = families.monotone_chain(200, 50, 9)
    assert bounds.sill_estimate(chain) == pytest.approx(0.1140, abs=1e-4)
    assert overfitting(chain).probability == pytest.approx(0.2777, abs=1e-4)
    with pytest.raises(InputError, match="guarantees nothing"):
        bounds.invert(bounds.sill_estimate, chain)
    assert "sill_estimate" not in [rung.name for rung in bounds.ladder(chain).rungs]


@pytest.mark.parametrize("bound", ALL)
def test_inversion_finds_the_step_at_which_the_bound_crosses(bound):
    results = families.split_chain(50, 8, 20, rng=3)
    epsilon = bounds.invert(bound, results, confidence_level=0.9, n_train=30)
    just_below, at = bound(results, [epsilon - 1.5 / 60, epsilon], n_train=30)
    assert just_below > 0.1 >= at
    assert bounds.invert(bound.__name__, results, confidence_level=0.9, n_train=30) == epsilon


def test_inversion_says_when_no_gap_is_enough():
    assert bounds.invert("union", families.full_layer(6, 3)) == math.inf


def test_the_ladder_descends_and_its_factors_multiply_up():
    ladder = bounds.ladder(
        families.split_chain(60, 10, 40, rng=1), 0.1, selectable=True, confidence_level=0.95, rng=0
    )
    names, values = zip(*((rung.name, rung.value) for rung in ladder.rungs), strict=True)
    assert (names[0], names[-1]) == ("vc_type", "probability")
    assert set(names) == {
        "selectable",
        "uniform",
        "probability",
        *(bound.__name__ for bound in ALL),
    }
    assert all(above >= below - 1e-9 for above, below in combinations(values, 2))
    assert math.prod(rung.factor for rung in ladder.rungs[:-1]) == pytest.approx(
        ladder.overestimate
    )
    assert ladder.rungs[0].guaranteed_epsilon > 0.1


def test_the_ladder_leaves_out_what_a_large_table_makes_slow():
    errors = np.random.default_rng(0).random((64, 50_000)) < 0.3
    ladder = bounds.ladder(Results.from_errors(errors), n_splits=10, rng=0, backend="numpy")
    assert "tree" in ladder.skipped
    assert "union" in [rung.name for rung in ladder.rungs]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epsilon": 5}, "epsilon"),
        ({"n_train": 10}, "n_train"),
        ({"selectable": "no"}, "selectable"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        bounds.union(families.monotone_chain(10, 2, 3), **options)
