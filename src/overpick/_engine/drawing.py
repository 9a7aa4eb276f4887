"""The compiled twin of `Splits.masks`: it draws a block of splits straight into its lanes."""

from typing import Any

import numpy as np
from numpy import uint64

from overpick._engine import splits
from overpick._engine.bitwise import HALF, LOW_HALF, transpose
from overpick._engine.compiling import kernel, step
from overpick._engine.layout import BLOCK, TILE_WORDS, WIDTH
from overpick._engine.simd import load, majority, ones_in_each, splat, store
from overpick._engine.splits import INCREMENT

_mix = step(splits.mix)
# An unfinished split's ticket: the flips it needs, then its place, and on top a bit if it is short.
_PLACE, _SHORT = uint64(BLOCK - 1), uint64(63)
# The scratch holds five arrays: states, tickets, and the three that `_aim` writes.
_SPACING = BLOCK + WIDTH  # a multiple of the page size would confuse the cache
SCRATCH_VECTORS = 5 * _SPACING // WIDTH


@kernel
def draw(origin: Any, n_blocks: int, sizes: Any, lanes: Any, n_slots: int, scratch: Any) -> None:
    """Fill the lanes of some blocks. `origin` is the first split's state before it is mixed."""
    n_examples, n_train, _, b = sizes
    n_words = (n_examples + 63) >> 6
    states, tickets = scratch, scratch[_SPACING:]
    for block in range(n_blocks):
        own = lanes[block * n_slots * WIDTH :]
        for place in range(BLOCK):
            split = block * BLOCK + 64 * (place % WIDTH) + place // WIDTH
            states[place] = _mix(origin + uint64(split) * INCREMENT)
        _draw_independent(own, states, sizes, tickets)
        n_open = uint64(0)
        for place in range(BLOCK):
            excess = np.int64(tickets[place]) - n_train
            tickets[n_open] = abs(excess) | place << 32 | excess >> 63 << 63
            states[n_open] = states[place] + uint64(b * n_words) * INCREMENT
            n_open += uint64(excess != 0)
        while n_open:
            _aim(scratch, n_open, n_examples)
            n_open = _flip(own, scratch, n_open)
        for word in range(n_words):
            transpose(own, 64 * word + word // TILE_WORDS + 1)


@step
def _draw_independent(lanes: Any, states: Any, sizes: Any, counts: Any) -> None:
    """Write each split's independent bits, not yet transposed, and count them."""
    n_examples, _, q, b = sizes
    n_words = (n_examples + 63) >> 6
    stride = uint64(n_words) * INCREMENT
    for word in range(n_words):
        used = splat(-1) >> uint64(-n_examples & 63 if word == n_words - 1 else 0)
        for row in range(64):
            bits, state = splat(-(q >> b)), load(states, row) + uint64(word + 1) * INCREMENT
            for digit in range(b):
                bits = majority(bits, _mix(state), splat(-(q >> digit & 1)))
                state = state + stride
            bits = bits & used
            store(lanes, 64 * word + word // TILE_WORDS + 1 + row, bits)
            store(counts, row, (load(counts, row) if word else splat(0)) + ones_in_each(bits))


@step
def _aim(scratch: Any, n_open: Any, n_examples: int) -> None:
    """Draw a position for each unfinished split: its word, its bit, and what that should become.

    The splits take turns, since a loop for each would end at a branch that cannot be predicted.
    """
    least, spacing = splat(2**32 % n_examples), _SPACING // WIDTH
    for index in range((np.int64(n_open) + WIDTH - 1) // WIDTH):
        state, ticket = load(scratch, index) + INCREMENT, load(scratch, spacing + index)
        scaled = (_mix(state) >> HALF) * (splat(n_examples) & LOW_HALF)
        accepted = ~((scaled & LOW_HALF) - least) >> uint64(63)
        word, bit = scaled >> uint64(38), scaled >> HALF & uint64(63)
        slot = word * uint64(64) + word // uint64(TILE_WORDS) + uint64(1)
        store(scratch, index, state)
        store(scratch, 2 * spacing + index, slot * uint64(WIDTH) + (ticket >> HALF & _PLACE))
        store(scratch, 3 * spacing + index, accepted << bit)
        store(scratch, 4 * spacing + index, (accepted & ticket >> _SHORT) << bit)


@step
def _flip(lanes: Any, scratch: Any, n_open: Any) -> Any:
    """Flip the bits aimed at that help, close the ranks of the unfinished, and count those."""
    kept = uint64(0)
    for index in range(np.int64(n_open)):
        word = scratch[2 * _SPACING + index]
        flip = lanes[word] & scratch[3 * _SPACING + index] ^ scratch[4 * _SPACING + index]
        ticket, state = scratch[_SPACING + index] - uint64(flip != 0), scratch[index]
        lanes[word] ^= flip
        scratch[uint64(_SPACING) + kept], scratch[kept] = ticket, state
        kept += uint64(ticket & LOW_HALF != 0)
    return kept
