from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from splitting import TIES, picks, rows_of, table_of, tables

from overpick import InputError, families, overfitting
from overpick._data.access import packed_errors
from overpick._engine import compiling
from overpick._theory import geometry


def counts_of(results):
    return packed_errors(results).counts


def test_balls_slices_and_layers_against_their_definitions():
    centre, cube = np.array([1, 1, 1, 0, 0, 0, 0]), list(map(list, product((0, 1), repeat=7)))
    ball = [row for row in cube if (row != centre).sum() <= 4]
    assert sorted(rows_of(families.hamming_ball(7, 3, 4))) == ball
    assert sorted(rows_of(families.central_slice(7, 3, 4))) == [r for r in ball if sum(r) == 3]
    assert sorted(rows_of(families.full_layer(7, 3))) == [r for r in cube if sum(r) == 3]
    assert families.central_slice(50, 10, 4).n_candidates == 35_501  # Frei and Tolstikhin 2013


def test_thresholds_predict_one_from_their_position_on():
    assert rows_of(families.threshold_chain([0, 1, 0])) == [
        [1, 0, 1],
        [0, 0, 1],
        [0, 1, 1],
        [0, 1, 0],
    ]


def test_random_chains_and_their_nonchains():
    split, nonsplit = (
        make(200, 10, 2000, rng=1) for make in (families.split_chain, families.nonsplit_chain)
    )
    assert counts_of(nonsplit).tolist() == [10, 11] * 1000
    assert counts_of(split)[0] == 10
    assert counts_of(split)[1000:].mean() == pytest.approx(100, abs=10)
    for chain in (split, nonsplit):
        shuffled = families.nonchain(chain, rng=2)
        assert families.describe(chain).is_chain
        assert families.describe(shuffled).n_edges == 0
        assert (counts_of(shuffled) == counts_of(chain)).all()
    assert rows_of(families.split_chain(200, 10, 2000, rng=1)) == rows_of(split)


@given(tables(most_examples=6))
def test_description_against_pairwise_comparison(table):
    rows = table[0]
    apart = (rows[:, None] != rows).sum(axis=2)
    kept = [a for a in range(len(rows)) if apart[a, :a].all()]
    edges = {
        (a, b) for a, b in product(kept, kept) if apart[a, b] == 1 and sum(rows[a]) < sum(rows[b])
    }
    joined = np.linalg.matrix_power(apart[np.ix_(kept, kept)] <= 1, len(kept))
    found = families.describe(table_of(rows))
    assert (families.distances(table_of(rows)) == apart).all()
    assert (found.candidates.tolist(), found.shatter_coefficient) == (kept, len(kept))
    assert found.shatter_profile == Counter(rows[kept].sum(axis=1).tolist())
    assert set(map(tuple, found.edges.tolist())) == edges
    assert ((found.components[:, None] == found.components) == joined).all()
    assert found.is_connected == joined.all()
    assert found.mean_distance == pytest.approx(
        np.mean([apart[pair] for pair in combinations(kept, 2)] or 0)
    )


@pytest.mark.parametrize("shape", [(70, 700), (701, 70), (1, 5), (131, 1600)])
@pytest.mark.parametrize(("compiled", "most_cells"), [(True, 1), (False, 1), (False, 2**24)])
def test_each_way_to_find_distances_against_numpy(shape, compiled, most_cells, monkeypatch):
    rows = np.random.default_rng(0).random(shape) < 0.4
    monkeypatch.setattr(geometry, "_is_worth_compiling", lambda *_: compiled)
    monkeypatch.setattr(geometry, "_CELLS_AT_ONCE", most_cells)
    apart = (rows[:, None] != rows).sum(axis=2)
    assert (families.distances(table_of(rows)) == apart).all()
    assert (geometry.distances_from(packed_errors(table_of(rows)))(shape[0] - 1) == apart[-1]).all()
    assert not compiling.has_failed.is_set()  # or NumPy would have answered for the kernels


def test_chains_are_known_in_any_order():
    shuffled = families.threshold_chain([0, 1, 1, 0, 1]).take([3, 0, 5, 1, 4, 2])
    kinds = [
        (found.is_chain, found.is_threshold_chain)
        for found in map(
            families.describe,
            [
                shuffled,
                shuffled.take([0, 1, 2]),
                families.split_chain(5, 1, 30, rng=0),
                families.monotone_grid(9, 1, 2, 2),
            ],
        )
    ]
    assert kinds == [(True, True), (False, True), (True, False), (False, False)]


@settings(max_examples=100)
@given(tables(most_examples=10), st.sampled_from(TIES))
def test_selectable_against_enumeration(table, ties):
    rows, n_train = table[0].tolist(), table[1]
    splits = combinations(range(len(rows[0])), n_train)
    expected = {rows.index(rows[a]) for train in splits for a in picks(rows, train, ties)}
    found = families.describe(table_of(rows), selectable=True, n_train=n_train, ties=ties)
    assert (found.candidates.tolist(), found.n_undecided) == (sorted(expected), 0)


def test_a_classifier_that_beats_each_rival_but_never_all_is_not_selectable():
    rows = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]]
    found = families.describe(table_of(rows), selectable=True, n_train=2)
    assert found.candidates.tolist() == [0, 1, 2]


@pytest.mark.parametrize("ties", ["pessimistic", "random"])
def test_prefixes_equal_separate_runs_on_the_same_splits(ties):
    results = families.nonchain(families.split_chain(80, 20, 12, rng=0), rng=0).take(
        range(11, -1, -1)
    )
    options = {"ties": ties, "n_splits": 500, "rng": 5}
    found = families.prefixes(results, 0.1, **options)
    for size in (1, 5, 12):
        alone = overfitting(results.take(range(size)), 0.1, method="sample", **options)
        for name in ("probability", "shatter_coefficient", "shatter_coefficient_best"):
            assert getattr(found, name)[size - 1] == pytest.approx(getattr(alone, name))


def test_a_prefix_that_cannot_overfit_alone_has_no_coefficient():
    found = families.prefixes(families.monotone_chain(200, 4, 1), rng=0).to_dict()
    assert found["shatter_coefficient_best"] == [None, None]
    assert found["shatter_coefficient"][1] > 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: families.full_layer(200, 100), "too large"),
        (lambda: families.hamming_ball(10**6, 10**5, 10**5), "too large"),
        (lambda: families.monotone_grid(10**6, 0, 1, 10**5), "too large"),
        (lambda: families.split_chain(10**6, 5, 10**6), "too large"),
        (lambda: families.nonsplit_chain(5, 5, 3), "6 different examples"),
        (lambda: families.threshold_chain([0, 2]), "each 0 or 1"),
        (lambda: families.threshold_chain("0101"), "each 0 or 1"),
        (lambda: families.nonchain([[0, 1]]), "must be a Results"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
