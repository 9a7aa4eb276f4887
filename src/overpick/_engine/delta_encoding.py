"""A table as the compiled kernels read it: each candidate listed as its difference from a parent.

Counting costs one addition for each entry, so candidates that resemble one another are cheap.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from overpick._data.packed import PackedErrors
from overpick._engine.compiling import kernel, step
from overpick._engine.layout import (
    BATCH,
    CONSENSUS,
    FIRST_CANDIDATE,
    LONGEST_UNPADDED,
    NOTHING,
    TILE_WORDS,
    WIDTH,
)
from overpick._engine.simd import ones, put_set_bits
from overpick._engine.splits import INCREMENT

_VOTERS = 31
_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_SET_BITS_FIRST = WIDTH * np.argsort(1 - _BYTES, axis=1, kind="stable").astype(np.uint16)


class Panel(NamedTuple):
    """Some consecutive candidates. A row's count is its parent's, plus gains, less losses."""

    parents: NDArray[np.int64]  # always an earlier row
    ends: NDArray[np.int64]  # of the lists, by tile, then row, then gains before losses
    entries: NDArray[np.uint16]  # where each example's vector starts, in words into its tile


def list_panel(table: PackedErrors) -> Panel:
    """Choose each candidate's parent, and list how they differ."""
    words = np.ascontiguousarray(table.words).view()
    words.flags.writeable = False  # one compiled version then serves read-only tables too
    helpers = np.zeros((FIRST_CANDIDATE, words.shape[1]), np.uint64)
    helpers[CONSENSUS] = _consensus(table)
    parents, n_differences = _nearest_parents(words, helpers[CONSENSUS])
    if not (parents == CONSENSUS).any():
        helpers[CONSENSUS] = 0
    helpers.flags.writeable = False
    n_differences += int(np.bitwise_count(helpers).sum())

    n_lists = 2 * (len(parents) - CONSENSUS) * -(-words.shape[1] // TILE_WORDS)
    ends = np.zeros(n_lists + 1, np.int64)
    entries = np.empty(n_differences + BATCH * n_lists + 64, np.uint16)
    panel = Panel(parents, ends, entries)
    fill_lists(panel, words, helpers, _SET_BITS_FIRST)
    return panel


def _consensus(table: PackedErrors) -> NDArray[np.uint64]:
    """The majority vote of evenly spaced candidates."""
    voters = table.take(slice(None, None, -(-table.n_candidates // _VOTERS)))
    votes = voters.unpack().view(np.uint8).sum(axis=0, dtype=np.uint8, keepdims=True)
    consensus: NDArray[np.uint64] = PackedErrors.from_rows(votes > voters.n_candidates // 2).words[
        0
    ]
    return consensus


def _nearest_parents(
    words: NDArray[np.uint64], consensus: NDArray[np.uint64]
) -> tuple[NDArray[np.int64], int]:
    """Each row's parent, and the sum of the distances to them.

    A candidate takes nothing, the consensus, the candidate before it, or its own first copy.
    """
    rows = np.arange(len(words))
    distances, digests = np.empty((4, len(words)), np.int64), np.empty(len(words), np.uint64)
    measure(words, consensus, distances, digests)
    _, firsts, kinds = np.unique(digests, return_index=True, return_inverse=True)
    copies = np.flatnonzero(firsts[kinds] < rows)
    distances[2, 0] = distances[3] = 2**32
    distances[3, copies[(words[copies] == words[firsts[kinds[copies]]]).all(axis=1)]] = 0
    # A parent brings a second list, and so more padding, unless it is very near.
    costs = distances + BATCH * (distances > 2)
    costs[0] = distances[0]
    choices = costs.argmin(axis=0)
    options: Any = NOTHING, CONSENSUS, FIRST_CANDIDATE + rows - 1, FIRST_CANDIDATE + firsts[kinds]
    parents = np.full(FIRST_CANDIDATE + len(words), NOTHING, np.int64)
    parents[FIRST_CANDIDATE:] = np.choose(choices, options)
    return parents, int(distances[choices, rows].sum())


@kernel
def measure(words: Any, consensus: Any, distances: Any, digests: Any) -> None:
    """Each row's distance from nothing, from the consensus and from the row before; and a hash."""
    for row in range(len(words)):
        before = row - 1 if row else 0
        errors = from_consensus = from_before = 0
        digest, factor = np.uint64(0), INCREMENT
        for word in range(words.shape[1]):
            bits = words[row, word]
            errors += ones(bits)
            from_consensus += ones(bits ^ consensus[word])
            from_before += ones(bits ^ words[before, word])
            digest += (bits ^ bits >> np.uint64(32)) * factor
            factor += INCREMENT
        distances[0, row], distances[1, row] = errors, from_consensus
        distances[2, row], digests[row] = from_before, digest


@kernel
def fill_lists(panel: Any, words: Any, helpers: Any, set_bits: Any) -> None:
    """Write the panel's `entries` and `ends`."""
    parents, ends, entries = panel
    n_words, listed = words.shape[1], 0
    for start in range(0, n_words, TILE_WORDS):
        span = start, start + TILE_WORDS if start + TILE_WORDS < n_words else n_words
        for row in range(CONSENSUS, len(parents)):
            parent = parents[row]
            have = helpers[row] if row < FIRST_CANDIDATE else words[row - FIRST_CANDIDATE]
            lack = helpers[parent] if parent < FIRST_CANDIDATE else words[parent - FIRST_CANDIDATE]
            for _ in range(2):
                ends[listed + 1] = _list(entries, ends[listed], have, lack, span, set_bits)
                have, lack, listed = lack, have, listed + 1


@step
def _list(entries: Any, begin: int, have: Any, lack: Any, span: Any, set_bits: Any) -> int:
    """List the slots of the bits in `have` alone, padded to whole batches. Return the end."""
    start, stop = span
    end, union = begin, np.uint64(0)
    for word in range(start, stop):  # LLVM vectorises this, so an empty list costs next to nothing
        union |= have[np.uint64(word)] & ~lack[np.uint64(word)]
    for word in range(stop - start if union else 0):
        bits = have[np.uint64(start + word)] & ~lack[np.uint64(start + word)]
        end = put_set_bits(entries, end, bits, set_bits, WIDTH * (1 + 64 * word))
    if (end - begin) % BATCH > LONGEST_UNPADDED:
        for padding in range(BATCH):
            entries[np.uint64(end + padding)] = 0
        end += (begin - end) % BATCH
    return end
