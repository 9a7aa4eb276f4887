"""Degenerate and malformed input gets a sound answer or a clear refusal."""

import copy
import json
import multiprocessing
import pickle
import re
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from overpick import InputError, Results, audit, plan, plot, seal
from overpick._data.metrics.registry import METRICS
from overpick._report.chart_titles import Absent
from overpick._report.figures.charts import CHARTS
from overpick._report.sentences import Summary

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

NAN, INF = float("nan"), float("inf")
SEEDS = st.integers(0, 10**9)
PALETTES = (
    *([0, 1], [1], [0], [0, 1, NAN], [1, NAN], [0, 0, 0, 0, 1], [0.5, 0.5 + 1e-15], [0, 0.25, 1]),
    *([5], [5, 4, NAN], [-3, 2, 0], [1e-9, 3e-9], [1e9, 1e9 + 1, NAN], [0, 1, 1e100], [0, 1e-300]),
)
JUNK = (
    *(None, True, -1, 0, 1, 3, 0.5, 1e308, 10**400, NAN, INF, -INF, 1j, "", "a", "0.5", b"a"),
    *([], [None], [[1], [1, 0]], [[[1]]], ["a", "b", "c"], [1, "a", 2.5], [1j, 0, 1], [{}, {}, {}]),
    *({}, {"a": 1}, {"a": [1], "b": [0, 1]}, {1, 2, 3}, object(), range(3), np.array(1)),
    *(np.array([0.5, 0.2, 0.1]), np.array(["2020-01-01"] * 3, "M8[D]"), np.zeros(3, "i4,f4")),
    *([1e308, -1e308, 1e308], [INF, 0, 1], np.ones(3, np.float16), np.ones(3, ">i4"), (1, [2])),
)
TABLE = [[1, 0], [1, 1], [0, 0]]
SMALL = Results.from_correct(TABLE)


def one(rng, options):
    return options[rng.integers(len(options))]


def some(rng, chance, **options):
    return {name: value for name, value in options.items() if rng.random() < chance}


def degenerate(rng, shape=None):
    n, d = shape or (one(rng, [2, 3, 5, 12, 40]), one(rng, [1, 2, 3, 9]))
    ids = rng.integers(one(rng, [2, 4, n]), size=n)
    design = some(
        rng,
        0.2,
        examples=ids,
        groups=ids // 2,
        strata=rng.integers(3, size=n),
        weights=rng.choice(one(rng, [[0, 1], [1, 1, 1e12], [1, 2, 3], [1, 1e-300]]), n),
        folds=rng.integers(3, size=n),
        missing=one(rng, ["wrong", "drop"]),
    )
    table = rng.choice(np.array(one(rng, PALETTES), float), (n, d))
    if rng.random() < 0.3:
        table[rng.integers(n) :, rng.integers(d)] = NAN
    if rng.random() < 0.5:
        return Results.from_scores(table, bool(rng.integers(2)), **design)
    table = np.where(rng.random() < 0.8, np.sign(np.abs(table)), table)
    truth = rng.choice(one(rng, [[0, 1], [0, 0, 0, 1], [1], [0, 1, 2]]), n)
    return Results.from_predictions(table, truth, one(rng, tuple(METRICS)), **design)


def degenerate_audit(seed):
    """None if the input is refused."""
    rng = np.random.default_rng(seed)
    with suppress(InputError):
        results = degenerate(rng)
        d = results.n_candidates
        options = some(
            rng,
            0.3,
            winner=int(rng.integers(d)),
            baseline=int(rng.integers(d)),
            costs=rng.integers(3, size=d),
            confidence_level=one(rng, [0.5, 0.9999]),
        )
        if rng.random() < 0.15:
            options["fresh"] = degenerate(np.random.default_rng(seed), (7, d))
        return audit(results, n_splits=one(rng, [10, 11, 250]), rng=0, **options)
    return None


def assert_in_words(text):
    assert not re.search(r"\b(nan|inf|None)\b", text)


def assert_sound(found):
    answers = found.to_dict()
    keys = ("score", "estimate", "interval", "why", "curve", "max_cost", "win_shares")
    has_gain = found.gain and "too few results, so its gain" not in str(found)
    assert "null" not in json.dumps([answers[key] for key in (*keys, *["gain"] * bool(has_gain))])
    for part in filter(None, (found, has_gain and found.gain)):
        assert part.interval[0] <= part.estimate <= part.interval[1]
    assert found.luck >= 0 or found.fresh_examples
    assert found.max_cost >= 0
    assert found.contenders
    assert not set(found.contenders) & set(found.set_aside)
    assert 1 <= found.effective_candidates <= found.results.n_candidates
    assert found.win_shares.sum() == pytest.approx(1)
    for text in (str(found), found.to_markdown(), found._repr_html_(), str(found.plan)):
        assert_in_words(text)
    assert len(found.to_frame("pyarrow")) == found.results.n_candidates


@settings(max_examples=250)
@given(SEEDS)
@example(11468)  # R² with weights that all but vanish
def test_degenerate_tables(seed):
    assume(found := degenerate_audit(seed))
    assert_sound(found)


def test_most_degenerate_tables_are_answered():
    assert sum(degenerate_audit(seed) is not None for seed in range(200)) > 100


def draw_all(found):
    for name in CHARTS:
        ax = Figure().add_subplot()
        if isinstance(CHARTS[name].title(Summary(found)), Absent):
            continue
        getattr(plot, name)(found, ax)
        assert np.isfinite([ax.get_xlim(), ax.get_ylim()]).all()
        assert_in_words(ax.get_title("left"))


@settings(max_examples=12)
@given(SEEDS)
def test_charts_of_degenerate_tables(seed):
    assume(found := degenerate_audit(seed))
    draw_all(found)


DESIGN = ("names", "examples", "groups", "strata", "weights", "folds", "missing")
TARGETS = ("n_examples", "target_luck", "target_cost", "rng", "n_jobs")
CALLS = {
    "from_correct": (Results.from_correct, {"table": TABLE}, DESIGN),
    "from_errors": (Results.from_errors, {"table": TABLE}, ()),
    "from_scores": (
        Results.from_scores,
        {"table": TABLE},
        ("greater_is_better", "bounds", "metric"),
    ),
    **{
        metric: (
            partial(Results.from_predictions, metric=metric),
            {"table": TABLE, "y_true": [1, 0, 1]},
            ("metric", "tolerance", "positive_label"),
        )
        for metric in ("accuracy", "f1", "mcc", "roc_auc", "log_loss", "absolute_error", "r2")
    },
    "take": (SMALL.take, {"candidates": [0]}, ()),
    "audit": (
        audit,
        {"results": SMALL, "n_splits": 10},
        ("winner", "baseline", "fresh", "costs", "fixed_candidates", "confidence_level", "rng"),
    ),
    "plan": (plan, {"n_candidates": 3}, ("score", "sd", "spread", "similarity", *TARGETS[:3])),
    "pilot": (plan, {"pilot": SMALL}, TARGETS),
    "seal": (seal, {"examples": 3}, ("share", "groups", "strata", "rng")),
    "clears_score": (audit(SMALL, rng=0).clears_score, {"required": 0}, ()),
    "to_frame": (SMALL.to_frame, {"library": None}, ()),
    "plot": (plot.plan, {"result": SMALL}, ()),
}


@pytest.mark.parametrize(
    ("call", "argument"),
    [(call, name) for call, (_, usual, more) in CALLS.items() for name in (*usual, *more)],
)
def test_anything_in_any_argument(call, argument):
    function, usual, _ = CALLS[call]
    refusals = 0
    for junk in JUNK:
        try:
            answer = function(**usual | {argument: junk})
            if isinstance(answer, Results):
                answer = audit(answer, n_splits=10, rng=0)
        except InputError:
            refusals += 1
        else:
            assert "nan" not in str(answer) or "nan" in str(junk), junk
    # Anything can be a name.
    assert refusals or argument in ("metric", "positive_label")


FLAGS = {
    "audit": "--baseline --winner --fresh --costs --require-score --confidence-level --splits",
    "plan": "--examples --luck --cost --candidates --accuracy --sd --spread --similarity --jobs",
}
WORDS = ("a", "0", "1", "-1", "0.5", "50%", "nan", "inf", "1e400", "9" * 400, "", "%", "absent")
FILES = ("a,b\n1,0\n1,1\n0,1\n", "a,b\n1,\n,1\n", "a\n1\n", "a,b\n5,5\n5,5\n", "a,b\n", "a,b\n1\n")


@settings(max_examples=80)
@given(SEEDS)
def test_commands(cli, tmp_path, seed):
    rng, path = np.random.default_rng(seed), tmp_path / "results.csv"
    path.write_text(one(rng, [FILES[0], one(rng, FILES)]))
    command = one(rng, list(FLAGS))
    source = ["--candidates=4"] if command == "plan" and rng.random() < 0.5 else [path]
    flag = f"{one(rng, FLAGS[command].split())}={one(rng, WORDS)}"
    outcome = cli(command, *source, *[flag, "--json"][: rng.integers(3)])
    assert outcome.status in (0, 1, 2)
    assert bool(outcome.err) == (outcome.status != 0)
    assert_in_words(outcome.out)


@pytest.mark.parametrize("flag", ["--save", "--html"])
def test_the_demo_refuses_a_place_that_it_cannot_write(cli, tmp_path, flag):
    outcome = cli("demo", flag, tmp_path)
    assert (outcome.status, outcome.out) == (2, "")


def sample_results():
    rng = np.random.default_rng(0)
    table, truth = rng.random((300, 9)) < 0.7, rng.integers(2, size=300)
    return [
        Results.from_correct(table),
        Results.from_correct(np.where(rng.random(table.shape) < 0.05, NAN, table)),
        Results.from_predictions(table, truth, "f1", groups=np.arange(300) // 5),
        Results.from_predictions(rng.random(table.shape), truth, "roc_auc"),
    ]


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
@pytest.mark.parametrize("results", sample_results())
def test_a_clone_gives_the_same_answers(results, clone):
    found = audit(results, baseline=0, n_splits=200, rng=0)
    early = clone(found)
    answers, parts = found.to_dict(), (found.plan, found.levels, found.likeness, found.risk)
    assert early.to_dict() == clone(found).to_dict() == answers
    assert all(clone(part).to_dict() == part.to_dict() for part in parts if part)


def test_threads_may_share_results_and_an_audit():
    for results in sample_results():
        run = partial(audit, results, baseline=0, n_splits=200, rng=0)
        with ThreadPoolExecutor(4) as pool:
            own = list(pool.map(lambda _, run=run: run().to_dict(), range(4)))
            shared = list(pool.map(lambda found: found.to_dict(), [run()] * 4))
        assert own == shared == [run().to_dict()] * 4


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_workers_give_the_same_answers(method):
    run, tables = partial(audit, baseline=0, n_splits=200, rng=0), sample_results()
    here = [run(results).to_dict() for results in tables]
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert [found.to_dict() for found in pool.map(run, tables, timeout=60)] == here
