import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from overpick import InputError, Results
from overpick._data.access import packed_errors
from overpick._data.packed import PackedErrors

COLUMNS = {"a": [1, 0, 1, 1], "b": [0, 0, 1, None]}


@given(st.integers(1, 200), st.integers(1, 40), st.sampled_from("CF"), st.sampled_from("?Bilfd"))
def test_any_array_gives_its_column_means(n_examples, n_candidates, order, dtype):
    correct = np.random.default_rng(n_examples).random((n_examples, n_candidates)) < 0.7
    results = Results.from_correct(correct.astype(dtype, order=order))
    opposite = Results.from_errors((~correct).astype(dtype, order=order))
    assert (results.scores == correct.mean(axis=0)).all()
    assert (packed_errors(results).unpack() == ~correct.T).all()
    assert (packed_errors(opposite).words == packed_errors(results).words).all()


def test_bit_distances_and_copies():
    bits = PackedErrors.from_rows(np.array([[1, 0, 1], [0, 0, 1], [1, 0, 1]], bool))
    assert bits.distances(0).tolist() == [0, 1, 0]
    assert bits.first_copies().tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "frame",
    [dict, pd.DataFrame, pl.DataFrame, pa.table, lambda c: pd.DataFrame(c).astype("boolean")],
)
def test_frames_keep_names_and_gaps(frame):
    results = Results.from_correct(frame(COLUMNS))
    assert results.names == ("a", "b")
    assert results.scores == pytest.approx([3 / 4, 1 / 3])


def test_repeated_names_are_told_apart():
    frame = pd.DataFrame([[1, 0, 1, 0]], columns=["a", "a", "a#2", "a"])
    assert Results.from_correct(frame).names == ("a", "a#3", "a#2", "a#4")


def test_an_integer_is_a_position_where_it_can_be():
    results = Results.from_correct(pd.DataFrame([[1, 0, 1]], columns=[2, 10, 0]))
    assert [results.index(candidate) for candidate in (2, "2", 0, 10)] == [2, 0, 0, 1]


def test_later_changes_to_the_input_do_not_reach_the_results():
    table = np.array([[0.5], [0.25]])
    results = Results.from_scores(table)
    table[:] = 0
    assert results.scores == [0.375]


def test_repeats_are_averaged_within_an_example():
    results = Results.from_correct([1, 1, 0, np.nan, 0], examples=["x", "x", "x", "x", "y"])
    assert (results.n_examples, results.examples) == (2, ("x", "y"))
    assert results.scores == pytest.approx([1 / 3])


def test_missing_chooses_outright():
    assert Results.from_correct(COLUMNS, missing="wrong").scores.tolist() == [0.75, 0.25]
    assert Results.from_correct(COLUMNS, missing="drop").scores == pytest.approx([2 / 3, 1 / 3])


def test_dropping_gaps_spares_examples_that_only_a_cancelled_run_lacks():
    table = {"full": [1, 0, 1, 1], "cancelled": [1, None, None, None]}
    assert Results.from_correct(table, missing="drop").n_examples == 4


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ([], {}, "empty"),
        (pd.DataFrame({"a": []}), {}, "empty"),
        ([[1, 0], [1]], {}, "row 1 .* has 1 cells"),
        ([[1, 0], [1, 2]], {}, "Row 1 .* candidate '1': 2 is neither"),
        ([[1, -1]], {}, "-1 is neither"),
        (pd.DataFrame({"text": ["q1"], "a": [1]}), {}, "candidate 'text': 'q1'"),
        ([[np.nan]], {}, "no result"),
        ("results.csv", {}, "overpick.read"),
        ([1, 0], {"groups": [1]}, "groups must hold one value"),
        ([1, 0], {"groups": [1, None]}, "no value at position 1"),
        ([1, 0], {"weights": [1, -1]}, "not negative"),
        ([1, 0], {"examples": [1, 1], "groups": [1, 2]}, "two groups"),
        ([1, 0], {"missing": "zero"}, "wrong, drop"),
    ],
)
def test_bad_tables_are_refused_with_the_place(table, options, message):
    with pytest.raises(InputError, match=message):
        Results.from_correct(table, **options)


@pytest.mark.parametrize(
    ("results", "message"),
    [
        (Results.from_correct(COLUMNS), "has gaps"),
        (Results.from_scores([0.5, 1]), "other values"),
        (Results.from_correct([0, 1], weights=[1, 2]), "weights"),
    ],
)
def test_the_theory_says_what_it_cannot_take(results, message):
    with pytest.raises(InputError, match=message):
        packed_errors(results)
