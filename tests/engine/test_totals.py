import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from overpick._data.packed import PackedErrors
from overpick._engine import numpy_backend
from overpick._engine.ranking import Ranking
from overpick._engine.splits import Splits
from overpick._engine.totals import ties, totals, winners

BACKENDS = pytest.mark.parametrize("backend", ["numpy", "numba"])


def related_rows(rng, n_candidates, n_examples, rate):
    """Rows with every kind of parent: unrelated, near a centre, near the last row, and copies."""
    rows = rng.random((n_candidates, n_examples)) < rate
    centre = rows[0].copy()
    for index, kind in enumerate(rng.integers(7, size=n_candidates - 1), 1):
        if kind:
            parent = {1: rows[index - 1], 2: rows[rng.integers(index)]}.get(kind, centre)
            flips = {1: 2 / n_examples, 2: 0}.get(kind, 0.1)
            rows[index] = parent ^ (rng.random(n_examples) < flips)
    return rows


def check(rows, splits, backend, rng):
    """Compare totals, ties and winners with a direct count."""
    table, n = PackedErrors.from_rows(rows), len(rows)
    expected = (splits.flags().astype("f4") @ rows.T.astype("f4")).astype(int)
    counted = np.concatenate(list(totals(table, splits, backend=backend)))
    assert counted.dtype == np.int32
    np.testing.assert_array_equal(counted, expected)

    start, pairs = 0, []
    for block in ties(table, splits, backend=backend):
        least = expected[start : start + len(block.totals)].min(axis=1)
        np.testing.assert_array_equal(block.totals, least)
        pairs += [(start + split) * n + candidate for split, candidate in block.pairs()]
        start += len(least)
    is_least = expected == expected.min(axis=1, keepdims=True)
    np.testing.assert_array_equal(np.concatenate(pairs), np.flatnonzero(is_least))

    handicaps = rng.integers(min(9, rows.shape[1]) + 1, size=n) + rows.shape[1] // 2
    rankings = [Ranking(rng.permutation(n)), Ranking(rng.permutation(n), handicaps)]
    found = np.concatenate(list(winners(table, splits, rankings, backend=backend)), axis=2)
    for ranking, (picked, counts), extra in zip(rankings, found, (0, handicaps), strict=True):
        best = ((expected + extra) * n + ranking.order.argsort()).argmin(axis=1)
        np.testing.assert_array_equal(picked, best)
        np.testing.assert_array_equal(counts, expected[np.arange(len(best)), best])


@BACKENDS
@given(
    n_candidates=st.integers(1, 40),
    n_examples=st.integers(1, 300),
    n_splits=st.integers(1, 1100),
    rate=st.sampled_from([0, 0.02, 0.3, 0.5, 0.9, 1]),
    seed=st.integers(0, 2**32),
)
def test_against_a_direct_count(backend, n_candidates, n_examples, n_splits, rate, seed):
    rng = np.random.default_rng(seed)
    splits = Splits(seed, n_examples, rng.integers(n_examples + 1), n_splits)
    check(related_rows(rng, n_candidates, n_examples, rate), splits, backend, rng)


@BACKENDS
@pytest.mark.parametrize(
    ("n_candidates", "n_examples", "n_train", "n_splits", "rate"),
    [
        pytest.param(2501, 70, 35, 600, 0.3, id="several panels"),
        pytest.param(8000, 70, 35, 600, 0.3, id="more panels than blocks"),
        pytest.param(64, 64, 32, 512, 0.3, id="whole words"),
        pytest.param(1025, 65, 1, 513, 0.1, id="one past each edge, and most tie"),
        pytest.param(30, 4096, 2048, 520, 1.0, id="one full tile"),
        pytest.param(30, 4097, 3000, 520, 0.5, id="two tiles"),
        pytest.param(9, 140_000, 139_000, 20, 0.6, id="counts past 16 bits"),
        pytest.param(1, 255, 255, 3, 1.0, id="a count that fills its planes"),
        pytest.param(20, 100, 50, 40_000, 0.3, id="several tasks"),
    ],
)
def test_at_the_seams(backend, n_candidates, n_examples, n_train, n_splits, rate):
    rng = np.random.default_rng(0)
    rows = related_rows(rng, n_candidates, n_examples, rate)
    check(rows, Splits(1, n_examples, n_train, n_splits), backend, rng)


@pytest.mark.parametrize("n_splits", [1100, 4700], ids=["sharing panels", "sharing splits"])
def test_on_threads_against_a_direct_count(monkeypatch, n_splits):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(3), raising=False)
    monkeypatch.setattr("overpick._engine.bitsliced_backend._FEWEST_THREADED_CELLS", 0)
    monkeypatch.setattr("overpick._engine.bitsliced_backend._PANEL_ROWS", (1, 64))
    rng = np.random.default_rng(0)
    check(related_rows(rng, 520, 4200, 0.3), Splits(1, 4200, 2000, n_splits), "numba", rng)


def test_numpy_on_a_table_too_large_to_unpack(monkeypatch):
    monkeypatch.setattr(numpy_backend, "_UNPACKED_CELLS", 0)
    monkeypatch.setattr(numpy_backend, "_TILE", 64)
    rng = np.random.default_rng(0)
    check(related_rows(rng, 150, 200, 0.3), Splits(1, 200, 80, 300), "numpy", rng)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", ["C", "F"])
def test_real_values_against_a_direct_sum(dtype, order):
    values = np.random.default_rng(0).normal(size=(5000, 7)).astype(dtype, order=order)
    splits = Splits(2, 5000, 2500, 600)
    sums = np.concatenate(list(totals(values, splits, backend="numba")))
    assert sums.dtype == dtype
    expected = [values[train].sum(axis=0, dtype=float) for train in splits.flags()]
    np.testing.assert_allclose(sums, expected, rtol=0, atol=5000 * np.finfo(dtype).eps)


def test_splits_of_another_size_are_refused():
    with pytest.raises(ValueError, match="Splits of 5 examples"):
        totals(PackedErrors.from_rows(np.eye(200, dtype=bool)), Splits(0, 5, 2, 1), backend="numba")
