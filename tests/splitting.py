"""The theory's quantities by listing every split, and small tables to try them on."""

from fractions import Fraction
from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from overpick import Results
from overpick._data.access import packed_errors

TIES = ("pessimistic", "optimistic", "first", "random")


def picks(rows, train, ties):
    """The classifiers that share the pick on one training set."""
    errors = [sum(row[i] for i in train) for row in rows]
    tied = [a for a, count in enumerate(errors) if count == min(errors)]
    sign = {"pessimistic": -1, "optimistic": 1, "first": 0}.get(ties)
    return tied if sign is None else [min(tied, key=lambda a: sign * sum(rows[a]))]


def rates(row, train):
    wrong = sum(row[i] for i in train)
    return Fraction(wrong, len(train)), Fraction(sum(row) - wrong, len(row) - len(train))


def enumerated(rows, n_train, epsilon, ties="pessimistic"):
    """Q, the uniform probability, and the pick's mean training and test error rates."""
    rows = np.asarray(rows, int).tolist()
    splits = list(combinations(range(len(rows[0])), n_train))
    totals = np.zeros(4, object)
    for train in splits:
        each = [rates(row, train) for row in rows]
        overfits = [test - seen >= epsilon for seen, test in each]
        picked = picks(rows, train, ties)
        for a in picked:
            totals += np.array([overfits[a], any(overfits), *each[a]]) * Fraction(1, len(picked))
    return tuple(totals / len(splits))


def table_of(rows):
    return Results.from_errors(np.transpose(rows))


def rows_of(results):
    return packed_errors(results).unpack().astype(int).tolist()


@st.composite
def tables(draw, kinds=("random", "walk", "thresholds"), most_examples=8):
    """Rows of errors, in any order and perhaps repeated; a training size; an epsilon."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_examples, n_rows = int(rng.integers(2, most_examples + 1)), int(rng.integers(1, 9))
    start = rng.random(n_examples) < rng.uniform(0.1, 0.7)
    kind = draw(st.sampled_from(kinds))
    if kind == "random":
        rows = rng.random((n_rows, n_examples)) < rng.uniform(0.1, 0.7)
    elif kind == "walk":
        steps = np.eye(n_examples, dtype=int)[rng.integers(n_examples, size=n_rows)]
        rows = start ^ (steps.cumsum(axis=0) % 2 == 1)
    else:
        rows = start ^ (np.arange(n_rows)[:, None] > rng.integers(n_rows + 1, size=n_examples))
    n_train = int(rng.integers(1, n_examples))
    scale = n_train * (n_examples - n_train)
    epsilon = Fraction(int(rng.integers(0, scale + 1) * rng.uniform(0.3, 1.1)), scale)
    return rng.permutation(rows).astype(int), n_train, min(epsilon, 1)
