"""The kernels that count a panel on some blocks, and return all totals, or only the least."""

from typing import Any

from numpy import uint64

from overpick._engine.bitwise import HALF, LOW_HALF, add, transpose, word_of
from overpick._engine.compiling import kernel, step
from overpick._engine.counting import count
from overpick._engine.layout import BLOCK, FIRST_CANDIDATE, WIDTH
from overpick._engine.simd import load, majority, splat, store

SCRATCH_VECTORS = 128  # two squares to transpose; `find_winners` needs one more for each candidate


@kernel
def count_totals(panel: Any, lanes: Any, n_slots: int, space: Any, totals: Any, first: int) -> None:
    """Write the panel's counts into `totals`, splits x candidates, from column `first` on."""
    planes, depth, square = space
    n_rows = len(panel[0])
    for block in range(len(totals) // BLOCK):
        count(panel, lanes[block * n_slots * WIDTH :], space)
        for row in range(FIRST_CANDIDATE, n_rows, 2):
            # Two rows fill a square, whose transpose has both their counts in each word.
            for plane in range(32):
                low, used = row * depth + plane, plane < depth
                store(square, plane, load(planes, low) if used else splat(0))
                store(square, 32 + plane, load(planes, low + depth) if used else splat(0))
            transpose(square, 0)
            column = uint64(first + row - FIRST_CANDIDATE)
            for split in range(BLOCK):
                both = word_of(square, split)
                totals[uint64(block * BLOCK + split), column] = both & LOW_HALF
                if row + 1 < n_rows:
                    totals[uint64(block * BLOCK + split), column + uint64(1)] = both >> HALF


@kernel
def find_winners(panel: Any, lanes: Any, n_slots: int, space: Any, ranked: Any, keys: Any) -> None:
    """Fill `keys`, rankings x splits, with the panel's least (count + handicap) * 2**32 + rank.

    `ranked` holds, for each ranking, the rows in order of rank, their handicaps and their ranks.
    """
    square = space[2]
    for block in range(keys.shape[1] // BLOCK):
        count(panel, lanes[block * n_slots * WIDTH :], space)
        for ranking in range(len(ranked)):
            rows, handicaps, ranks = ranked[ranking, 0], ranked[ranking, 1], ranked[ranking, 2]
            _find_least(space, len(panel[0]), rows, handicaps)
            _find_places(square, len(rows))
            transpose(square, 0)
            own = keys[ranking]
            for split in range(BLOCK):
                found = word_of(square, split)
                rank = uint64(ranks[found & LOW_HALF])
                own[uint64(block * BLOCK + split)] = found & ~LOW_HALF | rank


@kernel
def find_ties(
    panel: Any, lanes: Any, n_slots: int, space: Any, least: Any, words: Any, first: int
) -> None:
    """Fill `least` with each split's least count, and mark in `words` the rows that have it.

    `words` is splits x words, and the panel's start at column `first`.
    """
    planes, depth, square = space
    n_rows = len(panel[0])
    for block in range(len(least) // BLOCK):
        count(panel, lanes[block * n_slots * WIDTH :], space)
        _start_least(space)
        for row in range(FIRST_CANDIDATE, n_rows):
            _lower_least(space, row * depth)
        for word in range((n_rows - FIRST_CANDIDATE + 63) >> 6):
            for bit in range(64):
                row = FIRST_CANDIDATE + 64 * word + bit
                differs = splat(0 if row < n_rows else -1)
                for plane in range(depth if row < n_rows else 0):
                    own = load(planes, row * depth + plane)
                    differs = differs | own ^ load(square, 32 + plane)
                store(square, 64 + bit, ~differs)
            transpose(square, 64)
            tied = square[64 * WIDTH :]
            for split in range(BLOCK):
                words[uint64(block * BLOCK + split), uint64(first + word)] = word_of(tied, split)
        transpose(square, 0)
        for split in range(BLOCK):
            least[uint64(block * BLOCK + split)] = word_of(square, split) >> HALF


@step
def _start_least(space: Any) -> None:
    """Clear the square, and put the greatest count in its upper half."""
    _, depth, square = space
    for plane in range(64):
        store(square, plane, splat(-1 if 32 <= plane < 32 + depth else 0))


@step
def _lower_least(space: Any, low: int) -> Any:
    """Take the count whose planes start at `low` where it is less, and say where that was."""
    planes, depth, square = space
    leads = splat(0)
    for plane in range(depth):  # the borrow of count - least
        leads = majority(~load(planes, low + plane), load(square, 32 + plane), leads)
    for plane in range(depth):
        least = load(square, 32 + plane)
        store(square, 32 + plane, least ^ ((least ^ load(planes, low + plane)) & leads))
    return leads


@step
def _find_least(space: Any, spare_row: int, rows: Any, handicaps: Any) -> None:
    """Put the least count in the square's upper half, and after it where each row took the lead."""
    planes, depth, square = space
    _start_least(space)
    for place in range(len(rows)):
        low, handicap = rows[place] * depth, handicaps[place]
        if handicap:
            carry = splat(0)
            for plane in range(depth):
                bits, carry = add(load(planes, low + plane), splat(-(handicap >> plane & 1)), carry)
                store(planes, spare_row * depth + plane, bits)
            low = spare_row * depth
        store(square, 64 + place, _lower_least(space, low))


@step
def _find_places(square: Any, n_places: int) -> None:
    """Write into the square's lower half the place of the last row that took the lead.

    Bit p of a place is the parity of the number of multiples of 2**p that it has reached.
    """
    reached = splat(0)
    for place in range(n_places - 1, 0, -1):
        reached = reached | load(square, 64 + place)
        store(square, 64 + place, reached)
    plane = 0
    while n_places >> plane:
        bits, place = splat(0), 1 << plane
        while place < n_places:
            bits = bits ^ load(square, 64 + place)
            place += 1 << plane
        store(square, plane, bits)
        plane += 1
