import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare, hypergeom

from overpick import InputError
from overpick._data.packed import PackedErrors
from overpick._engine.splits import Splits
from overpick._engine.totals import totals


def splitmix(state):
    """The published generator, in Python's integers."""
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        yield z ^ z >> 31


def draw_slowly(seed, index, n, n_train, q, b):
    """One split as an integer, one draw at a time; and how many positions were rejected."""
    origin = next(splitmix(seed))
    stream = splitmix(next(splitmix(origin + (index - 1) * 0x9E3779B97F4A7C15)))
    mask, n_rejected = -(q >> b), 0
    for digit in range(b):
        random = int.from_bytes(np.fromiter(stream, "<u8", -(-n // 64)).tobytes(), "little")
        mask = mask | random if q >> digit & 1 else mask & random
    mask &= (1 << n) - 1
    octets, excess = bytearray(mask.to_bytes(n // 8 + 1, "little")), mask.bit_count() - n_train
    while excess:
        position, rest = divmod((next(stream) >> 32) * n, 2**32)
        if rest < 2**32 % n:
            n_rejected += 1
        elif octets[position // 8] >> position % 8 & 1 == (excess > 0):
            octets[position // 8] ^= 1 << position % 8
            excess -= 1 if excess > 0 else -1
    return int.from_bytes(octets, "little"), n_rejected


@st.composite
def any_splits(draw):
    n = draw(st.integers(1, 300))
    return Splits(draw(st.integers(0, 2**64 - 1)), n, draw(st.integers(0, n)), 10**12)


def test_the_oracle_gives_splitmix64s_published_values():
    assert next(splitmix(0)) == 0xE220A8397B1DCDAF


@given(any_splits(), st.integers(0, 10**12 - 5))
def test_masks_against_drawing_one_position_at_a_time(splits, start):
    for index, words in enumerate(splits.masks(start, start + 5), start):
        mask, _ = draw_slowly(splits.seed, index, splits.n_examples, splits.n_train, *splits.share)
        assert int.from_bytes(words.tobytes(), "little") == mask
        assert mask.bit_count() == splits.n_train


def test_both_back_ends_reject_the_positions_that_would_bias_a_long_split():
    n = 1_000_001
    splits = Splits(5, n, n // 2, 12)
    masks, rejected = zip(*(draw_slowly(5, i, n, n // 2, 1, 1) for i in range(12)), strict=True)
    assert sum(rejected) > 0
    assert [int.from_bytes(row.tobytes(), "little") for row in splits.masks()] == list(masks)
    (overlaps,) = totals(PackedErrors(splits.masks(), n), splits, backend="numba")
    assert (overlaps.diagonal() == n // 2).all()


@pytest.mark.parametrize(
    ("n", "n_train"), [(2, 1), (8, 4), (9, 3), (11, 9), (12, 5), (64, 1), (65, 63), (130, 2)]
)
def test_every_training_set_is_equally_likely(n, n_train):
    counts = Counter(map(bytes, Splits(7, n, n_train, 150_000).masks()))
    assert len(counts) == math.comb(n, n_train)
    assert chisquare(list(counts.values())).pvalue > 1e-4


@pytest.mark.parametrize(("n", "n_train"), [(500, 250), (1000, 667), (5000, 500)])
def test_overlaps_follow_the_hypergeometric_law(n, n_train):
    flags = Splits(11, n, n_train, 10_000).flags()
    with_the_end = flags[:, -n_train:].sum(axis=1)
    with_the_next_split = (flags[::2] & flags[1::2]).sum(axis=1)
    law = hypergeom(n, n_train, n_train)
    edges = np.unique(law.ppf(np.linspace(0.02, 0.98, 12)))
    shares = np.diff([0, *law.cdf(edges), 1])
    for overlaps in (with_the_end, with_the_next_split):
        counts = np.bincount(edges.searchsorted(overlaps))
        assert chisquare(counts, shares * len(overlaps)).pvalue > 1e-4


def test_a_split_does_not_depend_on_the_range_asked_for():
    whole = Splits(3, 77, 30, 1000).flags()
    assert (Splits(3, 77, 30, 400).flags(123, 999) == whole[123:400]).all()
    assert (Splits(4, 77, 30, 1000).flags() != whole).any()


def test_the_stream_stays_as_it_is():
    shares = [Splits(0, 10_000, n_train, 1).share for n_train in (1, 1000, 5000, 6667, 9999)]
    assert shares == [(0, 0), (3, 5), (1, 1), (11, 4), (1, 0)]


@pytest.mark.parametrize("sizes", [(10, 11, 5), (10, 5, 0), (10, 5, 2.5), (10, 5, 10**13)])
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(InputError, match="must be a whole number"):
        Splits(0, *sizes)
