"""The compiled back end: shares the bit-sliced kernels' work among threads.

Importing this module imports Numba.
"""

import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from overpick._data.packed import PackedErrors
from overpick._engine import counting, drawing, kernels
from overpick._engine.delta_encoding import Panel, list_panel
from overpick._engine.layout import BLOCK, FIRST_CANDIDATE, LOW_PLANES, TILE_WORDS, WIDTH
from overpick._engine.ranking import Ranking, Ties, Winners
from overpick._engine.splits import Splits
from overpick._util.parallel import ordered_map
from overpick._util.progress import progress

Outcome = TypeVar("Outcome")
Vectors = NDArray[np.uint64]
Arguments = tuple[Panel, Vectors, int, tuple[Vectors, int, Vectors]]
# Given a job, calls it with each panel's index and the arguments that its kernel starts with.
EachPanel = Callable[[Callable[[int, Arguments], None]], None]

_PANEL_CELLS = 2**25
_PANEL_ROWS = 128, 1024  # the planes of a panel stay in cache
_TASK_BYTES = 2**20
_TASK_ENTRIES = 2**24  # a task ends within milliseconds, unless one block takes longer
_RUNNING_BYTES = 2**29
_FEWEST_THREADED_CELLS = 2**31
_FEW = 8  # blocks, or panels


def totals(
    table: PackedErrors, splits: Splits, threads: int
) -> Generator[NDArray[np.int32], None, None]:
    """Yield splits x candidates blocks of training errors."""
    run = _Run(table, splits, threads, largest=int(table.counts.max()))

    def count(n_splits: int, each_panel: EachPanel) -> NDArray[np.int32]:
        block = np.empty((BLOCK * _n_blocks(n_splits), table.n_candidates), np.int32)
        each_panel(
            lambda index, given: kernels.count_totals(*given, block, run.slices[index].start)
        )
        return block[:n_splits]

    return run.outcomes(count, bytes_per_split=4 * table.n_candidates)


def winners(
    table: PackedErrors, splits: Splits, rankings: Sequence[Ranking], threads: int
) -> Generator[list[Winners], None, None]:
    """Yield each ranking's winners, a block of splits at a time."""
    handicaps = np.zeros((len(rankings), table.n_candidates), np.int64)
    ranks = np.empty_like(handicaps)
    for index, ranking in enumerate(rankings):
        handicaps[index] = 0 if ranking.handicaps is None else ranking.handicaps
        ranks[index, ranking.order] = np.arange(table.n_candidates)
    # One more, so that any count beats the key that a search starts from.
    run = _Run(table, splits, threads, largest=int((table.counts + handicaps).max()) + 1)
    ranked = [_by_rank(ranks[:, some], handicaps[:, some]) for some in run.slices]

    def find(n_splits: int, each_panel: EachPanel) -> list[Winners]:
        keys = np.empty((len(ranked), len(rankings), BLOCK * _n_blocks(n_splits)), np.int64)
        each_panel(lambda index, given: kernels.find_winners(*given, ranked[index], keys[index]))
        return list(map(_decoded, keys.min(axis=0)[:, :n_splits], rankings))

    return run.outcomes(find, bytes_per_split=8 * len(rankings) * len(ranked))


def ties(table: PackedErrors, splits: Splits, threads: int) -> Generator[Ties, None, None]:
    """Yield the candidates with the least total, a block of splits at a time."""
    run = _Run(table, splits, threads, largest=int(table.counts.max()))
    firsts = [some.start // 64 for some in run.slices]
    n_words = -(-table.n_candidates // 64)

    def find(n_splits: int, each_panel: EachPanel) -> Ties:
        least = np.empty((len(firsts), BLOCK * _n_blocks(n_splits)), np.int64)
        words = np.empty((least.shape[1], n_words), np.uint64)
        each_panel(lambda i, given: kernels.find_ties(*given, least[i], words, firsts[i]))
        overall = least.min(axis=0)
        if len(firsts) > 1:
            words *= (least == overall).T.repeat(np.diff([*firsts, n_words]), axis=1)
        return Ties(words[:n_splits], overall[:n_splits])

    return run.outcomes(find, bytes_per_split=8 * (n_words + len(firsts)))


def _by_rank(ranks: NDArray[np.int64], handicaps: NDArray[np.int64]) -> NDArray[np.int64]:
    """Rankings x (row, handicap, rank) x a panel's candidates in order of rank."""
    order = ranks.argsort(axis=1)
    sorted_ = (np.take_along_axis(each, order, axis=1) for each in (handicaps, ranks))
    return np.stack([order + FIRST_CANDIDATE, *sorted_], axis=1)


def _decoded(keys: NDArray[np.int64], ranking: Ranking) -> Winners:
    candidates, counts = ranking.order.take(keys & 2**32 - 1), keys >> 32
    if ranking.handicaps is not None:
        counts -= ranking.handicaps[candidates]
    return Winners(candidates, counts)


class _Run:
    """Every panel of a table must meet every block of splits. This arranges it."""

    def __init__(self, table: PackedErrors, splits: Splits, threads: int, *, largest: int) -> None:
        n_candidates = table.n_candidates
        cells = n_candidates * table.n_examples * splits.n_splits
        self._table, self._splits = table, splits
        self._threads = threads if cells >= _FEWEST_THREADED_CELLS else 1
        self._depth = max(LOW_PLANES, largest.bit_length())
        self._n_slots = 64 * splits.n_words + -(-splits.n_words // TILE_WORDS)
        self._own = threading.local()
        most_rows = int(np.clip(_PANEL_CELLS // table.n_examples, *_PANEL_ROWS))
        n_panels = -(-n_candidates // most_rows)
        rows = 64 * -(-n_candidates // (64 * n_panels))  # so that no word of ties is shared
        self.slices = [slice(first, first + rows) for first in range(0, n_candidates, rows)]

    def outcomes(
        self, work: Callable[[int, EachPanel], Outcome], bytes_per_split: int
    ) -> Generator[Outcome, None, None]:
        """Yield `work(n_splits, each_panel)` for one range of splits after another."""
        block_bytes = 64 * self._n_slots + BLOCK * bytes_per_split
        n_blocks = _n_blocks(self._splits.n_splits)
        if n_blocks <= _FEW <= len(self.slices) and n_blocks * block_bytes <= _RUNNING_BYTES:
            yield work(self._splits.n_splits, self._share_panels)
        else:
            yield from self._share_splits(work, block_bytes)

    def _share_panels(self, job: Callable[[int, Arguments], None]) -> None:
        """Keep all the splits, and list each panel only while it is counted."""
        starts, words = range(0, self._splits.n_splits, BLOCK), WIDTH * self._n_slots
        lanes = _zero_vectors(len(starts) * self._n_slots)

        def draw(block: int) -> None:
            self._draw(starts[block], 1, lanes[block * words :])

        def task(index: int) -> None:
            job(index, self._arguments(self._list(index), lanes))

        list(ordered_map(draw, range(len(starts)), self._threads))
        finished = ordered_map(task, range(len(self.slices)), self._threads)
        with closing(finished), progress(len(self.slices)) as advance:
            for _ in finished:
                advance(1)

    def _share_splits(
        self, work: Callable[[int, EachPanel], Outcome], block_bytes: int
    ) -> Generator[Outcome, None, None]:
        """Keep all the panels, and draw each range of splits only while it is counted."""
        threads, n_splits = self._threads, self._splits.n_splits
        panels = list(
            ordered_map(self._list, range(len(self.slices)), min(threads, len(self.slices)))
        )
        task_bytes = _TASK_BYTES * min(threads**2, 8)  # threads queue for the GIL between tasks
        brief = _TASK_ENTRIES // sum(len(panel.entries) for panel in panels)
        n_blocks = max(1, min(task_bytes // block_bytes, brief, -(-n_splits // (BLOCK * threads))))
        starts = range(0, n_splits, n_blocks * BLOCK)

        def each_panel(job: Callable[[int, Arguments], None]) -> None:
            for index, panel in enumerate(panels):
                job(index, self._arguments(panel, self._own.lanes))

        def task(start: int) -> Outcome:
            size = min(starts.step, n_splits - start)
            self._draw(start, _n_blocks(size), self._buffer("lanes", n_blocks * self._n_slots))
            return work(size, each_panel)

        affordable = max(2, 2 * _RUNNING_BYTES // block_bytes)
        return ordered_map(task, starts, min(threads, len(starts), affordable))

    def _list(self, index: int) -> Panel:
        return list_panel(self._table.take(self.slices[index]))

    def _draw(self, start: int, n_blocks: int, lanes: Vectors) -> None:
        splits, scratch = self._splits, self._buffer("drawing", drawing.SCRATCH_VECTORS)
        sizes = splits.n_examples, splits.n_train, *splits.share
        drawing.draw(splits.counter(start), n_blocks, sizes, lanes, self._n_slots, scratch)

    def _arguments(self, panel: Panel, lanes: Vectors) -> Arguments:
        rows = self.slices[0].stop
        planes = self._buffer("planes", (FIRST_CANDIDATE + rows + 1) * self._depth)  # one is spare
        scratch = self._buffer("scratch", counting.SCRATCH_VECTORS + kernels.SCRATCH_VECTORS + rows)
        return panel, lanes, self._n_slots, (planes, self._depth, scratch)

    def _buffer(self, name: str, n_vectors: int) -> Vectors:
        """This thread's own buffer of that name."""
        buffers: dict[str, Vectors] = vars(self._own)
        if name not in buffers:
            buffers[name] = _zero_vectors(n_vectors)
        return buffers[name]


def _n_blocks(n_splits: int) -> int:
    return -(-n_splits // BLOCK)


def _zero_vectors(count: int) -> Vectors:
    """Vectors that each lie within one cache line."""
    words = np.zeros(WIDTH * (count + 1), np.uint64)
    first = -words.ctypes.data % 64 // 8
    return words[first : first + WIDTH * count]
