"""The NumPy back end: totals as the matrix product of the splits and the table."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from overpick._data.packed import PackedErrors
from overpick._engine.ranking import Ranking, Ties, Winners
from overpick._engine.splits import BLOCK_MULTIPLE, Splits
from overpick._util.parallel import ordered_map, thread_limit

Outcome = TypeVar("Outcome")
Masks = NDArray[np.uint64]
Floats = NDArray[np.floating]

_TILE = 2048  # examples in one product; a multiple of 64
_BLOCK_CELLS = 2**19  # a block and its flags stay in cache, unless that leaves too few splits
_TASK_WORDS = 2**17
_TASK_TOTALS = 2**21
_UNPACKED_CELLS = 2**24  # a larger table is unpacked a piece at a time
_FEWEST_POOLED_CELLS = 2**30


def totals(
    table: PackedErrors | Floats, splits: Splits, threads: int = 1
) -> Generator[NDArray[Any], None, None]:
    """Yield splits x candidates blocks: int32 for bits, otherwise of the table's type."""
    if not isinstance(table, PackedErrors):
        return _over_splits(partial(_product, table), splits, table.shape[1], threads, rounds=True)
    count = _counter(table)
    return _over_splits(
        lambda masks: count(masks).astype(np.int32), splits, table.n_candidates, threads
    )


def winners(
    table: PackedErrors, splits: Splits, rankings: Sequence[Ranking], threads: int
) -> Generator[list[Winners], None, None]:
    """Yield each ranking's winners, a block of splits at a time."""
    # In the first ranking's order, its winners need no shuffle of the totals.
    first = rankings[0].order
    columns: list[Any] = [slice(None), *(first.argsort()[each.order] for each in rankings[1:])]
    count = _counter(table.take(first))

    def find(masks: Masks) -> list[Winners]:
        block = count(masks)
        return [_least(block[:, at], each) for at, each in zip(columns, rankings, strict=True)]

    return _over_splits(find, splits, table.n_candidates, threads)


def ties(table: PackedErrors, splits: Splits, threads: int) -> Generator[Ties, None, None]:
    """Yield the candidates with the least total, a block of splits at a time."""
    count = _counter(table)

    def find(masks: Masks) -> Ties:
        block = count(masks)
        least = block.min(axis=1, keepdims=True)
        return Ties(PackedErrors.from_rows(block == least).words, least[:, 0].astype(np.int64))

    return _over_splits(find, splits, table.n_candidates, threads)


def _over_splits(
    work: Callable[[Masks], Outcome],
    splits: Splits,
    n_candidates: int,
    threads: int,
    *,
    rounds: bool = False,
) -> Generator[Outcome, None, None]:
    """Yield `work` of each block of masks. A large job shares whole blocks among the threads.

    BLAS orders its sums by its number of threads, so work that `rounds` gives it only one.
    """
    fitting = _BLOCK_CELLS // (n_candidates + splits.n_examples)
    size = BLOCK_MULTIPLE * max(1, fitting // BLOCK_MULTIPLE)
    # Drawing has a cost for each call, so short masks are drawn many blocks at a time.
    most = min(_TASK_WORDS // (splits.n_words + 8), _TASK_TOTALS // n_candidates)
    starts = range(0, splits.n_splits, size * max(1, most // size))

    def task(start: int) -> list[Outcome]:
        masks = splits.masks(start, start + starts.step)
        return [work(masks[first : first + size]) for first in range(0, len(masks), size)]

    is_large = n_candidates * splits.n_examples * splits.n_splits >= _FEWEST_POOLED_CELLS
    workers = min(threads, len(starts)) if is_large else 1
    blas_threads = 1 if rounds else threads // workers
    with thread_limit(blas_threads), closing(ordered_map(task, starts, workers)) as outcomes:
        for several in outcomes:
            yield from several


def _least(ranked: Floats, ranking: Ranking) -> Winners:
    keys = ranked
    if ranking.handicaps is not None:
        keys = ranked + ranking.handicaps[ranking.order].astype(ranked.dtype)
    ranks = keys.argmin(axis=1)
    return Winners(ranking.order[ranks], ranked[np.arange(len(ranks)), ranks].astype(np.int64))


def _counter(table: PackedErrors) -> Callable[[Masks], Floats]:
    # float32 holds whole numbers exactly up to 2**24, and a handicap may double a total.
    dtype = np.float32 if table.n_examples <= 2**23 else np.float64
    if table.n_candidates * table.n_examples <= _UNPACKED_CELLS:
        return partial(_product, table.unpack().T.astype(dtype))
    return partial(_packed_product, table, dtype)


def _product(values: Floats, masks: Masks) -> Floats:
    block: Floats = _tile(masks, 0, len(values), values.dtype) @ values[:_TILE]
    for start in range(_TILE, len(values), _TILE):
        block += _tile(masks, start, len(values), values.dtype) @ values[start : start + _TILE]
    return block


def _packed_product(table: PackedErrors, dtype: Any, masks: Masks) -> Floats:
    block = np.zeros((len(masks), table.n_candidates), dtype)
    for start in range(0, table.n_examples, _TILE):
        flags = _tile(masks, start, table.n_examples, dtype)
        for first in range(0, table.n_candidates, _TILE):
            some = slice(first, first + _TILE)
            block[:, some] += flags @ _tile(table.words[some], start, table.n_examples, dtype).T
    return block


def _tile(words: NDArray[np.uint64], start: int, n_examples: int, dtype: Any) -> NDArray[Any]:
    """The bits of one tile of examples, as numbers."""
    tile = words[:, start // 64 : (start + _TILE) // 64]
    return PackedErrors(tile, min(_TILE, n_examples - start)).unpack().view(np.uint8).astype(dtype)
