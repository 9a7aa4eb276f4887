"""The engine's primitive, the totals of every candidate on each split, and its fused reductions."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overpick._data.packed import PackedErrors
from overpick._engine import numpy_backend
from overpick._engine.compiling import compiled_or, is_loaded
from overpick._engine.ranking import Ranking, Ties, Winners
from overpick._engine.splits import Splits
from overpick._util.checks import one_of
from overpick._util.parallel import n_threads
from overpick._util.progress import progress

BACKENDS = ("auto", "numpy", "numba")

# NumPy's work is counted in cells: one candidate, example and split.
_CELLS_WORTH_LOADING = 3e10  # about as long as Numba takes to start
_DRAWING_CELLS = 60  # for each example of a split
_REDUCING_CELLS = 60  # for each total


def totals(
    table: PackedErrors | NDArray[np.floating],
    splits: Splits,
    *,
    backend: str = "auto",
    n_jobs: int | None = None,
) -> Generator[NDArray[Any], None, None]:
    """Yield each candidate's total over the training examples, as splits x candidates blocks.

    Blocks come in order, and each is the caller's to keep. A `PackedErrors` gives int32 counts, the
    same on every back end. An examples x candidates array gives sums of its own type, by NumPy.
    """
    compiles, threads = _compiles(table, splits, backend, "count_totals"), n_threads(n_jobs)
    return _blocks(lambda module: module.totals(table, splits, threads), compiles, splits, len)


def winners(
    table: PackedErrors,
    splits: Splits,
    rankings: Sequence[Ranking],
    *,
    backend: str = "auto",
    n_jobs: int | None = None,
) -> Generator[list[Winners], None, None]:
    """Yield the winners under each ranking, for one block of splits after another."""
    compiles, threads = _compiles(table, splits, backend, "find_winners"), n_threads(n_jobs)
    return _blocks(
        lambda module: module.winners(table, splits, rankings, threads),
        compiles,
        splits,
        lambda block: len(block[0].totals),
    )


def ties(
    table: PackedErrors, splits: Splits, *, backend: str = "auto", n_jobs: int | None = None
) -> Generator[Ties, None, None]:
    """Yield all the candidates that have the least total, for one block of splits after another."""
    compiles, threads = _compiles(table, splits, backend, "find_ties"), n_threads(n_jobs)
    return _blocks(
        lambda module: module.ties(table, splits, threads),
        compiles,
        splits,
        lambda block: len(block.totals),
    )


def _compiles(
    table: PackedErrors | NDArray[np.floating], splits: Splits, backend: str, kernel: str
) -> bool:
    one_of("backend", backend, BACKENDS)
    n_examples = table.n_examples if isinstance(table, PackedErrors) else len(table)
    if n_examples != splits.n_examples:  # the kernels check no bounds
        raise ValueError(f"Splits of {splits.n_examples} examples, for a table of {n_examples}.")
    if not isinstance(table, PackedErrors):
        return False
    if backend != "auto":
        return backend == "numba"
    cells = (table.n_candidates + _DRAWING_CELLS) * (table.n_examples + _REDUCING_CELLS)
    is_large = cells * splits.n_splits >= _CELLS_WORTH_LOADING
    return is_large or is_loaded("overpick._engine.kernels", kernel)


def _blocks(
    start: Callable[[ModuleType], Generator[Any, None, None]],
    compiles: bool,
    splits: Splits,
    size: Callable[[Any], int],
) -> Generator[Any, None, None]:
    """Yield what `start` yields on a back end, and show the progress."""
    with ExitStack() as stack:
        advance = stack.enter_context(progress(splits.n_splits))

        def in_numpy() -> Iterator[Any]:
            return stack.enter_context(closing(start(numpy_backend)))

        def compiled() -> Iterator[Any]:
            from overpick._engine import bitsliced_backend

            blocks = stack.enter_context(closing(start(bitsliced_backend)))
            return chain(iter([next(blocks)]), blocks)  # the first block compiles every kernel

        for block in compiled_or(compiled, in_numpy) if compiles else in_numpy():
            yield block
            advance(size(block))
