"""Compiled Hamming distances, for tables on which NumPy would take seconds."""

import numpy as np
from numpy.typing import NDArray

from overpick._engine.compiling import kernel
from overpick._engine.layout import WIDTH
from overpick._engine.simd import load, ones, ones_in_each, splat, store

_ROWS = 4  # compared at once with each vector that is loaded
_LONG = 24  # words in a row, from which copying a distance is quicker than finding it again


@kernel
def from_row(
    words: NDArray[np.uint64], row: NDArray[np.uint64], out: NDArray[np.int32]
) -> NDArray[np.int32]:
    """Fill `out` with the distance of each row of `words` from `row`."""
    for other in range(len(words)):
        total = 0
        for index in range(len(row)):
            total += ones(words[other, index] ^ row[index])
        out[other] = total
    return out


@kernel
def all_pairs(words: NDArray[np.uint64], out: NDArray[np.int32]) -> None:
    """Fill the matrix, a few rows at a time against a tile of columns that stays in cache."""
    size, n_words = words.shape
    mirrors, last = n_words >= _LONG, size - 1
    n_vectors = max(1, min(16 if mirrors else 512, 4096 // n_words, -(-size // WIDTH)))
    tile = np.zeros((n_vectors, n_words, WIDTH), np.uint64)  # word by word, WIDTH columns at once
    found = np.empty((_ROWS, n_vectors * WIDTH), np.uint64)
    vectors, sums, cells = tile.ravel(), found.ravel(), out.ravel()
    for left in range(0, size, n_vectors * WIDTH):
        width = min(n_vectors * WIDTH, size - left)
        for column in range(width):
            for index in range(n_words):
                tile[column // WIDTH, index, column % WIDTH] = words[left + column, index]
        for top in range(left if mirrors else 0, size, _ROWS):
            second, third, fourth = min(top + 1, last), min(top + 2, last), min(top + 3, last)
            for vector in range(-(-width // WIDTH)):
                a = b = c = d = splat(0)
                for index in range(np.uint64(n_words)):
                    columns = load(vectors, vector * n_words + np.int64(index))
                    a = a + ones_in_each(columns ^ words[top, index])
                    b = b + ones_in_each(columns ^ words[second, index])
                    c = c + ones_in_each(columns ^ words[third, index])
                    d = d + ones_in_each(columns ^ words[fourth, index])
                store(sums, vector, a)
                store(sums, vector + n_vectors, b)
                store(sums, vector + 2 * n_vectors, c)
                store(sums, vector + 3 * n_vectors, d)
            for row in range(min(_ROWS, size - top)):
                # Unsigned indices spare the check for negative ones, so the loop is vectorised.
                start = np.uint64((top + row) * size + left)
                for offset in range(np.uint64(width)):
                    cells[start + offset] = found[row, offset]
                for column in range(width if mirrors else 0):
                    out[left + column, top + row] = found[row, column]
