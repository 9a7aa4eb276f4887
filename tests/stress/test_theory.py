"""Degenerate and malformed input gets a sound answer or a clear refusal from all of the theory."""

import dataclasses
import inspect
import json
import math
import re
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from splitting import TIES, enumerated, table_of
from stress.theory_calls import CALLS, variations

from overpick import Results, bounds, exact, families, overfitting, vc
from overpick._theory.table_bounds.api import BOUNDS
from overpick._util.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def holds_nan(value):
    if dataclasses.is_dataclass(value) and not isinstance(value, Results):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, tuple | list):
        return any(map(holds_nan, value))
    return isinstance(value, float | np.ndarray) and bool(np.any(value != value))


def test_every_public_function_has_a_call():
    public = {
        getattr(home, name) for home in (bounds, exact, families, vc) for name in home.__all__
    }
    assert set(filter(inspect.isfunction, public)) <= {function for function, *_ in CALLS}


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call[0].__name__)
def test_any_odd_argument_is_answered_or_refused(call):
    function, arguments, options = call
    assert not holds_nan(function(*arguments, **options))
    for odd_arguments, odd_options in variations(arguments, options):
        with suppress(InputError):
            assert not holds_nan(function(*odd_arguments, **odd_options))


@st.composite
def degenerate_tables(draw):
    """Copies and opposites of one row, among rows that are all right or all wrong."""
    row = np.array(draw(st.lists(st.booleans(), min_size=2, max_size=7)))
    rows = st.sampled_from([row, ~row, row[::-1], row & False, row | True])
    return np.array(draw(st.lists(rows, min_size=1, max_size=5)), int)


@given(degenerate_tables(), st.sampled_from([1, -1]), st.sampled_from(TIES), st.data())
def test_degenerate_tables_against_enumeration(rows, end, ties, data):
    n_train, results = end % rows.shape[1], table_of(rows)
    epsilon = data.draw(st.sampled_from([0, 1, Fraction(1, 10**30), Fraction(1, 2)]))
    picked, uniform, *_ = enumerated(rows, n_train, epsilon, ties)
    assert overfitting(results, epsilon, n_train=n_train, ties=ties).fraction == picked
    for rung in bounds.ladder(results, epsilon, n_train=n_train, ties=ties).rungs:
        if rung.name in BOUNDS:
            assert rung.value >= (uniform if rung.is_uniform else picked), rung.name


@given(
    st.sampled_from([1, 2, 10**9, 10**12]),
    st.sampled_from([0, 1e-9, 0.5, 1]),
    st.sampled_from([1, 10**9, 2**5000]),
    st.sampled_from([0.4, 1e-300]),
)
def test_bounds_keep_their_order_at_the_extremes(n, rate, size, delta):
    case, slack = (int(rate * n), n, size), 1 + 1e-9
    tail, kl = (bounds.occam(*case, delta=delta, form=form) for form in ("binomial", "kl"))
    assert case[0] / n <= tail <= kl * slack <= bounds.finite_class(*case, delta=delta) * slack**2
    if not case[0]:
        assert tail == pytest.approx(-math.expm1((math.log(delta) - math.log(size)) / n))
    assert case[0] / n <= bounds.tail_inversion(case[0], n, 10, delta=delta) <= 1


def test_a_class_that_was_written_or_passed_wrongly_is_refused():
    class Careless(vc.HypothesisClass):
        def solve(self, points, labels):
            return None

        def dimension(self):
            return 3

    for call in (lambda: Careless().growth(5), lambda: bounds.vc_bound(1, 9, Careless())):
        with pytest.raises(InputError, match=r"Careless.dimension must return vc.Limits"):
            call()
    with pytest.raises(InputError, match="an instance"):
        bounds.vc_bound(1, 9, vc.Thresholds)
    with pytest.raises(InputError, match="lower first"):
        vc.Limits(3, 2)


def test_large_jobs_are_answered_or_refused_before_they_start():
    points = np.random.default_rng(0).normal(size=(100_000, 2))
    assert vc.HalfSpaces(1).count_labelings(points[:, 0]) == 200_000
    with pytest.raises(InputError, match="would take about"):
        vc.MarginHalfSpaces(2, margin=0.1).count_labelings(points[:600])
    with pytest.raises(InputError, match="n_examples"):
        families.hamming_ball(10**9, 5, 0)


FILES = {
    "good": "a,b,c\n1,0,1\n0,1,1\n1,1,0\n0,0,1\n",
    "one_cell": "a\n1\n",
    "one_row": "a,b\n1,0\n",
    "one_column": "a\n1\n0\n1\n",
    "all_right": "a,b\n1,1\n1,1\n",
    "all_wrong": "a,b\n0,0\n0,0\n",
    "gaps": "a,b\n1,\n0,1\n1,1\n",
    "scores": "a,b\n0.5,0.1\n0.2,0.9\n",
    "groups": "id,group,a,b\np,x,1,0\nq,x,0,1\nr,y,1,1\ns,y,0,1\n",
    "header": "a,b\n",
    "empty": "",
}
ODD_WORDS = ["0", "1", "-1", "2.5", "1e-320", "1e400", "nan", "", "x", "1/0", "5%", "1,", "9" * 30]
ON_FILES = ["overfitting", "overfitting --no-bounds --curve --uniform", "bound --gap 0.1", "vc"]
ON_FILES += ["overfitting --selectable --prefixes --confidence-level 0.5 --epsilon 0,1"]
WITH_A_WORD = [
    *(f"overfitting FILE --{flag}" for flag in ("epsilon", "n-train", "confidence-level", "ties")),
    *(f"overfitting FILE --method sample --{flag}" for flag in ("n-splits", "seed", "n-jobs")),
    *(f"bound --examples 9 --errors 1 --{flag}" for flag in ("vc", "candidates", "kl", "delta")),
    "bound --examples 9 --errors 1 --vc 1 --gap",
    "bound --examples 9 --kl 1 --errors",
    "bound --errors 0 --examples",
    "bound FILE --delta",
    "vc FILE --time-limit",
    *(f"vc --class {kind} --features" for kind in ("boxes", "stumps", "half-spaces")),
    *(f"vc --class {kind} --features 1 --examples" for kind in ("boxes", "stumps", "rbf")),
    *(f"vc --class {kind} --points" for kind in ("thresholds", "origin-half-spaces", "rbf")),
    "vc --class votes --features 2 --stumps",
    "vc --class votes --stumps 3 --features",
    "vc --class margin --features 2 --radius 1 --margin",
    "vc --class margin --points 0,1 --margin 1 --radius",
    "reproduce",
    "reproduce --format",
]


def check_command(cli, *arguments):
    outcome = cli(*arguments)
    assert outcome.status in (0, 2), arguments
    if outcome.status:
        assert (outcome.out, bool(outcome.err)) == ("", True), arguments
    else:
        assert not re.search(r"\b(nan|inf|None)\b", outcome.out.replace("=None", "")), arguments
        assert json.loads(cli(*arguments, "--json").out)


@pytest.mark.parametrize("command", ON_FILES)
def test_commands_on_degenerate_files(cli, tmp_path, command):
    for name, text in FILES.items():
        (path := tmp_path / f"{name}.csv").write_text(text)
        check_command(cli, *command.split(), path)


@pytest.mark.parametrize("command", WITH_A_WORD)
def test_commands_with_odd_words(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "good.csv").write_text(FILES["good"])
    for word in ODD_WORDS:
        check_command(cli, *command.replace("FILE", "good.csv").split(), word)
