"""Bit-sliced counting of a panel's training errors on a block of splits.

One vector operation serves 512 splits, and only the entries of a row's lists cost anything.
`space` is (planes, planes in a row, scratch).
"""

from typing import Any

from numpy import uint64

from overpick._engine.bitwise import add
from overpick._engine.compiling import step
from overpick._engine.layout import (
    BATCH,
    CONSENSUS,
    FIRST_CANDIDATE,
    LOW_PLANES,
    NOTHING,
    TILE_SLOTS,
    WIDTH,
)
from overpick._engine.simd import load, load_listed, splat, store

SCRATCH_VECTORS = TILE_SLOTS // BATCH + 2  # the carries of one list


@step
def count(panel: Any, lanes: Any, space: Any) -> None:
    """Leave in the planes each row's training errors on one block, modulo 2**depth."""
    parents, ends, entries = panel
    planes, depth, _ = space
    n_rows, listed = len(parents), uint64(0)
    n_tiles = len(ends) // (2 * (n_rows - CONSENSUS))
    for index in range(n_tiles):
        tile = lanes[index * TILE_SLOTS * WIDTH :]
        for row in range(CONSENSUS, n_rows):
            # A row can start from its parent only if no later tile will change that.
            base = row if index else parents[uint64(row)] if n_tiles == 1 else NOTHING
            source, target = base * depth, row * depth
            for is_lost in range(2):
                span = ends[listed], ends[listed + uint64(1)]
                if span[0] < span[1]:
                    _add_list(space, (source, target), tile, entries, span, splat(-is_lost))
                    source = target
                listed += uint64(1)
            for plane in range(depth if source != target else 0):
                store(planes, target + plane, load(planes, source + plane))
    for row in range(FIRST_CANDIDATE, n_rows if n_tiles > 1 else 0):
        own, parent, carry = row * depth, parents[row] * depth, splat(0)
        for plane in range(depth):
            bits, carry = add(load(planes, own + plane), load(planes, parent + plane), carry)
            store(planes, own + plane, bits)


@step
def _add_list(space: Any, rows: Any, tile: Any, entries: Any, span: Any, sign: Any) -> None:
    """Add a list to the planes that start at `rows[0]`, and put the sum in those at `rows[1]`.

    With all bits of `sign` set it is subtracted, as x - y is the complement of ~x + y.
    """
    planes, depth, _ = space
    (source, target), (start, stop) = rows, span
    n_batches = (stop - start) // BATCH
    if n_batches:
        _add_batches(space, rows, tile, entries, start, n_batches, sign)
        source, start = target, start + n_batches * BATCH
    while start < stop:
        carry = load_listed(tile, entries, start)
        for plane in range(depth):
            bits = load(planes, source + plane)
            store(planes, target + plane, bits ^ carry)
            carry = carry & (bits ^ sign)
        source, start = target, start + 1


@step
def _add_batches(
    space: Any, rows: Any, tile: Any, entries: Any, at: int, n: int, sign: Any
) -> None:
    """Add `n` batches of listed lanes to some planes by carry-save adders (Harley and Seal)."""
    planes, depth, carries = space
    source, target = rows
    ones, twos = load(planes, source) ^ sign, load(planes, source + 1) ^ sign
    fours, eights = load(planes, source + 2) ^ sign, load(planes, source + 3) ^ sign
    for batch in range(n):
        ones, twos, a = _add_four(ones, twos, tile, entries, at)
        ones, twos, b = _add_four(ones, twos, tile, entries, at + 4)
        fours, left = add(fours, a, b)
        ones, twos, a = _add_four(ones, twos, tile, entries, at + 8)
        ones, twos, b = _add_four(ones, twos, tile, entries, at + 12)
        fours, right = add(fours, a, b)
        eights, carry = add(eights, left, right)
        store(carries, batch, carry)
        at += BATCH
    store(planes, target, ones ^ sign)
    store(planes, target + 1, twos ^ sign)
    store(planes, target + 2, fours ^ sign)
    store(planes, target + 3, eights ^ sign)
    for plane in range(LOW_PLANES, depth):
        bits = load(planes, source + plane) ^ sign
        store(carries, n, splat(0))
        n = (n + 1) >> 1
        for pair in range(n):
            bits, carry = add(bits, load(carries, 2 * pair), load(carries, 2 * pair + 1))
            store(carries, pair, carry)
        store(planes, target + plane, bits ^ sign)


@step
def _add_four(ones: Any, twos: Any, tile: Any, entries: Any, at: int) -> Any:
    """Add four listed vectors to the two lowest planes; return those and the carry."""
    ones, left = add(ones, load_listed(tile, entries, at), load_listed(tile, entries, at + 1))
    ones, right = add(ones, load_listed(tile, entries, at + 2), load_listed(tile, entries, at + 3))
    twos, carry = add(twos, left, right)
    return ones, twos, carry
