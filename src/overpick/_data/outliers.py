"""Columns that stand among the candidates' but seem to hold something else.

Files and data frames are judged by the same rules, on their cells alone.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from overpick._util.arrays import Floats

_SAMPLE_ROWS = 200
_FEWEST_ROWS = 10  # fewer differ in range by chance
_FEWEST_TO_COMPARE, _MOST_COMPARED = 30, 30
# Independent errors put two predictions twice as far from each other as from their label.
_LABEL_DISTANCE = 0.65


class _Profile(NamedTuple):
    low: Floats
    middle: Floats
    high: Floats
    is_binary: NDArray[np.bool_]
    is_fine: NDArray[np.bool_]  # finer than the half marks of partial credit
    variety: Floats  # the share of cells that are distinct


def sample_of(columns: Sequence[NDArray[Any]]) -> Floats:
    """Return candidates x rows of evenly spread cells, with NaN for all that is not finite."""
    step = max(1, len(columns[0]) // _SAMPLE_ROWS)
    cells = np.array([column[::step] for column in columns], float)
    return np.where(np.isfinite(cells), cells.clip(-1e100, 1e100), np.nan)  # so that none overflows


def _profile(cells: Floats) -> _Profile:
    ordered, counts = np.sort(cells), np.isfinite(cells).sum(axis=1)
    middle, high = (ordered[np.arange(len(cells)), at] for at in ((counts - 1) // 2, counts - 1))
    is_binary = ((cells == 0) | (cells == 1)).sum(axis=1) == counts
    is_fine = 4 * (2 * cells > np.floor(2 * cells)).sum(axis=1) > counts
    variety = (1 + (np.diff(ordered) > 0).sum(axis=1)) / np.maximum(counts, 1)
    return _Profile(ordered[:, 0], middle, high, is_binary, is_fine, variety)


def unlike(cells: Floats, usual: Floats, *, is_suspect: bool = False) -> NDArray[np.bool_]:
    """Mark the rows of `cells` whose kind, range or scale is not that of most rows of `usual`.

    Less of a difference will do for a column that its name has made suspect.
    """
    own = _profile(cells)
    others = own if usual is cells else _profile(usual)
    if not (is_known := ~np.isnan(others.low)).any():
        return np.zeros(len(cells), bool)
    low, _, high, is_binary, is_fine, variety = (
        np.sort(part[is_known])[(is_known.sum() - 1) // 2] for part in others
    )
    is_binary = 2 * others.is_binary[is_known].sum() >= is_known.sum()
    is_outside = (own.low < 0) | (own.high > 1)
    if cells.shape[1] < _FEWEST_ROWS and not is_suspect:
        return np.asarray(is_binary & is_outside)
    if is_binary:
        is_other = ~own.is_binary | (own.low == own.high)
        return np.asarray(is_other if is_suspect else is_outside | own.is_fine)
    with np.errstate(all="ignore"):
        size = max(abs(low), abs(high))
        reach = 0 if is_suspect else max(high - low, size / 2)
        is_far = (own.middle < low - reach) | (own.middle > high + reach)
        is_small = 10 * np.maximum(abs(own.low), abs(own.high)) < size
    is_far |= (low >= 0 and high <= 1) & (own.middle > 1)
    is_far |= (own.variety == 1) & ~own.is_fine & (variety < 0.5)  # as ids are
    is_constant = (own.low == own.high) & (low < high)
    is_other_kind = own.is_binary & (is_fine or size > 2) | (is_suspect & (own.is_fine != is_fine))
    return np.asarray((is_far | is_small | is_constant | is_other_kind) & ~np.isnan(own.low))


def central_column(cells: Floats) -> int | None:
    """Find a first or last column that the others surround, as predictions do their label."""
    cells = cells[:, np.isfinite(cells).all(axis=0)]
    if not 3 <= len(cells) <= _MOST_COMPARED or cells.shape[1] < _FEWEST_TO_COMPARE:
        return None
    with np.errstate(all="ignore"):
        distances = np.square(cells[:, np.newaxis] - cells).mean(axis=2)
        for centre in (0, len(cells) - 1):
            rest = np.delete(np.arange(len(cells)), centre)
            between = distances[np.ix_(rest, rest)].sum() / (len(rest) * (len(rest) - 1))
            limit = min(_LABEL_DISTANCE * between, cells[centre].var())
            if distances[centre, rest].mean() < limit:
                return centre
    return None
