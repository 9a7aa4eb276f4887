"""Exact linear algebra on whole numbers, and every sign pattern of `vectors @ w`."""

from collections.abc import Iterator

import numpy as np

from overpick._theory.runtime_budget import require_affordable
from overpick._theory.vc.points import Integers, mask_of

_SECONDS_PER_STEP = 6e-8  # a product of short integers
_LONGEST_SECONDS = 60


def require_eliminable(vectors: Integers, repeats: int = 1) -> None:
    """Refuse an elimination whose integers would grow too long to wait for."""
    rank = min(vectors.shape)
    bits = rank * int(np.abs(vectors).max(initial=0)).bit_length()
    seconds = _SECONDS_PER_STEP * repeats * rank * vectors.size * (1 + (bits / 400) ** 2)
    advice = "Use fewer points or features, and leave out features that depend on others."
    job = "Exact arithmetic in so many dimensions"
    require_affordable(job, seconds, advice, limit=_LONGEST_SECONDS)


def _project(vectors: Integers, row: int, column: int, previous: int) -> Integers:
    """Clear a column with one row. Dividing by the previous pivot is exact (Bareiss 1968)."""
    pivot = vectors[row] if vectors[row, column] > 0 else -vectors[row]
    cleared: Integers = (vectors * pivot[column] - vectors[:, column, None] * pivot) // previous
    return cleared


def _eliminate(vectors: Integers, n_columns: int) -> Iterator[tuple[Integers, int | None]]:
    """Yield each row less its part along those before, and its pivot among the first columns."""
    require_eliminable(vectors)
    previous = 1
    while len(vectors):
        pivots = np.flatnonzero(vectors[0, :n_columns])
        yield vectors[0], int(pivots[0]) if len(pivots) else None
        if len(pivots):
            pivot = abs(vectors[0, pivots[0]])
            vectors, previous = _project(vectors, 0, int(pivots[0]), previous), pivot
        vectors = vectors[1:]


def spanning_columns(vectors: Integers) -> Integers:
    """Keep only as many columns as the rank: the rest allow no further sign pattern."""
    columns = [column for _, column in _eliminate(vectors, vectors.shape[1]) if column is not None]
    return vectors[:, columns]


def dependency(vectors: Integers) -> Integers | None:
    """Return whole coefficients, not all 0, that combine the rows to zero; None if none do."""
    width = vectors.shape[1]
    leading = vectors[: width + 1]
    recorded = np.hstack([leading, np.eye(len(leading), dtype=int).astype(object)])
    for row, column in _eliminate(recorded, width):
        if column is None:
            return np.append(row[width:], [0] * (len(vectors) - len(leading)))
    return None


def sign_patterns(vectors: Integers) -> set[int]:
    """Every mask of `vectors @ w > 0`, over the w that are orthogonal to no nonzero vector."""
    return set(_cells(vectors, len(vectors), 1))


def _cells(vectors: Integers, n_cutting: int, previous: int) -> list[int]:
    """One pattern of all the vectors for each cell that the first `n_cutting` carve out.

    A vector splits exactly the cells that its own hyperplane meets, and those are the cells of
    the same problem in one dimension less. Vectors that vanish there take their sign from a small
    step off the hyperplane, which is why degenerate points need no special case.
    """
    if vectors.shape[1] == 2:
        return _sectors(vectors, n_cutting)
    nonzero = vectors != 0
    alive = mask_of(nonzero.any(axis=1))
    if not alive:
        return [0]
    columns = nonzero.argmax(axis=1)
    found = [mask_of(vectors[np.arange(len(vectors)), columns] > 0)]
    cutting = (1 << n_cutting) - 1
    waiting = alive & cutting
    while waiting:
        row = (waiting & -waiting).bit_length() - 1
        column = int(columns[row])
        flat = np.delete(_project(vectors, row, column, previous), column, axis=1)
        parallel = alive & ~mask_of((flat != 0).any(axis=1))
        ahead = parallel & mask_of(vectors[:, column] > 0)
        met = _cells(flat, row, abs(vectors[row, column]))
        found += [mask | side for side in (ahead, parallel ^ ahead) for mask in met]
        waiting &= ~parallel
    return list({mask & cutting: mask for mask in found}.values())


def _sectors(vectors: Integers, n_cutting: int) -> list[int]:
    """`_cells` in the plane: turn w through half a circle, flipping each vector on the way."""
    rows = vectors.tolist()
    # Distinct slopes differ by more than 2^-shift, so these whole numbers order them exactly.
    shift = 2 * max(abs(y) for _, y in rows).bit_length()
    flips: dict[int, int] = {}
    mask = alive = 0
    for point, (x, y) in enumerate(rows):
        if x or y:
            alive |= 1 << point
            mask |= ((y or x) > 0) << point
        if y:
            slope = (x << shift) // y
            flips[slope] = flips.get(slope, 0) | 1 << point
    # w starts at (1, infinity) and ends at (1, -infinity); the other half is the opposite.
    cutting = (1 << n_cutting) - 1
    half = [mask]
    for slope in sorted(flips):
        mask ^= flips[slope]
        if flips[slope] & cutting:
            half.append(mask)
    return half + [mask ^ alive for mask in half]
