from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from splitting import TIES, enumerated, table_of, tables

from overpick import InputError, Results, bounds, exact, families, overfitting
from overpick._data.access import packed_errors
from overpick._theory.exact.blocks import Blocks
from overpick._theory.exact.lattice import Lattice
from overpick._theory.exact.planning import ExactPlan
from overpick._theory.exact.selection_rule import SelectionRule
from overpick._theory.exact.weights import Weights
from overpick._theory.problem import OverfittingProblem

ALGORITHMS = {"blocks": Blocks.of, "lattice": lambda contest: Lattice.of(contest, 2)}


def solved(algorithm, results, epsilon, *, floats=False, uniform=False, **options):
    """Run one algorithm in one arithmetic, whichever would be quickest."""
    problem = OverfittingProblem.of(packed_errors(results), epsilon, **options)
    contests = [SelectionRule.for_fewest_errors(problem), SelectionRule.for_widest_gap(problem)][
        : 1 + uniform
    ]
    weights = Weights.floats(problem, 1e-15) if floats else Weights(problem)
    return ExactPlan(problem, weights, 0, tuple(map(ALGORITHMS[algorithm], contests))).run()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("ties", TIES)
@given(data=st.data())
def test_against_enumeration(algorithm, ties, data):
    rows, n_train, epsilon = data.draw(
        tables(["thresholds"]) if algorithm == "lattice" else tables()
    )
    q, any_overfits, train, test = enumerated(rows, n_train, epsilon, ties)
    for uniform, expected in ((False, q), (True, any_overfits)):
        for floats in (False, True):
            options = {"n_train": n_train, "ties": ties, "uniform": uniform, "floats": floats}
            found = solved(algorithm, table_of(rows), epsilon, **options)
            assert found.fraction == (None if floats else expected)
            numbers = found.probability, found.mean_train_error, found.mean_test_error
            assert numbers == pytest.approx([float(x) for x in (expected, train, test)], abs=1e-13)


def test_reference_cases(reference):
    for case in reference["cases"]:
        results = table_of([list(map(int, row)) for row in case["errors"]])
        options = {"epsilon": Fraction(case["eps"]), "n_train": case["l"]}
        found = {ties: overfitting(results, **options, ties=ties, method="exact") for ties in TIES}
        assert {ties: str(each.fraction) for ties, each in found.items()} == case["q_by_tie"]
        assert str(overfitting(results, **options, uniform=True).fraction) == case["q_uniform"]
        for key in ("mean_train_error", "mean_test_error"):
            assert getattr(found[case["tie"]], key) == float(Fraction(case[key]))
        assert str(bounds.union(results, **options, as_fraction=True)) == case["union_bound"]
        assert (
            str(bounds.splitting_connectivity(results, **options, as_fraction=True))
            == case["sc_bound"]
        )


def test_reference_threshold_chains_in_any_order(reference):
    for case in reference["closed_form"]["threshold_chain"]:
        chain = families.threshold_chain(list(map(int, case["labels"])))
        shuffled = chain.take(np.random.default_rng(0).permutation(chain.n_candidates))
        options = {"epsilon": Fraction(case["eps"]), "n_train": case["l"]}
        assert str(overfitting(shuffled, **options).fraction) == case["q"]
        assert (
            str(overfitting(shuffled, **options, ties="optimistic").fraction)
            == case["q_optimistic"]
        )
        assert str(overfitting(chain, **options, ties="first").fraction) == case["q_first"]
        assert str(bounds.union(shuffled, **options, as_fraction=True)) == case["union_bound"]
        assert (
            str(bounds.splitting_connectivity(shuffled, **options, as_fraction=True))
            == case["sc_bound"]
        )


def test_reference_shatter_coefficients(reference):
    for case in reference["closed_form"]["two_classifiers"]:
        pair = families.two_classifiers(case["L"], case["m0"], case["m1"], case["m2"])
        found = overfitting(pair, Fraction(case["eps"]), n_train=case["l"])
        assert str(found.fraction) == case["q"]
        assert found.shatter_coefficient == pytest.approx(case["elsc_float"], abs=1e-10)
        assert found.shatter_coefficient_best == pytest.approx(case["elsc_bar_float"], abs=1e-10)


@given(tables(most_examples=13))
def test_the_ordering_of_rules_and_bounds(table):
    rows, n_train, epsilon = table
    results, options = table_of(rows), {"epsilon": epsilon, "n_train": n_train}
    q = {ties: overfitting(results, **options, ties=ties).fraction for ties in TIES}
    for between in ("first", "random"):
        values = [
            exact.one_classifier(rows.shape[1], rows.sum(axis=1).min(), **options),
            q["optimistic"],
            q[between],
            q["pessimistic"],
            overfitting(results, **options, uniform=True).fraction,
            bounds.union(results, **options, as_fraction=True),
            bounds.vc_type(results, **options, as_fraction=True),
        ]
        assert values == sorted(values)


@given(tables(most_examples=13))
def test_on_one_level_every_rule_gives_the_uniform_probability(table):
    rows, n_train, epsilon = table
    level = families.nonchain(table_of(rows[[0] * 6]), rng=0)
    values = {overfitting(level, epsilon, n_train=n_train, ties=ties).fraction for ties in TIES}
    assert values == {overfitting(level, epsilon, n_train=n_train, uniform=True).fraction}


@pytest.mark.parametrize("ties", ["pessimistic", "random"])
@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("unimodal_chain", (90, 12, 15)),
        ("monotone_grid", (400, 30, 4, 4)),
        ("two_classifiers", (200, 20, 50, 45)),
    ],
)
def test_tables_agree_with_closed_forms(name, sizes, ties):
    epsilons = [0.05, 0, 0.2]
    found = overfitting(getattr(families, name)(*sizes), epsilons, ties=ties, method="exact")
    assert found.fraction == tuple(getattr(exact, name)(*sizes, e, ties=ties) for e in epsilons)


def test_a_million_constant_examples_cost_nothing():
    sizes = 10**6, 100_000, 3, 3
    found = overfitting(families.monotone_grid(*sizes), 0.001)
    assert (found.exact, found.fraction) == (True, None)
    assert found.probability == pytest.approx(exact.monotone_grid(*sizes, 0.001, as_float=True))


@pytest.mark.parametrize("uniform", [False, True])
@settings(max_examples=2)
@given(st.integers(0, 99))
def test_long_chains_in_floats_against_fractions(uniform, seed):
    chain = families.threshold_chain(
        np.random.default_rng(seed).random(130) < np.linspace(0.3, 0.7, 130)
    )
    options = {"n_train": 90, "uniform": uniform}
    expected = solved("lattice", chain, [0.05, 0.6], **options).probability
    found = solved("lattice", chain, [0.05, 0.6], **options, floats=True).probability
    assert found == pytest.approx(expected, rel=1e-10, abs=0)


def test_many_tied_copies_in_floats_against_blocks():
    chain = families.threshold_chain([0, 1] * 5).take(np.arange(11).repeat(20))
    found = solved("lattice", chain, 0.3, ties="random", floats=True).probability
    assert found == pytest.approx(
        solved("blocks", chain, 0.3, ties="random").probability, rel=1e-12
    )


def test_auto_samples_and_exact_refuses_a_table_without_structure():
    results = Results.from_errors(np.random.default_rng(1).random((300, 40)) < 0.3)
    found = overfitting(results, n_splits=100, rng=0)
    assert (found.exact, found.fraction, found.n_splits) == (False, None, 100)
    with pytest.raises(InputError, match=r"would take over 10\^\d+ years.*sample"):
        overfitting(results, method="exact")
