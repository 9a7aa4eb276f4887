"""Steps that the kernels share.

In all kernels the hot indices are unsigned, which spares Numba a check for negative ones.
"""

from typing import Any

from numpy import uint64

from overpick._engine.compiling import step
from overpick._engine.layout import WIDTH
from overpick._engine.simd import load, majority, parity, splat, store

HALF, LOW_HALF = uint64(32), uint64(2**32 - 1)


@step
def transpose(vectors: Any, first: int) -> None:
    """Transpose the eight 64 x 64 squares of bits in 64 vectors, by swapping ever smaller parts."""
    size, keep = 32, splat(2**32 - 1)
    while size:
        shift = uint64(size)
        for pair in range(32):
            upper = first + pair + (pair & -size)
            top, bottom = load(vectors, upper), load(vectors, upper + size)
            swap = ((top >> shift) ^ bottom) & keep
            store(vectors, upper, top ^ (swap << shift))
            store(vectors, upper + size, bottom ^ swap)
        size >>= 1
        keep = keep ^ (keep << uint64(size))


@step
def add(a: Any, b: Any, c: Any) -> Any:
    """A full adder: the sum and the carry."""
    return parity(a, b, c), majority(a, b, c)


@step
def word_of(square: Any, split: int) -> Any:
    """The word that holds one split's bits, in 64 planes that have been transposed."""
    return square[uint64(WIDTH * (split & 63) + (split >> 6))]
