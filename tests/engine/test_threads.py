import io
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from overpick import InputError, Results, overfitting
from overpick._data.packed import PackedErrors
from overpick._engine.splits import Splits
from overpick._engine.totals import totals
from overpick._util import progress as progress_module
from overpick._util.parallel import n_threads, ordered_map, thread_limit
from overpick._util.progress import progress


@pytest.fixture
def four_cores(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(4), raising=False)


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.fixture
def four_blas_threads(four_cores):
    with threadpool_limits(4, "blas"):
        if blas_threads() != {4}:
            pytest.skip("this BLAS has no thread setting")
        yield


def test_n_jobs_counts_as_in_joblib_up_to_all_cores(four_cores):
    assert [n_threads(n) for n in (None, -1, -2, -9, 1, 3, 99)] == [4, 4, 3, 1, 1, 3, 4]


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2", True])
def test_a_meaningless_n_jobs_is_refused(n_jobs):
    with pytest.raises(InputError, match="n_jobs"):
        n_threads(n_jobs)


def test_limits_that_overlap_share_the_lowest_and_restore_in_any_order(four_blas_threads):
    first, second = thread_limit(1), thread_limit(2)
    first.__enter__()
    second.__enter__()
    assert blas_threads() == {1}
    first.__exit__(None, None, None)
    assert blas_threads() == {2}
    second.__exit__(None, None, None)
    assert blas_threads() == {4}


def test_n_jobs_holds_blas_until_a_run_is_abandoned(four_blas_threads):
    table = PackedErrors.from_rows(np.ones((3, 50), bool))
    blocks = totals(table, Splits(0, 50, 25, 10**6), backend="numpy", n_jobs=1)
    next(blocks)
    assert blas_threads() == {1}
    blocks.close()
    assert blas_threads() == {4}


@pytest.mark.parametrize("shape", [(500, 134), (3001, 77), (3001, 200)])
def test_real_values_round_alike_on_any_number_of_threads(four_blas_threads, shape):
    values = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    splits = Splits(0, len(values), len(values) // 2, 2000)
    one, three = (np.concatenate(list(totals(values, splits, n_jobs=n))) for n in (1, 3))
    np.testing.assert_array_equal(one, three)


def test_only_a_few_tasks_run_ahead_and_on_no_more_threads_than_asked():
    tasks = itertools.count()
    outcomes = ordered_map(lambda task: (task, threading.get_ident()), tasks, 3)
    numbers, threads = zip(*itertools.islice(outcomes, 200), strict=True)
    assert numbers == tuple(range(200))
    assert len(set(threads)) <= 3
    assert next(tasks) <= 204


def test_a_task_that_fails_fails_the_run():
    with pytest.raises(ZeroDivisionError):
        list(ordered_map(lambda task: 1 / task, [2, 1, 0, 3], 2))


@pytest.mark.parametrize("ties", ["pessimistic", "random"])
def test_concurrent_calls_agree_whatever_their_threads_and_back_end(four_cores, ties):
    results = Results.from_errors(np.random.default_rng(0).random((150, 3000)) < 0.3)

    def run(engine):
        options = dict(zip(("backend", "n_jobs"), engine, strict=True))
        curve = [0.1, 0.2, 0.25]
        return overfitting(results, curve, ties=ties, n_splits=5000, rng=1, **options).to_dict()

    with ThreadPoolExecutor(6) as pool:
        first, *others = pool.map(run, itertools.product(["numpy", "numba"], [1, 2, 3]))
    assert 0 < first["probability"][1] < 1
    assert others == [first] * 5


class Stream(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.isatty = lambda: is_terminal


@pytest.mark.parametrize(
    ("is_terminal", "quiet_seconds", "shown"),
    [(True, 0, True), (False, 0, False), (True, 99, False)],
)
def test_the_bar_shows_only_for_a_long_run_on_a_terminal(
    monkeypatch, is_terminal, quiet_seconds, shown
):
    stream = Stream(is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(progress_module, "_QUIET_SECONDS", quiet_seconds)
    with progress(200, "Counting") as advance:
        advance(50)
    assert ("Counting" in stream.getvalue() and "25%" in stream.getvalue()) == shown
    assert bool(stream.getvalue()) == shown
