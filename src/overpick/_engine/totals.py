"""The engine's primitive, the totals of every candidate on each split, and its fused reductions."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from types import ModuleType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from overpick._data.packed import PackedErrors
from overpick._engine import numpy_backend
from overpick._engine.compiling import is_loaded
from overpick._engine.ranking import Ranking, Ties, Winners
from overpick._engine.splits import Splits
from overpick._util.checks import one_of
from overpick._util.parallel import n_threads
from overpick._util.progress import progress

BACKENDS = ("auto", "numpy", "numba")

Block = TypeVar("Block")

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
    module = _back_end(table, splits, backend, "count_totals")
    return _with_progress(module.totals(table, splits, n_threads(n_jobs)), splits, len)


def winners(
    table: PackedErrors,
    splits: Splits,
    rankings: Sequence[Ranking],
    *,
    backend: str = "auto",
    n_jobs: int | None = None,
) -> Generator[list[Winners], None, None]:
    """Yield the winners under each ranking, for one block of splits after another."""
    module = _back_end(table, splits, backend, "find_winners")
    blocks = module.winners(table, splits, rankings, n_threads(n_jobs))
    return _with_progress(blocks, splits, lambda block: len(block[0].totals))


def ties(
    table: PackedErrors, splits: Splits, *, backend: str = "auto", n_jobs: int | None = None
) -> Generator[Ties, None, None]:
    """Yield all the candidates that have the least total, for one block of splits after another."""
    blocks = _back_end(table, splits, backend, "find_ties").ties(table, splits, n_threads(n_jobs))
    return _with_progress(blocks, splits, lambda block: len(block.totals))


def _back_end(
    table: PackedErrors | NDArray[np.floating], splits: Splits, backend: str, kernel: str
) -> ModuleType:
    one_of("backend", backend, BACKENDS)
    n_examples = table.n_examples if isinstance(table, PackedErrors) else len(table)
    if n_examples != splits.n_examples:  # the kernels check no bounds
        raise ValueError(f"Splits of {splits.n_examples} examples, for a table of {n_examples}.")
    if not (isinstance(table, PackedErrors) and _compiles(table, splits, backend, kernel)):
        return numpy_backend

    from overpick._engine import bitsliced_backend

    return bitsliced_backend


def _compiles(table: PackedErrors, splits: Splits, backend: str, kernel: str) -> bool:
    if backend != "auto":
        return backend == "numba"
    cells = (table.n_candidates + _DRAWING_CELLS) * (table.n_examples + _REDUCING_CELLS)
    is_large = cells * splits.n_splits >= _CELLS_WORTH_LOADING
    return is_large or is_loaded("overpick._engine.kernels", kernel)


def _with_progress(
    blocks: Generator[Block, None, None], splits: Splits, size: Callable[[Block], int]
) -> Generator[Block, None, None]:
    with closing(blocks), progress(splits.n_splits) as advance:
        for block in blocks:
            yield block
            advance(size(block))
